// Sliding, twisting and rolling friction, and kinematic bodies that drag.
#include "scree/joints.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

constexpr Box slab{{0.5F, 0.1F, 0.5F}};

TEST(Friction, SlabSlidesTheSameDistanceInEveryDirection) {
  for (const float heading : {0.0F, 17.0F, 45.0F, 90.0F, 150.0F, 250.0F}) {
    World world = awake_world();
    add_floor(world);
    const Vec3 direction{std::cos(heading * degree), 0, std::sin(heading * degree)};
    const BodyId body = add(world, slab, {.position = {0, 0.1, 0}, .velocity = direction * 6});
    run(world, 90);
    const float distance = 36 / (2 * 0.6F * g);
    EXPECT_TRUE(is_close(world.position(body), widen(direction * distance + Vec3{0, 0.1F, 0}), 0.01 * distance))
        << heading << " degrees";
    EXPECT_LT(length(world.velocity(body)), 1e-3);
  }
}

TEST(Friction, PairTakesTheGeometricMean) {
  World world = awake_world();
  add_floor(world, {.friction = 0.9F});
  const BodyId body = add(world, slab, {.position = {0, 0.1, 0}, .velocity = {6, 0, 0}, .material = {0.1F}});
  run(world, 60);
  EXPECT_NEAR(world.velocity(body).x, 6 - 0.3 * g, 0.03);
}

TEST(Friction, PushMovesASlabOnlyFromOutsideTheRoundCone) {
  for (const float heading : {0.0F, 30.0F, 45.0F, 200.0F}) {
    for (const float share : {0.95F, 1.05F}) {
      World world = awake_world();
      add_floor(world);
      const BodyId body = add(world, slab, {.position = {0, 0.1, 0}, .mass = 1.0F});
      run(world, 30);
      const Vec3 limit = Vec3{std::cos(heading * degree), 0, std::sin(heading * degree)} * (0.6F * g);
      for (int step = 0; step < 60; ++step) {
        world.apply_force(body, limit * share);
        world.step(frame);
      }
      EXPECT_TRUE(is_close(world.velocity(body), limit * std::max(share - 1, 0.0F), 0.01)) << heading << " degrees";
    }
  }
}

TEST(Friction, NewMaterialActsOnAContactThatAlreadyExists) {
  World world = awake_world();
  const Slope slope(world, 20 * degree);
  const BodyId body = add(world, slab, {.position = widen(slope.normal * 0.1F), .orientation = slope.tilt});
  run(world, 60);
  world.set_material(body, ice);
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(body), slope.downhill * (g * std::sin(20 * degree)), 0.03));
}

TEST(Friction, SlidingSphereRollsAtFiveSevenths) {
  World world = awake_world();
  add_floor(world);
  const BodyId ball = add(world, Sphere{}, {.position = {0, 0.5, 0}, .velocity = {4.2F, 0, 5.6F}});
  for (const int steps : {60, 540}) {
    run(world, steps);
    EXPECT_TRUE(is_close(world.velocity(ball), {3, 0, 4}, 0.025));
    EXPECT_TRUE(is_close(world.angular_velocity(ball), {8, 0, -6}, 0.05));
  }
}

TEST(Friction, RoundBodiesRollDownASlopeAsTheirInertiaAllows) {
  for (const std::size_t kind : {0, 2}) {
    World world = awake_world();
    const Slope slope(world, 20 * degree);
    const Specimen round = add_specimens(world)[kind];
    const auto radius = static_cast<float>(round.half_height);
    const BodyId body = world.add_body(
        {.shape = round.shape, .position = widen(slope.normal * radius), .orientation = axis_angle({1, 0, 0}, pi / 2)});
    run(world, 120);
    const float moment = world.shape_properties(round.shape).unit_inertia.yy;
    const float speed = 2 * g * std::sin(20 * degree) / (1 + moment / (radius * radius));
    EXPECT_TRUE(is_close(world.velocity(body), slope.downhill * speed, 0.01 * speed)) << round.name;
    EXPECT_NEAR(world.angular_velocity(body).z * radius, -speed, 0.01 * speed) << round.name;
  }
}

TEST(Friction, TwistSlowsInProportionToFrictionAndStops) {
  const auto slowing = [](float friction) {
    World world = awake_world();
    add_floor(world, {friction});
    const BodyId cube =
        add(world, Box{}, {.position = {0, 0.5, 0}, .angular_velocity = {0, 8, 0}, .material = {friction}});
    run(world, 15);
    const float lost = 8 - world.angular_velocity(cube).y;
    run(world, 180);
    EXPECT_LT(length(world.angular_velocity(cube)), 1e-3);
    EXPECT_TRUE(is_close(world.position(cube), {0, 0.5, 0}, 0.005));
    return lost * 4;
  };
  // The torque is μ m g r, where r is 0.38 m for even pressure. I = m / 6.
  const float lever = slowing(0.2F) / (6 * 0.2F * g);
  EXPECT_NEAR(lever, 0.3826, 0.05);
  EXPECT_NEAR(slowing(0.4F) / (6 * 0.4F * g), lever, 0.02 * lever);
}

// Coulomb's law summed over the puck's face gives 2.9 m under even pressure. With no spin, 1.02 m.
TEST(Friction, SpinTurnsAPucksSlipSidewaysSoThatItSlidesFurther) {
  World world = sleepy_world();
  add_floor(world, {0.2F});
  const BodyId puck =
      add(world, Cylinder{0.1F, 0.01F},
          {.position = {0, 0.01, 0}, .velocity = {2, 0, 0}, .angular_velocity = {0, 60, 0}, .material = {0.2F}});
  run(world, 240);
  EXPECT_NEAR(world.position(puck).x, 2.9, 0.2);
  EXPECT_LT(length(world.angular_velocity(puck)), 1e-3);
}

// A point z along a track slips along it at 2 - 1.5 ω and across it at z ω. Under even pressure the torques balance at
// 0.94 rad/s, and with the load on the corners at 0.48. One mean radius for every shape comes within a fifth of the
// first.
TEST(Friction, TankPivotsOnTracksThatRunOppositeWays) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId hull = add(world, Box{{1.2F, 0.5F, 3}}, {.position = {0, 1, 0}, .mass = 30'000.0F});
  for (const float side : {-1.0F, 1.0F}) {
    const BodyId track = add(world, Box{{0.25F, 0.4F, 2}},
                             {.position = {1.5 * side, 0.4, 0}, .mass = 2000.0F, .surface_velocity = {0, 0, 2 * side}});
    add_joint(world, {.first = hull, .second = track, .kind = FixedJoint{}});
  }
  run(world, 300);
  EXPECT_NEAR(std::abs(world.angular_velocity(hull).y), 0.94, 0.19);
}

TEST(Friction, RollingFrictionSlowsASphereAtFiveSeventhsOfItsShareOfGravity) {
  for (const bool on_the_floor : {false, true}) {
    const Material rough{.rolling_friction = 0.1F};
    const Material smoother{.rolling_friction = 0.02F};
    World world = awake_world();
    add_floor(world, on_the_floor ? rough : smoother);
    const BodyId ball = add(world, Sphere{0.25F},
                            {.position = {0, 0.25, 0},
                             .velocity = {2, 0, 0},
                             .angular_velocity = {0, 0, -8},
                             .material = on_the_floor ? smoother : rough});
    run(world, 60);
    EXPECT_NEAR(2 - world.velocity(ball).x, 0.1 * g * 5 / 7, 0.014);
    run(world, 180);
    EXPECT_LT(length(world.velocity(ball)), 1e-3);
  }
}

TEST(Friction, RollingFrictionHoldsASphereOnlyOnAGentlerSlope) {
  for (const float angle : {5 * degree, 10 * degree, 13 * degree, 25 * degree}) {
    World world = awake_world();
    const Slope slope(world, angle);
    const BodyId ball =
        add(world, Sphere{}, {.position = widen(slope.normal * 0.5F), .material = {.rolling_friction = 0.2F}});
    run(world, 120);
    const float speed = std::max(0.0F, 2 * g * (std::sin(angle) - 0.2F * std::cos(angle)) * 5 / 7);
    EXPECT_TRUE(is_close(world.velocity(ball), slope.downhill * speed, 1e-3 + 0.02 * speed)) << angle / degree;
  }
}

TEST(Friction, TopOnASmoothFloorPrecessesAtWeightTimesArmOverSpinMomentum) {
  constexpr float arm = 0.1F;
  constexpr float moment = 0.02F;
  constexpr float spin = 60;
  World world = awake_world();
  add_floor(world, ice);
  const Quat lean = axis_angle({0, 0, 1}, -0.4F);
  const BodyId top = add(world, Sphere{0.05F},
                         {.position = {0, 0.05, 0},
                          .orientation = lean,
                          .angular_velocity = rotate(lean, {0, spin, 0}),
                          .mass = 1.0F,
                          .centre_of_mass = Vec3{0, arm, 0},
                          .inertia = InertiaTensor{0.012F, moment, 0.012F}});
  run(world, 720, 1.0F / 240);
  const Vec3 axis = normalized(spin_momentum(world, top));
  const float turned = 3 * g * arm / (moment * spin);
  // The formula is for a fast top: the next term is 1% here.
  EXPECT_NEAR(std::atan2(-axis.z, axis.x), turned, 0.03 * turned);
  EXPECT_NEAR(std::acos(axis.y), 0.4, 0.02);
}

BodyId add_platform(World& world, const Vec3& velocity, const Vec3& angular_velocity = {}) {
  return add(world, Box{{20, 0.5F, 20}},
             {.motion = Motion::Kinematic,
              .position = {0, -0.5, 0},
              .velocity = velocity,
              .angular_velocity = angular_velocity});
}

TEST(Dragging, MovingPlatformSpeedsUpASlabUntilTheyMatch) {
  World world = sleepy_world();
  const BodyId platform = add_platform(world, {3, 0, 0});
  const BodyId body = add(world, slab, {.position = {0, 0.1, 0}});
  run(world, 15);
  EXPECT_NEAR(world.velocity(body).x, 0.6 * g / 4, 0.03);
  run(world, 165);
  EXPECT_TRUE(is_close(world.velocity(body), {3, 0, 0}, 1e-3));
  EXPECT_NEAR(world.position(platform).x - world.position(body).x, 9 / (2 * 0.6 * g), 0.02);
}

TEST(Dragging, MovingPlatformLeavesASphereRollingAtTwoSevenths) {
  World world = awake_world();
  add_platform(world, {3.5F, 0, 0});
  const BodyId ball = add(world, Sphere{}, {.position = {0, 0.5, 0}});
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(ball), {1, 0, 0}, 0.01));
}

TEST(Dragging, TurntableCarriesWhatRestsOnIt) {
  World world = sleepy_world();
  const Vec3 spin{0, 1, 0};
  const BodyId table = add_platform(world, {}, spin);
  const BodyId middle = add(world, slab, {.position = {0, 0.1, 0}});
  const BodyId rider = add(world, slab, {.position = {2, 0.1, 0}, .velocity = {0, 0, -2}, .angular_velocity = spin});
  run(world, 360);
  EXPECT_TRUE(is_close(world.angular_velocity(middle), spin, 0.01));
  EXPECT_TRUE(is_close(world.angular_velocity(rider), spin, 0.01));
  EXPECT_TRUE(is_close(world.position(rider), widen(rotate(world.orientation(table), {2, 0.1F, 0})), 0.05));
}

TEST(Dragging, LiftCarriesAStackUpAndDown) {
  World world = sleepy_world();
  const BodyId lift = add_platform(world, {});
  const auto stack = add_stack(world, 3);
  for (const float speed : {1.0F, -1.0F}) {
    world.set_velocity(lift, {0, speed, 0});
    run(world, 180);
    EXPECT_TRUE(is_close(world.position(stack.back()) - world.position(lift), {0, 3, 0}, 0.01));
    EXPECT_NEAR(world.velocity(stack.back()).y, speed, 0.01);
  }
}

}  // namespace
}  // namespace scree
