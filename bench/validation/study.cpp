#include "bench/validation/study.hpp"

#include "scene/fill.hpp"
#include "scene/shape_properties.hpp"

namespace scree::tools::validation {

std::vector<BodyKind> grains(Scene& scene, const Material& material, float spread) {
  const int sizes = spread > 0 ? 11 : 1;
  std::vector<BodyKind> kinds;
  for (int size = 0; size < sizes; ++size) {
    const float share = 1 + spread * static_cast<float>(size - 5) / 5;
    const ShapeId shape = scene.add_shape(Sphere{share * static_cast<float>(diameter / 2)});
    kinds.push_back({.body = {.shape = shape, .density = glass_density, .material = material}});
  }
  return kinds;
}

void scatter(Scene& scene, std::uint64_t count, const Region& region, std::vector<BodyKind> mix) {
  Filler(scene, shape_properties_of(scene)).add({.count = count, .region = region, .mix = std::move(mix)});
}

Scene periodic_gas(std::uint64_t count, const Material& material, float spread, double speed) {
  constexpr double solid_fraction = 0.25;
  const Position corner =
      Position{1, 1, 1} * (std::cbrt(static_cast<double>(count) * bead_volume / solid_fraction) / 2);
  Scene scene{.settings = {.gravity = {}, .sleep = false}};
  scatter(scene, count, {-corner, corner}, grains(scene, material, spread));
  Random random(1);
  for (BodyDefinition& bead : scene.bodies) bead.velocity = vector_cast<float>(random.in_box({speed, speed, speed}));
  scene.periodic = PeriodicBox{.min = -corner, .max = corner};
  return scene;
}

double solid_fraction_of_box(const SceneWorld& made) {
  double mass = 0;
  for (const BodyId body : made.bodies()) mass += made.world.mass_properties(body).mass;
  const PeriodicBox box = *periodic_box(made.world);
  const Position size = box.max - box.min;
  return mass / glass_density / (size.x * size.y * size.z);
}

void add_wall(Scene& scene, const Vec3& normal, double distance, const Material& material) {
  const Plane plane{normal, static_cast<float>(-distance * diameter)};
  scene.bodies.push_back({.shape = scene.add_shape(plane), .motion = Motion::Static, .material = material});
}

void add_carpet(Scene& scene, const std::vector<Position>& places, const Material& material) {
  const ShapeId bead = scene.add_shape(Sphere{static_cast<float>(diameter / 2)});
  Random random(1);
  for (const Position& place : places) {
    const Position position = (place + Position{0, -0.5, 0} + random.in_box({0.1, 0.3, 0.1})) * diameter;
    scene.bodies.push_back({.shape = bead, .motion = Motion::Static, .position = position, .material = material});
  }
}

void add_prism(Scene& scene, int sides, double inner_radius, const Material& material) {
  for (int side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * side / sides;
    add_wall(scene, vector_cast<float>(Position{std::cos(angle), 0, std::sin(angle)}), inner_radius, material);
  }
}

void run_for(SceneWorld& made, const Scene& scene, double seconds) {
  for (auto steps = std::lround(seconds / scene.dt); steps > 0; --steps) made.step(scene.dt, scene.substeps);
}

double slope_of(const std::vector<Point>& points) {
  double mean_x = 0;
  for (const Point& point : points) mean_x += point.x / static_cast<double>(points.size());
  double covariance = 0;
  double variance = 0;
  for (const auto& [x, y] : points) {
    covariance += (x - mean_x) * y;
    variance += (x - mean_x) * (x - mean_x);
  }
  return covariance / variance;
}

}  // namespace scree::tools::validation
