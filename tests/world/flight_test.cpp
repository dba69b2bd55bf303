// Bodies that touch nothing, against closed forms.
#include "support/worlds.hpp"

namespace scree {
namespace {

/// How far a unit acceleration carries a body from rest under semi-implicit Euler: h² (1 + 2 + ... + n).
double unit_travel(int steps, int substeps = World::default_substeps) {
  const double h = double{frame} / substeps;
  const double n = steps * substeps;
  return h * h * n * (n + 1) / 2;
}

constexpr InertiaTensor full_tensor{.xx = 2, .yy = 3, .zz = 4, .xy = 0.5F, .xz = -0.3F, .yz = 0.2F};

/// 5 kg, with nothing about it aligned or centred.
BodyId add_lopsided(World& world, BodyDefinition definition = {}) {
  definition.position = {10, 20, -30};
  definition.orientation = axis_angle({1, 2, 3}, 0.9F);
  definition.mass = 5.0F;
  definition.centre_of_mass = Vec3{0.2F, -0.1F, 0.3F};
  definition.inertia = full_tensor;
  return add(world, Box{}, definition);
}

TEST(Flight, EveryShapeFallsAlikeAtAnySubstepCount) {
  for (const int substeps : {1, 4, 7}) {
    World world = awake_world();
    double x = 0;
    for (const Specimen& specimen : add_specimens(world)) {
      const BodyId body = world.add_body({.shape = specimen.shape, .position = {x += 5, 0, 0}});
      run(world, 60, frame, substeps);
      EXPECT_TRUE(is_close(world.velocity(body), {0, -g, 0}, 1e-3)) << specimen.name;
      EXPECT_TRUE(is_close(world.position(body), {x, -g * unit_travel(60, substeps), 0}, 1e-3)) << specimen.name;
    }
  }
}

TEST(Flight, CentreOfATumblingProjectileFollowsAParabola) {
  const Vec3 gravity{1, -4, 2};
  const Vec3 launch{3, 12, -5};
  World world({.gravity = gravity, .threads = 1});
  const BodyId body = add_lopsided(world, {.velocity = launch, .angular_velocity = {4, -2, 7}});
  const Position start = centre_of(world, body);
  const Vec3 spin = spin_momentum(world, body);
  run(world, 120);
  EXPECT_TRUE(is_close(centre_of(world, body), start + widen(launch) * 2 + widen(gravity) * unit_travel(120), 1e-3));
  EXPECT_TRUE(is_close(world.velocity(body), launch + gravity * 2, 1e-3));
  EXPECT_TRUE(is_close(spin_momentum(world, body), spin, 0.002 * length(spin)));
}

TEST(Flight, NothingClampsSpeedOrSpin) {
  World world = weightless_world();
  const BodyId body = add(world, Sphere{}, {.velocity = {5000, 0, 0}, .angular_velocity = {0, 2000, 0}});
  run(world, 60);
  EXPECT_TRUE(is_close(world.position(body), {5000, 0, 0}, 0.01));
  EXPECT_TRUE(is_close(world.angular_velocity(body), {0, 2000, 0}, 0.01));
}

TEST(Flight, SteadySpinTurnsByItsAngle) {
  const Vec3 axis = normalized(Vec3{1, -2, 2});
  for (const Motion motion : {Motion::Dynamic, Motion::Kinematic}) {
    World world = weightless_world();
    const BodyId body = add(world, Box{}, {.motion = motion, .angular_velocity = axis * 5});
    run(world, 120);
    EXPECT_LT(angle_between(world.orientation(body), axis_angle(axis, 10)), 1e-3);
  }
}

TEST(Flight, DampingDividesTheVelocityEverySubstep) {
  for (const int substeps : {1, 4}) {
    for (const Vec3& half_extents : {Vec3{0.5F, 0.5F, 0.5F}, Vec3{0.2F, 0.4F, 0.8F}}) {
      World world = weightless_world();
      const BodyId body =
          add(world, Box{half_extents}, {.velocity = {6, 0, 0}, .angular_velocity = {0, 0, 3}, .damping = {2, 0.5F}});
      run(world, 60, frame, substeps);
      const auto left = [&](double damping) { return std::pow(1 + damping * frame / substeps, -60 * substeps); };
      EXPECT_NEAR(world.velocity(body).x, 6 * left(2), 1e-3);
      EXPECT_NEAR(world.angular_velocity(body).z, 3 * left(0.5), 1e-3);
    }
  }
}

TEST(Flight, DampedFallReachesTerminalSpeed) {
  World world = awake_world();
  const BodyId body = add(world, Sphere{}, {.damping = {.linear = 2}});
  run(world, 600);
  EXPECT_NEAR(world.velocity(body).y, -g / 2, 0.01 * g / 2);
}

TEST(Flight, GravityScaleMultipliesGravity) {
  for (const float scale : {0.0F, 0.5F, -1.0F, 3.0F}) {
    World world = awake_world();
    const BodyId body = add(world, Sphere{}, {.gravity_scale = scale});
    run(world, 60);
    EXPECT_NEAR(world.velocity(body).y, -g * scale, 1e-3);
  }
}

TEST(Flight, ChangingTheStepKeepsTheClock) {
  World world = awake_world();
  const BodyId body = add(world, Sphere{}, {.velocity = {1, 0, 0}});
  for (int round = 0; round < 10; ++round) {
    world.step(0.01F, 1);
    world.step(0.06F, 9);
    world.step(0.03F, 2);
  }
  EXPECT_NEAR(world.position(body).x, 1, 1e-5);
  EXPECT_NEAR(world.velocity(body).y, -g, 1e-4);
}

TEST(Flight, KinematicBodyIgnoresGravityPushesAndObstacles) {
  World world = awake_world();
  add(world, Box{}, {.motion = Motion::Static, .position = {1, 0, 0}});
  add(world, Box{}, {.motion = Motion::Kinematic, .position = {2, 0, 0}});
  const BodyId body = add(world, Box{}, {.motion = Motion::Kinematic, .velocity = {3, 0, 0}, .damping = {1, 1}});
  world.apply_force(body, {0, 1e6, 0});
  world.apply_impulse_at(body, {0, 1e6, 0}, {1, 0, 0});
  run(world, 60);
  EXPECT_TRUE(is_close(world.position(body), {3, 0, 0}, 1e-5));
  EXPECT_EQ(world.velocity(body), (Vec3{3, 0, 0}));
  EXPECT_EQ(world.angular_velocity(body), Vec3{});
}

TEST(Flight, SymmetricTopPrecessesAboutItsAngularMomentum) {
  constexpr float across = 2;
  World world = weightless_world();
  const BodyId top = add(world, Sphere{}, {.angular_velocity = {2, 6, 0}, .inertia = InertiaTensor{across, 3, across}});
  const Vec3 momentum{across * 2, 3 * 6, 0};
  for (int second = 1; second <= 3; ++second) {
    run(world, 60);
    const Quat precession = axis_angle(momentum, length(momentum) / across * static_cast<float>(second));
    EXPECT_TRUE(is_close(rotate(world.orientation(top), {0, 1, 0}), rotate(precession, {0, 1, 0}), 0.01));
  }
}

struct Pushes : testing::Test {
  /// The change of momentum, and of angular momentum about the centre, since the body was at rest.
  void expect_momenta(const Vec3& linear, const Vec3& angular) const {
    EXPECT_TRUE(is_close(world.velocity(body) * 5, linear, 1e-4));
    EXPECT_TRUE(is_close(spin_momentum(world, body), angular, 1e-5 + 1e-3 * length(angular)));
  }

  World world = weightless_world();
  BodyId body = add_lopsided(world);
  Vec3 push{3, -4, 6};
  Vec3 arm{0.5F, 1, -0.25F};
  Position point = centre_of(world, body) + widen(arm);
};

TEST_F(Pushes, ImpulseActsAtTheCentreOfMass) {
  world.apply_impulse(body, push);
  expect_momenta(push, {});
}

TEST_F(Pushes, ImpulseAtAPointAlsoSpins) {
  world.apply_impulse_at(body, push, point);
  expect_momenta(push, cross(arm, push));
}

TEST_F(Pushes, AngularImpulseGoesThroughTheWorldInertia) {
  world.apply_angular_impulse(body, push);
  const Quat turn = world.orientation(body);
  EXPECT_TRUE(is_close(rotate(turn, full_tensor * rotate(inverse(turn), world.angular_velocity(body))), push, 1e-4));
}

TEST_F(Pushes, ForceActsThroughoutTheStep) {
  const Position start = world.position(body);
  world.apply_force(body, push);
  expect_momenta({}, {});
  world.step(frame);
  expect_momenta(push * frame, {});
  EXPECT_TRUE(is_close(world.position(body), start + widen(push) * (unit_travel(1) / 5), 1e-6));
}

TEST_F(Pushes, ForceAtAPointAlsoTurns) {
  world.apply_force_at(body, push, point);
  world.step(frame);
  expect_momenta(push * frame, cross(arm, push) * frame);
}

TEST_F(Pushes, SteadyTorqueAddsAngularMomentumAndLeavesTheCentre) {
  const Position centre = centre_of(world, body);
  for (int step = 0; step < 120; ++step) {
    world.apply_torque(body, push);
    world.step(frame);
  }
  expect_momenta({}, push * 2);
  EXPECT_TRUE(is_close(centre_of(world, body), centre, 1e-4));
}

TEST_F(Pushes, AddUpWithinAStepAndClearAfterIt) {
  world.apply_force(body, push);
  world.apply_force_at(body, push, point);
  world.apply_torque(body, arm);
  world.apply_torque(body, arm);
  run(world, 10);
  expect_momenta(push * (2 * frame), (cross(arm, push) + arm * 2) * frame);
}

TEST_F(Pushes, AreNotLeftToTheNextBodyInTheSlot) {
  world.apply_force_at(body, push, point);
  world.remove_body(body);
  body = add_lopsided(world);
  world.step(frame);
  expect_momenta({}, {});
}

TEST(Locks, LinearLockHoldsOneAxisAndFreesTheOthers) {
  World world({.gravity = {1, 2, 3}, .threads = 1});
  const BodyId body = add(world, Box{}, {.velocity = {1, 1, 1}, .mass = 1.0F, .locks = {.linear = {.y = true}}});
  world.apply_impulse(body, {1, 1, 1});
  world.apply_force(body, {60, 60, 60});
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(body), {4, 0, 6}, 1e-3));
  EXPECT_EQ(world.position(body).y, 0);
}

TEST(Locks, BodyFreeAboutOneAxisTurnsWithItsMomentAboutThatAxis) {
  World world = weightless_world();
  const BodyId body = add_lopsided(world, {.locks = {.angular = {.x = true, .y = true}}});
  const Vec3 axle = rotate(inverse(world.orientation(body)), {0, 0, 1});
  const float moment = dot(axle, full_tensor * axle);
  world.apply_angular_impulse(body, {5, 7, 2});
  EXPECT_TRUE(is_close(world.angular_velocity(body), {0, 0, 2 / moment}, 1e-4));
  for (int step = 0; step < 60; ++step) {
    world.apply_torque(body, {9, -9, 4});
    world.step(frame);
  }
  EXPECT_TRUE(is_close(world.angular_velocity(body), {0, 0, 6 / moment}, 2e-3));
  EXPECT_TRUE(is_close(rotate(world.orientation(body), axle), {0, 0, 1}, 1e-4));
}

TEST(Locks, TumblingAboutTwoFreeAxesKeepsEnergy) {
  World world = weightless_world();
  const BodyId body = add_lopsided(world, {.angular_velocity = {3, 0, 2}, .locks = {.angular = {.y = true}}});
  const double energy = totals(world).kinetic_energy;
  run(world, 300);
  EXPECT_EQ(world.angular_velocity(body).y, 0);
  EXPECT_NEAR(totals(world).kinetic_energy / energy, 1, 0.01);
}

}  // namespace
}  // namespace scree
