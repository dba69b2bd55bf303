// What a user does to a world with the mouse.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "scree/queries.hpp"

namespace scree::tools::view {

/// Holds a body by one point, and draws that towards a goal.
class Grip {
 public:
  Grip(const World& world, BodyId body, const Position& point);

  [[nodiscard]] BodyId body() const { return body_; }
  [[nodiscard]] Position point(const World& world) const;
  /// Leaves a force for the next step. It is limited, so that walls and joints still hold.
  void pull(World& world, float dt) const;
  /// Puts the body there at once, at rest.
  void place(World& world) const;

  Position goal;

 private:
  BodyId body_;
  Vec3 local_;  ///< in the frame of the body's shape
};

inline constexpr auto toy_names =
    std::to_array<std::string_view>({"sphere", "box", "capsule", "cylinder", "cone", "rock"});

/// What is dropped or thrown.
struct Toy {
  std::size_t kind = 0;  ///< in `toy_names`
  float size = 1;        ///< m, across
  float speed = 20;      ///< m/s, when thrown
};

ShapeId add_shape(World& world, const Toy& toy);

}  // namespace scree::tools::view
