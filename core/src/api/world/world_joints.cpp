// The public joint calls: they check arguments and hand over.
#include <algorithm>
#include <string>

#include "api/world/access.hpp"
#include "model/joints/joint_checks.hpp"
#include "model/joints/joint_state.hpp"
#include "parallel/float_mode.hpp"
#include "scree/joints.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

const Joint& checked_joint(const WorldState& state, JointId id) {
  if (!state.joints.contains(id)) check::fail_handle("joint", id, "joint broke, was removed");
  return state.joints.joints[id.index];
}

NewJoint copy_of_joint(const World& world, JointId id) {
  checked_joint(world_state(world), id);
  return world_state(world).joints.copy_of(id.index);
}

template <class Read>
auto read_drive(const World& world, JointId id, JointAxis axis, const Read& read) {
  const NewJoint joint = copy_of_joint(world, id);
  return read(joint, check::axis(joint.joint, axis));
}

template <class Set, class Value>
void change_drive(World& world, JointId id, JointAxis axis, const Set& set, const char* field, const Value& value) {
  const FloatGuard guard;
  NewJoint joint = copy_of_joint(world, id);
  set(joint, check::axis(joint.joint, axis), field, value);
  world_state(world).joints.change(id.index, joint);
}

AxisState state_of_axis(const WorldState& state, std::uint32_t joint, std::size_t drive) {
  return axis_state(state.bodies, state.joints.joints[joint], drive, state.joints.drives[joint][drive].position);
}

AxisState state_of_axis(const World& world, JointId id, JointAxis axis) {
  const WorldState& state = world_state(world);
  return state_of_axis(state, id.index, check::axis(checked_joint(state, id), axis));
}

/// Checks a bulk call's joints and axes, and only then calls visit(i, joint, drive) for each.
template <class Visit>
void for_each_axis(const WorldState& state, std::span<const JointId> joints, std::span<const JointAxis> joint_axes,
                   const char* list, std::size_t values, const Visit& visit) {
  const FloatGuard guard;
  check_same_count(list, values, joints.size(), "joints");
  if (!joint_axes.empty()) check_same_count("axes", joint_axes.size(), joints.size(), "joints");
  const auto drive_of = [&](std::size_t i) {
    return check::axis(checked_joint(state, joints[i]), joint_axes.empty() ? JointAxis::Main : joint_axes[i]);
  };
  check_each("joints", joints.size(), drive_of);
  for (std::size_t i = 0; i < joints.size(); ++i) visit(i, joints[i].index, drive_of(i));
}

bool needs_control(const NewJoint& joint) { return joint.joint.has_control() || joint.control.coupling.leader != none; }

}  // namespace

JointId add_joint(World& world, const JointDefinition& definition) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  const NewJoint joint = check::joint(state.joints, state.bodies, tolerances_for(state.settings, 0), definition);
  state.joints.reserve(1, needs_control(joint));
  return state.joints.add(joint);
}

std::vector<JointId> add_joints(World& world, std::span<const JointDefinition> definitions) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  std::vector<NewJoint> joints(definitions.size());
  check_each("definitions", definitions.size(), [&](std::size_t i) {
    joints[i] = check::joint(state.joints, state.bodies, tolerances_for(state.settings, 0), definitions[i]);
  });
  std::vector<JointId> added(joints.size());
  state.joints.reserve(joints.size(), std::ranges::any_of(joints, needs_control));
  for (std::size_t i = 0; i < joints.size(); ++i) added[i] = state.joints.add(joints[i]);
  return added;
}

void remove_joint(World& world, JointId joint) {
  checked_joint(world_state(world), joint);
  world_state(world).joints.remove(joint.index);
}

bool contains(const World& world, JointId joint) { return world_state(world).joints.contains(joint); }

std::size_t joint_count(const World& world) { return world_state(world).joints.size(); }

std::vector<JointId> all_joints(const World& world) {
  const JointStore& store = world_state(world).joints;
  std::vector<JointId> found;
  found.reserve(store.size());
  for (std::uint32_t index = 0; index < store.joints.size(); ++index) {
    if (store.joints[index].exists()) found.push_back(store.id_of(index));
  }
  return found;
}

std::vector<JointId> joints_of(const World& world, BodyId body) {
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  std::vector<JointId> found;
  state.joints.graph().for_each(body.index,
                                [&](BodyGraph::Edge index, Slot) { found.push_back(state.joints.id_of(index)); });
  std::sort(found.begin(), found.end());
  return found;
}

JointDefinition joint_definition(const World& world, JointId joint) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  checked_joint(state, joint);
  return definition_of(state.joints, state.bodies, joint.index);
}

float joint_position(const World& world, JointId joint, JointAxis axis) {
  const FloatGuard guard;
  return static_cast<float>(state_of_axis(world, joint, axis).position);
}

float joint_speed(const World& world, JointId joint, JointAxis axis) {
  const FloatGuard guard;
  return static_cast<float>(state_of_axis(world, joint, axis).speed);
}

std::array<Position, 2> joint_anchors(const World& world, JointId joint) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  const Joint& record = checked_joint(state, joint);
  return {Placement(state.bodies, record.bodies[0]).to_world(record.anchors[0]),
          Placement(state.bodies, record.bodies[1]).to_world(record.anchors[1])};
}

JointReaction joint_reaction(const World& world, JointId joint) {
  checked_joint(world_state(world), joint);
  const JointLoad& load = world_state(world).joints.loads[joint.index];
  return {load.force, load.torque};
}

JointLimits joint_limits(const World& world, JointId joint, JointAxis axis) {
  return read_drive(world, joint, axis, limits_of);
}

JointMotor joint_motor(const World& world, JointId joint, JointAxis axis) {
  return read_drive(world, joint, axis, motor_of);
}

JointSpring joint_spring(const World& world, JointId joint, JointAxis axis) {
  return read_drive(world, joint, axis, spring_of);
}

JointServo joint_servo(const World& world, JointId joint, JointAxis axis) {
  return read_drive(world, joint, axis, servo_of);
}

JointPoseDrive joint_pose_drive(const World& world, JointId joint) {
  return pose_drive_of(copy_of_joint(world, joint));
}

std::optional<JointCoupling> joint_coupling(const World& world, JointId joint) {
  checked_joint(world_state(world), joint);
  return coupling_of(world_state(world).joints, joint.index);
}

void set_joint_limits(World& world, JointId joint, const JointLimits& limits, JointAxis axis) {
  change_drive(world, joint, axis, check::set_limits, "limits", limits);
}

void set_joint_motor(World& world, JointId joint, const JointMotor& motor, JointAxis axis) {
  change_drive(world, joint, axis, check::set_motor, "motor", motor);
}

void set_joint_spring(World& world, JointId joint, const JointSpring& spring, JointAxis axis) {
  change_drive(world, joint, axis, check::set_spring, "spring", spring);
}

void set_joint_servo(World& world, JointId joint, const JointServo& servo, JointAxis axis) {
  change_drive(world, joint, axis, check::set_servo, "servo", servo);
}

void set_joint_pose_drive(World& world, JointId joint, const JointPoseDrive& drive) {
  const FloatGuard guard;
  NewJoint edited = copy_of_joint(world, joint);
  check::set_pose_drive(edited, drive);
  world_state(world).joints.change(joint.index, edited);
}

void set_joint_coupling(World& world, JointId joint, const std::optional<JointCoupling>& coupling) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  const NewJoint follower = copy_of_joint(world, joint);
  state.joints.couple(joint.index, coupling
                                       ? check::coupling(state.joints, state.bodies, follower, joint.index, *coupling)
                                       : Coupling{});
}

void read_joint_positions(const World& world, std::span<const JointId> joints, std::span<float> positions,
                          std::span<const JointAxis> joint_axes) {
  const WorldState& state = world_state(world);
  for_each_axis(state, joints, joint_axes, "positions", positions.size(),
                [&](std::size_t i, std::uint32_t joint, std::size_t drive) {
                  positions[i] = static_cast<float>(state_of_axis(state, joint, drive).position);
                });
}

void read_joint_speeds(const World& world, std::span<const JointId> joints, std::span<float> speeds,
                       std::span<const JointAxis> joint_axes) {
  const WorldState& state = world_state(world);
  for_each_axis(state, joints, joint_axes, "speeds", speeds.size(),
                [&](std::size_t i, std::uint32_t joint, std::size_t drive) {
                  speeds[i] = static_cast<float>(state_of_axis(state, joint, drive).speed);
                });
}

void read_joint_targets(const World& world, std::span<const JointId> joints, std::span<float> targets,
                        std::span<const JointAxis> joint_axes) {
  const WorldState& state = world_state(world);
  for_each_axis(
      state, joints, joint_axes, "targets", targets.size(),
      [&](std::size_t i, std::uint32_t joint, std::size_t drive) { targets[i] = state.joints.target(joint, drive); });
}

void set_joint_targets(World& world, std::span<const JointId> joints, std::span<const float> targets,
                       std::span<const JointAxis> joint_axes) {
  WorldState& state = world_state(world);
  check_each("targets", targets.size(), [&](std::size_t i) { check::finite("target", targets[i]); });
  for_each_axis(state, joints, joint_axes, "targets", targets.size(),
                [&](std::size_t i, std::uint32_t joint, std::size_t drive) {
                  if (state.joints.joints[joint].has_servo(drive) || state.joints.drives[joint][drive].stiffness > 0)
                    return;
                  check::fail("joints[" + std::to_string(i) + "].target", "the axis has neither a servo nor a spring",
                              ErrorCode::Unsuitable);
                });
  for_each_axis(state, joints, joint_axes, "targets", targets.size(),
                [&](std::size_t i, std::uint32_t joint, std::size_t drive) {
                  state.joints.set_target(joint, drive, targets[i]);
                });
}

std::span<const JointEvent> joint_events(const World& world) { return world_state(world).joints.events(); }

}  // namespace scree
