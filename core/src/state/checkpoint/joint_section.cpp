// Joints by the index in their handles.
#include "model/joints/joint_checks.hpp"
#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {
namespace {

Drive drive_of(const SavedAxis& axis, JointType type) {
  Drive drive{.start = check::finite("start", axis.start), .position = axis.position};
  drive = check::with_limits(drive, "limits", axis.limits, type);
  drive = check::with_motor(drive, "motor", axis.motor);
  return check::with_spring(drive, "spring", {axis.stiffness, axis.damping, axis.target});
}

NewJoint joint_of(const Bodies& bodies, const SavedJoint& saved) {
  const auto type = static_cast<JointType>(saved.kind);
  if (type > JointType::Generic) check::fail("kind", "does not exist");
  if (saved.first_axis > (type == JointType::Generic ? 2 : 0)) check::fail("first_axis", "does not exist");
  if (saved.bodies[0] == saved.bodies[1]) check::fail("bodies", "must differ");
  for (std::size_t side = 0; side < 2; ++side) {
    if (saved.bodies[side] != none && bodies.is_shapeless(index_at(bodies, saved.bodies[side], "bodies")))
      check::fail("bodies", "must have shapes");
    check::rotation("frames", saved.frames[side]);
    check::finite("anchors", saved.anchors[side] / 4.0);  // between two points that are each in range
  }
  NewJoint made{.joint = {.frames = saved.frames,
                          .anchors = saved.anchors,
                          .bodies = saved.bodies,
                          .type = type,
                          .first_axis = saved.first_axis},
                .load = {.force = saved.reaction.force, .torque = saved.reaction.torque}};
  check::set_options(made, saved.options);
  check_each("axes", saved.axes.size(), [&](std::size_t i) { made.drives[i] = drive_of(saved.axes[i], type); });
  return made;
}

}  // namespace

SavedJoint describe_joint(const JointStore& joints, std::size_t index) {
  const Joint& joint = joints.joints[index];
  const Drives& drives = joints.drives[index];
  const JointLoad& load = joints.loads[index];
  SavedJoint saved{.kind = static_cast<std::uint8_t>(joint.type),
                   .bodies = joint.bodies,
                   .anchors = joint.anchors,
                   .frames = joint.frames,
                   .first_axis = joint.first_axis,
                   .options = {.break_force = load.break_force,
                               .break_torque = load.break_torque,
                               .collide_connected = joint.collide_connected,
                               .user_data = joint.user_data},
                   .reaction = {load.force, load.torque}};
  for (std::size_t i = 0; i < drives.size(); ++i) {
    const Drive& d = drives[i];
    saved.axes[i] = {{d.low, d.high}, {d.speed, d.max_force}, d.stiffness, d.damping, d.target, d.start, d.position};
  }
  return saved;
}

JointId add_joint(JointStore& joints, const Bodies& bodies, const SavedJoint& saved) {
  joints.reserve(1);
  return joints.add(joint_of(bodies, saved));
}

void write_joints(Encoder& out, const JointStore& joints) {
  out.count(joints.joints.size());
  for (std::size_t i = 0; i < joints.joints.size(); ++i) {
    out(joints.joints[i].generation);
    if (joints.joints[i].exists()) out(describe_joint(joints, i));
  }
  std::vector<std::uint32_t> free_indices;
  joints.graph().for_each_free([&](std::uint32_t index) { free_indices.push_back(index); });
  out(free_indices, joints.pending_events());
}

void read_joints(Decoder& in, JointStore& joints, const Bodies& bodies) {
  SpareIndices spare;
  in.each("joints", [&](std::size_t index) {
    const auto generation = in.read<std::uint32_t>();
    spare.add(generation % 2 == 0);
    if (generation % 2 == 0) return joints.skip_index(generation);
    add_joint(joints, bodies, in.read<SavedJoint>());
    joints.joints[index].generation = generation;
  });
  const std::vector<std::uint32_t> free_indices = spare.read_free_list(in, "free_joints");
  if (joints.size() + free_indices.size() != joints.joints.size()) check::fail("free_joints", "must list them all");
  for (auto index = free_indices.rbegin(); index != free_indices.rend(); ++index) joints.release(*index);

  in.each("joint_events", [&](std::size_t) {
    const auto event = in.read<JointEvent>();
    if (event.cause > JointEvent::Cause::BodyRemoved) check::fail("cause", "does not exist");
    joints.add_pending_event(event);
  });
}

}  // namespace scree::checkpoint
