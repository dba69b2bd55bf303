#include "bench/validation/study.hpp"

#include <cmath>
#include <numbers>

namespace scree::tools::validation {

std::vector<BodyKind> grains(Scene& scene, const Material& material, float spread) {
  const int sizes = spread > 0 ? 11 : 1;
  std::vector<BodyKind> kinds;
  for (int size = 0; size < sizes; ++size) {
    const float diameter = 1 + spread * static_cast<float>(size - 5) / 5;
    const ShapeId shape = scene.add_shape(Sphere{diameter / 2});
    kinds.push_back({.body = {.shape = shape, .density = 6 / std::numbers::pi_v<float>, .material = material}});
  }
  return kinds;
}

void add_wall(Scene& scene, const Vec3& normal, float distance, const Material& material) {
  scene.bodies.push_back(
      {.shape = scene.add_shape(Plane{normal, -distance}), .motion = Motion::Static, .material = material});
}

void add_prism(Scene& scene, int sides, float inner_radius, const Material& material) {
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
