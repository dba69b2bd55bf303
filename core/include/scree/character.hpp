// A capsule that walks. It is a plain value that you own, and that `move_characters` takes through a world.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scree/world.hpp"

namespace scree {

struct CharacterSettings {
  Capsule shape{.radius = 0.3F, .half_height = 0.6F};  ///< it lies along `up`
  Vec3 up{0, 1, 0};                                    ///< of any length but zero
  float mass = 80;                                     ///< kg
  float gravity_scale = 1;

  float max_slope = 0.8F;            ///< rad, below π/2: anything steeper is a wall
  float step_height = 0.35F;         ///< m: the tallest ledge that it walks up
  float snap_distance = 0.35F;       ///< m: how far the ground may drop in one move and still be followed
  float overlap_threshold = 0.005F;  ///< m: it is pushed out of any deeper overlap
  float push_force = 500;            ///< N: the hardest that walking pushes a dynamic body

  float controlled_damping = 0;  ///< per second: each move divides the velocity by 1 + damping × dt
  float physical_damping = 0;    ///< the same, and relative to the ground while it is on any

  /// With a body's default friction, this one holds on every slope that can be walked.
  Material material{.friction = 2};
  CollisionFilter filter;
};

/// Lasting forces under labels, in world axes.
class SCREE_API CharacterForces {
 public:
  struct Force {
    Vec3 value;               ///< N
    bool tangential = false;  ///< acts only along the surface that the character touches, and not at all in the air

    friend constexpr bool operator==(const Force&, const Force&) = default;
  };

  struct Entry {
    std::string name;
    Force force;
  };

  void set(std::string_view name, const Force& force);
  [[nodiscard]] std::optional<Force> find(std::string_view name) const;
  /// Returns whether there was one.
  bool remove(std::string_view name);
  /// By name.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

/// A surface that a character touched in its last move. The forces act on the character, and are means over the move.
struct CharacterContact {
  BodyId body;
  Position point;              ///< on the body
  Vec3 normal;                 ///< unit, out of the body
  std::uint32_t material = 0;  ///< the `Material::id` there
  float normal_force = 0;      ///< N
  Vec3 tangential_force;       ///< N

  friend constexpr bool operator==(const CharacterContact&, const CharacterContact&) = default;
};

struct CharacterGround {
  BodyId body;
  Position point;
  Vec3 normal;
  std::uint32_t material = 0;
  Vec3 velocity;          ///< m/s, of the surface
  bool gripping = false;  ///< whether friction has matched the physical velocity to the surface's

  friend constexpr bool operator==(const CharacterGround&, const CharacterGround&) = default;
};

struct Character {
  CharacterSettings settings;
  Position position;  ///< of the capsule's centre
  /// m/s: what input asks for. Walls and slopes steer the motion that it makes, but only damping changes it.
  Vec3 controlled_velocity;
  /// m/s: from gravity, forces, hits and the ground's motion. Add to it to jump.
  Vec3 physical_velocity;
  CharacterForces forces;
  /// From `attach_body`. Without one, nothing else in the world can meet the character.
  BodyId body;

  // What the last move found.
  Vec3 velocity;  ///< m/s: how it really moved
  std::optional<CharacterGround> ground;
  std::vector<CharacterContact> contacts;
};

/// Gives a character a kinematic capsule that follows it, for bodies, sensors, queries and other characters to meet.
/// Call it again after changing the shape, `up`, the material or the filter.
SCREE_API void attach_body(World& world, Character& character);
/// Removes that body and its shape, if there is one.
SCREE_API void detach_body(World& world, Character& character);

/// Moves characters through the next `dt` seconds, on the world's threads. Call it just before `World::step`, with the
/// same `dt`: it predicts the bodies' motion over that time, and the step then applies its pushes.
SCREE_API void move_characters(World& world, std::span<Character> characters, float dt);

}  // namespace scree
