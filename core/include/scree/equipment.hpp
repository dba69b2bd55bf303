// Machinery that runs by itself: kinematic bodies on a trajectory, and walls that hold a force. See docs/equipment.md.
#pragma once

#include <span>

#include "scree/world.hpp"

namespace scree {

/// A motion in world axes, at t seconds after it was set. From its starting pose, or from that of its keyframes, the
/// body is turned about the axis by `angular_speed` · t + `angular_amplitude` · sin(2π `frequency` t). It is then
/// shifted by `velocity` · t + `amplitude` · (sin(2π `frequency` t + `phase`) − sin `phase`).
struct Trajectory {
  Vec3 velocity;                ///< m/s
  Vec3 axis{0, 1, 0};           ///< of any length but zero
  Position point;               ///< on the axis
  float angular_speed = 0;      ///< rad/s, right-handed
  float frequency = 0;          ///< Hz
  Vec3 amplitude;               ///< m
  Vec3 phase;                   ///< rad, for each world axis
  float angular_amplitude = 0;  ///< rad
  bool repeat = false;          ///< whether the keyframes start again after the last, which must be the starting pose
};

/// From one keyframe to the next, a body's origin moves steadily in a straight line, and it turns the shorter way.
struct Keyframe {
  double time = 0;  ///< s after the trajectory was set
  Position position;
  Quat orientation;
};

/// Starts a kinematic body on a trajectory from where it is, or from a keyframe at time 0. Keyframes' times must
/// ascend. Its pose is worked out from the time, so it never drifts. Where the step is too long to follow the motion,
/// the bodies around it take the step in parts. A new state, target pose or motion ends the trajectory.
SCREE_API void set_trajectory(World& world, BodyId body, const Trajectory& trajectory,
                              std::span<const Keyframe> keyframes = {});
/// Stops a body where it is, if it has a trajectory.
SCREE_API void end_trajectory(World& world, BodyId body);
[[nodiscard]] SCREE_API bool has_trajectory(const World& world, BodyId body);

struct HeldForce {
  Vec3 force;           ///< N, on whatever is in the wall's way; not zero
  float max_speed = 0;  ///< m/s, at which it advances while it meets less
};

/// Makes a dynamic body a wall that slides along a force, without turning, and presses with that force. It passes
/// through static and kinematic bodies and other such walls, and is no grain to `measure_regions`. The wall gets a
/// gravity scale of 0, a mass that suits the force, and a slider joint to the world. A second call changes the force.
SCREE_API void hold_force(World& world, BodyId wall, const HeldForce& held);
[[nodiscard]] SCREE_API bool holds_force(const World& world, BodyId body);

}  // namespace scree
