#include "joints/both_solvers.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

class ServoTest : public BothSolvers {
 protected:
  static constexpr float inertia = 2 * (0.25F + 1.01F / 12);

  /// A level bar of 2 kg and 1 m, hinged at one end. Its weight has a moment of -g.
  static JointId add_lever(World& world, const JointServo& servo, const JointLimits& limits = {}) {
    const BodyId bar = add_part(world, Box{{0.5F, 0.05F, 0.05F}}, {0.5, 0, 0}, 2);
    choose_solver(world, bar);
    return add_joint(world, {.second = bar, .kind = HingeJoint{.axis = z_axis, .limits = limits, .servo = servo}});
  }
};
INSTANTIATE_TEST_SUITE_P(Servo, ServoTest, testing::Bool(), solver_name);

TEST_P(ServoTest, HoldsALoadJustBelowItsLimit) {
  World world = awake_world();
  const JointId lever = add_lever(world, {.max_force = g / 0.95F});
  run(world, 120);
  EXPECT_NEAR(joint_position(world, lever), 0, within(1e-6, 1e-4));
  EXPECT_NEAR(joint_reaction(world, lever).torque.z, g, 1e-2);
}

TEST_P(ServoTest, GivesWayToAGreaterLoadWithItsWholeForce) {
  World world = awake_world();
  const JointId lever = add_lever(world, {.max_force = 0.9F * g});
  run(world, 12);
  EXPECT_NEAR(joint_speed(world, lever), -0.1 * g / inertia * 0.2, 5e-3);
  EXPECT_NEAR(joint_reaction(world, lever).torque.z, 0.9 * g, 1e-3);
}

TEST_P(ServoTest, ArrivesSoonWithoutOvershootAtAnyStrength) {
  for (const float torque : {0.5F, 20.0F, 2000.0F, boundless}) {
    World world = weightless_world();
    const JointId lever = add_lever(world, {.target = 1.0F, .max_force = torque});
    // No servo can take less than the time at full force one way and then the other.
    const double least_time = 2 * std::sqrt(inertia / torque);
    const int steps = static_cast<int>(1.5 * least_time / frame) + 15;
    EXPECT_LT(range_of(world, lever, steps)[1], 1 + within(1e-5, 1e-3)) << torque;
    const auto [least, most] = range_of(world, lever, 10);
    EXPECT_NEAR(least, 1, 1e-3) << torque;
    EXPECT_NEAR(most, 1, within(1e-5, 1e-3)) << torque;
  }
}

TEST_P(ServoTest, LowersAHeavyLoadWithoutOvershoot) {
  World world = awake_world();
  const BodyId hook = add_part(world, Sphere{0.1F}, {}, 10);
  const JointId hoist = add_joint(world, {.second = hook, .kind = SliderJoint{.axis = y_axis, .servo = {-1.0F, 110}}});
  choose_solver(world, hook);
  EXPECT_GT(range_of(world, hoist, 240)[0], -1.001);
  EXPECT_NEAR(joint_position(world, hoist), -1, 1e-4);
}

TEST_P(ServoTest, KeepsToItsTopSpeedAndItsLimits) {
  World world = sleepy_world();
  const JointId lever = add_lever(world, {.target = 3.0F, .max_force = 200, .max_speed = 0.5F}, {-1, 1});
  run(world, 60);
  EXPECT_NEAR(joint_speed(world, lever), 0.5, 2e-3);
  EXPECT_LT(range_of(world, lever, 120)[1], 1.0001);
  EXPECT_NEAR(joint_position(world, lever), 1, 1e-4);
}

TEST_P(ServoTest, SleepsAtItsTargetHoweverOftenThatIsSet) {
  World world = sleepy_world();
  const JointServo servo{.target = 0.5F, .max_force = 50};
  const JointId lever = add_lever(world, servo);
  const BodyId bar = joint_definition(world, lever).second;
  for (int step = 0; step < 240; ++step) {
    set_joint_servo(world, lever, servo);
    set_joint_targets(world, {&lever, 1}, std::array{0.5F});
    world.step(frame);
  }
  EXPECT_FALSE(world.is_awake(bar));
  EXPECT_NEAR(joint_position(world, lever), 0.5, 1e-4);

  // A crawl is far below the speed at which a body may sleep.
  set_joint_servo(world, lever, {.target = 0.502F, .max_force = 50, .max_speed = 5e-4F});
  run(world, 300);
  EXPECT_NEAR(joint_position(world, lever), 0.502, 1.1e-4);
}

TEST_P(ServoTest, StopsAllThatHangsBeyondIt) {
  World world = weightless_world();
  const Rig chain =
      add_chain(world, Box{{0.2F, 0.1F, 0.1F}}, 4, {}, HingeJoint{.axis = z_axis, .servo = {.max_force = 200}});
  choose_solver(world, chain.bodies[0]);
  set_joint_servo(world, chain.joints[0], {.target = 1.0F, .max_force = 20});
  EXPECT_LT(range_of(world, chain.joints[0], 240)[1], 1 + within(1e-4, 1e-2));
  EXPECT_NEAR(joint_position(world, chain.joints[0]), 1, within(1e-5, 1e-2));
}

TEST(Servo, ArmsOfAnyBuildReachTheirPosesWithoutOvershoot) {
  tools::Random random(5);
  for (int trial = 0; trial < 12; ++trial) {
    World world = awake_world();
    const Rig arm = add_robot_arm(world, {});
    const auto strength = static_cast<float>(random.uniform(1, 20));
    std::array<float, 3> targets{};
    for (std::size_t i = 0; i < 3; ++i) {
      targets[i] = static_cast<float>(random.uniform(-1.5, 1.5));
      set_joint_servo(world, arm.joints[i], {targets[i], std::array{20.0F, 60.0F, 20.0F}[i] * strength});
    }
    double overshoot = 0;
    std::array<float, 3> angles{};
    for (int step = 0; step < 120; ++step) {
      world.step(frame);
      read_joint_positions(world, arm.joints, angles);
      for (std::size_t i = 0; i < 3; ++i)
        overshoot = worse(overshoot, targets[i] > 0 ? angles[i] - targets[i] : targets[i] - angles[i]);
    }
    EXPECT_LT(overshoot, 0.01) << trial;
    for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(angles[i], targets[i], 1e-5) << trial;
  }
}

TEST(Servo, AllowsForALooseLoadThatItCarries) {
  World world = awake_world();
  const BodyId tray = add(world, Box{{0.5F, 0.1F, 0.5F}}, {.mass = 2.0F});
  add(world, Box{{0.4F, 0.1F, 0.4F}}, {.position = {0, 0.2, 0}, .mass = 30.0F});
  const JointId rail = add_joint(world, {.second = tray, .kind = SliderJoint{.servo = {1.0F, 100}}});
  EXPECT_LT(range_of(world, rail, 150)[1], 1.001);
  EXPECT_NEAR(joint_position(world, rail), 1, 1e-4);
}

/// The ram moves a boom of 500 kg by a short lever, so it feels some thousand times its own mass.
TEST(Servo, AllowsForWhatItMovesThroughALoop) {
  World world = weightless_world();
  const BodyId boom = add_part(world, Box{{2, 0.1F, 0.1F}}, {2, 0, 0}, 500);
  add_joint(world, {.second = boom, .kind = HingeJoint{z_axis}});
  const JointId ram = add_joint(world, {.second = boom,
                                        .anchor = {0.5, -2, 0},
                                        .second_anchor = Position{0.5, 0, 0},
                                        .kind = DistanceJoint{.servo = {2.2F, 2e4F}}});
  EXPECT_LT(range_of(world, ram, 120)[1], 2.2002);
  EXPECT_NEAR(joint_position(world, ram), 2.2, 1e-4);
}

TEST(Servo, ThatHasStalledPressesWithItsLimitAndSleeps) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId punch = add(world, Box{{0.1F, 0.1F, 0.1F}}, {.position = {0, 0.2, 0}, .mass = 4.0F});
  const JointId press = add_joint(
      world, {.second = punch, .anchor = {0, 0.2, 0}, .kind = SliderJoint{.axis = y_axis, .servo = {-0.5F, 60, 0.2F}}});
  run(world, 180);
  EXPECT_FALSE(world.is_awake(punch));
  EXPECT_NEAR(joint_reaction(world, press).force.y, -60, 0.01);
  set_joint_targets(world, {&press, 1}, std::array{0.0F});
  run(world, 60);
  EXPECT_NEAR(joint_position(world, press), 0, 1e-4);
}

TEST(Servo, MovesAlikeInOtherUnitsAndUnderEachIntegrator) {
  const auto angle_after = [](float scale, Integrator integrator, int steps) {
    World world({.gravity = {0, -g * scale, 0}, .length_scale = scale, .threads = 1, .integrator = integrator});
    const BodyId bar = add_part(world, Box{Vec3{0.5F, 0.05F, 0.05F} * scale}, {0.5 * scale, 0, 0}, 2);
    const JointId lever =
        add_joint(world, {.second = bar, .kind = HingeJoint{.axis = z_axis, .servo = {1.0F, 30 * scale * scale}}});
    run(world, steps);
    return joint_position(world, lever);
  };
  EXPECT_EQ(angle_after(1, {}, 15), angle_after(1.0F / 256, {}, 15));
  for (const Integrator integrator : {Integrator::Verlet, Integrator::ExplicitEuler})
    EXPECT_NEAR(angle_after(1, integrator, 90), 1, 1e-4);
}

}  // namespace
}  // namespace scree
