// Joints. Units are SI and angles are radians. Where an axis is angular, read rad for m and N·m for N.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "scree/body.hpp"
#include "scree/export.hpp"
#include "scree/math.hpp"

namespace scree {

class World;

/// A handle to a joint in one world. It goes stale when the joint is removed or breaks. The default names nothing.
struct JointId {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;

  friend constexpr auto operator<=>(const JointId&, const JointId&) = default;
};

/// The range of an axis, in m. Either end may be infinite, and equal ends lock it.
struct JointLimits {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  friend constexpr bool operator==(const JointLimits&, const JointLimits&) = default;
};

/// Drives an axis at a speed. With no speed it is dry friction.
struct JointMotor {
  float velocity = 0;   ///< m/s
  float max_force = 0;  ///< N; zero turns the motor off, and infinity is allowed

  friend constexpr bool operator==(const JointMotor&, const JointMotor&) = default;
};

/// force = -stiffness × (position - target) - damping × speed.
struct JointSpring {
  float stiffness = 0;          ///< N/m
  float damping = 0;            ///< N·s/m
  std::optional<float> target;  ///< m; if not given, the position when the joint was added

  friend constexpr bool operator==(const JointSpring&, const JointSpring&) = default;
};

/// Holds the anchors together. Its position is the twist about `axis`.
struct BallJoint {
  Vec3 axis{1, 0, 0};
  /// The most that the second body's copy of the axis may swing away from the first's; above 0, and at most π.
  float cone = std::numbers::pi_v<float>;
  JointLimits twist;
};

/// Lets the second body turn about `axis` through the anchor. Its position is the angle.
struct HingeJoint {
  Vec3 axis{1, 0, 0};
  JointLimits limits;
  JointMotor motor;
  JointSpring spring;
};

/// Lets the second body slide along `axis`. Its position is the offset.
struct SliderJoint {
  Vec3 axis{1, 0, 0};
  JointLimits limits;
  JointMotor motor;
  JointSpring spring;
};

/// Lets nothing move.
struct FixedJoint {};

/// Acts along the line between two anchors. Its position is their distance.
struct DistanceJoint {
  /// `{0, length}` makes a rope. If not given, the joint is a rod of the present length, unless it has a motor or a
  /// spring: then it has no limits.
  std::optional<JointLimits> limits;
  JointMotor motor;
  JointSpring spring;
};

/// One axis of a generic joint. It is locked unless given other limits; `JointLimits{}` frees it.
struct GenericAxis {
  JointLimits limits{0, 0};
  JointMotor motor;
  JointSpring spring;
};

/// Three offsets and three angles in a frame that the first body carries.
struct GenericJoint {
  Vec3 axis{1, 0, 0};  ///< the frame's x
  /// The frame's y, once made perpendicular to x. If not given, the world's y, or its z where `axis` is along y.
  std::optional<Vec3> y_axis;
  std::array<GenericAxis, 3> linear;   ///< along x, y and z
  std::array<GenericAxis, 3> angular;  ///< the twist about x, and the swing of x about y and z
};

using JointKind = std::variant<BallJoint, HingeJoint, SliderJoint, FixedJoint, DistanceJoint, GenericJoint>;

/// Anchors and axes are in the world frame, at the bodies' present poses. An axis need not have unit length.
/// An angle or offset is the second body's relative to the first, right-handed, and zero at present.
struct JointDefinition {
  BodyId first;  ///< either may be left empty, for the world
  BodyId second;
  Position anchor;
  /// The second body's anchor, if it is not the same point. A distance joint spans the two. Any other kind measures
  /// its offsets between them, and so pulls them together along its locked axes.
  std::optional<Position> second_anchor;
  JointKind kind;

  /// The joint breaks at the end of a step in which its reaction is greater than either of these.
  float break_force = std::numeric_limits<float>::infinity();   ///< N
  float break_torque = std::numeric_limits<float>::infinity();  ///< N·m
  bool collide_connected = false;                               ///< whether the two bodies still collide
  std::uint64_t user_data = 0;
};

/// Which axis a call is about. A generic joint has the last six, a fixed joint none, and the others only `Main`.
enum class JointAxis : std::uint8_t { Main, AlongX, AlongY, AlongZ, AboutX, AboutY, AboutZ };

/// What a joint did to its second body, with its limits, motors and springs: the mean over a step, in world axes.
struct JointReaction {
  Vec3 force;   ///< N
  Vec3 torque;  ///< N·m, about the second body's anchor

  friend constexpr bool operator==(const JointReaction&, const JointReaction&) = default;
};

/// The end of a joint that `remove_joint` was not called for.
struct JointEvent {
  enum class Cause : std::uint8_t { Broke, BodyRemoved };

  JointId joint;  ///< stale by now
  BodyId first;
  BodyId second;
  Cause cause = Cause::Broke;
  JointReaction reaction;  ///< in its last step
  std::uint64_t user_data = 0;

  friend constexpr bool operator==(const JointEvent&, const JointEvent&) = default;
};

// These follow the rules of `World`'s own calls. Adding, changing or removing a joint wakes its bodies.

SCREE_API JointId add_joint(World& world, const JointDefinition& definition);
SCREE_API std::vector<JointId> add_joints(World& world, std::span<const JointDefinition> definitions);
SCREE_API void remove_joint(World& world, JointId joint);
[[nodiscard]] SCREE_API bool contains(const World& world, JointId joint);
[[nodiscard]] SCREE_API std::size_t joint_count(const World& world);

/// The angle, with whole turns counted, or the offset or distance.
[[nodiscard]] SCREE_API float joint_position(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
/// Where the first and the second body's anchors are now.
[[nodiscard]] SCREE_API std::array<Position, 2> joint_anchors(const World& world, JointId joint);
/// Over the last step for which the joint was awake.
[[nodiscard]] SCREE_API JointReaction joint_reaction(const World& world, JointId joint);

SCREE_API void set_joint_limits(World& world, JointId joint, const JointLimits& limits,
                                JointAxis axis = JointAxis::Main);
SCREE_API void set_joint_motor(World& world, JointId joint, const JointMotor& motor, JointAxis axis = JointAxis::Main);
SCREE_API void set_joint_spring(World& world, JointId joint, const JointSpring& spring,
                                JointAxis axis = JointAxis::Main);

/// The joints that went with a body before the last step, in the order of the removals, and then those that broke in
/// it. Ties are by ascending index. The span lasts until the next step, whatever is added or removed meanwhile.
[[nodiscard]] SCREE_API std::span<const JointEvent> joint_events(const World& world);

}  // namespace scree
