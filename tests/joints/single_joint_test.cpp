// What each kind of joint holds, and the force that it takes.
#include <gtest/gtest.h>

#include "joints/rigs.hpp"

namespace scree {
namespace {

TEST(Pendulum, HasTheTextbookPeriodOnEveryKindOfPivot) {
  constexpr float start = 0.1F;
  const Position bob{std::sin(start), -std::cos(start), 0};
  const GenericJoint about_z{.angular = {{{}, {}, {.limits = {}}}}};
  const std::array<JointKind, 5> pivots{BallJoint{}, BallJoint{.axis = y_axis, .cone = 1}, HingeJoint{z_axis}, about_z,
                                        DistanceJoint{}};
  for (const JointKind& pivot : pivots) {
    for (const float radius : {0.01F, 0.4F}) {
      SCOPED_TRACE(testing::Message() << "kind " << pivot.index() << ", radius " << radius);
      World world = awake_world();
      const BodyId ball = add(world, Sphere{radius}, {.position = bob});
      const bool rod = std::holds_alternative<DistanceJoint>(pivot);
      add_joint(world, {.second = ball, .second_anchor = rod ? bob : Position{}, .kind = pivot});
      const double inertia = rod ? 1 : 1 + 0.4 * radius * radius;
      const double period = 2 * pi * std::sqrt(inertia / g) * (1 + start * start / 16);
      EXPECT_NEAR(period_of(world, 600, [&] { return world.position(ball).x; }), period, 0.002 * period);
    }
  }
}

TEST(Pendulum, KeepsItsEnergyThroughWideSwings) {
  for (const JointKind& pivot : {JointKind{BallJoint{}}, JointKind{HingeJoint{z_axis}}}) {
    World world = awake_world();
    const Rig rod{{add(world, Box{{0.5F, 0.05F, 0.1F}}, {.position = {0.5, 0, 0}, .mass = 1.0F})}};
    add_joint(world, {.second = rod.bodies[0], .kind = pivot});
    run(world, 600);
    EXPECT_LT(energy_of(world, rod), 0.005 * g * 0.5);
    EXPECT_GT(energy_of(world, rod), -0.1 * g * 0.5);
  }
}

TEST(Reaction, IsTheWeightWhateverTheKindAndSubsteps) {
  const std::array<JointKind, 6> kinds{BallJoint{},  HingeJoint{},    SliderJoint{},
                                       FixedJoint{}, DistanceJoint{}, GenericJoint{}};
  for (const JointKind& kind : kinds) {
    for (const int substeps : {1, 4, 16}) {
      SCOPED_TRACE(testing::Message() << "kind " << kind.index() << ", " << substeps << " substeps");
      World world = awake_world();
      const BodyId crate = add(world, Box{{0.3F, 0.2F, 0.1F}}, {.position = {0, -1, 0}, .mass = 10.0F});
      const Position below{0, std::holds_alternative<DistanceJoint>(kind) ? -0.8 : 0, 0};
      const JointId joint = add_joint(world, {.second = crate, .second_anchor = below, .kind = kind});
      run(world, 60, frame, substeps);
      EXPECT_TRUE(is_close(joint_reaction(world, joint).force, {0, 10 * g, 0}, 0.05));
      EXPECT_TRUE(is_close(world.position(crate), {0, -1, 0}, 1e-5));
    }
  }
}

TEST(Reaction, OfACantileverHasItsMomentAndActsOnTheSecondBody) {
  for (const JointKind& kind :
       {JointKind{FixedJoint{}}, JointKind{HingeJoint{y_axis}}, JointKind{SliderJoint{z_axis}}}) {
    World world = awake_world();
    const BodyId held = add(world, Sphere{0.05F}, {.position = {2, 0, 0}, .mass = 3.0F});
    const BodyId holding = add(world, Sphere{0.05F}, {.position = {2, 0, 5}, .mass = 3.0F});
    const JointId joint = add_joint(world, {.second = held, .kind = kind});
    const JointId reversed = add_joint(world, {.first = holding, .anchor = {0, 0, 5}, .kind = kind});
    run(world, 60);
    EXPECT_TRUE(is_close(joint_reaction(world, joint).torque, {0, 0, 6 * g}, 0.1)) << kind.index();
    EXPECT_TRUE(is_close(joint_reaction(world, reversed).torque, {0, 0, -6 * g}, 0.1)) << kind.index();
    EXPECT_TRUE(is_close(joint_reaction(world, reversed).force, {0, -3 * g, 0}, 0.05)) << kind.index();
    EXPECT_TRUE(is_close(world.position(held), {2, 0, 0}, 0.002)) << kind.index();
  }
}

TEST(Reaction, CoversTheWholeStepOfABlow) {
  World world = weightless_world();
  const BodyId ball = add(world, Sphere{}, {.position = {0, -1, 0}, .velocity = {0, -3, 0}, .mass = 2.0F});
  const JointId joint = add_joint(world, {.second = ball});
  world.step(frame);
  EXPECT_NEAR(joint_reaction(world, joint).force.y, 2 * 3 / frame, 0.5);
}

TEST(Slider, RunsDownASlopeAndStopsAtItsLimit) {
  World world = awake_world();
  const Vec3 downhill{0.8F, -0.6F, 0};
  const BodyId cart = add(world, Box{{0.3F, 0.1F, 0.2F}}, {.position = {0, 0.5, 0.3}});
  const JointId rail = add_joint(world, {.second = cart, .kind = SliderJoint{downhill * 7.0F, {-1, 4}}});
  run(world, 60);
  EXPECT_NEAR(joint_position(world, rail), 0.6 * g / 2, 0.02);
  run(world, 60);
  EXPECT_NEAR(joint_position(world, rail), 4, 0.001);
  EXPECT_TRUE(is_close(world.position(cart), Position{0, 0.5, 0.3} + widen(downhill * 4.0F), 0.002));
  EXPECT_LT(angle_between(world.orientation(cart), {}), 0.002);
}

TEST(Rope, IsSlackUntilItIsTaut) {
  World world = awake_world();
  const BodyId ball = add(world, Sphere{0.1F}, {.position = {0, 1, 0}, .mass = 1.0F});
  const JointId rope =
      add_joint(world, {.second = ball, .second_anchor = Position{0, 1, 0}, .kind = DistanceJoint{JointLimits{0, 2}}});
  run(world, 40);
  EXPECT_NEAR(world.velocity(ball).y, -g * 40 * frame, 1e-3);
  EXPECT_EQ(joint_reaction(world, rope).force, Vec3{});
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    ASSERT_LT(joint_position(world, rope), 2.001);
  }
  EXPECT_NEAR(world.position(ball).y, -2, 0.001);
}

TEST(BallJoint, KeepsWithinItsConeAndTwist) {
  World world = awake_world();
  const BodyId arm = add(world, Box{{0.5F, 0.1F, 0.1F}},
                         {.position = {0.5, 0, 0}, .velocity = {0, 0, 2}, .angular_velocity = {9, -4, 0}});
  const JointId joint = add_joint(world, {.second = arm, .kind = BallJoint{.cone = 0.6F, .twist = {-0.2F, 0.3F}}});
  double widest = 0;
  double most_twist = 0;
  for (int step = 0; step < 300; ++step) {
    world.step(frame);
    widest = worse(widest, std::acos(rotate(world.orientation(arm), x_axis).x));
    most_twist = worse(most_twist, joint_position(world, joint));
    ASSERT_GT(joint_position(world, joint), -0.21);
  }
  EXPECT_NEAR(widest, 0.6, 0.005);
  EXPECT_NEAR(most_twist, 0.3, 0.01);
}

TEST(Hinge, CountsWholeTurnsBetweenTwoMovingBodies) {
  World world = weightless_world();
  const BodyId first = add(world, Box{{0.1F, 0.5F, 0.3F}}, {.angular_velocity = {-30, 0, 0}});
  const BodyId second = add(world, Box{{0.1F, 0.5F, 0.3F}}, {.position = {1, 0, 0}, .angular_velocity = {270, 0, 0}});
  const JointId axle =
      add_joint(world, {.first = first, .second = second, .anchor = {0.5, 0, 0}, .kind = HingeJoint{}});
  run(world, 120);
  EXPECT_NEAR(joint_position(world, axle), 600, 0.05);
  EXPECT_LT(gap_of(world, axle), 1e-3);
}

TEST(Hinge, WorksOnABodyThatIsLockedToAPlane) {
  World world = awake_world();
  const AxisLocks flat{.linear = {.z = true}, .angular = {.x = true, .y = true}};
  const BodyId bar =
      add(world, Box{{0.05F, 0.5F, 0.05F}}, {.position = {0, -0.5, 0}, .velocity = {0.05F, 0, 0}, .locks = flat});
  const JointId pivot = add_joint(world, {.second = bar, .kind = HingeJoint{z_axis}});
  const double period = 2 * pi * std::sqrt((0.25 + 1.01 / 12) / (0.5 * g));
  EXPECT_NEAR(period_of(world, 400, [&] { return joint_position(world, pivot); }), period, 0.003);
}

TEST(GenericJoint, KeepsEachAxisWithinItsOwnLimits) {
  constexpr std::array axes{JointAxis::AlongX, JointAxis::AlongY, JointAxis::AlongZ,
                            JointAxis::AboutX, JointAxis::AboutY, JointAxis::AboutZ};
  const std::array directions{z_axis, x_axis, y_axis};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    World world = weightless_world();
    GenericJoint generic{.axis = z_axis, .y_axis = Vec3{2, 0, 1}};
    (i < 3 ? generic.linear[i] : generic.angular[i - 3]).limits = {-0.1F, 0.5F};
    const BodyId box = add(world, Box{{0.2F, 0.3F, 0.4F}}, {.velocity = {1, 1, 1}, .angular_velocity = {1, 1, 1}});
    const JointId joint = add_joint(world, {.second = box, .kind = generic});
    run(world, 60);
    for (std::size_t j = 0; j < axes.size(); ++j) {
      EXPECT_NEAR(joint_position(world, joint, axes[j]), i == j ? 0.5 : 0, 1e-3) << i << ", " << j;
    }
    EXPECT_TRUE(is_close(world.position(box), i < 3 ? widen(directions[i] * 0.5F) : Position{}, 1e-3));
    EXPECT_LT(angle_between(world.orientation(box), i < 3 ? Quat{} : axis_angle(directions[i - 3], 0.5F)), 1e-3);
  }
}

TEST(GenericJoint, SteersAndSpringsASpinningWheel) {
  World world = awake_world();
  GenericJoint strut;
  strut.linear[1] = {.limits = {}, .spring = {.stiffness = 2000, .damping = 200}};
  strut.angular[0] = {.limits = {}, .motor = {150, 100}};
  strut.angular[1] = {.limits = {-0.5F, 0.5F}, .motor = {1, 100}};
  const BodyId wheel = add(world, Box{{0.1F, 0.3F, 0.3F}}, {.mass = 10.0F});
  const JointId joint = add_joint(world, {.second = wheel, .kind = strut});
  run(world, 180);
  const Vec3 axle{std::cos(0.5F), 0, -std::sin(0.5F)};
  EXPECT_TRUE(is_close(rotate(world.orientation(wheel), x_axis), axle, 0.005));
  EXPECT_TRUE(is_close(world.angular_velocity(wheel), axle * 150.0F, 1));
  EXPECT_NEAR(joint_position(world, joint, JointAxis::AlongY), -10 * g / 2000, 1e-3);
}

TEST(Joint, HoldsAsWellFarFromTheOriginOfItsFloor) {
  const auto swing = [](const Position& pivot) {
    World world = awake_world();
    const BodyId floor = add_floor(world);
    const BodyId bob = add(world, Sphere{0.1F}, {.position = pivot + Position{1, 0, 0}});
    add_joint(world, {.first = floor, .second = bob, .anchor = pivot, .kind = HingeJoint{z_axis}});
    run(world, 100);
    return world.position(bob) - pivot;
  };
  EXPECT_TRUE(is_close(swing({1e6 + 0.013, 5, -1e6}), swing({0, 5, 0}), 1e-4));
}

TEST(Joint, FollowsAKinematicBody) {
  World world = awake_world();
  const BodyId crane =
      add(world, Sphere{}, {.motion = Motion::Kinematic, .velocity = {0, 2, 0}, .angular_velocity = {0, 1, 0}});
  const BodyId load =
      add(world, Box{{0.1F, 0.2F, 0.3F}}, {.position = {3, 0, 0}, .centre_of_mass = Vec3{0, 0.1F, 0.1F}});
  add_joint(world, {.first = crane, .second = load, .anchor = {2, 0, 0}, .kind = FixedJoint{}});
  run(world, 120);
  EXPECT_TRUE(is_close(world.position(load), {3 * std::cos(2.0), 4, -3 * std::sin(2.0)}, 0.003));
}

}  // namespace
}  // namespace scree
