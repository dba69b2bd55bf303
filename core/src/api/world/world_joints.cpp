// The public joint calls: they check arguments and hand over.
#include <string>

#include "api/world/access.hpp"
#include "base/math/algebra.hpp"
#include "model/joints/angles.hpp"
#include "model/joints/joint_checks.hpp"
#include "parallel/float_mode.hpp"
#include "scree/joints.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

const Joint& checked_joint(const WorldState& state, JointId id) {
  if (!state.joints.contains(id)) check::fail_handle("joint", id, "joint broke, was removed");
  return state.joints.joints[id.index];
}

/// `change` is given the drive and the joint's type, and returns the new drive.
template <class Change>
void change_drive(World& world, JointId id, JointAxis axis, const Change& change) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  const Joint& joint = checked_joint(state, id);
  Drive& drive = state.joints.drives[id.index][check::axis(joint, axis)];
  drive = change(drive, joint.type);
  state.joints.disturb(id.index);
}

}  // namespace

JointId add_joint(World& world, const JointDefinition& definition) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  const NewJoint joint = check::joint(state.bodies, tolerances_for(state.settings, 0), definition);
  state.joints.reserve(1);
  return state.joints.add(joint);
}

std::vector<JointId> add_joints(World& world, std::span<const JointDefinition> definitions) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  std::vector<NewJoint> joints(definitions.size());
  check_each("definitions", definitions.size(), [&](std::size_t i) {
    joints[i] = check::joint(state.bodies, tolerances_for(state.settings, 0), definitions[i]);
  });
  std::vector<JointId> added(joints.size());
  state.joints.reserve(joints.size());
  for (std::size_t i = 0; i < joints.size(); ++i) added[i] = state.joints.add(joints[i]);
  return added;
}

void remove_joint(World& world, JointId joint) {
  checked_joint(world_state(world), joint);
  world_state(world).joints.remove(joint.index);
}

bool contains(const World& world, JointId joint) { return world_state(world).joints.contains(joint); }

std::size_t joint_count(const World& world) { return world_state(world).joints.size(); }

float joint_position(const World& world, JointId joint, JointAxis axis) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  const Joint& record = checked_joint(state, joint);
  const std::size_t drive = check::axis(record, axis);
  const auto frame = [&](std::size_t side) {
    return Placement(state.bodies, record.bodies[side]).orientation * record.frames[side];
  };
  if (drive >= twist_drive) {
    const baseline::FramePair frames(baseline::broadcast(frame(0)), baseline::broadcast(frame(1)));
    if (drive == twist_drive) return frames.twist(state.joints.drives[joint.index][drive].position)[0];
    return baseline::Swing(frames).about(drive == twist_drive + 1 ? frames.first.y : frames.first.z)[0];
  }
  const auto [first, second] = joint_anchors(world, joint);
  if (record.type == JointType::Distance) return static_cast<float>(length(second - first));
  return component(unrotate(frame(0), vector_cast<float>(second - first)), drive);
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

void set_joint_limits(World& world, JointId joint, const JointLimits& limits, JointAxis axis) {
  change_drive(world, joint, axis,
               [&](const Drive& drive, JointType type) { return check::with_limits(drive, "limits", limits, type); });
}

void set_joint_motor(World& world, JointId joint, const JointMotor& motor, JointAxis axis) {
  change_drive(world, joint, axis,
               [&](const Drive& drive, JointType) { return check::with_motor(drive, "motor", motor); });
}

void set_joint_spring(World& world, JointId joint, const JointSpring& spring, JointAxis axis) {
  change_drive(world, joint, axis,
               [&](const Drive& drive, JointType) { return check::with_spring(drive, "spring", spring); });
}

std::span<const JointEvent> joint_events(const World& world) { return world_state(world).joints.events(); }

}  // namespace scree
