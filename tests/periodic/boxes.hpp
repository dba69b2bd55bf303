// Periodic worlds of millimetre grains.
#pragma once

#include <vector>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {

constexpr float mm = 1e-3F;
constexpr float glass = 2500;  // kg/m³

inline PeriodicBox cube_of(double side, const Vector3<bool>& axes = {true, true, true}) {
  return {.max = {side, side, side}, .axes = axes};
}

inline World periodic(World world, const PeriodicBox& box) {
  set_periodic_box(world, box);
  return world;
}

/// A shape of every kind that can move, each within `radius` of its origin.
inline std::vector<ShapeId> add_grain_shapes(World& world, float radius) {
  const float r = radius;
  const std::vector<Vec3> wedge{{-0.7F * r, -0.4F * r, -0.5F * r}, {0.7F * r, -0.4F * r, -0.5F * r},
                                {0.7F * r, -0.4F * r, 0.5F * r},   {-0.7F * r, -0.4F * r, 0.5F * r},
                                {-0.3F * r, 0.6F * r, 0},          {0.4F * r, 0.6F * r, 0}};
  const ShapeId knob = world.add_shape(Sphere{0.5F * r});
  // A square pyramid with a dent in its base, so that it collides as a mesh.
  const Mesh dented{
      .vertices = {{-0.6F * r, -0.5F * r, -0.6F * r},
                   {0.6F * r, -0.5F * r, -0.6F * r},
                   {0.6F * r, -0.5F * r, 0.6F * r},
                   {-0.6F * r, -0.5F * r, 0.6F * r},
                   {0, 0.9F * r, 0},
                   {0, -0.2F * r, 0}},
      .triangles = {{1, 0, 4}, {2, 1, 4}, {3, 2, 4}, {0, 3, 4}, {0, 1, 5}, {1, 2, 5}, {2, 3, 5}, {3, 0, 5}}};
  return {world.add_shape(Sphere{0.8F * r}),
          world.add_shape(Box{{0.6F * r, 0.4F * r, 0.5F * r}}),
          world.add_shape(Capsule{0.5F * r, 0.4F * r}),
          world.add_shape(Cylinder{0.6F * r, 0.5F * r}),
          world.add_shape(Ellipsoid{{0.9F * r, 0.5F * r, 0.7F * r}}),
          world.add_shape(Hull{wedge}),
          world.add_shape(Compound{{{knob, {-0.4F * r, 0, 0}}, {knob, {0.4F * r, 0, 0}}}}),
          world.add_shape(dented)};
}
constexpr std::size_t grain_shape_count = 8;

struct Gas {
  int across = 4;  ///< bodies along each side of the box
  float speed = 0;
  Material material;
  std::uint64_t seed = 1;
  double jitter = 0;  ///< m
};

/// One body in each cell of a lattice over the box, with the box's flow and a random velocity.
inline std::vector<BodyDefinition> gas_in(const World& world, std::span<const ShapeId> shapes, const Gas& gas) {
  const PeriodicBox box = periodic_box(world).value();
  const Position cell = (box.max - box.min) / static_cast<double>(gas.across);
  tools::Random random(gas.seed);
  std::vector<BodyDefinition> bodies;
  for (int i = 0; i < gas.across * gas.across * gas.across; ++i) {
    const std::array place{i % gas.across, i / gas.across % gas.across, i / (gas.across * gas.across)};
    const Position at =
        box.min + Position{cell.x * place[0], cell.y * place[1], cell.z * place[2]} + random.in_ball() * gas.jitter;
    bodies.push_back({.shape = shapes[random.below(shapes.size())],
                      .position = at,
                      .orientation = random.orientation(),
                      .velocity = vector_cast<float>(random.in_ball()) * gas.speed + periodic_flow(world, at),
                      .density = glass,
                      .material = gas.material});
  }
  return bodies;
}

inline double volume_of(const World& world) {
  const PeriodicBox box = periodic_box(world).value();
  const Position size = box.max - box.min;
  return size.x * size.y * size.z;
}

inline double pressure_of(const Symmetric3<double>& stress) { return (stress.xx + stress.yy + stress.zz) / 3; }

}  // namespace scree
