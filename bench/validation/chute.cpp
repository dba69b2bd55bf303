// A layer of beads flows down a rough slope, which is periodic along and across the flow. Its stress ratio is the same
// at every depth, and so is its inertial number. That gives Bagnold's profile: u = U (1 − (1 − y/H)^1.5).
// Lengths here are in diameters.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/validation/study.hpp"

namespace scree::tools::validation {
namespace {

constexpr double slope_angle = 26 * std::numbers::pi / 180;

double bagnold_share(double height_share) { return 1 - std::pow(1 - std::min(height_share, 1.0), 1.5); }

Scene chute_scene(int width, double depth) {
  constexpr Material material{.friction = 0.5F, .restitution = 0.5F};
  const Position down{std::sin(slope_angle), -std::cos(slope_angle), 0};
  Scene scene{.settings = {.gravity = vector_cast<float>(down * standard_gravity), .sleep = false}};
  // Every third bead of the carpet is raised, so that the layer cannot roll over it.
  std::vector<Position> places;
  for (int x = 0; x < width; ++x) {
    for (int z = 0; z < width; ++z) places.push_back({x + 0.5, (x + z) % 3 == 0 ? 0 : -0.5, z + 0.5});
  }
  add_carpet(scene, places, material);
  add_wall(scene, {0, 1, 0}, 1.5, material);
  const Region space = in_diameters({0, 0.5, 0}, {1.0 * width, 2.5 * depth, 1.0 * width});
  scatter(scene, static_cast<std::uint64_t>(1.1 * width * width * depth), space, grains(scene, material, 0.1F));
  scene.periodic = PeriodicBox{.min = space.min, .max = space.max, .axes = {true, false, true}};
  return scene;
}

/// Means over the beads and over many steps.
struct Flow {
  std::vector<Point> profile;  ///< the speed in m/s, against height
  double depth = 0;
  double speed = 0;
};

Flow watch(SceneWorld& made, const Scene& scene, double seconds, std::size_t layers) {
  std::vector<Point> sums(layers);
  std::vector<double> counts(layers);
  Flow flow;
  double samples = 0;
  for (auto steps = std::lround(seconds / scene.dt); steps > 0; --steps) {
    made.step(scene.dt, scene.substeps);
    for (const BodyId body : made.bodies()) {
      if (made.world.motion(body) != Motion::Dynamic) continue;
      const double height = made.world.position(body).y / diameter;
      const double speed = made.world.velocity(body).x;
      flow.depth += 2 * height;
      flow.speed += speed;
      ++samples;
      const auto layer = static_cast<std::size_t>(std::max(height, 0.0));
      if (layer >= layers) continue;
      sums[layer] = {sums[layer].x + height, sums[layer].y + speed};
      ++counts[layer];
    }
  }
  for (std::size_t layer = 0; layer < layers; ++layer)
    flow.profile.push_back({sums[layer].x / counts[layer], sums[layer].y / counts[layer]});
  return {flow.profile, flow.depth / samples, flow.speed / samples};
}

}  // namespace

Outcome study_chute(const Options& options) {
  const std::size_t depth = options.quick ? 20 : 30;
  const Scene scene = chute_scene(options.quick ? 5 : 8, static_cast<double>(depth));
  SceneWorld made = make_world(scene, {.threads = options.threads});
  // The time that momentum takes to cross the layer goes as its depth to the power 1.5.
  const double settling = std::pow(depth, 1.5) * fall_time;
  run_for(made, scene, 3 * settling);
  const Flow earlier = watch(made, scene, settling, depth);
  const Flow flow = watch(made, scene, settling, depth);

  // The mean of Bagnold's profile is three fifths of its greatest speed, which leaves nothing to fit.
  const double surface_speed = flow.speed * 5 / 3;
  Line ours{"Scree"};
  Line law{"Bagnold", {}, true};
  double squares = 0;
  for (const auto& [height, speed] : flow.profile) {
    ours.points.push_back({speed / surface_speed, height / flow.depth});
    law.points.push_back({bagnold_share(height / flow.depth), height / flow.depth});
    squares += std::pow(ours.points.back().x - law.points.back().x, 2) / static_cast<double>(depth);
  }
  return {
      {{"RMS distance from Bagnold's profile, % of the surface speed", 100 * std::sqrt(squares), "0", {{0, 5}}, 1},
       {"mean speed over that of the period before", flow.speed / earlier.speed, "1", {{0.9, 1.1}}, 2}},
      {{"chute", {"Flow down a rough slope", {"speed, over the surface's"}, {"height, over the depth"}, {ours, law}}}}};
}

}  // namespace scree::tools::validation
