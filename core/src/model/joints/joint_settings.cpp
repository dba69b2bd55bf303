#include "model/joints/joint_settings.hpp"

#include <cmath>

#include "base/math/algebra.hpp"
#include "model/joints/joint_state.hpp"
#include "model/schema/checks.hpp"

namespace scree {
namespace {

void drop_servo(NewJoint& made, std::size_t drive) {
  made.joint.servos &= static_cast<std::uint8_t>(~(1U << drive));
  made.control.servos[drive] = {};
}

/// The inverse of `check::axis`.
JointAxis axis_named(const Joint& joint, std::size_t drive) {
  if (joint.type != JointType::Generic) return JointAxis::Main;
  return static_cast<JointAxis>(1 + drive / 3 * 3 + (drive + joint.first_axis) % 3);
}

template <class Settings>
Settings with_drives(Settings settings, const NewJoint& joint, std::size_t drive) {
  if constexpr (requires { settings.limits; }) settings.limits = limits_of(joint, drive);
  settings.motor = motor_of(joint, drive);
  settings.spring = spring_of(joint, drive);
  settings.servo = servo_of(joint, drive);
  return settings;
}

GenericJoint generic_of(const NewJoint& joint) {
  const auto drive_for = [&](std::size_t axis) { return (axis + 3 - joint.joint.first_axis) % 3; };
  GenericJoint generic{.axis = {}, .y_axis = Vec3{}};
  component(generic.axis, drive_for(0)) = component(*generic.y_axis, drive_for(1)) = 1;
  for (std::size_t i = 0; i < 3; ++i) {
    generic.linear[i] = with_drives(GenericAxis{}, joint, drive_for(i));
    generic.angular[i] = with_drives(GenericAxis{}, joint, drive_for(i) + twist_drive);
  }
  return generic;
}

/// For the frames that the joint keeps, whose x is its axis.
JointKind kind_of(const NewJoint& joint) {
  switch (joint.joint.type) {
    case JointType::Ball: {
      const float cone = std::min(joint.drives[cone_drive].high, BallJoint{}.cone);
      const BallJoint ball{.cone = cone, .twist = limits_of(joint, twist_drive), .pose_drive = pose_drive_of(joint)};
      return with_drives(ball, joint, twist_drive);
    }
    case JointType::Hinge:
      return with_drives(HingeJoint{}, joint, twist_drive);
    case JointType::Slider:
      return with_drives(SliderJoint{}, joint, slide_drive);
    case JointType::Fixed:
      return FixedJoint{};
    case JointType::Distance:
      return with_drives(DistanceJoint{}, joint, slide_drive);
    default:
      return generic_of(joint);
  }
}

}  // namespace

namespace check {

void set_options(NewJoint& made, const JointDefinition& options) {
  schema::checked(options);
  made.load.break_force = options.break_force;
  made.load.break_torque = options.break_torque;
  made.joint.collide_connected = options.collide_connected;
  made.joint.user_data = options.user_data;
  made.joint.nearest_angle = options.nearest_angle;
}

void set_limits(NewJoint& made, std::size_t drive, const std::string& field, const JointLimits& limits) {
  const float low = limits.low == -unlimited ? limits.low : finite(field + ".low", limits.low);
  const float high = limits.high == unlimited ? limits.high : finite(field + ".high", limits.high);
  if (low > high) fail(field, "low must not be above high, got " + text_of(low) + " and " + text_of(high));
  const bool is_distance = made.joint.type == JointType::Distance;
  if (is_distance && high <= 0) fail(field + ".high", "a distance must be positive, got " + text_of(high));
  // A distance cannot pass through zero, so a limit there could only stop the anchors as they swing past each other.
  made.drives[drive].low = is_distance && low <= 0 ? -unlimited : low;
  made.drives[drive].high = high;
}

void set_motor(NewJoint& made, std::size_t drive, const std::string& field, const JointMotor& motor) {
  schema::checked(motor, field);
  if (made.joint.has_servo(drive) && motor.max_force == 0) return;
  drop_servo(made, drive);
  made.drives[drive].speed = motor.velocity;
  made.drives[drive].max_force = motor.max_force;
}

void set_spring(NewJoint& made, std::size_t drive, const std::string& field, const JointSpring& spring) {
  schema::checked(spring, field);
  Drive& into = made.drives[drive];
  into.stiffness = spring.stiffness;
  into.damping = spring.damping;
  into.target = finite(field + ".target", spring.target.value_or(into.start));
}

void set_servo(NewJoint& made, std::size_t drive, const std::string& field, const JointServo& servo) {
  schema::checked(servo, field);
  if (!made.joint.has_servo(drive) && servo.max_force == 0) return;
  Drive& into = made.drives[drive];
  into.speed = 0;
  into.max_force = servo.max_force;
  if (servo.max_force == 0) return drop_servo(made, drive);
  made.joint.servos |= static_cast<std::uint8_t>(1U << drive);
  made.control.servos[drive] = {finite(field + ".target", servo.target.value_or(into.start)), servo.max_speed};
}

void set_pose_drive(NewJoint& made, const JointPoseDrive& drive) {
  Joint& joint = made.joint;
  if (joint.type != JointType::Ball) fail("pose_drive", "only a ball joint has one", ErrorCode::Unsuitable);
  schema::checked(drive, "pose_drive");
  joint.posed = drive.max_torque > 0 && (drive.stiffness > 0 || drive.damping > 0);
  const Quat target = rotation("pose_drive.target", drive.target.value_or(joint.frames[0] * inverse(joint.frames[1])));
  made.control.pose = joint.posed ? target : Quat{};
  made.control.pose_stiffness = joint.posed ? drive.stiffness : 0;
  made.control.pose_damping = joint.posed ? drive.damping : 0;
  for (std::size_t i = 0; i < pose_drives; ++i) made.drives[i].max_force = joint.posed ? drive.max_torque : 0;
}

std::size_t axis(const Joint& joint, JointAxis axis, const char* field) {
  if (joint.type == JointType::Fixed) fail(field, "a fixed joint has none", ErrorCode::Unsuitable);
  if (joint.type != JointType::Generic) {
    if (axis != JointAxis::Main) fail(field, "must be Main, except for a generic joint");
    return joint.type == JointType::Ball || joint.type == JointType::Hinge ? twist_drive : slide_drive;
  }
  if (axis < JointAxis::AlongX || axis > JointAxis::AboutZ) fail(field, "must name one of a generic joint's six");
  const auto index = static_cast<std::size_t>(axis) - 1;
  return index / 3 * 3 + (index + 3 - joint.first_axis) % 3;
}

Coupling coupling(const JointStore& store, const Bodies& bodies, const NewJoint& follower, std::uint32_t index,
                  const JointCoupling& coupling) {
  if (!store.contains(coupling.leader)) fail_handle("coupling.leader", coupling.leader, "joint broke, was removed");
  const Joint& leader = store.joints[coupling.leader.index];
  for (const auto& [field, type] : {std::pair("coupling", follower.joint.type), {"coupling.leader", leader.type}}) {
    if (type == JointType::Ball || type == JointType::Fixed)
      fail(field, "a ball or a fixed joint cannot be coupled", ErrorCode::Unsuitable);
  }
  // Only a joint that already leads can close a ring through others.
  const bool may_close_ring = index != none && store.joints[index].coupled;
  for (std::uint32_t above = coupling.leader.index; above != none;
       above = may_close_ring ? store.leader_of(above) : none) {
    if (above == index) fail("coupling.leader", "a joint cannot follow itself, directly or through others");
  }
  if (between("coupling.ratio", coupling.ratio, -largest, largest) == 0) fail("coupling.ratio", "must not be zero");

  const std::size_t drive = axis(follower.joint, coupling.axis, "coupling.axis");
  const std::size_t leader_drive = axis(leader, coupling.leader_axis, "coupling.leader_axis");
  const double counted = store.drives[coupling.leader.index][leader_drive].position;
  const double present = axis_state(bodies, follower.joint, drive, follower.drives[drive].position).position -
                         coupling.ratio * axis_state(bodies, leader, leader_drive, counted).position;
  return {coupling.leader.index, static_cast<std::uint8_t>(drive), static_cast<std::uint8_t>(leader_drive),
          coupling.ratio, between("coupling.offset", coupling.offset.value_or(present), -largest, largest)};
}

}  // namespace check

JointLimits limits_of(const NewJoint& joint, std::size_t drive) {
  const Drive& from = joint.drives[drive];
  const bool is_rope = joint.joint.type == JointType::Distance && from.low < 0 && from.high < unlimited;
  return {is_rope ? 0 : from.low, from.high};
}

JointMotor motor_of(const NewJoint& joint, std::size_t drive) {
  const Drive& from = joint.drives[drive];
  return joint.joint.has_servo(drive) ? JointMotor{} : JointMotor{from.speed, from.max_force};
}

JointSpring spring_of(const NewJoint& joint, std::size_t drive) {
  const Drive& from = joint.drives[drive];
  return {from.stiffness, from.damping, from.target};
}

JointServo servo_of(const NewJoint& joint, std::size_t drive) {
  if (!joint.joint.has_servo(drive)) return {};
  const Servo& servo = joint.control.servos[drive];
  return {servo.target, joint.drives[drive].max_force, servo.max_speed};
}

JointPoseDrive pose_drive_of(const NewJoint& joint) {
  if (!joint.joint.posed) return {};
  const JointControl& control = joint.control;
  return {control.pose, control.pose_stiffness, control.pose_damping, joint.drives[0].max_force};
}

std::optional<JointCoupling> coupling_of(const JointStore& store, std::uint32_t index) {
  if (store.leader_of(index) == none) return {};
  const Coupling& kept = store.controls[index].coupling;
  return JointCoupling{store.id_of(kept.leader), kept.ratio, kept.offset, axis_named(store.joints[index], kept.drive),
                       axis_named(store.joints[kept.leader], kept.leader_drive)};
}

JointDefinition options_of(const NewJoint& joint) {
  return {.break_force = joint.load.break_force,
          .break_torque = joint.load.break_torque,
          .collide_connected = joint.joint.collide_connected,
          .user_data = joint.joint.user_data,
          .nearest_angle = joint.joint.nearest_angle};
}

JointDefinition definition_of(const JointStore& store, const Bodies& bodies, std::uint32_t index) {
  const NewJoint copy = store.copy_of(index);
  const Joint& joint = copy.joint;
  const auto id_of = [&](Slot slot) { return slot == none ? BodyId{} : bodies.id_of(slot); };
  JointDefinition definition = options_of(copy);
  definition.first = id_of(joint.bodies[0]);
  definition.second = id_of(joint.bodies[1]);
  definition.kind = kind_of(copy);
  definition.frames = {{{joint.anchors[0], joint.frames[0]}, {joint.anchors[1], joint.frames[1]}}};
  definition.coupling = coupling_of(store, index);
  const Drive& twist = copy.drives[twist_drive];
  const double angle = axis_state(bodies, joint, twist_drive, twist.position).position;
  const bool has_made_turns = std::abs(angle - first_twist(bodies, joint, twist)) > 1;
  if (has_made_turns) definition.nearest_angle = static_cast<float>(angle);
  return definition;
}

}  // namespace scree
