// One character's move. It only reads the world, and has four stages:
//
//   1. out of any deep overlap;
//   2. along the physical velocity, through time, while the bodies move too (impacts.cpp);
//   3. along the controlled velocity, among the bodies where they have ended (walk.cpp);
//   4. down to the ground.
#pragma once

#include <optional>

#include "character/surroundings.hpp"

namespace scree::character {

/// A contact, and the impulse and force to apply to its body.
struct Touch {
  CharacterContact contact;
  Vec3 arm;      ///< from the body's centre of mass
  Vec3 impulse;  ///< for an impact, which must deflect the body before it reaches the character's body
  Vec3 force;    ///< for a steady push, which static friction must be able to resist
};

struct Outcome {
  Position start;  ///< once out of overlap
  Position end;
  Vec3 physical_velocity;
  Vec3 controlled_velocity;
  std::optional<CharacterGround> ground;
  ShortList<Touch, 12> touches;
};

class Move {
 public:
  Move(const WorldView& view, const Crowd& crowd, const Character& character, double dt, Memory* memory);

  void run(Outcome& outcome);

 private:
  /// Where the character is, from the origin of its surroundings, and what it touches there.
  struct Stance {
    Vector position;
    Contacts contacts;

    [[nodiscard]] bool is_grounded() const;
  };

  /// A trial walk, which a better one may replace.
  struct Walk {
    Stance end;
    ShortList<Contact, most_limits> blocks;  ///< what stood in its way
  };

  class Impact;

  void look_around(const Position& start);
  bool push_out(bool is_first);
  [[nodiscard]] double tolerated_depth(const Contact& contact) const;
  void accelerate();
  void fly();
  void walk(bool is_held);
  Walk slide(const Stance& from, const Vector& wish, bool follows_ground);
  [[nodiscard]] Vector steer(const Vector& wish, const Contacts& contacts, bool follows_ground) const;
  std::optional<Walk> step_up(const Vector& wish, const Walk& plain);
  Stance shifted(const Stance& from, const Vector& path);
  void push(const Walk& walk);
  [[nodiscard]] std::optional<CharacterGround> ground_under(const Contacts& contacts) const;
  /// `change` is what the contact did to the character's velocity.
  Touch& record(const Contact& contact, const Vector& normal, const Vector& change);

  const WorldView& view_;
  const Character& character_;
  const CharacterSettings& settings_;
  double dt_;
  Figure figure_;
  Surroundings near_;

  Stance stance_;
  Vector velocity_;                         ///< the physical one
  Vector external_impulse_;                 ///< what gravity and the forces have added to it in this move
  std::optional<CharacterGround> support_;  ///< the last ground that the physical motion rested on
  ShortList<Touch, 12> touches_;
  Touch overflow_;
};

}  // namespace scree::character
