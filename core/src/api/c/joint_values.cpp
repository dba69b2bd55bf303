#include "api/c/joint_values.hpp"

namespace scree::c {
namespace {

constexpr scree_position auto_position{SCREE_AUTO, SCREE_AUTO, SCREE_AUTO};
constexpr scree_quat auto_quat{SCREE_AUTO, SCREE_AUTO, SCREE_AUTO, SCREE_AUTO};

scree_joint_spring spring_to_c(const JointSpring& spring) {
  return {spring.stiffness, spring.damping, spring.target.value_or(SCREE_AUTO)};
}

scree_joint_servo servo_to_c(const JointServo& servo) {
  return {servo.target.value_or(SCREE_AUTO), servo.max_force, servo.max_speed};
}

scree_joint_pose_drive pose_drive_to_c(const JointPoseDrive& drive) {
  return {drive.target ? to_c(*drive.target) : auto_quat, drive.stiffness, drive.damping, drive.max_torque};
}

std::array<GenericAxis, 3> axes_from_c(std::span<const scree_generic_axis, 3> given,
                                       std::span<const scree_joint_servo, 3> servos) {
  std::array<GenericAxis, 3> axes;
  for (std::size_t i = 0; i < axes.size(); ++i)
    axes[i] = {from_c(given[i].limits), from_c(given[i].motor), from_c(given[i].spring), from_c(servos[i])};
  return axes;
}

void axes_to_c(const std::array<GenericAxis, 3>& axes, std::span<scree_generic_axis, 3> into,
               std::span<scree_joint_servo, 3> servos) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    into[i] = {{axes[i].limits.low, axes[i].limits.high}, to_c(axes[i].motor), spring_to_c(axes[i].spring)};
    servos[i] = servo_to_c(axes[i].servo);
  }
}

/// In C++ a motor on a fixed joint would not compile. In C it must be an error at run time.
void check_only_its_fields(const scree_joint_definition& joint) {
  const scree_joint_definition unset = default_joint();
  const auto only_for = [&](std::initializer_list<scree_joint_kind> kinds, const char* name, auto field) {
    constexpr std::size_t bytes = sizeof(joint.*field);
    using Floats = std::array<float, bytes / sizeof(float)>;
    if (std::bit_cast<Floats>(joint.*field) == std::bit_cast<Floats>(unset.*field)) return;
    if (std::ranges::count(kinds, joint.kind) == 0)
      check::fail(name, "this kind of joint has none", ErrorCode::Unsuitable);
  };
  using Fields = scree_joint_definition;
  only_for({SCREE_BALL_JOINT, SCREE_HINGE_JOINT, SCREE_SLIDER_JOINT, SCREE_GENERIC_JOINT}, "axis", &Fields::axis);
  const std::initializer_list<scree_joint_kind> with_one_axis{SCREE_BALL_JOINT, SCREE_HINGE_JOINT, SCREE_SLIDER_JOINT,
                                                              SCREE_DISTANCE_JOINT};
  only_for(with_one_axis, "limits", &Fields::limits);
  only_for(with_one_axis, "motor", &Fields::motor);
  only_for(with_one_axis, "spring", &Fields::spring);
  only_for(with_one_axis, "servo", &Fields::servo);
  only_for({SCREE_BALL_JOINT}, "cone", &Fields::cone);
  only_for({SCREE_BALL_JOINT}, "pose_drive", &Fields::pose_drive);
  only_for({SCREE_GENERIC_JOINT}, "y_axis", &Fields::y_axis);
  only_for({SCREE_GENERIC_JOINT}, "linear", &Fields::linear);
  only_for({SCREE_GENERIC_JOINT}, "angular", &Fields::angular);
  only_for({SCREE_GENERIC_JOINT}, "linear_servos", &Fields::linear_servos);
  only_for({SCREE_GENERIC_JOINT}, "angular_servos", &Fields::angular_servos);
}

JointKind kind_from_c(const scree_joint_definition& joint) {
  check_choice("kind", joint.kind, SCREE_GENERIC_JOINT);
  check_only_its_fields(joint);
  const Vec3 axis = from_c(joint.axis);
  const JointLimits limits = from_c(joint.limits);
  const JointMotor motor = from_c(joint.motor);
  const JointSpring spring = from_c(joint.spring);
  const JointServo servo = from_c(joint.servo);
  const bool has_limits = if_given(joint.limits.low) || if_given(joint.limits.high);
  switch (joint.kind) {
    case SCREE_BALL_JOINT:
      return BallJoint{axis, joint.cone, limits, motor, spring, servo, from_c(joint.pose_drive)};
    case SCREE_HINGE_JOINT:
      return HingeJoint{axis, limits, motor, spring, servo};
    case SCREE_SLIDER_JOINT:
      return SliderJoint{axis, limits, motor, spring, servo};
    case SCREE_FIXED_JOINT:
      return FixedJoint{};
    case SCREE_DISTANCE_JOINT:
      return DistanceJoint{has_limits ? std::optional(limits) : std::nullopt, motor, spring, servo};
    default:
      return GenericJoint{axis, if_given(joint.y_axis, auto_vec3), axes_from_c(joint.linear, joint.linear_servos),
                          axes_from_c(joint.angular, joint.angular_servos)};
  }
}

template <class Kind>
void kind_to_c(const Kind& kind, scree_joint_definition& joint) {
  if constexpr (requires { kind.axis; }) joint.axis = to_c(kind.axis);
  if constexpr (requires { kind.limits; }) {
    if (const std::optional<JointLimits> limits = kind.limits) joint.limits = {limits->low, limits->high};
  }
  if constexpr (requires { kind.motor; }) {
    joint.motor = to_c(kind.motor);
    joint.spring = spring_to_c(kind.spring);
    joint.servo = servo_to_c(kind.servo);
  }
  if constexpr (std::is_same_v<Kind, BallJoint>) {
    joint.cone = kind.cone;
    joint.limits = {kind.twist.low, kind.twist.high};
    joint.pose_drive = pose_drive_to_c(kind.pose_drive);
  }
  if constexpr (std::is_same_v<Kind, GenericJoint>) {
    joint.y_axis = kind.y_axis ? to_c(*kind.y_axis) : auto_vec3;
    axes_to_c(kind.linear, joint.linear, joint.linear_servos);
    axes_to_c(kind.angular, joint.angular, joint.angular_servos);
  }
}

}  // namespace

scree_joint_definition default_joint() {
  constexpr scree_generic_axis locked{.spring = {.target = SCREE_AUTO}};
  constexpr scree_joint_frame origin{.orientation = {0, 0, 0, 1}};
  const scree_joint_servo off = servo_to_c({});
  return record_to_c<scree_joint_definition>(JointDefinition{}, {.second_anchor = auto_position,
                                                                 .axis = to_c(BallJoint{}.axis),
                                                                 .limits = {SCREE_AUTO, SCREE_AUTO},
                                                                 .spring = locked.spring,
                                                                 .cone = BallJoint{}.cone,
                                                                 .y_axis = auto_vec3,
                                                                 .linear = {locked, locked, locked},
                                                                 .angular = {locked, locked, locked},
                                                                 .frames = {origin, origin},
                                                                 .servo = off,
                                                                 .linear_servos = {off, off, off},
                                                                 .angular_servos = {off, off, off},
                                                                 .pose_drive = pose_drive_to_c({}),
                                                                 .coupling = {.ratio = 1, .offset = SCREE_AUTO}});
}

JointAxis axis_from_c(scree_joint_axis axis, const char* name) { return choice<JointAxis>(name, axis, SCREE_ABOUT_Z); }

JointLimits from_c(const scree_joint_limits& limits) {
  return {if_given(limits.low).value_or(JointLimits{}.low), if_given(limits.high).value_or(JointLimits{}.high)};
}

JointSpring from_c(const scree_joint_spring& spring) {
  return {spring.stiffness, spring.damping, if_given(spring.target)};
}

JointServo from_c(const scree_joint_servo& servo) { return {if_given(servo.target), servo.max_force, servo.max_speed}; }

JointPoseDrive from_c(const scree_joint_pose_drive& drive) {
  return {if_given(drive.target, auto_quat), drive.stiffness, drive.damping, drive.max_torque};
}

std::optional<JointCoupling> from_c(const scree_joint_coupling& coupling) {
  if (from_c(coupling.leader) == JointId{}) return {};
  return JointCoupling{from_c(coupling.leader), coupling.ratio,
                       coupling.offset != SCREE_AUTO ? std::optional(coupling.offset) : std::nullopt,
                       axis_from_c(coupling.axis, "coupling.axis"),
                       axis_from_c(coupling.leader_axis, "coupling.leader_axis")};
}

JointDefinition joint_from_c(const World& world, const scree_joint_definition& joint) {
  JointDefinition made{.first = from_c(joint.first),
                       .second = from_c(joint.second),
                       .anchor = from_c(joint.anchor),
                       .second_anchor = if_given(joint.second_anchor, auto_position),
                       .kind = kind_from_c(joint),
                       .coupling = from_c(joint.coupling)};
  const std::array frames{from_c(joint.frames[0]), from_c(joint.frames[1])};
  if (joint.has_frames) made.frames = frames;
  if (!joint.has_frames && frames != std::array<JointFrame, 2>{})
    check::fail("frames", "are given, but has_frames is false");
  return record_from_c(world, joint, made);
}

scree_joint_definition joint_to_c(const JointDefinition& joint) {
  scree_joint_definition made = record_to_c(joint, default_joint());
  made.kind = static_cast<scree_joint_kind>(joint.kind.index());
  made.first = to_c(joint.first);
  made.second = to_c(joint.second);
  made.has_frames = joint.frames.has_value();
  if (joint.frames) std::ranges::transform(*joint.frames, made.frames, to_c<JointFrame>);
  if (const auto& coupling = joint.coupling) {
    made.coupling = {to_c(coupling->leader), coupling->ratio, coupling->offset.value_or(SCREE_AUTO),
                     static_cast<scree_joint_axis>(coupling->axis),
                     static_cast<scree_joint_axis>(coupling->leader_axis)};
  }
  std::visit([&](const auto& kind) { kind_to_c(kind, made); }, joint.kind);
  return made;
}

}  // namespace scree::c
