// `hulls`, `junkyard`, `washer` and `trees` are modelled on Box3D's benchmarks. The limits are at or near the best that
// Box3D, Jolt and Bullet reach on each scene.
#include "bench/scenes/shape_scenes.hpp"

#include <cmath>

#include "bench/scenes/scene_parts.hpp"

namespace scree::tools::bench {
namespace {

/// Columns of bodies 4 m apart, centred on `foot`, which is the height of the lowest.
void add_columns(Scene& scene, ShapeId shape, const Counts& counts, const Position& foot) {
  const Lattice lattice{.counts = counts, .pitch = 4};
  const Position shift = foot - Position{0, lattice.point({}).y, 0};
  for (std::size_t index = 0; index < lattice.size(); ++index) {
    scene.bodies.push_back({.shape = shape, .position = lattice.point(lattice.cell(index)) + shift});
  }
}

void add_limits(Workload& workload, std::initializer_list<Limit> limits) {
  workload.quality.limits.insert(workload.quality.limits.end(), limits);
}

/// A piece of a ring about z, 20 m long, between two angles that are given in 36ths of a turn.
Hull stave(double first, double last, double inner_radius, double outer_radius) {
  Hull hull;
  for (const double z : {-10, 10}) {
    for (const double angle : {first, last}) {
      for (const double radius : {inner_radius, outer_radius}) {
        hull.points.push_back(vector_cast<float>(Position{radius * cosine(angle / 36), radius * sine(angle / 36), z}));
      }
    }
  }
  return hull;
}

Mesh rippled_ground(std::uint32_t cells_x, std::uint32_t cells_z) {
  constexpr double cell = 0.5;
  return grid_mesh(cells_x, cells_z, [&](double i, double k) {
    return Position{(i - cells_x / 2.0) * cell, 0.4 * sine(i * cell / 20) * sine(k * cell / 10),
                    (k - cells_z / 2.0) * cell};
  });
}

/// Bodies of one shape, in random orientations, above the floor of a bin.
Workload pile_in_bin(Workload workload, ShapeId shape, const Lattice& lattice, double height) {
  Random random(1);
  const double half = static_cast<double>(lattice.counts.x) * lattice.pitch / 2;
  add_bin(workload, {.half_x = half, .half_z = half, .height = height});
  for (BodyDefinition& body : add_lattice(workload.scene, lattice, random)) {
    body.shape = shape;
    body.orientation = random.orientation();
  }
  return workload;
}

}  // namespace

Workload hulls() {
  Random random(1);
  Workload workload = empty_workload(600);
  add_bin(workload, {.half_x = 240, .half_z = 240, .height = 400});
  add_columns(workload.scene, workload.scene.add_shape(round_hull(2, 32, random)), {8, 80, 8}, {-2, 2, -2});
  add_limits(workload, {{Figure::Lowest, 1.2, 2}, {Figure::RmsSpeed, 4.5, 7}, {Figure::MeanHeight, 4.7, 6}});
  return workload;
}

Workload junkyard() {
  Random random(1);
  Workload workload = empty_workload(500);
  Scene& scene = workload.scene;
  add_bin(workload, {.half_x = 49, .half_z = 49, .height = 130});
  scene.bodies.push_back({.shape = scene.add_shape(prism(4, 0, 24, 16)),
                          .motion = Motion::Kinematic,
                          .position = {35, 0, 0},
                          .velocity = {-3.6F, 0, 0}});
  Hull boulder = rock(random);
  for (Vec3& point : boulder.points) point *= 2.6F;
  add_columns(scene, scene.add_shape(boulder), {21, 24, 21}, {0, 25, 0});
  add_limits(workload, {{Figure::Lowest, 0.5, 2}, {Figure::RmsSpeed, 0.4, 1.2}, {Figure::MeanHeight, 6.3, 7.3}});
  return workload;
}

Workload washer() {
  Random random(1);
  Workload workload = empty_workload(500);
  Scene& scene = workload.scene;
  add_bin(workload, {.half_x = 60, .half_z = 60, .height = 60});
  Compound ring;
  for (int i = 0; i < 36; ++i) ring.children.push_back({scene.add_shape(stave(i - 0.1, i + 1.1, 16, 18))});
  for (int i = 0; i < 36; i += 9) ring.children.push_back({scene.add_shape(stave(i, i + 1, 14, 16))});
  scene.bodies.push_back({.shape = scene.add_shape(ring),
                          .motion = Motion::Kinematic,
                          .position = {0, 21, 0},
                          .angular_velocity = {0, 0, 0.436F}});
  const ShapeId cube = scene.add_shape(Box{{0.2F, 0.2F, 0.2F}});
  for (BodyDefinition& body : add_lattice(scene, {{20, 20, 20}, 0.8, 0.01}, random)) {
    body.shape = cube;
    body.position.y += 12.5;
  }
  add_limits(workload, {{Figure::Lowest, 0.17, 6}, {Figure::RmsSpeed, 6.5, 8}, {Figure::MeanHeight, 12, 15.5}});
  return workload;
}

Workload barrels(std::size_t bodies) {
  constexpr std::size_t layers = 10;
  const std::size_t side = square_side(bodies, layers, 2);
  Workload workload = empty_workload();
  const ShapeId barrel = workload.scene.add_shape(Cylinder{.radius = 0.4F, .half_height = 0.55F});
  workload = pile_in_bin(std::move(workload), barrel, {{side, layers, side}, 1.6, 0.06}, 40);
  add_limits(workload, {{Figure::Lowest, 0.39, 0.6}, {Figure::RmsSpeed, 0, 0.04}});
  limit_pile_height(workload, side, 2.08, 2.35);
  return workload;
}

Workload jacks(std::size_t bodies) {
  constexpr std::size_t layers = 12;
  const std::size_t side = square_side(bodies, layers, 2);
  Workload workload = empty_workload();
  Compound bars;
  for (const Vec3& half_extents : {Vec3{0.95F, 0.15F, 0.15F}, Vec3{0.15F, 0.95F, 0.15F}, Vec3{0.15F, 0.15F, 0.95F}}) {
    bars.children.push_back({workload.scene.add_shape(Box{half_extents})});
  }
  const ShapeId jack = workload.scene.add_shape(bars);
  workload = pile_in_bin(std::move(workload), jack, {{side, layers, side}, 2.2, 0.06}, 60);
  add_limits(workload, {{Figure::Lowest, 0.6, 1}, {Figure::RmsSpeed, 0, 0.06}});
  limit_pile_height(workload, side, 3.1, 3.4);
  return workload;
}

/// The trunks stand in a row, 3 m apart, and start to topple to alternate sides.
Workload trees(std::size_t bodies) {
  constexpr int logs = 22;
  constexpr double centre_height = 18;
  Random random(1);
  Workload workload = empty_workload(500);
  Scene& scene = workload.scene;
  const auto cells_z = static_cast<std::uint32_t>(6 * bodies + 100);
  scene.bodies.push_back({.shape = scene.add_shape(rippled_ground(300, cells_z)), .motion = Motion::Static});

  Compound trunk;
  double foot = 1;
  double radius = 0.75;
  for (int log = 0; log < logs; ++log) {
    trunk.children.push_back({scene.add_shape(prism(radius, foot - radius, foot + 1.5 + radius, 6))});
    foot += 1.5 + 2 * radius;
    radius *= 0.95;
  }
  const ShapeId shape = scene.add_shape(trunk);
  for (std::size_t tree = 0; tree < bodies; ++tree) {
    const double spin = (tree % 2 == 0 ? 1 : -1) * random.uniform(0.25, 0.5);
    scene.bodies.push_back({.shape = shape,
                            .position = {0, 1, 3 * static_cast<double>(tree) - 1.5 * static_cast<double>(bodies - 1)},
                            .velocity = vector_cast<float>(Position{-centre_height * spin, 0, 0}),
                            .angular_velocity = vector_cast<float>(Position{0, 0, spin}),
                            .material = {.friction = 0.9F}});
  }
  add_limits(workload, {{Figure::Lowest, 0, 1.2}, {Figure::MeanHeight, 0.5, 1.6}});
  return workload;
}

}  // namespace scree::tools::bench
