// A flat-bottomed bin drains through a round hole. Beverloo's law gives the flow: W = C ρ √g (D − k d)^2.5.
// Lengths here are in diameters.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/validation/study.hpp"

namespace scree::tools::validation {
namespace {

constexpr double k = 1.5;
constexpr double usual_coefficient = 0.58;

/// A ring of triangles. The hole is a polygon with the area of the circle.
Mesh floor_with_hole(double opening, double outer_radius) {
  constexpr std::uint32_t sides = 24;
  constexpr double turn = 2 * std::numbers::pi / sides;
  const double inner_radius = opening / 2 * std::sqrt(turn / std::sin(turn));
  Mesh floor;
  for (std::uint32_t side = 0; side < sides; ++side) {
    const Position outwards{std::cos(side * turn), 0, std::sin(side * turn)};
    for (const double radius : {inner_radius, outer_radius})
      floor.vertices.push_back(vector_cast<float>(outwards * (radius * diameter)));
    const std::uint32_t next = (side + 1) % sides;
    floor.triangles.push_back({2 * side, 2 * side + 1, 2 * next});
    floor.triangles.push_back({2 * next, 2 * side + 1, 2 * next + 1});
  }
  return floor;
}

/// Of the bed, away from its walls, floor and surface.
double bulk_density(const SceneWorld& made, double radius, double depth) {
  const Region inside = in_diameters({-radius / 2, 2, -radius / 2}, {radius / 2, 0.7 * depth, radius / 2});
  double mass = 0;
  for (const BodyId body : made.bodies()) {
    const Position position = made.world.position(body);
    if (lowest(highest(position, inside.min), inside.max) == position) mass += made.world.mass_properties(body).mass;
  }
  return mass / (inside.size().x * inside.size().y * inside.size().z);
}

/// The steady flow over ρ √g, in d^2.5.
double flow_through(double opening, const Options& options) {
  constexpr Material material{.friction = 0.5F};
  const double radius = options.quick ? opening / 2 + 4 : std::max(1.25 * opening, opening / 2 + 7);
  const double depth = options.quick ? opening + 10 : 2 * radius;

  Scene scene{.settings = {.sleep = false}};
  add_wall(scene, {0, 1, 0}, 0, material);
  add_prism(scene, 8, radius, material);
  scene.bodies.push_back({.shape = scene.add_shape(floor_with_hole(opening, 1.2 * radius)),
                          .motion = Motion::Static,
                          .material = material});
  const double area = 8 * std::tan(std::numbers::pi / 8) * radius * radius;
  const double count = 1.1 * area * depth;
  scatter(scene, static_cast<std::uint64_t>(count), in_diameters({-radius, 0, -radius}, {radius, 1.8 * depth, radius}),
          grains(scene, material, 0.05F));
  scene.sinks.push_back({.region = in_diameters({-radius, -3, -radius}, {radius, -2, radius})});

  SceneWorld made = make_world(scene, {.threads = options.threads});
  run_for(made, scene, (std::sqrt(2 * 0.8 * depth) + 2) * fall_time);
  const double unit_of_flow = bulk_density(made, radius, depth) * std::pow(diameter, 3) / fall_time;
  made.remove_body(made.bodies()[0]);

  // Speeds go as √(g D), so the flow takes a time of the order of √(D / g) to become steady.
  run_for(made, scene, 2 * std::sqrt(opening) * fall_time);
  const double expected = usual_coefficient * unit_of_flow * std::pow(opening - k, 2.5);
  const double seconds =
      std::min((options.quick ? 20 : 40) * fall_time, std::min(5000.0, 0.2 * count) * bead_mass / expected);
  std::vector<Point> drained{{0, made.sinks()[0].mass}};
  while (drained.back().x < seconds) {
    made.step(scene.dt, scene.substeps);
    drained.push_back({drained.back().x + scene.dt, made.sinks()[0].mass});
  }
  return slope_of(drained) / unit_of_flow;
}

}  // namespace

Outcome study_hopper(const Options& options) {
  const std::vector<double> openings =
      options.quick ? std::vector<double>{6, 7, 8, 10, 12} : std::vector<double>{6, 8, 10, 13, 16, 20};
  Line ours{"Scree"};
  Line law{"Beverloo, C = 0.58", {}, true};
  std::vector<Point> logarithms;
  double coefficient = 0;
  for (const double opening : openings) {
    const double flow = flow_through(opening, options);
    ours.points.push_back({opening - k, flow});
    law.points.push_back({opening - k, usual_coefficient * std::pow(opening - k, 2.5)});
    logarithms.push_back({std::log(opening - k), std::log(flow)});
    coefficient += flow / std::pow(opening - k, 2.5) / static_cast<double>(openings.size());
  }
  return {{{"exponent", slope_of(logarithms), "2.5", {{2.35, 2.65}}, 2},
           {"coefficient C", coefficient, "about 0.58", {}, 2}},
          {{"hopper",
            {"Flow from a hopper",
             {"opening less 1.5, in grain diameters", true, {4, 6, 8, 10, 15, 20}},
             {"flow / (ρ √g d^2.5)", true},
             {ours, law}}}}};
}

}  // namespace scree::tools::validation
