// The public joint calls: they check arguments and hand over.
#include <string>

#include "api/world/access.hpp"
#include "base/math/algebra.hpp"
#include "model/joints/angles.hpp"
#include "model/joints/joint_checks.hpp"
#include "parallel/float_mode.hpp"
#include "scree/joints.hpp"

namespace scree {
namespace {

const Joint& checked_joint(const Simulation& simulation, JointId id) {
  if (!simulation.joints.contains(id)) check::fail_handle("joint", id, "joint broke, was removed");
  return simulation.joints.joints[id.index];
}

/// `change` is given the drive and the joint's type, and returns the new drive.
template <class Change>
void change_drive(World& world, JointId id, JointAxis axis, const Change& change) {
  const FloatGuard guard;
  Simulation& simulation = simulation_of(world);
  const Joint& joint = checked_joint(simulation, id);
  Drive& drive = simulation.joints.drives[id.index][check::axis(joint, axis)];
  drive = change(drive, joint.type);
  simulation.joints.disturb(id.index);
}

}  // namespace

JointId add_joint(World& world, const JointDefinition& definition) {
  const FloatGuard guard;
  Simulation& simulation = simulation_of(world);
  const NewJoint joint = check::joint(simulation.bodies, simulation.tolerances(0), definition);
  simulation.joints.reserve(1);
  return simulation.joints.add(joint);
}

std::vector<JointId> add_joints(World& world, std::span<const JointDefinition> definitions) {
  const FloatGuard guard;
  Simulation& simulation = simulation_of(world);
  std::vector<NewJoint> joints(definitions.size());
  check_each("definitions", definitions.size(), [&](std::size_t i) {
    joints[i] = check::joint(simulation.bodies, simulation.tolerances(0), definitions[i]);
  });
  std::vector<JointId> added(joints.size());
  simulation.joints.reserve(joints.size());
  for (std::size_t i = 0; i < joints.size(); ++i) added[i] = simulation.joints.add(joints[i]);
  return added;
}

void remove_joint(World& world, JointId joint) {
  checked_joint(simulation_of(world), joint);
  simulation_of(world).joints.remove(joint.index);
}

bool contains(const World& world, JointId joint) { return simulation_of(world).joints.contains(joint); }

std::size_t joint_count(const World& world) { return simulation_of(world).joints.size(); }

float joint_position(const World& world, JointId joint, JointAxis axis) {
  const FloatGuard guard;
  const Simulation& simulation = simulation_of(world);
  const Joint& record = checked_joint(simulation, joint);
  const std::size_t drive = check::axis(record, axis);
  const auto frame = [&](std::size_t side) {
    return Placement(simulation.bodies, record.bodies[side]).orientation * record.frames[side];
  };
  if (drive >= twist_drive) {
    const baseline::FramePair frames(baseline::broadcast(frame(0)), baseline::broadcast(frame(1)));
    if (drive == twist_drive) return frames.twist(simulation.joints.drives[joint.index][drive].position)[0];
    return baseline::Swing(frames).about(drive == twist_drive + 1 ? frames.first.y : frames.first.z)[0];
  }
  const auto [first, second] = joint_anchors(world, joint);
  if (record.type == JointType::Distance) return static_cast<float>(length(second - first));
  return component(unrotate(frame(0), vector_cast<float>(second - first)), drive);
}

std::array<Position, 2> joint_anchors(const World& world, JointId joint) {
  const FloatGuard guard;
  const Simulation& simulation = simulation_of(world);
  const Joint& record = checked_joint(simulation, joint);
  return {Placement(simulation.bodies, record.bodies[0]).to_world(record.anchors[0]),
          Placement(simulation.bodies, record.bodies[1]).to_world(record.anchors[1])};
}

JointReaction joint_reaction(const World& world, JointId joint) {
  checked_joint(simulation_of(world), joint);
  const JointLoad& load = simulation_of(world).joints.loads[joint.index];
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

std::span<const JointEvent> joint_events(const World& world) { return simulation_of(world).joints.events(); }

}  // namespace scree
