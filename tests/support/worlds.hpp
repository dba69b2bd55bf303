// Small worlds and the bodies to put in them, made through the public API alone.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "scree/scree.hpp"
#include "support/measures.hpp"

namespace scree {

constexpr float frame = 1.0F / 60;
constexpr float g = 9.81F;
constexpr float pi = std::numbers::pi_v<float>;
constexpr float degree = pi / 180;
constexpr Material ice{.friction = 0};
constexpr Material elastic{.friction = 0, .restitution = 1};

// One thread gives the same bits as many, and leaves the other cores to other tests.
inline World sleepy_world() { return World({.threads = 1}); }
inline World awake_world() { return World({.sleep = false, .threads = 1}); }
inline World weightless_world() {
  return World({.gravity = {}, .restitution_threshold = 0.0F, .sleep = false, .threads = 1});
}

inline void run(World& world, int steps, float dt = frame, int substeps = World::default_substeps) {
  for (int step = 0; step < steps; ++step) world.step(dt, substeps);
}

/// Adds the geometry as a new shape, and a body that has it.
template <class Geometry>
BodyId add(World& world, const Geometry& geometry, BodyDefinition definition = {}) {
  definition.shape = world.add_shape(geometry);
  return world.add_body(definition);
}

inline BodyId add_floor(World& world, const Material& material = {}) {
  return add(world, Plane{}, {.motion = Motion::Static, .material = material});
}

/// Cubes that just touch, from the bottom up.
inline std::vector<BodyId> add_stack(World& world, int count, const Position& foot = {}, float side = 1) {
  const ShapeId cube = world.add_shape(Box{Vec3{side, side, side} / 2});
  std::vector<BodyId> stack(count);
  for (int i = 0; i < count; ++i) {
    stack[i] = world.add_body({.shape = cube, .position = foot + Position{0, (i + 0.5) * side, 0}});
  }
  return stack;
}

/// Static slabs 1 m thick: a floor whose top is at y = 0, and walls `half_width` from the middle.
inline void add_bin(World& world, float half_width, float height) {
  const float outer = half_width + 1;
  add(world, Box{{outer, 0.5F, outer}}, {.motion = Motion::Static, .position = {0, -0.5, 0}});
  for (const double side : {-half_width - 0.5, half_width + 0.5}) {
    add(world, Box{{0.5F, height / 2, outer}}, {.motion = Motion::Static, .position = {side, height / 2, 0}});
    add(world, Box{{outer, height / 2, 0.5F}}, {.motion = Motion::Static, .position = {0, height / 2, side}});
  }
}

/// Layers of `side` x `side` points, centred on the y axis, with the lowest at half the spacing.
inline std::vector<Position> lattice(int side, int layers, double spacing) {
  std::vector<Position> points;
  const double middle = (side - 1) / 2.0;
  for (int y = 0; y < layers; ++y) {
    for (int x = 0; x < side; ++x) {
      for (int z = 0; z < side; ++z) points.push_back(Position{x - middle, y + 0.5, z - middle} * spacing);
    }
  }
  return points;
}

/// A static plane through the origin that falls towards +x.
struct Slope {
  Slope(World& world, float angle, const Material& material = {})
      : tilt(axis_angle({0, 0, 1}, -angle)), normal(rotate(tilt, {0, 1, 0})), downhill(rotate(tilt, {1, 0, 0})) {
    add(world, Plane{normal}, {.motion = Motion::Static, .material = material});
  }

  Quat tilt;
  Vec3 normal;
  Vec3 downhill;
};

/// A shape of each bounded kind. All are within 0.75 m of their origin, and can lie level on one another.
struct Specimen {
  const char* name;
  ShapeId shape;
  double half_height;  ///< when lying
  Quat lying;
};

inline std::array<Specimen, 5> add_specimens(World& world) {
  Hull prism;
  for (const float y : {-0.25F, 0.25F}) {
    for (const float side : {-1.0F, 1.0F}) {
      prism.points.insert(prism.points.end(), {{0.6F * side, y, 0}, {0.3F * side, y, 0.5F}, {0.3F * side, y, -0.5F}});
    }
  }
  const ShapeId knob = world.add_shape(Sphere{0.2F});
  Compound cross{{{world.add_shape(Box{{0.3F, 0.2F, 0.3F}})}}};
  for (const float side : {-0.5F, 0.5F}) {
    cross.children.insert(cross.children.end(), {{knob, {side, 0, 0}}, {knob, {0, 0, side}}});
  }
  return {{{"sphere", world.add_shape(Sphere{0.5F}), 0.5},
           {"box", world.add_shape(Box{{0.5F, 0.25F, 0.45F}}), 0.25},
           {"capsule", world.add_shape(Capsule{0.3F, 0.4F}), 0.3, normalized(Quat{0, 0, 1, 1})},
           {"hull", world.add_shape(prism), 0.25},
           {"compound", world.add_shape(cross), 0.2}}};
}

constexpr std::size_t specimen_count = 5;

}  // namespace scree
