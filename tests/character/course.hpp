// A world with one character in it, which starts with its feet at the origin.
#pragma once

#include <algorithm>

#include "scree/character.hpp"
#include "support/worlds.hpp"

namespace scree {

/// Of the default capsule.
constexpr double radius = 0.3;
constexpr double standing = 0.9;
constexpr double mass = 80;

struct Course {
  void advance(int steps = 1) {
    for (int step = 0; step < steps; ++step) {
      move_characters(world, {&hero, 1}, frame);
      world.step(frame);
    }
  }

  /// Returns for how many steps it was off the ground.
  int walk(const Vec3& velocity, int steps) {
    hero.controlled_velocity = velocity;
    int airborne = 0;
    for (int step = 0; step < steps; ++step) {
      advance();
      airborne += hero.ground ? 0 : 1;
    }
    return airborne;
  }

  BodyId add_block(const Position& low, const Position& high, BodyDefinition definition = {.motion = Motion::Static}) {
    definition.position = (low + high) / 2.0;
    return add(world, Box{vector_cast<float>(high - low) / 2}, definition);
  }

  BodyId add_wall(const Vec3& normal, const Position& through, const Material& material = {}) {
    return add(world, Plane{normal}, {.motion = Motion::Static, .position = through, .material = material});
  }

  [[nodiscard]] Position feet() const { return hero.position - Position{0, standing, 0}; }

  [[nodiscard]] CharacterContact contact_with(BodyId body) const {
    const auto contact = std::ranges::find(hero.contacts, body, &CharacterContact::body);
    return contact != hero.contacts.end() ? *contact : CharacterContact{};
  }

  World world = sleepy_world();
  Character hero{.position = {0, standing, 0}};
};

}  // namespace scree
