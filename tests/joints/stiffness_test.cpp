// Joints hold exactly, whatever their kind and load, in trees and in loops.
#include <gtest/gtest.h>

#include "joints/rigs.hpp"

namespace scree {
namespace {

TEST(WeldedBeam, IsOneRigidBody) {
  for (const JointKind& weld : {JointKind{FixedJoint{}}, JointKind{GenericJoint{}}, JointKind{HingeJoint{y_axis}}}) {
    for (const float size : {0.001F, 0.5F, 100.0F}) {
      for (const float slenderness : {5.0F, 500.0F}) {
        SCOPED_TRACE(testing::Message() << "kind " << weld.index() << ", " << size << " m, " << slenderness << ":1");
        World world = awake_world();
        const ShapeId bar = world.add_shape(Box{Vec3{1, 1 / slenderness, 1 / slenderness} * (size / 2)});
        Rig beam;
        for (int i = 0; i < 5; ++i) {
          const BodyId last = i == 0 ? BodyId{} : beam.bodies.back();
          beam.bodies.push_back(world.add_body({.shape = bar, .position = {(i + 0.5) * size, 0, 0}, .mass = 2.0F}));
          beam.joints.push_back(add_joint(
              world, {.first = last, .second = beam.bodies.back(), .anchor = {i * double{size}, 0, 0}, .kind = weld}));
        }
        run(world, 120);
        EXPECT_NEAR(world.position(beam.bodies.back()).y / size, 0, 2e-5);
        EXPECT_NEAR(joint_reaction(world, beam.joints[0]).torque.z / size, 10 * g * 2.5, 0.01);
      }
    }
  }
}

/// Links of 0.5 m and 10 kg hang straight down, with a load at the end.
Rig add_crane(World& world, int links, float load, const JointKind& kind) {
  const ShapeId link = world.add_shape(Capsule{0.04F, 0.2F});
  Rig crane;
  for (int i = 0; i <= links; ++i) {
    const BodyId last = i == 0 ? BodyId{} : crane.bodies.back();
    const Position anchor{0, -0.5 * i, 0};
    crane.bodies.push_back(
        i < links ? world.add_body({.shape = link, .position = anchor - Position{0, 0.25, 0}, .mass = 10.0F})
                  : add(world, Box{{3, 1.3F, 1.2F}}, {.position = anchor - Position{0, 1.3, 0}, .mass = load}));
    crane.joints.push_back(
        add_joint(world, {.first = last, .second = crane.bodies.back(), .anchor = anchor, .kind = kind}));
  }
  return crane;
}

TEST(CraneChain, CarriesAThousandTimesItsLinksOnEveryKindOfJoint) {
  const GenericAxis loose{.limits = {-1, 1}};
  const std::array<JointKind, 5> kinds{BallJoint{}, BallJoint{.axis = y_axis, .cone = 3}, HingeJoint{z_axis, {-2, 2}},
                                       GenericJoint{.angular = {loose, loose, loose}}, SliderJoint{y_axis, {0, 1}}};
  for (const JointKind& kind : kinds) {
    for (const int substeps : {1, 4}) {
      SCOPED_TRACE(testing::Message() << "kind " << kind.index() << ", " << substeps << " substeps");
      World world = awake_world();
      const Rig crane = add_crane(world, 20, 1e4F, kind);
      world.set_velocity(crane.bodies.back(), {0.02F, 0, 0.01F});
      run(world, 420, frame, substeps);
      EXPECT_NEAR(world.position(crane.bodies.back()).y, -11.3, 2e-4);
      EXPECT_NEAR(joint_reaction(world, crane.joints[0]).force.y, 10'200 * g, 100);
    }
  }
}

TEST(CraneChain, HoldsAcrossTiles) {
  World world = awake_world();
  const Rig crane = add_crane(world, 1500, 1e4F, BallJoint{});
  run(world, 30);
  EXPECT_NEAR(world.position(crane.bodies.back()).y, -751.3, 1e-3);
  EXPECT_NEAR(joint_reaction(world, crane.joints[0]).force.y, 25'000 * g, 1);
}

TEST(Servo, HoldsAnArmStillAtAnyGain) {
  for (const float stiffness : {1e3F, 1e5F, 1e8F, 1e14F}) {
    for (const float lag : {0.02F, 0.2F}) {
      SCOPED_TRACE(testing::Message() << stiffness << " N·m/rad, lag " << lag);
      World world = awake_world();
      const Rig arm = add_robot_arm(world, {stiffness, stiffness * lag});
      run(world, 120);
      for (int step = 0; step < 300; ++step) {
        world.step(frame);
        ASSERT_LT(top_speed(world, arm.bodies), 1e-4) << step;
      }
      // The forearm's weight acts 0.2 m from the elbow.
      const float droop = 2.3F * g * 0.2F / stiffness;
      EXPECT_NEAR(joint_position(world, arm.joints[2]), -droop, 1e-3 * droop + 1e-6);
    }
  }
}

TEST(WeldedLever, DoesNotReboundFromItsLimit) {
  for (const float weight : {1.0F, 1000.0F}) {
    World world = awake_world();
    const BodyId bar = add(world, Box{{0.5F, 0.01F, 0.01F}}, {.position = {0.5, 0, 0}, .mass = 1.0F});
    const BodyId head = add(world, Sphere{0.1F}, {.position = {1.1, 0, 0}, .mass = weight});
    const JointId hinge = add_joint(world, {.second = bar, .kind = HingeJoint{z_axis, {-0.5F, 0}}});
    add_joint(world, {.first = bar, .second = head, .anchor = {1, 0, 0}, .kind = FixedJoint{}});
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      ASSERT_GT(joint_position(world, hinge), -0.50001) << weight;
      ASSERT_LT(world.velocity(head).y, 1e-4) << weight;
    }
    EXPECT_NEAR(joint_position(world, hinge), -0.5, 1e-5);
  }
}

TEST(FourBar, StaysClosedAndSwingsAsTheCosineRuleSays) {
  for (const double size : {0.01, 1.0, 100.0}) {
    SCOPED_TRACE(size);
    World world = awake_world();
    const auto bar = [&](const Position& from, const Position& to) {
      const Position span = to - from;
      BodyDefinition body{.position = (from + to) / 2.0,
                          .orientation = axis_angle(z_axis, static_cast<float>(std::atan2(span.y, span.x))),
                          .mass = static_cast<float>(1.5 * length(span) / size)};
      body.filter.mask = 0;
      return add(world, Box{vector_cast<float>(Position{length(span) / 2, 0.01 * size, 0.005 * size})}, body);
    };
    const double x = 0.16 / 0.6;
    const std::array pins{Position{}, Position{0.1, 0, 0} * size, Position{0.1 + x, std::sqrt(0.16 - x * x), 0} * size,
                          Position{0.4, 0, 0} * size};
    const std::array<BodyId, 5> links{{{}, bar(pins[0], pins[1]), bar(pins[1], pins[2]), bar(pins[3], pins[2]), {}}};
    Rig linkage;
    for (std::size_t i = 0; i < 4; ++i) {
      const HingeJoint hinge{.axis = z_axis, .motor = {30, i == 0 ? boundless : 0}};
      linkage.joints.push_back(
          add_joint(world, {.first = links[i], .second = links[i + 1], .anchor = pins[i], .kind = hinge}));
    }
    double least = 0;
    double most = 0;
    for (int step = 0; step < 300; ++step) {
      world.step(frame);
      least = std::min<double>(least, joint_position(world, linkage.joints[3]));
      most = std::max<double>(most, joint_position(world, linkage.joints[3]));
      ASSERT_LT(widest_gap(world, linkage), 1e-4 * size);
    }
    EXPECT_NEAR(most - least, pi / 2 - std::acos(0.16 / 0.24), 0.1 * degree);
    EXPECT_NEAR(joint_position(world, linkage.joints[0]), 150, 0.01);
  }
}

TEST(Loop, OfTwoHingesSharesADoorsWeight) {
  World world = awake_world();
  const Quat askew = axis_angle(y_axis, 0.7F);
  const BodyId door = add(world, Box{{0.4F, 1, 0.02F}},
                          {.position = widen(rotate(askew, {0.4F, 0, 0})), .orientation = askew, .mass = 20.0F});
  const JointId upper = add_joint(world, {.second = door, .anchor = {0, 0.8, 0}});
  const JointId lower = add_joint(world, {.second = door, .anchor = {0, -0.8, 0}});
  world.set_angular_velocity(door, {0, 4, 0});
  world.step(frame);
  const float spin = world.angular_velocity(door).y;
  run(world, 600);
  EXPECT_NEAR(world.angular_velocity(door).y, spin, 1e-3);
  EXPECT_NEAR(joint_reaction(world, upper).force.y, 10 * g, 1);
  EXPECT_NEAR(joint_reaction(world, lower).force.y, 10 * g, 1);
}

TEST(Loop, OfATautBridgeCarriesAHeavyLoadAndComesToRest) {
  World world = awake_world();
  Rig bridge = add_chain(world, Box{{0.24F, 0.02F, 0.5F}}, 21, {}, HingeJoint{z_axis});
  bridge.joints.push_back(
      add_joint(world, {.first = bridge.bodies.back(), .anchor = {10.5, 0, 0}, .kind = HingeJoint{z_axis}}));
  const BodyId load = add(world, Sphere{0.2F}, {.position = {5.25, -0.5, 0}, .mass = 100.0F});
  add_joint(world, {.first = bridge.bodies[10], .second = load, .anchor = {5.25, 0, 0}});
  for (const BodyId plank : bridge.bodies) world.set_damping(plank, {2, 2});
  run(world, 600);
  EXPECT_LT(widest_gap(world, bridge), 1e-3);
  EXPECT_LT(top_speed(world, bridge.bodies), 1e-3);
  EXPECT_NEAR(joint_reaction(world, bridge.joints[0]).force.y, 121 * g / 2, 1);
}

TEST(Loop, OfFourRopesSharesALoadAndLetsItRise) {
  World world = awake_world();
  const BodyId platform = add(world, Box{{1, 0.1F, 1}}, {.velocity = {0, 2, 0}, .mass = 400.0F});
  std::vector<JointId> ropes;
  for (const Position& corner : {Position{1, 0, 1}, Position{1, 0, -1}, Position{-1, 0, 1}, Position{-1, 0, -1}}) {
    ropes.push_back(add_joint(world, {.second = platform,
                                      .anchor = corner + Position{0, 3, 0},
                                      .second_anchor = corner,
                                      .kind = DistanceJoint{JointLimits{0, 3}}}));
  }
  run(world, 12);
  EXPECT_NEAR(world.velocity(platform).y, 2 - 0.2 * g, 1e-4);
  run(world, 60);
  EXPECT_TRUE(is_close(world.position(platform), {}, 1e-5));
  for (const JointId rope : ropes) EXPECT_NEAR(joint_reaction(world, rope).force.y, 100 * g, 1);
}

}  // namespace
}  // namespace scree
