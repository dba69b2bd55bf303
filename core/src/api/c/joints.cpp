#include <functional>

#include "api/c/worlds.hpp"

using namespace scree;
using namespace scree::c;

namespace {

constexpr scree_position auto_position{SCREE_AUTO, SCREE_AUTO, SCREE_AUTO};

scree_joint_definition default_joint() {
  constexpr scree_generic_axis locked{.spring = {.target = SCREE_AUTO}};
  return record_to_c<scree_joint_definition>(JointDefinition{}, {.second_anchor = auto_position,
                                                                 .axis = to_c(BallJoint{}.axis),
                                                                 .limits = {SCREE_AUTO, SCREE_AUTO},
                                                                 .spring = locked.spring,
                                                                 .cone = BallJoint{}.cone,
                                                                 .y_axis = auto_vec3,
                                                                 .linear = {locked, locked, locked},
                                                                 .angular = {locked, locked, locked}});
}

JointAxis axis_of(scree_joint_axis axis) { return choice<JointAxis>("axis", axis, SCREE_ABOUT_Z); }

JointLimits limits_of(const scree_joint_limits& limits) {
  return {if_given(limits.low).value_or(JointLimits{}.low), if_given(limits.high).value_or(JointLimits{}.high)};
}

JointSpring spring_of(const scree_joint_spring& spring) {
  return {spring.stiffness, spring.damping, if_given(spring.target)};
}

std::array<GenericAxis, 3> axes_of(std::span<const scree_generic_axis, 3> given) {
  std::array<GenericAxis, 3> axes;
  std::ranges::transform(given, axes.begin(), [](const scree_generic_axis& axis) {
    return GenericAxis{limits_of(axis.limits), from_c(axis.motor), spring_of(axis.spring)};
  });
  return axes;
}

/// In C++ a motor on a ball joint would not compile. In C it must be an error at run time.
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
  only_for({SCREE_BALL_JOINT, SCREE_HINGE_JOINT, SCREE_SLIDER_JOINT, SCREE_DISTANCE_JOINT}, "limits", &Fields::limits);
  only_for({SCREE_HINGE_JOINT, SCREE_SLIDER_JOINT, SCREE_DISTANCE_JOINT}, "motor", &Fields::motor);
  only_for({SCREE_HINGE_JOINT, SCREE_SLIDER_JOINT, SCREE_DISTANCE_JOINT}, "spring", &Fields::spring);
  only_for({SCREE_BALL_JOINT}, "cone", &Fields::cone);
  only_for({SCREE_GENERIC_JOINT}, "y_axis", &Fields::y_axis);
  only_for({SCREE_GENERIC_JOINT}, "linear", &Fields::linear);
  only_for({SCREE_GENERIC_JOINT}, "angular", &Fields::angular);
}

JointKind kind_of(const scree_joint_definition& joint) {
  check_choice("kind", joint.kind, SCREE_GENERIC_JOINT);
  check_only_its_fields(joint);
  const Vec3 axis = from_c(joint.axis);
  const JointLimits limits = limits_of(joint.limits);
  const JointMotor motor = from_c(joint.motor);
  const JointSpring spring = spring_of(joint.spring);
  const bool has_limits = if_given(joint.limits.low) || if_given(joint.limits.high);
  switch (joint.kind) {
    case SCREE_BALL_JOINT:
      return BallJoint{axis, joint.cone, limits};
    case SCREE_HINGE_JOINT:
      return HingeJoint{axis, limits, motor, spring};
    case SCREE_SLIDER_JOINT:
      return SliderJoint{axis, limits, motor, spring};
    case SCREE_FIXED_JOINT:
      return FixedJoint{};
    case SCREE_DISTANCE_JOINT:
      return DistanceJoint{has_limits ? std::optional(limits) : std::nullopt, motor, spring};
    default:
      return GenericJoint{axis, if_given(joint.y_axis, auto_vec3), axes_of(joint.linear), axes_of(joint.angular)};
  }
}

JointDefinition joint_of(const World& world, const scree_joint_definition& joint) {
  return record_from_c<JointDefinition>(world, joint,
                                        {.first = from_c(joint.first),
                                         .second = from_c(joint.second),
                                         .anchor = from_c(joint.anchor),
                                         .second_anchor = if_given(joint.second_anchor, auto_position),
                                         .kind = kind_of(joint)});
}

}  // namespace

scree_status scree_joint_definition_init(scree_joint_definition* definition, size_t size) {
  return initialise("definition", definition, size, default_joint());
}

scree_status scree_add_joint(scree_world* world, const scree_joint_definition* definition, scree_joint_id* joint) {
  return with_world(world, [&](World& w) {
    const JointId added = add_joint(w, joint_of(w, read("definition", definition, default_joint())));
    if (joint != nullptr) *joint = to_c(added);
  });
}

scree_status scree_add_joints(scree_world* world, const scree_joint_definition* definitions, size_t count,
                              scree_joint_id* joints) {
  return with_world(world, [&](World& w) {
    const std::vector<JointId> added = add_joints(
        w, read_each("definitions", definitions, count, default_joint(), std::bind_front(joint_of, std::cref(w))));
    if (joints != nullptr) std::ranges::transform(added, joints, to_c<JointId>);
  });
}

scree_status scree_remove_joint(scree_world* world, scree_joint_id joint) {
  return with_world(world, [&](World& w) { remove_joint(w, from_c(joint)); });
}

bool scree_has_joint(const scree_world* world, scree_joint_id joint) {
  return world != nullptr && contains(*world->world, from_c(joint));
}

scree_status scree_get_joint_position(const scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                      float* position) {
  return with_world(
      world, [&](const World& w) { required("position", position) = joint_position(w, from_c(joint), axis_of(axis)); });
}

scree_status scree_get_joint_anchors(const scree_world* world, scree_joint_id joint, scree_position* first,
                                     scree_position* second) {
  return with_world(world, [&](const World& w) {
    const std::array<Position, 2> anchors = joint_anchors(w, from_c(joint));
    required("first", first) = to_c(anchors[0]);
    required("second", second) = to_c(anchors[1]);
  });
}

scree_status scree_get_joint_reaction(const scree_world* world, scree_joint_id joint, scree_load* reaction) {
  return with_world(world,
                    [&](const World& w) { required("reaction", reaction) = to_c(joint_reaction(w, from_c(joint))); });
}

scree_status scree_set_joint_limits(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                    scree_joint_limits limits) {
  return with_world(world, [&](World& w) { set_joint_limits(w, from_c(joint), limits_of(limits), axis_of(axis)); });
}

scree_status scree_set_joint_motor(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                   scree_joint_motor motor) {
  return with_world(world, [&](World& w) { set_joint_motor(w, from_c(joint), from_c(motor), axis_of(axis)); });
}

scree_status scree_set_joint_spring(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                    scree_joint_spring spring) {
  return with_world(world, [&](World& w) { set_joint_spring(w, from_c(joint), spring_of(spring), axis_of(axis)); });
}
