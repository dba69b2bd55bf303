// Pairs of materials, and conveyors.
#include "events/observers.hpp"

namespace scree {
namespace {

TEST(PairMaterial, SetsTheAngleAtWhichASlabSlidesForThatPairAlone) {
  World world = sleepy_world();
  const float angle = 20 * degree;
  const Slope slope(world, angle, {.id = 5});
  const auto add_slab = [&](std::uint32_t id) {
    const Position position = widen(slope.normal) * 0.1 + Position{0, 0, 2.0 * id};
    return add(world, Box{{0.5F, 0.1F, 0.5F}},
               {.position = position, .orientation = slope.tilt, .material = {.id = id}});
  };
  const std::array slabs{add_slab(0), add_slab(1), add_slab(9)};
  run(world, 60);
  ASSERT_EQ(count_awake(world, slabs), 0U);

  world.set_pair_material(5, 0, Material{.friction = 0.1F});
  world.set_pair_material(5, 9, Material{.friction = 0});
  world.set_pair_material(9, 5, Material{.friction = 0.3F});
  world.set_pair_material(1, 9, Material{.friction = 0});
  run(world, 60);
  const auto speed = [&](BodyId slab) { return dot(world.velocity(slab), slope.downhill); };
  const auto acceleration = [&](float friction) { return g * (std::sin(angle) - friction * std::cos(angle)); };
  EXPECT_NEAR(speed(slabs[0]), acceleration(0.1F), 0.02);
  EXPECT_NEAR(speed(slabs[1]), 0, 1e-4);
  EXPECT_NEAR(speed(slabs[2]), acceleration(0.3F), 0.02);

  world.set_pair_material(0, 5, std::nullopt);
  run(world, 30);
  EXPECT_NEAR(speed(slabs[0]), acceleration(0.1F) + acceleration(0.6F) / 2, 0.03);
  EXPECT_NEAR(speed(slabs[2]), 1.5 * acceleration(0.3F), 0.03);
}

TEST(PairMaterial, SetsTheHeightOfABounceWhateverTheBodiesOwn) {
  for (const auto& [own, pair] : {std::pair{0.0F, 0.8F}, {0.9F, 0.5F}, {0.9F, 0.0F}}) {
    World world = awake_world();
    add_floor(world, {.id = 1});
    const BodyId ball = add(world, Sphere{}, {.position = {0, 2.5, 0}, .material = {.restitution = own, .id = 2}});
    world.set_pair_material(2, 1, Material{.restitution = pair});
    run(world, 40);
    double top = 0;
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      top = std::max(top, world.position(ball).y - 0.5);
    }
    EXPECT_NEAR(top, 2 * pair * pair, 0.03);
  }
}

TEST(PairMaterial, AppliesBetweenTwoBalls) {
  World world = weightless_world();
  const BodyId cue = add(world, Sphere{}, {.position = {-2, 0, 0}, .velocity = {4, 0, 0}, .material = {.id = 1}});
  const BodyId target = add(world, Sphere{}, {.material = {.id = 1}});
  world.set_pair_material(1, 1, Material{.restitution = 0.5F});
  run(world, 30);
  EXPECT_NEAR(world.velocity(cue).x, 1, 0.01);
  EXPECT_NEAR(world.velocity(target).x, 3, 0.01);
}

TEST(PairMaterial, GivesRollingFriction) {
  World world = awake_world();
  add_floor(world);
  const BodyId ball =
      add(world, Sphere{},
          {.position = {0, 0.5, 0}, .velocity = {2, 0, 0}, .angular_velocity = {0, 0, -4}, .material = {.id = 1}});
  world.set_pair_material(0, 1, Material{.rolling_friction = 0.1F});
  run(world, 60);
  EXPECT_NEAR(world.velocity(ball).x, 2 - 0.1 * g * 5 / 7, 0.02);
}

TEST(Conveyor, DragsALoadByFrictionUpToItsSpeedInItsOwnFrame) {
  for (const Motion motion : {Motion::Static, Motion::Kinematic}) {
    // The larger box is side A of the contact.
    for (const float half_width : {20.0F, 0.4F}) {
      World world = reporting(sleepy_world());
      const BodyId belt = add(world, Box{{20, 0.5F, half_width}},
                              {.motion = motion,
                               .position = {0, -0.5, 0},
                               .orientation = axis_angle({0, 1, 0}, pi / 2),
                               .surface_velocity = {3, 0, 0}});
      const Vec3 half = half_width > 1 ? Vec3{0.5F, 0.1F, 0.5F} : Vec3{1, 0.1F, 25};
      const BodyId load = add(world, Box{half}, {.position = {0, 0.1, 0}, .mass = 10.0F});
      run(world, 20);
      EXPECT_TRUE(is_close(world.velocity(load), {0, 0, -0.6F * g / 3}, 0.03));
      EXPECT_NEAR(contact_load(world, belt).force.z, 0.6 * 98.1, 0.5);
      run(world, 70);
      EXPECT_TRUE(is_close(world.velocity(load), {0, 0, -3}, 0.01));
      EXPECT_EQ(world.position(belt), (Position{0, -0.5, 0}));
    }
  }
}

TEST(Conveyor, AddsToAKinematicBodysOwnVelocity) {
  World world = awake_world();
  add(world, Plane{}, {.motion = Motion::Kinematic, .velocity = {0, 0, 1}, .surface_velocity = {2, 0, 0}});
  const BodyId load = add_stack(world, 1)[0];
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(load), {2, 0, 1}, 0.01));
}

TEST(Conveyor, SpinsABallUntilItRollsAtTwoSeventhsOfTheBeltsSpeed) {
  World world = awake_world();
  add(world, Plane{}, {.motion = Motion::Static, .surface_velocity = {3.5F, 0, 0}});
  const BodyId ball = add(world, Sphere{}, {.position = {0, 0.5, 0}});
  run(world, 60);
  EXPECT_NEAR(world.velocity(ball).x, 1, 0.01);
}

TEST(Conveyor, DrivesADynamicBodyLikeATrack) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId tank = add(world, Box{{1, 0.2F, 1}}, {.position = {0, 0.2, 0}, .surface_velocity = {-2, 0, 0}});
  run(world, 90);
  EXPECT_TRUE(is_close(world.velocity(tank), {2, 0, 0}, 0.01));
}

TEST(Conveyor, BetweenDynamicBodiesConservesMomentum) {
  World world = awake_world();
  add_floor(world, ice);
  const BodyId cart =
      add(world, Box{{5, 0.2F, 1}}, {.position = {0, 0.2, 0}, .mass = 30.0F, .surface_velocity = {2, 0, 0}});
  const BodyId load = add(world, Box{{0.5F, 0.2F, 0.5F}}, {.position = {0, 0.6, 0}, .mass = 10.0F});
  run(world, 60);
  EXPECT_NEAR(world.velocity(load).x, 1.5, 0.01);
  EXPECT_NEAR(world.velocity(cart).x, -0.5, 0.01);
}

TEST(Conveyor, SlowBeltWakesItsLoadAndKeepsItAwakeUntilItStops) {
  for (const Motion motion : {Motion::Static, Motion::Kinematic, Motion::Dynamic}) {
    World world = sleepy_world();
    const BodyId belt = add(world, Box{{5, 0.5F, 5}}, {.motion = motion, .position = {0, -0.5, 0}});
    world.set_locks(belt, {{true, true, true}, {true, true, true}});
    const auto stack = add_stack(world, 2);
    run(world, 90);
    ASSERT_EQ(count_awake(world, stack), 0U);
    world.set_surface_velocity(belt, {0.01F, 0, 0});
    run(world, 300);
    EXPECT_NEAR(world.position(stack[1]).x, 0.05, 0.002);
    world.set_surface_velocity(belt, {});
    run(world, 60);
    EXPECT_EQ(count_awake(world, stack), 0U);
  }
}

}  // namespace
}  // namespace scree
