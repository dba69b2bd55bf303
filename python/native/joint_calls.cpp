// Making joints, driving them and reading them.
#include "native/columns.hpp"

namespace scree::python {
namespace {

using Reader = Arguments::Reader;

void fields(JointLimits& limits, Reader& field) { field("limits", limits); }

void fields(JointMotor& motor, Reader& field) { field.record("motor.", motor); }
void fields(JointSpring& spring, Reader& field) { field.record("spring.", spring); }
void fields(JointServo& servo, Reader& field) { field.record("servo.", servo); }
void fields(JointPoseDrive& drive, Reader& field) { field.record("pose_drive.", drive); }

/// An empty leader means that there is none.
void fields(std::optional<JointCoupling>& given, Reader& field) {
  JointCoupling coupling;
  field("coupling.leader", coupling.leader);
  field("coupling.ratio", coupling.ratio);
  field("coupling.offset", coupling.offset);
  field("coupling.axis", coupling.axis);
  field("coupling.leader_axis", coupling.leader_axis);
  if (coupling.leader != JointId{}) given = coupling;
}

void fields(std::array<JointFrame, 2>& frames, Reader& field) {
  field("frames[0].position", frames[0].position);
  field("frames[0].orientation", frames[0].orientation);
  field("frames[1].position", frames[1].position);
  field("frames[1].orientation", frames[1].orientation);
}

/// A hinge, a slider, a distance joint or an axis of a generic joint.
template <class Driven>
void fields(Driven& driven, Reader& field) {
  if constexpr (requires { driven.axis; }) field("axis", driven.axis);
  field("limits", driven.limits);
  fields(driven.motor, field);
  fields(driven.spring, field);
  fields(driven.servo, field);
}

void fields(FixedJoint&, Reader&) {}

void fields(BallJoint& ball, Reader& field) {
  field("axis", ball.axis);
  field("cone", ball.cone);
  field("twist", ball.twist);
  fields(ball.motor, field);
  fields(ball.spring, field);
  fields(ball.servo, field);
  fields(ball.pose_drive, field);
}

constexpr std::array prefixes{"along_x.", "along_y.", "along_z.", "about_x.", "about_y.", "about_z."};

void fields(GenericJoint& generic, Reader& field) {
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
  const bool has_frames = in.has("frames[0].position");
  out.column("joint", add_joints(world, in.read<JointDefinition>([&](JointDefinition& joint, Reader& field) {
               field("first", joint.first);
               field("second", joint.second);
               field("anchor", joint.anchor);
               field("second_anchor", joint.second_anchor);
               if (has_frames) fields(joint.frames.emplace(), field);
               fields(joint.coupling, field);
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

template <class Setting, auto setter>
void set_whole(World& world, const Arguments& in, Results&) {
  const auto joints = live_joints(world, in);
  const auto settings = in.read<Setting>([](Setting& setting, Reader& field) { fields(setting, field); });
  for_each_row(joints.size(), [&](std::size_t i) { setter(world, joints[i], settings[i]); });
}

template <auto reader>
void read_numbers(World& world, const Arguments& in, Results& out) {
  std::vector<float> numbers(in.rows);
  reader(world, in.column<JointId>("joint"), numbers, in.column<JointAxis>("axis"));
  out.column("value", numbers);
}

void set_targets(World& world, const Arguments& in, Results&) {
  set_joint_targets(world, in.column<JointId>("joint"), in.column<float>("target"), in.column<JointAxis>("axis"));
}

void columns_of(const JointLimits& limits, auto& field) {
  field("low", limits.low);
  field("high", limits.high);
}

/// A target that is not set comes back as zero, or as no turn.
template <schema::Record Setting>
void columns_of(const Setting& setting, auto& field) {
  declared_fields(setting, field);
  if constexpr (requires { setting.target; })
    field("target", setting.target.value_or(typename decltype(setting.target)::value_type{}));
}

void columns_of(const std::optional<JointCoupling>& given, auto& field) {
  const JointCoupling coupling = given.value_or(JointCoupling{});
  field("leader", coupling.leader);
  field("ratio", coupling.ratio);
  field("offset", coupling.offset.value_or(0));
  field("axis", coupling.axis);
  field("leader_axis", coupling.leader_axis);
}

template <auto getter>
void get_setting(World& world, const Arguments& in, Results& out) {
  const auto joints = in.column<JointId>("joint");
  const auto axes = in.column<JointAxis>("axis");
  const auto get_one = [&](std::size_t i) {
    if constexpr (std::is_invocable_v<decltype(getter), World&, JointId, JointAxis>) {
      return getter(world, joints[i], axes[i]);
    } else {
      return getter(world, joints[i]);
    }
  };
  std::vector<decltype(get_one(0))> settings(joints.size());
  for_each_row(joints.size(), [&](std::size_t i) { settings[i] = get_one(i); });
  out.write(settings, [](const auto& setting, auto& field) { columns_of(setting, field); });
}

/// All that has no getter of its own.
void get_definition(World& world, const Arguments& in, Results& out) {
  out.write(map_column<JointId>(in, "joint", [&](JointId joint) { return joint_definition(world, joint); }),
            [](const JointDefinition& joint, auto& field) {
              const auto frames = joint.frames.value_or(std::array<JointFrame, 2>{});
              const auto* ball = std::get_if<BallJoint>(&joint.kind);
              const auto* generic = std::get_if<GenericJoint>(&joint.kind);
              field("kind", static_cast<std::uint32_t>(joint.kind.index()));
              field("first", joint.first);
              field("second", joint.second);
              field("first_position", frames[0].position);
              field("first_orientation", frames[0].orientation);
              field("second_position", frames[1].position);
              field("second_orientation", frames[1].orientation);
              field("cone", ball != nullptr ? ball->cone : 0.0F);
              field("axis", generic != nullptr ? generic->axis : Vec3{});
              field("y_axis", generic != nullptr ? generic->y_axis.value_or(Vec3{}) : Vec3{});
              declared_fields(joint, field);
            });
}

void list_joints(World& world, const Arguments& in, Results& out) {
  out.column("value", in.has("body") ? joints_of(world, in.column<BodyId>("body")[0]) : all_joints(world));
}

void reset_bodies(World& world, const Arguments& in, Results&) { world.reset_bodies(in.column<BodyId>("body")); }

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
          {"set_joint_servo", set<JointServo, set_joint_servo>},
          {"set_joint_pose_drive", set_whole<JointPoseDrive, set_joint_pose_drive>},
          {"set_joint_coupling", set_whole<std::optional<JointCoupling>, set_joint_coupling>},
          {"set_joint_target", set_targets},
          {"joint_position", read_numbers<read_joint_positions>},
          {"joint_speed", read_numbers<read_joint_speeds>},
          {"joint_target", read_numbers<read_joint_targets>},
          {"joint_limits", get_setting<joint_limits>},
          {"joint_motor", get_setting<joint_motor>},
          {"joint_spring", get_setting<joint_spring>},
          {"joint_servo", get_setting<joint_servo>},
          {"joint_pose_drive", get_setting<joint_pose_drive>},
          {"joint_coupling", get_setting<joint_coupling>},
          {"joint_definition", get_definition},
          {"joints", list_joints},
          {"reset_bodies", reset_bodies},
          {"joint_anchors", anchors},
          {"joint_reaction", reaction},
          {"joint_events", events}};
}

}  // namespace scree::python
