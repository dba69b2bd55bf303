#include <functional>

#include "api/c/joint_values.hpp"

using namespace scree;
using namespace scree::c;

namespace {

/// Makes a bulk call on joints' axes.
template <class Handle, class Call, class Number>
scree_status with_joint_axes(Handle* world, const Call& call, const scree_joint_id* joints,
                             const scree_joint_axis* axes, size_t count, const char* name, Number* numbers) {
  return with_world(world, [&](auto& w) {
    const auto handles = from_c("joints", joints, count);
    std::vector<JointAxis> chosen(axes == nullptr ? 0 : count);
    check_each("axes", chosen.size(), [&](std::size_t i) { chosen[i] = axis_from_c(axes[i]); });
    call(w, handles, array_of(name, numbers, count), chosen);
  });
}

}  // namespace

scree_status scree_joint_definition_init(scree_joint_definition* definition, size_t size) {
  return initialise("definition", definition, size, default_joint());
}

scree_status scree_add_joint(scree_world* world, const scree_joint_definition* definition, scree_joint_id* joint) {
  return with_world(world, [&](World& w) {
    const JointId added = add_joint(w, joint_from_c(w, read("definition", definition, default_joint())));
    if (joint != nullptr) *joint = to_c(added);
  });
}

scree_status scree_add_joints(scree_world* world, const scree_joint_definition* definitions, size_t count,
                              scree_joint_id* joints) {
  return with_world(world, [&](World& w) {
    const std::vector<JointId> added = add_joints(
        w, read_each("definitions", definitions, count, default_joint(), std::bind_front(joint_from_c, std::cref(w))));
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
  return with_world(world, [&](const World& w) {
    required("position", position) = joint_position(w, from_c(joint), axis_from_c(axis));
  });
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
  return with_world(world, [&](World& w) { set_joint_limits(w, from_c(joint), from_c(limits), axis_from_c(axis)); });
}

scree_status scree_set_joint_motor(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                   scree_joint_motor motor) {
  return with_world(world, [&](World& w) { set_joint_motor(w, from_c(joint), from_c(motor), axis_from_c(axis)); });
}

scree_status scree_set_joint_spring(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                    scree_joint_spring spring) {
  return with_world(world, [&](World& w) { set_joint_spring(w, from_c(joint), from_c(spring), axis_from_c(axis)); });
}

scree_status scree_set_joint_servo(scree_world* world, scree_joint_id joint, scree_joint_axis axis,
                                   scree_joint_servo servo) {
  return with_world(world, [&](World& w) { set_joint_servo(w, from_c(joint), from_c(servo), axis_from_c(axis)); });
}

scree_status scree_set_joint_pose_drive(scree_world* world, scree_joint_id joint, scree_joint_pose_drive drive) {
  return with_world(world, [&](World& w) { set_joint_pose_drive(w, from_c(joint), from_c(drive)); });
}

scree_status scree_set_joint_coupling(scree_world* world, scree_joint_id joint, scree_joint_coupling coupling) {
  return with_world(world, [&](World& w) { set_joint_coupling(w, from_c(joint), from_c(coupling)); });
}

scree_status scree_get_joints(const scree_world* world, scree_joint_id* joints, size_t capacity, size_t* count) {
  return with_world(world,
                    [&](const World& w) { list_twins<JointId>("joints", all_joints(w), joints, capacity, count); });
}

scree_status scree_get_joints_of(const scree_world* world, scree_body_id body, scree_joint_id* joints, size_t capacity,
                                 size_t* count) {
  return with_world(world, [&](const World& w) {
    list_twins<JointId>("joints", joints_of(w, from_c(body)), joints, capacity, count);
  });
}

scree_status scree_get_joint_definition(const scree_world* world, scree_joint_id joint,
                                        scree_joint_definition* definition, size_t size) {
  return with_world(world, [&](const World& w) {
    Results("definition", definition, size).set(0, joint_to_c(joint_definition(w, from_c(joint))));
  });
}

scree_status scree_get_joint_positions(const scree_world* world, const scree_joint_id* joints,
                                       const scree_joint_axis* axes, size_t count, float* positions) {
  return with_joint_axes(world, read_joint_positions, joints, axes, count, "positions", positions);
}

scree_status scree_get_joint_speeds(const scree_world* world, const scree_joint_id* joints,
                                    const scree_joint_axis* axes, size_t count, float* speeds) {
  return with_joint_axes(world, read_joint_speeds, joints, axes, count, "speeds", speeds);
}

scree_status scree_get_joint_targets(const scree_world* world, const scree_joint_id* joints,
                                     const scree_joint_axis* axes, size_t count, float* targets) {
  return with_joint_axes(world, read_joint_targets, joints, axes, count, "targets", targets);
}

scree_status scree_set_joint_targets(scree_world* world, const scree_joint_id* joints, const scree_joint_axis* axes,
                                     size_t count, const float* targets) {
  return with_joint_axes(world, set_joint_targets, joints, axes, count, "targets", targets);
}

scree_status scree_reset_bodies(scree_world* world, const scree_body_id* bodies, size_t count) {
  return with_world(world, [&](World& w) { w.reset_bodies(from_c("bodies", bodies, count)); });
}
