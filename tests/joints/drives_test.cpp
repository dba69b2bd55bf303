// Springs, motors and limits.
#include <gtest/gtest.h>

#include "joints/rigs.hpp"

namespace scree {
namespace {

/// A level bar of 2 kg and 1 m, hinged to the world at one end, so that gravity turns it the negative way.
struct Lever {
  static constexpr float inertia = 2 * (0.25F + 1.01F / 12);
  static constexpr float weight_moment = g;

  Lever(World& world, HingeJoint hinge)
      : bar(add(world, Box{{0.5F, 0.05F, 0.05F}}, {.position = {0.5, 0, 0}, .mass = 2.0F})) {
    hinge.axis = z_axis;
    joint = add_joint(world, {.second = bar, .kind = hinge});
  }

  BodyId bar;
  JointId joint;
};

TEST(Spring, HasItsFrequencyAndKeepsItsAmplitude) {
  const JointSpring spring{.stiffness = 200, .target = 1.2F};
  for (const JointKind& kind : {JointKind{SliderJoint{.spring = spring}}, JointKind{DistanceJoint{.spring = spring}}}) {
    World world = weightless_world();
    const BodyId first = add(world, Sphere{0.1F}, {.mass = 3.0F});
    const BodyId second = add(world, Sphere{0.1F}, {.position = {1, 0, 0}, .mass = 6.0F});
    const JointId joint =
        add_joint(world, {.first = first, .second = second, .second_anchor = Position{1, 0, 0}, .kind = kind});
    EXPECT_NEAR(period_of(world, 600, [&] { return joint_position(world, joint) - 1.2; }), 2 * pi / 10, 1e-3);
    const double stretch = joint_position(world, joint) - 1.2;
    EXPECT_NEAR(totals(world).kinetic_energy + 100 * stretch * stretch, 4, 0.15);
  }
}

TEST(Spring, DecaysAtItsDampingRatio) {
  constexpr float rate = 6;
  constexpr float ratio = 0.1F;
  World world = weightless_world();
  const Lever lever(world, {.spring = {Lever::inertia * rate * rate, 2 * ratio * rate * Lever::inertia, 0.3F}});
  const double ringing = rate * std::sqrt(1 - ratio * ratio);
  for (int step = 1; step <= 240; ++step) {
    world.step(frame);
    const double t = step * static_cast<double>(frame);
    const double left =
        std::exp(-ratio * rate * t) * (std::cos(ringing * t) + ratio * rate / ringing * std::sin(ringing * t));
    ASSERT_NEAR(joint_position(world, lever.joint), 0.3 * (1 - left), 0.006) << step;
  }
}

TEST(Spring, CarriesAWeightAtAnyStiffness) {
  for (const float stiffness : {1e2F, 1e4F, 1e6F, 1e12F}) {
    World world = awake_world();
    const BodyId ball = add(world, Sphere{0.1F}, {.position = {0, -1, 0}, .mass = 1.0F});
    const JointId joint = add_joint(
        world, {.second = ball, .second_anchor = Position{0, -1, 0}, .kind = DistanceJoint{.spring = {stiffness, 10}}});
    run(world, 240);
    EXPECT_NEAR(joint_position(world, joint), 1 + g / stiffness, 2e-6) << stiffness;
  }
}

TEST(Spring, HoldsAWeightAtRestWithVerlet) {
  World world = awake_world();
  world.set_integrator(Integrator::Verlet);
  const BodyId ball = add(world, Sphere{0.1F}, {.mass = 1.0F});
  const JointId joint = add_joint(world, {.second = ball, .kind = SliderJoint{.axis = y_axis, .spring = {100, 20}}});
  run(world, 240);
  EXPECT_NEAR(joint_position(world, joint), -g / 100, 1e-5);
  EXPECT_NEAR(world.velocity(ball).y, 0, 1e-5);
}

TEST(Motor, SpeedsUpAtItsTorqueAndThenHoldsItsSpeed) {
  World world = weightless_world();
  const Lever lever(world, {.motor = {5, 2}});
  run(world, 60);
  EXPECT_NEAR(world.angular_velocity(lever.bar).z, 2 / Lever::inertia, 0.01);
  EXPECT_NEAR(joint_reaction(world, lever.joint).torque.z, 2, 1e-3);
  run(world, 60);
  EXPECT_NEAR(world.angular_velocity(lever.bar).z, 5, 1e-3);
  set_joint_motor(world, lever.joint, {-1, boundless});
  run(world, 2);
  EXPECT_NEAR(world.angular_velocity(lever.bar).z, -1, 1e-3);
}

TEST(Motor, StallsWhereTheLoadMatchesItsForce) {
  for (const float share : {0.98F, 1.02F}) {
    World world = awake_world();
    const BodyId lift = add(world, Box{}, {.mass = 10.0F});
    add_joint(world, {.second = lift, .kind = SliderJoint{.axis = y_axis, .motor = {1, share * 10 * g}}});
    run(world, 60);
    EXPECT_NEAR(world.velocity(lift).y, (share - 1) * g, 1e-3);
  }
}

TEST(Motor, WithNoSpeedIsFriction) {
  World world = awake_world();
  const Lever lever(world, {.motor = {0, 1.05F * Lever::weight_moment}});
  run(world, 600);
  EXPECT_NEAR(joint_position(world, lever.joint), 0, 1e-3);
  EXPECT_NEAR(joint_reaction(world, lever.joint).torque.z, Lever::weight_moment, 0.01);
}

TEST(Limits, StopEvenAnUnboundedMotorAfterWholeTurns) {
  World world = awake_world();
  const Lever lever(world, {.limits = {-20, 15}, .motor = {12, boundless}});
  run(world, 120);
  EXPECT_NEAR(joint_position(world, lever.joint), 15, 1e-3);
  set_joint_motor(world, lever.joint, {-30, 1e6F});
  run(world, 120);
  EXPECT_NEAR(joint_position(world, lever.joint), -20, 1e-3);
}

TEST(Limits, CatchAFallingLeverWithoutABounce) {
  World world = awake_world();
  const Lever lever(world, {.limits = {-0.5F, 0}});
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    ASSERT_GT(joint_position(world, lever.joint), -0.501);
    ASSERT_LT(world.angular_velocity(lever.bar).z, 0.01);
  }
  EXPECT_NEAR(joint_reaction(world, lever.joint).torque.z, Lever::weight_moment * std::cos(0.5), 0.01);
}

TEST(Drives, CanBeGivenToAJointThatHadNone) {
  World world = weightless_world();
  const BodyId ball = add(world, Sphere{}, {.mass = 1.0F});
  const JointId joint = add_joint(world, {.second = ball});
  run(world, 5);
  set_joint_spring(world, joint, {10, 2, 1.0F});
  run(world, 120);
  EXPECT_NEAR(joint_position(world, joint), 1, 1e-3);
  set_joint_limits(world, joint, {0.25F, 0.25F});
  run(world, 60);
  EXPECT_NEAR(joint_position(world, joint), 0.25, 2e-3);
}

}  // namespace
}  // namespace scree
