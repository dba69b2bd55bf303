// Glass beads of 3 mm.
#pragma once

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {

constexpr float bead_radius = 0.0015F;
constexpr double bead_size = 2.0 * bead_radius;
constexpr double bead_mass = 2500 * std::numbers::pi / 6 * bead_size * bead_size * bead_size;

inline BodyId add_bead(World& world, const Position& position, const Material& material = {}) {
  return add(world, Sphere{bead_radius}, {.position = position, .density = 2500, .material = material});
}

/// A floor at y = 0, and four smooth walls around x = z = 0.
inline BodyId add_cell(World& world, float half_width) {
  for (const Vec3 normal : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}})
    add(world, Plane{normal, -half_width}, {.motion = Motion::Static, .material = ice});
  return add_floor(world);
}

/// Loosely, in a cell whose half width is 0.6 bead sizes for each bead of a side.
inline std::vector<BodyId> scatter_beads(World& world, int side, int layers, const Material& material = {}) {
  tools::Random random(5);
  std::vector<BodyId> beads;
  for (int i = 0; i < side * side * layers; ++i) {
    const int row = i / side % side;
    const int layer = i / (side * side);
    const Position cell{i % side - (side - 1) / 2.0, layer + 0.5, row - (side - 1) / 2.0};
    beads.push_back(add_bead(world, (cell * 1.2 + random.in_box({0.09, 0.09, 0.09})) * bead_size, material));
  }
  return beads;
}

}  // namespace scree
