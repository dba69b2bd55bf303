#include "bench/scenes/scenery_scenes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/scenes/scene_parts.hpp"
#include "bench/scenes/standard_scenes.hpp"

namespace scree::tools::bench {
namespace {

/// Like a cosine with a period of 1, from cubic pieces.
double wave(double phase) {
  const double t = 2 * std::abs(phase - std::floor(phase) - 0.5);
  return 2 * t * t * (3 - 2 * t) - 1;
}

struct Ground {
  static constexpr double cell = 0.5;  ///< m
  static constexpr double rim = 12;    ///< m

  std::uint32_t cells_x = 0;
  std::uint32_t cells_z = 0;

  [[nodiscard]] Position vertex(double i, double k) const {
    const double x = (i - cells_x / 2.0) * cell;
    const double z = (k - cells_z / 2.0) * cell;
    const bool is_rim = i == 0 || k == 0 || i == cells_x || k == cells_z;
    return {x, is_rim ? rim : 1.5 * wave(x / 37) * wave(z / 29) + 0.4 * wave((x + 2 * z) / 23), z};
  }

  [[nodiscard]] bool is_within_rim(const Position& p) const {
    return std::abs(p.x) < cells_x * cell / 2 && std::abs(p.z) < cells_z * cell / 2;
  }

  /// Whether a point lies under one of the triangles.
  [[nodiscard]] bool covers(const Position& p) const {
    if (!is_within_rim(p)) return false;
    const double along_x = p.x / cell + cells_x / 2.0;
    const double along_z = p.z / cell + cells_z / 2.0;
    const double i = std::floor(along_x);
    const double k = std::floor(along_z);
    const double u = along_x - i;
    const double v = along_z - k;
    const double next_x = vertex(i + 1, k).y;
    const double next_z = vertex(i, k + 1).y;
    if (u + v <= 1) return p.y < (1 - u - v) * vertex(i, k).y + u * next_x + v * next_z;
    return p.y < (u + v - 1) * vertex(i + 1, k + 1).y + (1 - v) * next_x + (1 - u) * next_z;
  }
};

}  // namespace

Mesh rolling_ground(std::uint32_t cells_x, std::uint32_t cells_z) {
  const Ground ground{cells_x, cells_z};
  return grid_mesh(cells_x, cells_z, [&](double i, double k) { return ground.vertex(i, k); });
}

/// The bodies start one deep, so that most contacts are with the mesh. The standard size is 125 by 80 bodies on 400 by
/// 250 cells.
Workload terrain(std::size_t bodies) {
  const double growth = std::sqrt(static_cast<double>(bodies) / 10'000);
  const Counts counts{rounded(125 * growth, 1), 1, rounded(80 * growth, 1)};
  const Ground ground{static_cast<std::uint32_t>(3 * counts.x + 25), static_cast<std::uint32_t>(3 * counts.z + 10)};
  Random random(1);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  scene.bodies.push_back(
      {.shape = scene.add_shape(rolling_ground(ground.cells_x, ground.cells_z)), .motion = Motion::Static});
  for (BodyDefinition& body : add_rubble(scene, {counts, 3 * Ground::cell, 0.06}, random)) {
    body.position.y = random.uniform(3, 7);
  }
  workload.quality = {.limits = {{Figure::Escaped, 0, 0}, {Figure::Beneath, 0, 0}},
                      .contains = [ground](const Position& p) { return ground.is_within_rim(p); },
                      .is_beneath = [ground](const Position& p) { return ground.covers(p); }};
  return workload;
}

/// The rays start above the pile and head down every way, in no order. The flatter ones end before they reach it.
Workload rays(std::size_t bodies) {
  constexpr float ray_length = 12;  // m
  Workload workload = rubble(bodies);
  Scene& scene = workload.scene;
  workload.settling_steps = std::exchange(scene.steps, 5);
  double half_width = 0;
  for (const BodyDefinition& body : scene.bodies) {
    if (body.motion == Motion::Dynamic) half_width = std::max(half_width, body.position.x);
  }

  Random random(2);
  workload.rays.resize(dynamic_bodies(scene) * 1'000'000 / 10'240);
  for (Ray& ray : workload.rays) {
    ray.origin = Position{0, 7.5, 0} + random.in_box({half_width, 2.5, half_width});
    ray.direction = rotate(random.orientation(), Vec3{0, 1, 0});
    ray.direction.y = -std::abs(ray.direction.y);
    ray.max_distance = ray_length;
  }
  const auto count = static_cast<double>(workload.rays.size());
  workload.quality = {.limits = {{Figure::Hits, count / 2, count, Rival::Matches},
                                 {Figure::MeanDistance, 0, ray_length, Rival::Matches}}};
  return workload;
}

}  // namespace scree::tools::bench
