// Beads of real materials, and what the theories of Hertz and Mindlin say of them.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/worlds.hpp"

namespace scree {

constexpr Material glass{.friction = 0.35F, .restitution = 1, .youngs_modulus = 48e9F, .poisson_ratio = 0.2F};
constexpr Material soft{.friction = 0.4F, .restitution = 0.5F, .youngs_modulus = 5e6F};
constexpr float bead_density = 2800;

inline BodyId add_bead(World& world, float radius, const Position& position, const Material& material,
                       const Vec3& velocity = {}) {
  return add(world, Sphere{radius},
             {.position = position, .velocity = velocity, .density = bead_density, .material = material});
}

inline double bead_mass(double radius) { return bead_density * 4 * std::numbers::pi * std::pow(radius, 3) / 3; }

/// Two surfaces, with 1/R = 1/R₁ + 1/R₂.
struct Theory {
  double radius;
  double modulus;  ///< E*
  double shear;    ///< G*

  Theory(double effective_radius, const Material& a, const Material& b) : radius(effective_radius) {
    double normal = 0;
    double tangential = 0;
    for (const Material& each : {a, b}) {
      if (each.youngs_modulus == 0) continue;
      const double ratio = each.poisson_ratio;
      normal += (1 - ratio * ratio) / each.youngs_modulus;
      tangential += (2 - ratio) / (each.youngs_modulus / (2 * (1 + ratio)));
    }
    modulus = 1 / normal;
    shear = 1 / tangential;
  }

  [[nodiscard]] double constant() const { return 4 * modulus * std::sqrt(radius) / 3; }
  [[nodiscard]] double overlap(double force) const { return std::pow(force / constant(), 2.0 / 3); }
  [[nodiscard]] double force(double overlap) const { return constant() * std::pow(overlap, 1.5); }
  [[nodiscard]] double deepest(double mass, double speed) const {
    return std::pow(1.25 * mass * speed * speed / constant(), 0.4);
  }
  [[nodiscard]] double duration(double mass, double speed) const { return 2.9433 * deepest(mass, speed) / speed; }
  [[nodiscard]] double tangential_stiffness(double force) const {
    return 8 * shear * std::sqrt(radius * overlap(force));
  }
};

inline int deepest_level_in(const World& world) {
  int level = deepest_level;
  while (level > 0 && world.profile().bodies_by_level[level] == 0) --level;
  return level;
}

}  // namespace scree
