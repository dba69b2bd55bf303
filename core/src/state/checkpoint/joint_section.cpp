// Joints by the index in their handles.
#include "model/joints/joint_settings.hpp"
#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {
namespace {

void read_axis(NewJoint& made, std::size_t drive, const SavedAxis& axis) {
  made.drives[drive] = {.start = check::finite("start", axis.start), .position = axis.position};
  check::set_limits(made, drive, "limits", axis.limits);
  check::set_motor(made, drive, "motor", axis.motor);
  check::set_spring(made, drive, "spring", {axis.stiffness, axis.damping, axis.target});
  if (axis.servo) check::set_servo(made, drive, "servo", *axis.servo);
}

NewJoint joint_of(const Bodies& bodies, const SavedJoint& saved) {
  const auto type = static_cast<JointType>(saved.kind);
  if (type > JointType::Generic) check::fail("kind", "does not exist");
  if (saved.first_axis > (type == JointType::Generic ? 2 : 0)) check::fail("first_axis", "does not exist");
  if (saved.bodies[0] == saved.bodies[1]) check::fail("bodies", "must differ");
  for (std::size_t side = 0; side < 2; ++side) {
    if (saved.bodies[side] != none && bodies.has_no_shape(index_at(bodies, saved.bodies[side], "bodies")))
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
  check_each("axes", saved.axes.size(), [&](std::size_t i) { read_axis(made, i, saved.axes[i]); });
  if (saved.pose_drive) check::set_pose_drive(made, *saved.pose_drive);
  return made;
}

}  // namespace

SavedJoint describe_joint(const JointStore& joints, std::size_t index) {
  const NewJoint copy = joints.copy_of(static_cast<std::uint32_t>(index));
  const Joint& joint = copy.joint;
  SavedJoint saved{.kind = static_cast<std::uint8_t>(joint.type),
                   .bodies = joint.bodies,
                   .anchors = joint.anchors,
                   .frames = joint.frames,
                   .first_axis = joint.first_axis,
                   .options = options_of(copy),
                   .reaction = {copy.load.force, copy.load.torque}};
  for (std::size_t i = 0; i < copy.drives.size(); ++i) {
    const Drive& d = copy.drives[i];
    saved.axes[i] = {{d.low, d.high}, motor_of(copy, i), d.stiffness, d.damping, d.target, d.start, d.position};
    if (joint.has_servo(i)) saved.axes[i].servo = servo_of(copy, i);
  }
  if (joint.posed) saved.pose_drive = pose_drive_of(copy);
  if (const auto c = coupling_of(joints, static_cast<std::uint32_t>(index)))
    saved.coupling = SavedCoupling{c->leader.index, c->ratio, c->offset.value_or(0), c->axis, c->leader_axis};
  return saved;
}

JointId add_joint(JointStore& joints, const Bodies& bodies, const SavedJoint& saved) {
  const NewJoint made = joint_of(bodies, saved);
  joints.reserve(1, made.joint.has_control());
  return joints.add(made);
}

void add_coupling(JointStore& joints, const Bodies& bodies, std::uint32_t follower, const SavedCoupling& saved) {
  const JointId leader = saved.leader < joints.joints.size() ? joints.id_of(saved.leader) : JointId{};
  joints.couple(follower, check::coupling(joints, bodies, joints.copy_of(follower), follower,
                                          {leader, saved.ratio, saved.offset, saved.axis, saved.leader_axis}));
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
  std::vector<std::pair<std::uint32_t, SavedCoupling>> couplings;
  in.each("joints", [&](std::size_t index) {
    const auto generation = in.read<std::uint32_t>();
    spare.add(generation % 2 == 0);
    if (generation % 2 == 0) return joints.skip_index(generation);
    const auto saved = in.read<SavedJoint>();
    add_joint(joints, bodies, saved);
    joints.joints.edit(index).generation = generation;
    if (saved.coupling) couplings.emplace_back(index, *saved.coupling);
  });
  for (const auto& [follower, coupling] : couplings) add_coupling(joints, bodies, follower, coupling);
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
