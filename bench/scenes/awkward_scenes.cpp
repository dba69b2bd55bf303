#include "bench/scenes/awkward_scenes.hpp"

#include "bench/scenes/scene_parts.hpp"

namespace scree::tools::bench {
namespace {

constexpr Capsule rod{.radius = 0.01F, .half_height = 0.5F};

/// Bodies of one shape stand on a square grid, in layers that are `rise` apart, with the lowest at half of that.
std::span<BodyDefinition> add_layers(Scene& scene, ShapeId shape, std::size_t bodies, std::size_t layers, double pitch,
                                     double rise) {
  const std::size_t side = square_side(bodies, layers, 1);
  const Lattice lattice{.counts = {side, layers, side}, .pitch = pitch};
  for (std::size_t index = 0; index < lattice.size(); ++index) {
    const Counts cell = lattice.cell(index);
    const Position point = lattice.point(cell);
    scene.bodies.push_back(
        {.shape = shape, .position = {point.x, (static_cast<double>(cell.y) + 0.5) * rise, point.z}});
  }
  return std::span(scene.bodies).last(lattice.size());
}

Workload on_floor(std::int64_t steps, double least_height) {
  Workload workload = empty_workload(steps);
  workload.scene.bodies.push_back({.shape = workload.scene.add_shape(Plane{}), .motion = Motion::Static});
  workload.quality.limits = {{Figure::Lowest, least_height, 1}};
  return workload;
}

}  // namespace

/// They are 6 cm apart and nothing touches, but each one's box overlaps some 400 others.
Workload rods(std::size_t bodies) {
  Workload workload = empty_workload(30);
  Scene& scene = workload.scene;
  scene.settings.gravity = {};
  for (BodyDefinition& body : add_layers(scene, scene.add_shape(rod), bodies, 1, 0.06, 0)) {
    body.orientation = normalized(Quat{0.325F, 0, 0.325F, 0.888F});
  }
  workload.quality.limits = {{Figure::MaxDrift, 0, 0}};
  return workload;
}

Workload straw(std::size_t bodies) {
  Random random(1);
  Workload workload = on_floor(60, 0.009);
  Scene& scene = workload.scene;
  for (BodyDefinition& body : add_layers(scene, scene.add_shape(rod), bodies, 16, 1.05, 0.03)) {
    const Quat any = random.orientation();
    body.orientation = normalized(Quat{0, any.y, 0, any.w} * Quat{0, 0, 1, 1});
  }
  return workload;
}

Workload clumps(std::size_t bodies) {
  Random random(1);
  Workload workload = on_floor(30, 0.3);
  Scene& scene = workload.scene;
  const ShapeId grain = scene.add_shape(Sphere{0.1F});
  Compound clump;
  for (const Vec3& place : round_hull(0.3, 100, random).points) clump.children.push_back({grain, place});
  for (BodyDefinition& body : add_layers(scene, scene.add_shape(clump), bodies, 2, 1.1, 0.8)) {
    body.angular_velocity = {0, 100, 0};
  }
  return workload;
}

Workload fine_mesh(std::size_t bodies) {
  constexpr double cell = 0.04;
  const auto cells = static_cast<std::uint32_t>(28 * square_side(bodies, 1, 1));
  Random random(1);
  Workload workload = empty_workload(30);
  Scene& scene = workload.scene;
  const Mesh ground = grid_mesh(cells, cells, [&](double i, double k) {
    return Position{i - cells / 2.0, random.uniform(-0.04, 0), k - cells / 2.0} * cell;
  });
  scene.bodies.push_back({.shape = scene.add_shape(ground), .motion = Motion::Static});
  add_layers(scene, scene.add_shape(Cylinder{.radius = 0.4F, .half_height = 0.4F}), bodies, 1, 1.1, 0.8);
  workload.quality.limits = {{Figure::MaxDrift, 0, 0.01}};
  return workload;
}

Workload takeoff(std::size_t bodies) {
  Workload workload = empty_workload(3);
  Scene& scene = workload.scene;
  scene.settings.gravity = {};
  for (BodyDefinition& tile : add_layers(scene, scene.add_shape(Box{}), bodies, 1, 1.5, -1))
    tile.motion = Motion::Static;
  for (BodyDefinition& ball : add_layers(scene, scene.add_shape(Sphere{}), bodies, 1, 1.5, 1.01)) {
    ball.velocity = {3000, 3000, 3000};
  }
  workload.quality.limits = {{Figure::EnergyError, 0, 1e-6}};
  return workload;
}

}  // namespace scree::tools::bench
