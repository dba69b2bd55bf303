// Joints under heavy loads, at speed, and in numbers.
#include <gtest/gtest.h>

#include "joints/rigs.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

/// Releases twenty links and a 100 kg end from level.
template <class Geometry>
void expect_chain_holds(const Geometry& link, int substeps, double most_stretch) {
  World world = awake_world();
  Rig chain = add_chain(world, link, 20);
  const BodyId weight = add(world, Sphere{0.25F}, {.position = {10.25, 0, 0}, .mass = 100.0F});
  chain.joints.push_back(add_joint(world, {.first = chain.bodies.back(), .second = weight, .anchor = {10, 0, 0}}));
  chain.bodies.push_back(weight);
  const double fall_energy = (100 * 10.25 + 20 * 5) * g;
  double stretch = 0;
  double gain = 0;
  for (int step = 0; step < 600; ++step) {
    world.step(frame, substeps);
    double gaps = 0;
    for (const JointId joint : chain.joints) gaps += gap_of(world, joint);
    stretch = worse(stretch, gaps);
    gain = worse(gain, energy_of(world, chain));
  }
  EXPECT_LT(stretch, most_stretch);
  EXPECT_LT(gain, 0.005 * fall_energy);
}

TEST(FieldCase, ChainDoesNotStretch) {
  expect_chain_holds(Box{{0.25F, 0.05F, 0.05F}}, 16, 0.02);
  expect_chain_holds(Sphere{0.1F}, 16, 0.02);
  expect_chain_holds(Sphere{0.25F}, 16, 0.02);
}

TEST(Chain, WithAHeavyEndStaysStableAtTheDefaultSubsteps) {
  expect_chain_holds(Box{{0.25F, 0.05F, 0.05F}}, 4, 0.05);
  expect_chain_holds(Sphere{0.02F}, 4, 0.05);
}

TEST(Chain, ComesToRestUnderItsWeight) {
  World world = awake_world();
  const Rig chain = add_chain(world, Box{{0.25F, 0.02F, 0.02F}}, 30);
  for (const BodyId link : chain.bodies) world.set_damping(link, {2, 2});
  run(world, 1200);
  EXPECT_LT(top_speed(world, chain.bodies), 1e-3);
  // Damping removes a share of the velocity that each substep adds.
  EXPECT_NEAR(joint_reaction(world, chain.joints[0]).force.y, 30 * g / (1 + 2 * frame / 4), 0.1);
}

TEST(FastSpin, WhirledBodyKeepsItsRadiusAndMomentum) {
  for (const JointKind& kind : {JointKind{BallJoint{}}, JointKind{HingeJoint{y_axis}}}) {
    for (const float rate : {10.0F, 30.0F, 60.0F}) {
      SCOPED_TRACE(testing::Message() << "kind " << kind.index() << " at " << rate);
      World world = weightless_world();
      const BodyId blade =
          add(world, Box{{0.5F, 0.02F, 0.1F}},
              {.position = {0.5, 0, 0}, .velocity = {0, 0, -rate / 2}, .angular_velocity = {0, rate, 0}});
      const JointId joint = add_joint(world, {.second = blade, .kind = kind});
      const Totals before = totals(world);
      run(world, 60);
      EXPECT_LT(gap_of(world, joint), 1e-5);
      EXPECT_NEAR(totals(world).angular_momentum.y / before.angular_momentum.y, 1, 1e-4);
    }
  }
}

TEST(FastSpin, TopPrecessesAtTheTextbookRate) {
  World world = awake_world();
  constexpr float spin = 150;
  const float precession = g * 0.2F / (spin * 0.18F / 3);
  const BodyId top =
      add(world, Box{{0.02F, 0.3F, 0.3F}},
          {.position = {0.2, 0, 0}, .velocity = {0, 0, -0.2F * precession}, .angular_velocity = {spin, precession, 0}});
  add_joint(world, {.second = top});
  run(world, 300);
  const double angle = 5 * precession;
  EXPECT_TRUE(is_close(world.position(top), Position{std::cos(angle), 0, -std::sin(angle)} * 0.2, 0.005));
}

/// Six bodies of assorted shapes in a row, on joints of assorted kinds, thrown with a spin.
Rig add_tumbling_assembly(World& world, tools::Random& random) {
  const auto vector = [&](double low, double high) {
    return vector_cast<float>(
        Position{random.uniform(low, high), random.uniform(low, high), random.uniform(low, high)});
  };
  Rig rig;
  for (int i = 0; i < 6; ++i) {
    const BodyDefinition body{.position = {1.0 * i, 0, 0},
                              .orientation = axis_angle(vector(-1, 1), 1),
                              .velocity = vector(-3, 3),
                              .angular_velocity = vector(-8, 8),
                              .mass = static_cast<float>(random.uniform(1, 5))};
    rig.bodies.push_back(add(world, Box{vector(0.05, 0.25)}, body));
    if (i == 0) continue;
    const Vec3 axis = vector(-1, 1);
    const GenericAxis loose{.limits = {-0.3F, 0.3F}};
    const std::array<JointKind, 6> kinds{
        BallJoint{},  BallJoint{axis, 0.7F, {-0.4F, 0.4F}}, HingeJoint{axis, {-1, 1}},
        FixedJoint{}, SliderJoint{axis, {-0.01F, 0.01F}},   GenericJoint{.axis = axis, .angular = {loose, {}, loose}}};
    rig.joints.push_back(add_joint(world, {.first = rig.bodies[i - 1],
                                           .second = rig.bodies[i],
                                           .anchor = {i - 0.5, 0, 0},
                                           .kind = kinds[random.below(6)]}));
  }
  return rig;
}

TEST(Assembly, InFlightKeepsItsMomentaAndGainsNoEnergy) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    tools::Random random(seed);
    World world = weightless_world();
    const Rig rig = add_tumbling_assembly(world, random);
    const Totals before = totals(world);
    run(world, 30);
    const double settled_energy = totals(world).kinetic_energy;
    run(world, 270);
    const Totals after = totals(world);
    EXPECT_TRUE(is_close(after.momentum, before.momentum, 0.002));
    EXPECT_TRUE(is_close(after.angular_momentum, before.angular_momentum, 0.01));
    EXPECT_LT(settled_energy, before.kinetic_energy);
    EXPECT_LT(after.kinetic_energy, 1.01 * settled_energy);
    EXPECT_LT(widest_gap(world, rig), 0.01 + 1e-5);  // A slider may travel that far.
  }
}

TEST(Net, SwingsWithSmallGapsAndGainsNoEnergy) {
  World world = awake_world();
  const Rig net = add_net(world, 40);
  double widest = 0;
  for (int step = 0; step < 40; ++step) {
    run(world, 10);
    widest = worse(widest, widest_gap(world, net));
    ASSERT_LT(energy_of(world, net), 0);
  }
  EXPECT_LT(widest, 0.05);  // A tenth of the mesh.
}

TEST(Hub, CarriesHundredsOfJointsAcrossTiles) {
  World world = awake_world();
  const BodyId beam = add(world, Box{{10, 0.5F, 10}}, {.mass = 500.0F});
  const JointId mount = add_joint(world, {.second = beam, .kind = FixedJoint{}});
  const ShapeId bead = world.add_shape(Sphere{0.1F});
  Rig beads;
  for (const Position& point : lattice(25, 1, 0.7)) {
    const Position anchor{point.x, -0.5, point.z};
    beads.bodies.push_back(world.add_body({.shape = bead, .position = anchor - Position{0, 1, 0}, .mass = 1.0F}));
    beads.joints.push_back(add_joint(world, {.first = beam, .second = beads.bodies.back(), .anchor = anchor}));
  }
  run(world, 90);
  EXPECT_NEAR(joint_reaction(world, mount).force.y, (500 + 625) * g, 0.1);
  EXPECT_LT(widest_gap(world, beads), 1e-5);
  EXPECT_LT(top_speed(world, beads.bodies), 1e-3);
}

// It sinks into the ground at first, and is lifted again as its contacts are stiffened.
TEST(Cart, KeepsItsSpeedAsItSettlesOnItsWheels) {
  constexpr float radius = 0.33F;
  for (const float mass : {1200.0F, 20000.0F}) {
    for (const float speed : {0.05F, 0.5F}) {
      World world = awake_world();
      add_floor(world);
      const BodyId chassis =
          add(world, Box{{2, 0.3F, 0.7F}}, {.position = {0, 0.7, 0}, .velocity = {speed, 0, 0}, .mass = mass});
      for (const Position& corner : lattice(2, 1, 2)) {
        const Position hub{corner.x, radius, corner.z};
        const BodyId wheel = add(world, Cylinder{radius, 0.1F},
                                 {.position = hub,
                                  .orientation = axis_angle({1, 0, 0}, pi / 2),
                                  .velocity = {speed, 0, 0},
                                  .angular_velocity = {0, 0, -speed / radius},
                                  .mass = 20.0F});
        add_joint(world, {.first = chassis, .second = wheel, .anchor = hub, .kind = HingeJoint{z_axis}});
      }
      run(world, 60);
      EXPECT_NEAR(world.velocity(chassis).x, speed, speed / 100) << mass << ", " << speed;
    }
  }
}

// Its joints lie on the circle that its links should, so they start over a millimetre inside the pulley. Lifting them
// out takes about 0.05 J.
TEST(Rope, ThatStartsInsideItsPulleyIsNotThrown) {
  constexpr int sides = 10;
  constexpr float radius = 0.01F;
  constexpr double reach = 0.11;
  std::vector<Position> knots{{-reach, -0.04, 0}};
  for (int i = 0; i <= sides; ++i)
    knots.push_back(Position{-std::cos(std::numbers::pi * i / sides), std::sin(std::numbers::pi * i / sides), 0} *
                    reach);
  knots.push_back({reach, -0.04, 0});
  for (const float dt : {frame, frame / 4}) {
    World world = awake_world();
    const BodyId pulley =
        add(world, Cylinder{0.1F, 0.2F}, {.orientation = axis_angle({1, 0, 0}, pi / 2), .mass = 0.2F});
    add_joint(world, {.second = pulley, .kind = HingeJoint{z_axis}});
    const auto add_weight = [&](const Position& knot) {
      return add(world, Sphere{radius}, {.position = knot - Position{0, 0.02, 0}, .mass = 1.0F});
    };
    BodyId last = add_weight(knots.front());
    for (std::size_t i = 1; i < knots.size(); ++i) {
      const Vec3 along = vector_cast<float>(knots[i] - knots[i - 1]);
      const BodyId link = add(world, Capsule{radius, length(along) / 2},
                              {.position = (knots[i] + knots[i - 1]) / 2.0,
                               .orientation = axis_angle(z_axis, std::atan2(-along.x, along.y))});
      add_joint(world, {.first = std::exchange(last, link), .second = link, .anchor = knots[i - 1]});
    }
    add_joint(world, {.first = last, .second = add_weight(knots.back()), .anchor = knots.back()});
    const double energy = energy_of(world);
    run(world, 12, dt);
    EXPECT_LT(energy_of(world) - energy, 0.5) << dt;
  }
}

TEST(Hub, OfManyContactsHangsFromItsJoint) {
  World world = awake_world();
  const BodyId tray = add(world, Box{{8, 0.25F, 7}}, {.mass = 2000.0F});
  const JointId mount = add_joint(world, {.second = tray, .anchor = {-8, 0, 0}, .kind = HingeJoint{y_axis}});
  const ShapeId crate = world.add_shape(Box{{0.25F, 0.25F, 0.25F}});
  for (const Position& point : lattice(20, 1, 0.6))
    world.add_body({.shape = crate, .position = {point.x, 0.5, point.z}, .mass = 5.0F});
  run(world, 120);
  EXPECT_NEAR(joint_reaction(world, mount).force.y, 4000 * g, 40 * g);
  EXPECT_NEAR(joint_reaction(world, mount).torque.z, 8 * 4000 * g, 8 * 40 * g);
  EXPECT_TRUE(is_close(world.position(tray), {}, 1e-4));
}

}  // namespace
}  // namespace scree
