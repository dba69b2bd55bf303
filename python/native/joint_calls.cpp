// Making joints, driving them and reading them.
#include "native/columns.hpp"

namespace scree::python {
namespace {

using Reader = Arguments::Reader;

void fields(JointLimits& limits, Reader& field) { field("limits", limits); }

void fields(JointMotor& motor, Reader& field) { field.record("motor.", motor); }
void fields(JointSpring& spring, Reader& field) { field.record("spring.", spring); }

/// A hinge, a slider, a distance joint or an axis of a generic joint.
template <class Driven>
void fields(Driven& driven, Reader& field) {
  if constexpr (requires { driven.axis; }) field("axis", driven.axis);
  field("limits", driven.limits);
  fields(driven.motor, field);
  fields(driven.spring, field);
}

void fields(FixedJoint&, Reader&) {}

void fields(BallJoint& ball, Reader& field) {
  field("axis", ball.axis);
  field("cone", ball.cone);
  field("twist", ball.twist);
}

void fields(GenericJoint& generic, Reader& field) {
  constexpr std::array prefixes{"along_x.", "along_y.", "along_z.", "about_x.", "about_y.", "about_z."};
  field("axis", generic.axis);
  field("y_axis", generic.y_axis);
  for (std::size_t i = 0; i < prefixes.size(); ++i) {
    field.prefix = prefixes[i];
    fields(i < 3 ? generic.linear[i] : generic.angular[i - 3], field);
  }
  field.prefix = {};
}

template <class Kind>
void add(World& world, const Arguments& in, Results& out) {
  out.column("joint", add_joints(world, in.read<JointDefinition>([](JointDefinition& joint, Reader& field) {
               field("first", joint.first);
               field("second", joint.second);
               field("anchor", joint.anchor);
               field("second_anchor", joint.second_anchor);
               declared_fields(joint, field);
               fields(joint.kind.emplace<Kind>(), field);
             })));
}

/// Refuses a stale handle, so that a call can do so before it changes anything.
std::vector<JointId> live_joints(const World& world, const Arguments& in) {
  return map_column<JointId>(in, "joint", [&](JointId joint) {
    static_cast<void>(joint_reaction(world, joint));
    return joint;
  });
}

void remove(World& world, const Arguments& in, Results&) {
  for (const JointId joint : live_joints(world, in)) {
    if (contains(world, joint)) remove_joint(world, joint);
  }
}

void contains_joint(World& world, const Arguments& in, Results& out) {
  out.column("value", map_column<JointId>(in, "joint", [&](JointId joint) { return contains(world, joint); }));
}

template <class Drive, auto setter>
void set(World& world, const Arguments& in, Results&) {
  const auto joints = live_joints(world, in);
  const auto axes = in.column<JointAxis>("axis");
  const auto drives = in.read<Drive>([](Drive& drive, Reader& field) { fields(drive, field); });
  for_each_row(joints.size(), [&](std::size_t i) { setter(world, joints[i], drives[i], axes[i]); });
}

void position(World& world, const Arguments& in, Results& out) {
  const auto joints = in.column<JointId>("joint");
  const auto axes = in.column<JointAxis>("axis");
  std::vector<float> positions(joints.size());
  for_each_row(joints.size(), [&](std::size_t i) { positions[i] = joint_position(world, joints[i], axes[i]); });
  out.column("value", positions);
}

void anchors(World& world, const Arguments& in, Results& out) {
  out.write(map_column<JointId>(in, "joint", [&](JointId joint) { return joint_anchors(world, joint); }),
            [](const std::array<Position, 2>& both, auto& field) {
              field("first", both[0]);
              field("second", both[1]);
            });
}

void reaction(World& world, const Arguments& in, Results& out) {
  out.write(map_column<JointId>(in, "joint", [&](JointId joint) { return joint_reaction(world, joint); }), load_fields);
}

void events(World& world, const Arguments&, Results& out) {
  out.write(joint_events(world), [](const JointEvent& event, auto& field) {
    field("joint", event.joint);
    field("first", event.first);
    field("second", event.second);
    field("broke", event.cause == JointEvent::Cause::Broke);
    load_fields(event.reaction, field);
    field("user_data", event.user_data);
  });
}

}  // namespace

Calls joint_calls() {
  return {{"add_ball_joint", add<BallJoint>},
          {"add_hinge_joint", add<HingeJoint>},
          {"add_slider_joint", add<SliderJoint>},
          {"add_fixed_joint", add<FixedJoint>},
          {"add_distance_joint", add<DistanceJoint>},
          {"add_generic_joint", add<GenericJoint>},
          {"remove_joint", remove},
          {"contains_joint", contains_joint},
          {"set_joint_limits", set<JointLimits, set_joint_limits>},
          {"set_joint_motor", set<JointMotor, set_joint_motor>},
          {"set_joint_spring", set<JointSpring, set_joint_spring>},
          {"joint_position", position},
          {"joint_anchors", anchors},
          {"joint_reaction", reaction},
          {"joint_events", events}};
}

}  // namespace scree::python
