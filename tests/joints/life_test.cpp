// Adding, sleeping, breaking and removing.
#include <gtest/gtest.h>

#include "joints/rigs.hpp"

namespace scree {
namespace {

/// Three balls of 1 kg that hang in a line, the first from `support`.
Rig hang_beads(World& world, BodyId support, float break_force = boundless) {
  Rig rig;
  for (std::size_t i = 0; i < 3; ++i) {
    const Position anchor{0, -1.0 - static_cast<double>(i), 0};
    const BodyId above = i == 0 ? support : rig.bodies.back();
    rig.bodies.push_back(add(world, Sphere{0.1F}, {.position = anchor - Position{0, 0.5, 0}, .mass = 1.0F}));
    rig.joints.push_back(add_joint(
        world,
        {.first = above, .second = rig.bodies[i], .anchor = anchor, .break_force = break_force, .user_data = 10 + i}));
  }
  return rig;
}

class SleepingBeads : public testing::Test {
 protected:
  void hang_from(Motion motion) {
    support = add(world, Box{{0.1F, 0.1F, 0.1F}}, {.motion = motion});
    beads = hang_beads(world, support);
    run(world, 60);
    ASSERT_EQ(count_awake(world, beads.bodies), 0U);
  }

  World world = sleepy_world();
  BodyId support;
  Rig beads;
};

TEST_F(SleepingBeads, KeepTheirReactionsAndWakeTogether) {
  hang_from(Motion::Static);
  EXPECT_NEAR(joint_reaction(world, beads.joints[0]).force.y, 3 * g, 0.01);
  world.wake(beads.bodies[2]);
  EXPECT_EQ(count_awake(world, beads.bodies), 3U);
  world.step(frame);
  EXPECT_LT(top_speed(world, beads.bodies), 1e-4);
}

TEST_F(SleepingBeads, FollowAStaticSupportThatIsMoved) {
  hang_from(Motion::Static);
  world.set_pose(support, {0, 0.5, 0}, {});
  run(world, 120);
  EXPECT_NEAR(world.position(beads.bodies[2]).y, -3, 0.01);
}

TEST_F(SleepingBeads, StayAwakeWhileAKinematicSupportCreeps) {
  hang_from(Motion::Kinematic);
  world.set_velocity(support, {0, 0.01F, 0});
  run(world, 300);
  EXPECT_EQ(count_awake(world, beads.bodies), 3U);
  EXPECT_NEAR(world.position(beads.bodies[2]).y, -3.45, 0.002);
}

TEST_F(SleepingBeads, FallWithASupportThatBecomesDynamic) {
  hang_from(Motion::Static);
  world.set_motion(support, Motion::Dynamic);
  run(world, 30);
  EXPECT_NEAR(world.position(beads.bodies[2]).y, -3.5 - 1.23, 0.02);
}

TEST_F(SleepingBeads, FallWhenTheirSupportIsRemoved) {
  hang_from(Motion::Static);
  world.remove_body(support);
  run(world, 30);
  EXPECT_NEAR(world.position(beads.bodies[2]).y, -3.5 - 1.23, 0.02);
}

TEST_F(SleepingBeads, FallBelowAJointThatIsRemovedWithoutAnEvent) {
  hang_from(Motion::Static);
  remove_joint(world, beads.joints[1]);
  world.step(frame);
  EXPECT_TRUE(joint_events(world).empty());
  run(world, 29);
  EXPECT_NEAR(world.position(beads.bodies[0]).y, -1.5, 0.002);
  EXPECT_NEAR(world.position(beads.bodies[2]).y, -3.5 - 1.23, 0.02);
}

TEST(JointSleep, SlowMotorRunsToItsLimitAndThenSleeps) {
  World world = sleepy_world();
  const BodyId dial = add(world, Sphere{0.1F});
  const JointId joint = add_joint(world, {.second = dial, .kind = HingeJoint{.limits = {0, 0.05F}}});
  run(world, 60);
  ASSERT_FALSE(world.is_awake(dial));
  set_joint_motor(world, joint, {0.02F, 100});
  run(world, 200);
  EXPECT_NEAR(joint_position(world, joint), 0.05, 5e-4);
  EXPECT_FALSE(world.is_awake(dial));
}

TEST(Breaking, TakesOnlyTheOverloadedJointAndReportsItOnce) {
  World world = awake_world();
  const Rig beads = hang_beads(world, {}, 5 * g);
  run(world, 30);
  ASSERT_EQ(joint_count(world), 3U);
  for (int step = 0; step < 100 && joint_events(world).empty(); ++step) {
    world.apply_force(beads.bodies[2], {0, -0.5F * static_cast<float>(step), 0});
    world.step(frame);
  }
  ASSERT_EQ(joint_events(world).size(), 1U);
  const JointEvent event = joint_events(world)[0];
  EXPECT_EQ(event, (JointEvent{beads.joints[0], {}, beads.bodies[0], JointEvent::Cause::Broke, event.reaction, 10}));
  EXPECT_NEAR(event.reaction.force.y, 5 * g + 0.25, 0.3);
  EXPECT_FALSE(contains(world, beads.joints[0]));
  run(world, 30);
  EXPECT_TRUE(joint_events(world).empty());
  EXPECT_NEAR(world.velocity(beads.bodies[0]).y, -g / 2, 0.02);
}

TEST(Breaking, ByTorqueNeedsTheWholeTorque) {
  for (const float share : {0.8F, 1.2F}) {
    World world = awake_world();
    const BodyId sign = add(world, Box{}, {.position = {2, 0, 0}, .mass = 1.0F});
    const JointId joint = add_joint(world, {.second = sign, .kind = FixedJoint{}, .break_torque = share * 2 * g});
    run(world, 30);
    EXPECT_EQ(contains(world, joint), share > 1);
  }
}

TEST(Removal, OfABodyReportsItsJointsWithTheNextStep) {
  World world = awake_world();
  const Rig beads = hang_beads(world, {});
  world.remove_body(beads.bodies[1]);
  EXPECT_EQ(joint_count(world), 1U);
  EXPECT_TRUE(joint_events(world).empty());
  world.step(frame);
  const std::span<const JointEvent> events = joint_events(world);
  // The events outlast whatever is done while they are read.
  for (int i = 0; i < 50; ++i) world.remove_bodies(hang_beads(world, {}).bodies);
  ASSERT_EQ(events.size(), 2U);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(
        events[i],
        (JointEvent{
            beads.joints[i + 1], beads.bodies[i], beads.bodies[i + 1], JointEvent::Cause::BodyRemoved, {}, 11 + i}));
    EXPECT_FALSE(contains(world, beads.joints[i + 1]));
  }
}

TEST(ConnectedBodies, CollideOnlyIfEveryJointLetsThem) {
  World world = awake_world();
  const BodyId floor = add_floor(world);
  const BodyId crate = add(world, Box{}, {.position = {0, 0.5, 0}});
  JointDefinition guide{
      .first = floor, .second = crate, .kind = SliderJoint{y_axis, {-0.2F, 1}}, .collide_connected = true};
  const auto rest_height = [&] {
    run(world, 90);
    return world.position(crate).y;
  };
  add_joint(world, guide);
  EXPECT_NEAR(rest_height(), 0.5, 0.005);
  guide.collide_connected = false;
  const std::vector<JointId> more = add_joints(world, std::array{guide, guide});
  EXPECT_NEAR(rest_height(), 0.3, 0.005);
  remove_joint(world, more[0]);
  EXPECT_NEAR(rest_height(), 0.3, 0.005);
  remove_joint(world, more[1]);
  EXPECT_NEAR(rest_height(), 0.5, 0.005);
}

TEST(BadJoint, DefinitionIsRefusedByName) {
  World world = awake_world();
  const BodyId body = add(world, Sphere{});
  const BodyId gone = add(world, Sphere{});
  world.remove_body(gone);
  const float nan = std::nanf("");
  const std::vector<std::pair<const char*, JointDefinition>> cases{
      {"second", {}},
      {"second", {.first = body, .second = body}},
      {"first", {.first = gone, .second = body}},
      {"anchor", {.second = body, .anchor = {nan, 0, 0}}},
      {"second_anchor", {.second = body, .second_anchor = Position{0, 1e30, 0}}},
      {"second_anchor", {.second = body, .kind = DistanceJoint{}}},
      {"axis", {.second = body, .kind = HingeJoint{Vec3{}}}},
      {"axis", {.second = body, .kind = SliderJoint{{0, nan, 0}}}},
      {"y_axis", {.second = body, .kind = GenericJoint{.y_axis = Vec3{-2, 0, 0}}}},
      {"limits", {.second = body, .kind = HingeJoint{.limits = {1, -1}}}},
      {"limits.low", {.second = body, .kind = SliderJoint{.limits = {boundless, boundless}}}},
      {"limits.high", {.second = body, .kind = DistanceJoint{JointLimits{-2, -1}}}},
      {"angular[2].limits.high", {.second = body, .kind = GenericJoint{.angular = {{{}, {}, {.limits = {0, nan}}}}}}},
      {"cone", {.second = body, .kind = BallJoint{.cone = 0}}},
      {"cone", {.second = body, .kind = BallJoint{.cone = 45}}},
      {"twist", {.second = body, .kind = BallJoint{.twist = {1, 0}}}},
      {"motor.max_force", {.second = body, .kind = HingeJoint{.motor = {1, -1}}}},
      {"motor.velocity", {.second = body, .kind = HingeJoint{.motor = {boundless, 1}}}},
      {"spring.stiffness", {.second = body, .kind = HingeJoint{.spring = {-1}}}},
      {"spring.damping", {.second = body, .kind = HingeJoint{.spring = {1, nan}}}},
      {"break_force", {.second = body, .break_force = 0}},
      {"break_torque", {.second = body, .break_torque = nan}}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses(world, bad.first, [&] { add_joint(world, bad.second); }));
    const std::array<JointDefinition, 2> batch{{{.second = body}, bad.second}};
    EXPECT_TRUE(refuses(world, std::string("definitions[1].") + bad.first, [&] { add_joints(world, batch); }));
  }
  EXPECT_EQ(joint_count(world), 0U);
}

TEST(BadJoint, HandleAxisOrSettingIsRefusedByName) {
  World world = awake_world();
  const BodyId body = add(world, Sphere{});
  const JointId stale = add_joint(world, {.second = body});
  remove_joint(world, stale);
  const JointId hinge = add_joint(world, {.second = body, .kind = HingeJoint{}});
  for (const JointId bad : {stale, JointId{}, JointId{99, 1}}) {
    EXPECT_FALSE(contains(world, bad));
    EXPECT_TRUE(refuses(world, "joint", [&] { remove_joint(world, bad); }));
    EXPECT_TRUE(refuses(world, "joint", [&] { (void)joint_reaction(world, bad); }));
    EXPECT_TRUE(refuses(world, "joint", [&] { (void)joint_anchors(world, bad); }));
    EXPECT_TRUE(refuses(world, "joint", [&] { set_joint_motor(world, bad, {}); }));
  }
  EXPECT_TRUE(refuses(world, "limits", [&] { set_joint_limits(world, hinge, {2, 1}); }));
  EXPECT_TRUE(refuses(world, "spring.target", [&] { set_joint_spring(world, hinge, {.target = boundless}); }));
  EXPECT_TRUE(refuses(world, "axis", [&] { (void)joint_position(world, hinge, JointAxis::AboutX); }));
  for (const JointKind& kind : {JointKind{FixedJoint{}}, JointKind{GenericJoint{}}}) {
    const JointId joint = add_joint(world, {.second = body, .kind = kind});
    EXPECT_TRUE(refuses(world, "axis", [&] { set_joint_motor(world, joint, {}); }));
  }
}

}  // namespace
}  // namespace scree
