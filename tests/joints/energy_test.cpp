// Passive jointed things neither gain energy nor bleed it, at any size and slenderness.
#include <gtest/gtest.h>

#include "joints/rigs.hpp"

namespace scree {
namespace {

/// The most that the energy rises above its first value.
double greatest_gain(World& world, const Rig& rig, int steps, float dt = frame) {
  const double first = energy_of(world, rig);
  double gain = 0;
  for (int step = 0; step < steps; ++step) {
    world.step(dt);
    gain = worse(gain, energy_of(world, rig) - first);
  }
  return gain;
}

TEST(Pendulum, ThatHitsTheFloorGainsNoEnergy) {
  for (const JointKind& pivot : {JointKind{HingeJoint{z_axis}}, JointKind{BallJoint{}}}) {
    for (const float arm : {0.1F, 1.0F, 100.0F}) {
      for (const float share : {0.002F, 0.03F, 0.2F}) {
        SCOPED_TRACE(testing::Message() << "kind " << pivot.index() << ", arm " << arm << ", ball " << share);
        World world = awake_world();
        add_floor(world);
        const Rig bob{{add(world, Sphere{share * arm}, {.position = {arm, 0.8 * arm, 0}, .mass = 1.0F})}};
        const JointId joint = add_joint(world, {.second = bob.bodies[0], .anchor = {0, 0.8 * arm, 0}, .kind = pivot});
        EXPECT_LT(greatest_gain(world, bob, 480), 0.002 * g * arm);
        EXPECT_LT(gap_of(world, joint), 1e-5 * arm);
        EXPECT_NEAR(world.position(bob.bodies[0]).y, share * arm, 0.01 * arm);
      }
    }
  }
}

TEST(Pendulum, KeepsItsAmplitudeForAThousandSwings) {
  for (const float half_width : {0.001F, 0.1F}) {
    World world = awake_world();
    const Rig rod{{add(world, Box{{0.5F, half_width, half_width}}, {.position = {0.5, 0, 0}, .mass = 1.0F})}};
    add_joint(world, {.second = rod.bodies[0], .kind = HingeJoint{z_axis}});
    run(world, 60'000);
    double highest = -1;
    for (int step = 0; step < 120; ++step) {
      world.step(frame);
      highest = std::max(highest, world.position(rod.bodies[0]).y);
    }
    EXPECT_NEAR(highest, 0, 0.005) << half_width;
  }
}

TEST(WhirledBall, KeepsItsSpeedOnEveryKindOfJoint) {
  const GenericJoint about_z{.angular = {{{}, {}, {.limits = {}}}}};
  const std::array<JointKind, 5> kinds{BallJoint{}, HingeJoint{z_axis}, about_z, DistanceJoint{},
                                       DistanceJoint{.spring = {.stiffness = 1e6F, .damping = 1e3F}}};
  for (const JointKind& kind : kinds) {
    for (const float arm : {0.001F, 0.5F, 100.0F}) {
      for (const float share : {0.002F, 0.1F}) {
        SCOPED_TRACE(testing::Message() << "kind " << kind.index() << ", arm " << arm << ", ball " << share);
        World world = weightless_world();
        const Position start{arm, 0, 0};
        const BodyId ball =
            add(world, Sphere{share * arm},
                {.position = start, .velocity = {0, 20 * arm, 0}, .angular_velocity = {0, 0, 20}, .mass = 1.0F});
        const bool spans = std::holds_alternative<DistanceJoint>(kind);
        add_joint(world, {.second = ball, .second_anchor = spans ? start : Position{}, .kind = kind});
        run(world, 600);
        EXPECT_NEAR(length(world.velocity(ball)) / arm, 20, 0.02);
        EXPECT_NEAR(length(world.position(ball)) / arm, 1, 1e-3);
      }
    }
  }
}

/// Twenty links and a weight fall from level, with a sideways wave in them, and whip about.
template <class Geometry>
void expect_whip_gains_nothing(const Geometry& link, float weight, const JointKind& kind = {}) {
  World world = awake_world();
  Rig chain = add_chain(world, link, 20, {}, kind);
  const BodyId end = add(world, Sphere{0.25F}, {.position = {10.25, 0, 0}, .mass = weight});
  add_joint(world, {.first = chain.bodies.back(), .second = end, .anchor = {10, 0, 0}, .kind = kind});
  chain.bodies.push_back(end);
  for (const BodyId body : chain.bodies) world.set_filter(body, {.mask = 0});
  for (std::size_t i = 0; i < 20; ++i) world.set_velocity(chain.bodies[i], {0, 0, i % 6 < 3 ? 0.5F : -0.5F});
  EXPECT_LT(greatest_gain(world, chain, 600), 0.005 * (weight * 10.25 + 20 * 5) * g) << weight;
}

TEST(Chain, ThatWhipsGainsNoEnergy) {
  for (const float weight : {1.0F, 1000.0F}) {
    expect_whip_gains_nothing(Box{{0.25F, 0.05F, 0.05F}}, weight);
    expect_whip_gains_nothing(Box{{0.25F, 0.0005F, 0.0005F}}, weight);
    expect_whip_gains_nothing(Box{{0.25F, 0.0005F, 0.001F}}, weight, HingeJoint{z_axis});
    expect_whip_gains_nothing(Sphere{0.02F}, weight);
  }
}

TEST(Damper, OnlyEverTakesEnergyAway) {
  for (const float damping : {0.1F, 10.0F, 2000.0F, 1e9F}) {
    SCOPED_TRACE(damping);
    World world = weightless_world();
    const Rig arm = add_robot_arm(world, {.damping = damping});
    world.set_angular_velocity(arm.bodies[2], {0, 3, 5});
    double last = totals(world).kinetic_energy;
    const double first = last;
    for (int step = 0; step < 300; ++step) {
      world.step(frame);
      ASSERT_LT(totals(world).kinetic_energy, last + 1e-5 * first) << step;
      last = totals(world).kinetic_energy;
    }
  }
}

TEST(Bola, KeepsItsMomentaAndEnergy) {
  for (const float weight : {1.0F, 1000.0F}) {
    SCOPED_TRACE(weight);
    World world = weightless_world();
    BodyId last;
    for (int i = -3; i <= 3; ++i) {
      const auto x = static_cast<float>(i);
      const BodyDefinition body{.position = {x, 0, 0},
                                .velocity = {1, 4 * x, 0},
                                .angular_velocity = {0, 0, 4},
                                .mass = std::abs(i) == 3 ? weight : 1.0F};
      const BodyId next =
          std::abs(i) == 3 ? add(world, Sphere{0.3F}, body) : add(world, Box{{0.5F, 0.001F, 0.001F}}, body);
      if (i != -3) add_joint(world, {.first = last, .second = next, .anchor = {x - 0.5, 0, 0}});
      last = next;
    }
    const Totals before = totals(world);
    run(world, 600);
    const Totals after = totals(world);
    EXPECT_NEAR(after.momentum.x / before.momentum.x, 1, 1e-4);
    EXPECT_NEAR(after.angular_momentum.z / before.angular_momentum.z, 1, 1e-3);
    EXPECT_NEAR(after.kinetic_energy / before.kinetic_energy, 1, 3e-3);
  }
}

/// Every kind of joint, and a loop, with lengths multiplied by `root` squared and times by `root`.
std::vector<Position> swing_in_units(float root) {
  const float metre = root * root;
  World world = awake_world();
  const GenericAxis loose{.limits = {-0.5F, 0.5F}, .spring = {5 * metre, 0.1F * metre * root}};
  const std::array<JointKind, 7> kinds{BallJoint{.cone = 0.5F},
                                       HingeJoint{z_axis, {-1, 1}, {1 / root, 2 * metre}},
                                       SliderJoint{y_axis, {-0.3F * metre, 0}},
                                       FixedJoint{},
                                       DistanceJoint{JointLimits{0, 0.2F * metre}},
                                       GenericJoint{.angular = {loose, loose, loose}},
                                       BallJoint{}};
  const ShapeId link = world.add_shape(Box{Vec3{0.2F, 0.01F, 0.03F} * metre});
  std::vector<BodyId> bodies;
  for (const JointKind& kind : kinds) {
    const Position anchor{0.5 * metre * static_cast<double>(bodies.size()), 0, 0};
    const BodyId last = bodies.empty() ? BodyId{} : bodies.back();
    BodyDefinition body{.shape = link, .position = anchor + Position{0.25 * metre, 0, 0}, .mass = 1.0F};
    body.filter.mask = 0;
    bodies.push_back(world.add_body(body));
    add_joint(world, {.first = last, .second = bodies.back(), .anchor = anchor, .kind = kind});
  }
  add_joint(world,
            {.first = bodies[1], .anchor = {0.75 * metre, 0, 0}, .kind = DistanceJoint{JointLimits{0, 0.1F * metre}}});
  run(world, 120, frame * root);
  std::vector<Position> places;
  places.reserve(bodies.size());
  for (const BodyId body : bodies) places.push_back(world.position(body) / double{metre});
  return places;
}

TEST(JointBits, AreTheSameInOtherUnits) {
  const std::vector<Position> in_metres = swing_in_units(1);
  EXPECT_EQ(swing_in_units(1.0F / 32), in_metres);
  EXPECT_EQ(swing_in_units(16), in_metres);
}

}  // namespace
}  // namespace scree
