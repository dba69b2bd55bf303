// Frames, getters and lists, and how all the settings survive being saved.
#include <sstream>

#include "joints/both_solvers.hpp"
#include "parallel/test_memory.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

constexpr std::array generic_axes{JointAxis::AlongX, JointAxis::AlongY, JointAxis::AlongZ,
                                  JointAxis::AboutX, JointAxis::AboutY, JointAxis::AboutZ};

using FramesTest = BothSolvers;
INSTANTIATE_TEST_SUITE_P(Frames, FramesTest, testing::Bool(), solver_name);

TEST_P(FramesTest, AnglesKeepTheirZeroInWhateverPoseTheBodiesAreJoined) {
  tools::Random random(2);
  for (const float angle : {0.0F, -2.0F, 3.5F}) {
    World world = weightless_world();
    const std::array<JointFrame, 2> frames{
        {{{0.3, 0.1, 0}, random.orientation()}, {{0, -0.2, 0.1}, random.orientation()}}};
    const Quat base = random.orientation();
    const auto pose_at = [&](float turned) {
      return base * frames[0].orientation * axis_angle(z_axis, turned) * inverse(frames[1].orientation);
    };
    const BodyId first =
        add(world, Sphere{0.2F}, {.motion = Motion::Static, .position = {5, 0, 0}, .orientation = base});
    const Position pivot = Position{5, 0, 0} + widen(rotate(base, {0.3F, 0.1F, 0}));
    const BodyId second =
        add(world, Sphere{0.2F},
            {.position = pivot - widen(rotate(pose_at(angle), {0, -0.2F, 0.1F})), .orientation = pose_at(angle)});
    const HingeJoint hinge{.axis = z_axis, .limits = {-2.5F, 3.7F}, .servo = {.max_force = 200}};
    const JointId joint = add_joint(world, {.first = first, .second = second, .kind = hinge, .frames = frames});
    choose_solver(world, second);
    EXPECT_LT(gap_of(world, joint), 1e-6);
    run(world, 5);
    EXPECT_NEAR(joint_position(world, joint), angle, 1e-5);
    set_joint_targets(world, {&joint, 1}, std::array{1.0F});
    run(world, 120);
    EXPECT_LT(angle_between(world.orientation(second), pose_at(1)), 1e-4);
  }
}

/// Pairs of tumbling boxes with every kind of joint and setting. The first joint makes several turns a second.
std::vector<JointId> add_workshop(World& world, bool with_joints) {
  const JointLimits limits{-0.4F, 0.9F};
  const JointSpring spring{30, 2, 0.1F};
  const JointServo servo{0.6F, 40, 0.8F};
  const GenericAxis free{.limits = {}};
  const std::array<JointKind, 9> kinds{
      HingeJoint{{1, 2, 3}, {}, {20, 300}},
      HingeJoint{{0, 1, 0}, limits, {}, spring, servo},
      SliderJoint{{1, 1, 0}, limits, {}, spring},
      BallJoint{{0, 1, 1}, 0.7F, limits, {1, 2}, spring},
      BallJoint{.axis = {0, 0, 1}, .pose_drive = {axis_angle(y_axis, 1.0F), 30, 3, 20}},
      FixedJoint{},
      DistanceJoint{JointLimits{0, 1}, {}, spring, servo},
      GenericJoint{{1, 1, 0}, z_axis, {{free, {limits, {}, spring}, free}}, {{free, {limits, {}, {}, servo}, free}}},
      GenericJoint{.axis = {0, 1, 1}, .linear = {{{}, {limits}, {}}}, .angular = {{{}, {}, {{}, {3, 10}}}}}};
  tools::Random random(7);
  std::vector<JointId> joints;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    std::array<BodyId, 2> pair;
    const Position place{0, 0, 5.0 * static_cast<double>(i)};
    for (const int side : {0, 1}) {
      pair[side] = add(world, Box{{0.3F, 0.2F, 0.1F}},
                       {.position = place + Position{0.5 * side, 0, 0},
                        .orientation = random.orientation(),
                        .angular_velocity = {1, -0.5F, 0.7F},
                        .mass = 3.0F,
                        .centre_of_mass = Vec3{0.1F, 0, 0},
                        .filter = {.mask = 0}});
    }
    JointDefinition joint{pair[0],    pair[1], place + Position{0.2, 0.1, 0}, {}, kinds[i], 1e6F, 2e6F,
                          i % 2 == 0, 100 + i};
    if (std::holds_alternative<DistanceJoint>(kinds[i])) joint.second_anchor = place + Position{0.5, 0, 0};
    if (!with_joints) continue;
    if (i == 8) joint.coupling = JointCoupling{joints[2], -0.5, {}, JointAxis::AlongY};
    joints.push_back(add_joint(world, joint));
  }
  return joints;
}

/// Calls visit(joint, axis) for every axis of every joint.
template <class Visit>
void for_each_joint_axis(const World& world, const Visit& visit) {
  for (const JointId joint : all_joints(world)) {
    const JointKind kind = joint_definition(world, joint).kind;
    if (std::holds_alternative<GenericJoint>(kind)) {
      for (const JointAxis axis : generic_axes) visit(joint, axis);
    } else if (!std::holds_alternative<FixedJoint>(kind)) {
      visit(joint, JointAxis::Main);
    }
  }
}

TEST(JointDefinitions, AddedAgainMakeTheSameJointsToTheBit) {
  World world = weightless_world();
  add_workshop(world, true);
  run(world, 50);
  World twin = weightless_world();
  add_workshop(twin, false);
  for (const BodyId body : world.bodies()) twin.set_state(body, world.state(body));
  for (const JointId joint : all_joints(world)) {
    ASSERT_EQ(add_joint(twin, joint_definition(world, joint)), joint);
    const JointDefinition made = joint_definition(twin, joint);
    EXPECT_EQ(std::tuple(made.break_force, made.break_torque, made.collide_connected, made.user_data),
              std::tuple(1e6F, 2e6F, joint.index % 2 == 0, 100 + joint.index));
  }
  EXPECT_GT(joint_position(twin, all_joints(twin)[0]), 4 * pi);
  for_each_joint_axis(world, [&](JointId joint, JointAxis axis) {
    EXPECT_EQ(joint_position(twin, joint, axis), joint_position(world, joint, axis));
  });
  for (World* each : {&world, &twin}) {
    each->reset_bodies(each->bodies());
    run(*each, 30);
  }
  EXPECT_EQ(twin.state_hash(), world.state_hash());
}

TEST(JointSpeed, IsTheRateOfThePosition) {
  World world = weightless_world();
  add_workshop(world, true);
  run(world, 10);
  // Each body drifts by itself, forwards and back, so that the locked axes move too.
  constexpr float instant = 1e-3F;
  std::vector<BodyState> states;
  for (const BodyId body : world.bodies()) {
    world.apply_impulse_at(body, {1, 2, -1}, world.position(body) + Position{0, 0.1, 0.1});
    states.push_back(world.state(body));
  }
  const auto drift = [&](float time) {
    for (const BodyId body : world.bodies()) {
      BodyState state = states[body.index];
      const Vec3 arm = rotate(state.orientation, {0.1F, 0, 0});
      const Quat turn = axis_angle(normalized(state.angular_velocity), length(state.angular_velocity) * time);
      state.position += widen(state.velocity * time + arm - rotate(turn, arm));
      state.orientation = turn * state.orientation;
      world.set_state(body, state);
    }
  };
  for_each_joint_axis(world, [&](JointId joint, JointAxis axis) {
    drift(-instant);
    const float before = joint_position(world, joint, axis);
    drift(instant);
    const float after = joint_position(world, joint, axis);
    drift(0);
    EXPECT_NEAR(joint_speed(world, joint, axis), (after - before) / (2 * instant), 3e-3) << joint.index;
  });
}

TEST(JointSettings, SurviveSnapshotsAndCheckpoints) {
  World world = weightless_world();
  const std::vector<JointId> joints = add_workshop(world, true);
  remove_joint(world, joints[5]);
  set_joint_coupling(world, joints[1], JointCoupling{joints[7], 2, {}, JointAxis::Main, JointAxis::AboutX});
  run(world, 20);
  std::stringstream bytes;
  write_checkpoint(bytes, world);
  Snapshot snapshot;
  snapshot.save(world);
  run(world, 30);
  const std::uint64_t future = world.state_hash();

  World loaded = read_checkpoint(bytes, {.threads = 1}).world;
  remove_joint(world, joints[2]);
  set_joint_pose_drive(world, joints[4], {});
  set_joint_motor(world, joints[1], {1, 1});
  snapshot.restore(world);
  for (World* each : {&world, &loaded}) {
    run(*each, 30);
    EXPECT_EQ(each->state_hash(), future);
  }
}

TEST(JointSettings, ReadBackAsTheyWereSet) {
  World world = weightless_world();
  const std::vector<JointId> joints = add_workshop(world, true);
  EXPECT_EQ(joint_limits(world, joints[6]), (JointLimits{0, 1}));
  EXPECT_EQ(joint_motor(world, joints[8], JointAxis::AboutZ), (JointMotor{3, 10}));
  EXPECT_EQ(joint_spring(world, joints[7], JointAxis::AlongY), (JointSpring{30, 2, 0.1F}));
  EXPECT_EQ(joint_pose_drive(world, joints[4]), (JointPoseDrive{axis_angle(y_axis, 1.0F), 30, 3, 20}));
  EXPECT_EQ(joint_coupling(world, joints[8]).value_or(JointCoupling{}).axis, JointAxis::AlongY);

  const JointId hinge = joints[1];
  set_joint_motor(world, hinge, {});
  EXPECT_EQ(joint_servo(world, hinge), (JointServo{0.6F, 40, 0.8F}));
  set_joint_motor(world, hinge, {1, 5});
  EXPECT_EQ(joint_servo(world, hinge), JointServo{});
  set_joint_targets(world, {&hinge, 1}, std::array{0.3F});
  EXPECT_EQ(joint_spring(world, hinge).target, 0.3F);
  set_joint_servo(world, hinge, {0.2F, 7});
  EXPECT_EQ(joint_motor(world, hinge), JointMotor{});

  const std::array some{hinge, joints[7]};
  const std::array axes{JointAxis::Main, JointAxis::AboutY};
  std::array<float, 2> targets{};
  EXPECT_TRUE(refuses(world, "joints[1].axis", [&] { set_joint_targets(world, some, targets); }));
  EXPECT_TRUE(refuses(world, "joints[1].target", [&] {
    set_joint_targets(world, std::array{hinge, joints[0]}, targets);
  }));
  EXPECT_TRUE(refuses(world, "targets[1]", [&] { set_joint_targets(world, some, std::array{0.0F, boundless}, axes); }));
  EXPECT_TRUE(refuses(world, "speeds", [&] { read_joint_speeds(world, joints, targets); }));
  read_joint_targets(world, some, targets, axes);
  EXPECT_EQ(targets, (std::array{0.2F, 0.6F}));
}

TEST(JointSettings, BadOnesAreRefused) {
  World world = weightless_world();
  const BodyId body = add(world, Sphere{});
  const auto refused = [&](const char* field, JointDefinition joint) {
    joint.second = body;
    return refuses(world, field, [&] { add_joint(world, joint); });
  };
  const std::array<JointFrame, 2> frames{};
  EXPECT_TRUE(refused("frames", {.anchor = {1, 0, 0}, .frames = frames}));
  EXPECT_TRUE(refused("frames[1].orientation", {.frames = {{JointFrame{}, JointFrame{{}, {0, 0, 0, 0}}}}}));
  EXPECT_TRUE(refused("nearest_angle", {.nearest_angle = 7}));
  EXPECT_TRUE(refused("servo", {.kind = HingeJoint{.motor = {1, 1}, .servo = {0.0F, 1}}}));
  EXPECT_TRUE(refused("servo.max_speed", {.kind = HingeJoint{.servo = {0.0F, 1, -1}}}));
  EXPECT_TRUE(refused("pose_drive.target", {.kind = BallJoint{.pose_drive = {Quat{0, 0, 0, 3}, 1}}}));
  EXPECT_EQ(joint_count(world), 0U);
  const JointId hinge = add_joint(world, {.second = body, .kind = HingeJoint{}});
  EXPECT_TRUE(refuses(world, "pose_drive", [&] { set_joint_pose_drive(world, hinge, {}); }));
}

TEST(JointLists, GiveAllAndOneBodysInOrder) {
  World world = weightless_world();
  const Rig chain = add_chain(world, Sphere{0.1F}, 4);
  remove_joint(world, chain.joints[0]);
  const JointId late = add_joint(world, {.second = chain.bodies[2]});
  EXPECT_EQ(all_joints(world), (std::vector{late, chain.joints[1], chain.joints[2], chain.joints[3]}));
  EXPECT_EQ(joints_of(world, chain.bodies[2]), (std::vector{late, chain.joints[2], chain.joints[3]}));
  EXPECT_TRUE(joints_of(world, add(world, Sphere{})).empty());
  EXPECT_TRUE(refuses(world, "body", [&] { static_cast<void>(joints_of(world, {})); }));
}

TEST(JointSettings, SteeringAllocatesNothing) {
  TestMemory memory;
  World world({.gravity = {}, .sleep = false, .threads = 1, .memory = &memory, .max_refinement = 0});
  const std::vector<JointId> joints = add_workshop(world, true);
  // The first steps of so violent a start make the broad phase grow.
  run(world, 60);
  const long before = memory.allocations();
  for (int step = 0; step < 20; ++step) {
    set_joint_targets(world, {&joints[1], 1}, std::array{0.01F * static_cast<float>(step)});
    set_joint_pose_drive(world, joints[4], {axis_angle(y_axis, 1 - 0.01F * static_cast<float>(step)), 30, 3});
    world.step(frame);
  }
  EXPECT_EQ(memory.allocations(), before);
}

}  // namespace
}  // namespace scree
