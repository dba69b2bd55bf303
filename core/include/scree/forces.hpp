// Forces that last from step to step: those that a body carries by name, and a field that acts on every body.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scree/world.hpp"

namespace scree {

/// In world axes, at the centre of mass.
struct LastingForce {
  Vec3 force;   ///< N
  Vec3 torque;  ///< N·m
  /// If set, only the part of the force along the surface that the body touches acts, and none acts in the air. Of
  /// several surfaces, the one that presses hardest counts. The torque acts regardless.
  bool tangential = false;

  friend constexpr bool operator==(const LastingForce&, const LastingForce&) = default;
};

/// Adds or replaces the force of that name, which has 1 to 31 bytes. It acts while the body is dynamic and awake, and
/// goes with the body. Setting or removing one wakes the body.
SCREE_API void set_force(World& world, BodyId body, std::string_view name, const LastingForce& force);
[[nodiscard]] SCREE_API std::optional<LastingForce> find_force(const World& world, BodyId body, std::string_view name);
/// Returns whether the body had it.
SCREE_API bool remove_force(World& world, BodyId body, std::string_view name);
/// In ascending order.
[[nodiscard]] SCREE_API std::vector<std::string> force_names(const World& world, BodyId body);

/// Some awake dynamic bodies at one moment within a step. The spans have the same length.
struct FieldSample {
  float time = 0;  ///< seconds since the step began
  std::span<const BodyId> bodies;
  std::span<const BodyState> states;
  std::span<const float> masses;  ///< kg
  std::span<Vec3> forces;         ///< N, in world axes, at the centre of mass: zero until the field writes them
  std::span<Vec3> torques;        ///< N·m, likewise
};

/// It is called for every substep, from many threads at once, and must not call the world. Each body's result should
/// depend only on that body and the time. If it throws, the step fails and no body moves.
using ForceField = std::function<void(const FieldSample&)>;

/// An empty function removes the field. Wakes every body.
SCREE_API void set_force_field(World& world, ForceField field);
/// Empty if there is none.
[[nodiscard]] SCREE_API ForceField force_field(const World& world);

}  // namespace scree
