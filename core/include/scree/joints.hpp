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

/// Moves an axis to a position, and holds it there against any load below `max_force`. It brakes in time not to
/// overshoot. An axis has either a servo or a motor.
struct JointServo {
  std::optional<float> target;                               ///< m; if not given, the position when the joint was added
  float max_force = 0;                                       ///< N; zero turns the servo off, and infinity is allowed
  float max_speed = std::numeric_limits<float>::infinity();  ///< m/s

  friend constexpr bool operator==(const JointServo&, const JointServo&) = default;
};

/// Turns a ball joint by the shortest way to a pose: torque = -stiffness × angle from it - damping × relative spin.
struct JointPoseDrive {
  /// The second body's orientation in the first's axes, `inverse(first) * second`. If not given, that at which the
  /// joint's angles are zero.
  std::optional<Quat> target;
  float stiffness = 0;                                        ///< N·m/rad
  float damping = 0;                                          ///< N·m·s/rad
  float max_torque = std::numeric_limits<float>::infinity();  ///< N·m, about any direction

  friend constexpr bool operator==(const JointPoseDrive&, const JointPoseDrive&) = default;
};

/// Which axis a call is about. A generic joint has the last six, a fixed joint none, and the others only `Main`.
enum class JointAxis : std::uint8_t { Main, AlongX, AlongY, AlongZ, AboutX, AboutY, AboutZ };

/// Gears a joint to another: position = ratio × the leader's position + offset. Forces pass both ways.
struct JointCoupling {
  JointId leader;
  double ratio = 1;
  std::optional<double> offset;  ///< m; if not given, that which the present positions have
  JointAxis axis = JointAxis::Main;
  JointAxis leader_axis = JointAxis::Main;

  friend constexpr bool operator==(const JointCoupling&, const JointCoupling&) = default;
};

/// Holds the anchors together. Its position is the twist about `axis`.
struct BallJoint {
  Vec3 axis{1, 0, 0};
  /// The most that the second body's copy of the axis may swing away from the first's; above 0, and at most π.
  float cone = std::numbers::pi_v<float>;
  JointLimits twist;
  JointMotor motor;  ///< these three act on the twist
  JointSpring spring;
  JointServo servo;
  JointPoseDrive pose_drive;
};

/// Lets the second body turn about `axis` through the anchor. Its position is the angle.
struct HingeJoint {
  Vec3 axis{1, 0, 0};
  JointLimits limits;
  JointMotor motor;
  JointSpring spring;
  JointServo servo;
};

/// Lets the second body slide along `axis`. Its position is the offset.
struct SliderJoint {
  Vec3 axis{1, 0, 0};
  JointLimits limits;
  JointMotor motor;
  JointSpring spring;
  JointServo servo;
};

/// Lets nothing move.
struct FixedJoint {};

/// Acts along the line between two anchors. Its position is their distance.
struct DistanceJoint {
  /// `{0, length}` makes a rope. If not given, the joint is a rod of the present length, unless it has a motor, a
  /// spring or a servo: then it has no limits.
  std::optional<JointLimits> limits;
  JointMotor motor;
  JointSpring spring;
  JointServo servo;
};

/// One axis of a generic joint. It is locked unless given other limits; `JointLimits{}` frees it.
struct GenericAxis {
  JointLimits limits{0, 0};
  JointMotor motor;
  JointSpring spring;
  JointServo servo;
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

/// Where a joint is on one body, in the frame of that body's shape, or of the world.
struct JointFrame {
  Position position;
  Quat orientation;

  friend constexpr bool operator==(const JointFrame&, const JointFrame&) = default;
};

/// Unless `frames` is given, anchors and axes are in the world frame, at the bodies' present poses, and angles and
/// offsets are zero at present. They are the second body's relative to the first, and right-handed. An axis need not
/// have unit length.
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

  /// The joint on the first and on the second body, in place of the anchors. Axes are then in these frames, and angles
  /// and offsets are zero where the two coincide, whatever the bodies' present poses.
  std::optional<std::array<JointFrame, 2>> frames;
  /// rad, with `frames`. Poses give an angle only up to whole turns. The joint counts from the one nearest to this that
  /// its limits allow, now and after `World::reset_bodies`.
  float nearest_angle = 0;
  std::optional<JointCoupling> coupling;
};

/// What a joint did to its second body, with all that acts on its axes: the mean over a step, in world axes.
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

// These follow the rules of `World`'s own calls. Adding, changing or removing a joint wakes its bodies. Setting a value
// to what it is does not.

SCREE_API JointId add_joint(World& world, const JointDefinition& definition);
SCREE_API std::vector<JointId> add_joints(World& world, std::span<const JointDefinition> definitions);
SCREE_API void remove_joint(World& world, JointId joint);
[[nodiscard]] SCREE_API bool contains(const World& world, JointId joint);
[[nodiscard]] SCREE_API std::size_t joint_count(const World& world);
/// These two list by ascending index.
[[nodiscard]] SCREE_API std::vector<JointId> all_joints(const World& world);
[[nodiscard]] SCREE_API std::vector<JointId> joints_of(const World& world, BodyId body);
/// The joint as it stands now, by `frames`, with its bodies, breaking loads and user data. Added, it makes the same
/// joint.
[[nodiscard]] SCREE_API JointDefinition joint_definition(const World& world, JointId joint);

/// The angle, with whole turns counted, or the offset or distance.
[[nodiscard]] SCREE_API float joint_position(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
/// The rate at which the position changes.
[[nodiscard]] SCREE_API float joint_speed(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
/// Where the first and the second body's anchors are now.
[[nodiscard]] SCREE_API std::array<Position, 2> joint_anchors(const World& world, JointId joint);
/// Over the last step for which the joint was awake.
[[nodiscard]] SCREE_API JointReaction joint_reaction(const World& world, JointId joint);

[[nodiscard]] SCREE_API JointLimits joint_limits(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
[[nodiscard]] SCREE_API JointMotor joint_motor(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
[[nodiscard]] SCREE_API JointSpring joint_spring(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
[[nodiscard]] SCREE_API JointServo joint_servo(const World& world, JointId joint, JointAxis axis = JointAxis::Main);
[[nodiscard]] SCREE_API JointPoseDrive joint_pose_drive(const World& world, JointId joint);
[[nodiscard]] SCREE_API std::optional<JointCoupling> joint_coupling(const World& world, JointId joint);

SCREE_API void set_joint_limits(World& world, JointId joint, const JointLimits& limits,
                                JointAxis axis = JointAxis::Main);
/// A motor that has a force takes the place of the axis's servo, and a servo that of its motor.
SCREE_API void set_joint_motor(World& world, JointId joint, const JointMotor& motor, JointAxis axis = JointAxis::Main);
SCREE_API void set_joint_spring(World& world, JointId joint, const JointSpring& spring,
                                JointAxis axis = JointAxis::Main);
SCREE_API void set_joint_servo(World& world, JointId joint, const JointServo& servo, JointAxis axis = JointAxis::Main);
/// For a ball joint.
SCREE_API void set_joint_pose_drive(World& world, JointId joint, const JointPoseDrive& drive);
/// A joint follows at most one other, and may lead any number. Neither may be a ball or a fixed joint. The coupling
/// lasts until it is set to nothing, or either joint goes.
SCREE_API void set_joint_coupling(World& world, JointId joint, const std::optional<JointCoupling>& coupling);

// Bulk calls. `axes` has one for each joint, or is empty for `Main`. A target is that of the axis's servo, or if it has
// none, of its spring.

SCREE_API void read_joint_positions(const World& world, std::span<const JointId> joints, std::span<float> positions,
                                    std::span<const JointAxis> axes = {});
SCREE_API void read_joint_speeds(const World& world, std::span<const JointId> joints, std::span<float> speeds,
                                 std::span<const JointAxis> axes = {});
SCREE_API void read_joint_targets(const World& world, std::span<const JointId> joints, std::span<float> targets,
                                  std::span<const JointAxis> axes = {});
SCREE_API void set_joint_targets(World& world, std::span<const JointId> joints, std::span<const float> targets,
                                 std::span<const JointAxis> axes = {});

/// The joints that went with a body before the last step, in the order of the removals, and then those that broke in
/// it. Ties are by ascending index. The span lasts until the next step, whatever is added or removed meanwhile.
[[nodiscard]] SCREE_API std::span<const JointEvent> joint_events(const World& world);

}  // namespace scree
