// The limits are at or near the best that Box3D, Jolt and Bullet reach on each scene.
#include "bench/scenes/standard_scenes.hpp"

#include <array>
#include <cmath>

#include "bench/scenes/scene_parts.hpp"

namespace scree::tools::bench {
namespace {

void limit_pile(Workload& workload, std::size_t side, double overlap, double lowest, double highest) {
  std::vector<Limit>& limits = workload.quality.limits;
  limits.push_back({Figure::OverlapP99, 0, overlap});
  limits.push_back({Figure::RmsSpeed, 0, 0.04});
  limit_pile_height(workload, side, lowest, highest);
}

}  // namespace

Workload pyramids(std::size_t bodies) {
  const std::size_t side = square_side(bodies, pyramid_cubes, 1);
  const auto width = static_cast<double>(side);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  scene.bodies.reserve(1 + side * side * pyramid_cubes);
  add_slab(scene, {0, -2, 0}, {7 * width + 10, 2, 7 * width + 10});
  const ShapeId cube = scene.add_shape(Box{});
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < side; ++j) {
      const Position grid = vector_cast<double>(Counts{i, 0, j}) - Position{width / 2, 0, width / 2};
      add_pyramid(scene, cube, 10, {12 * grid.x, 0, 4 * grid.z});
    }
  }
  workload.quality.limits = {{Figure::MaxDrift, 0, 0.008}, {Figure::RmsSpeed, 0, 0.001}};
  return workload;
}

Workload wall() {
  Workload workload = empty_workload();
  add_slab(workload.scene, {0, -2, 0}, {200, 2, 200});
  add_pyramid(workload.scene, workload.scene.add_shape(Box{}), 100, {});
  workload.quality.limits = {{Figure::MaxDrift, 0, 0.75}, {Figure::RmsSpeed, 0, 0.05}};
  return workload;
}

Workload spheres(std::size_t bodies) {
  constexpr std::size_t layers = 20;
  constexpr double pitch = 1.2;
  const std::size_t side = square_side(bodies, layers, 2);
  Random random(1);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;
  const double half = static_cast<double>(side) * pitch / 2;
  add_bin(workload, {.half_x = half, .half_z = half, .height = 60});
  const std::array sizes{scene.add_shape(Sphere{0.4F}), scene.add_shape(Sphere{0.45F}), scene.add_shape(Sphere{0.5F})};
  for (BodyDefinition& body : add_lattice(scene, {{side, layers, side}, pitch, 0.09}, random)) {
    body.shape = sizes[random.below(sizes.size())];
  }
  limit_pile(workload, side, 0.017, 4.3, 5.1);
  return workload;
}

Workload rubble(std::size_t bodies) {
  constexpr std::size_t layers = 10;
  const std::size_t side = square_side(bodies, layers, 2);
  Workload workload = rubble_in_bin(side, layers);
  limit_pile(workload, side, 0.005, 1.5, 1.72);
  return workload;
}

Workload gas(std::size_t bodies) {
  const std::size_t side = rounded(std::cbrt(static_cast<double>(bodies)), 2);
  Workload workload = gas_in_box({side, side, side});
  workload.quality.limits.push_back({Figure::OverlapP99, 0, 0.19});
  workload.quality.limits.push_back({Figure::EnergyError, 0, 0.005});
  return workload;
}

Workload drum() {
  constexpr float half_width = 14;
  constexpr float half_length = 13;
  constexpr float outer = half_width + 2;  // the walls are 2 m thick
  Random random(1);
  Workload workload = empty_workload();
  Scene& scene = workload.scene;

  Compound walls;
  for (const float side : {-1.0F, 1.0F}) {
    walls.children.push_back({scene.add_shape(Box{{1, outer, half_length}}), {side * (half_width + 1), 0, 0}});
    walls.children.push_back({scene.add_shape(Box{{outer, 1, half_length}}), {0, side * (half_width + 1), 0}});
    walls.children.push_back({scene.add_shape(Box{{outer, outer, 1}}), {0, 0, side * (half_length + 1)}});
  }
  scene.bodies.push_back({.shape = scene.add_shape(walls),
                          .motion = Motion::Kinematic,
                          .position = {0, half_width, 0},
                          .angular_velocity = {0, 0, 0.5F}});
  const ShapeId cube = scene.add_shape(Box{});
  for (BodyDefinition& body : add_lattice(scene, {{16, 20, 16}, 1.3, 0.1}, random)) body.shape = cube;

  workload.quality.limits = {{Figure::Escaped, 0, 0},
                             {Figure::DeepOverlaps, 0, 7},
                             {Figure::RmsSpeed, 6, 7.6},
                             {Figure::MeanHeight, 11, 12.2}};
  workload.quality.contains = [](const Position& p) {
    constexpr double corner_radius = 19.8;
    return length(Position{p.x, p.y - half_width, 0}) <= corner_radius && std::abs(p.z) <= half_length;
  };
  return workload;
}

}  // namespace scree::tools::bench
