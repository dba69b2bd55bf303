// Kinematic bodies that spin.
#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Rollers, CarryACrateAtTheSpeedOfTheirSurface) {
  constexpr float radius = 0.025F;
  for (const float speed : {0.1F, 0.5F, 2.0F}) {
    for (const bool is_capsule : {false, true}) {
      World world = awake_world();
      const ShapeId roller =
          is_capsule ? world.add_shape(Capsule{radius, 0.3F}) : world.add_shape(Cylinder{radius, 0.3F});
      for (int i = -4; i < 40; ++i) {
        world.add_body({.shape = roller,
                        .motion = Motion::Kinematic,
                        .position = {0.075 * i, -radius, 0},
                        .orientation = axis_angle({1, 0, 0}, pi / 2),
                        .angular_velocity = {0, 0, -speed / radius}});
      }
      const BodyId crate = add(world, Box{{0.2F, 0.1F, 0.15F}}, {.position = {0, 0.1, 0}, .velocity = {speed, 0, 0}});
      run(world, 60);
      EXPECT_NEAR(world.position(crate).x, speed, speed / 50) << speed << ", " << is_capsule;
      EXPECT_NEAR(world.position(crate).y, 0.1, 5e-4) << speed << ", " << is_capsule;
    }
  }
}

TEST(Rotors, RoundBarsThatOrbitHoldABoxAtItsRadius) {
  constexpr float rate = 12;
  World world = weightless_world();
  const ShapeId bar = world.add_shape(Cylinder{0.03F, 0.3F});
  add(world, Compound{{{bar, {1, 0, 0.06F}}, {bar, {1, 0, -0.06F}}, {bar, {-1, 0, 0.06F}}, {bar, {-1, 0, -0.06F}}}},
      {.motion = Motion::Kinematic, .angular_velocity = {0, rate, 0}});
  const BodyId box =
      add(world, Box{{0.1F, 0.1F, 0.1F}},
          {.position = {0.87, 0, 0}, .velocity = {0, 0, -0.87F * rate}, .angular_velocity = {0, rate, 0}});
  run(world, 60);
  EXPECT_NEAR(length(world.position(box)), 0.87, 0.002);
}

TEST(Rotors, LetWhatIsBeyondTheirReachSleep) {
  World world = sleepy_world();
  add_floor(world);
  add(world, Box{{2, 0.03F, 0.03F}},
      {.motion = Motion::Kinematic, .position = {0, 0.5, 0}, .angular_velocity = {300, 0, 0}});
  const BodyId box = add(world, Box{{0.1F, 0.1F, 0.1F}}, {.position = {0.5, 0.1, 0}});
  run(world, 120);
  EXPECT_FALSE(world.is_awake(box));
}

// The bat is upright as it meets the smooth ball, which so leaves level, at 1 + e times the speed of that place.
TEST(Rotors, FastBatStrikesABallSquarely) {
  for (const float rate : {15.0F, 30.0F, 50.0F, 200.0F}) {
    for (int trial = 0; trial < 10; ++trial) {
      const float backswing = 0.3F + 0.11F * static_cast<float>(trial);
      World world({.gravity = {}, .threads = 1});
      const BodyId ball =
          add(world, Sphere{0.036F}, {.position = {-0.066, 0.7, 0}, .material = {.friction = 0, .restitution = 0.5F}});
      if (trial % 2 == 0) world.put_to_sleep(ball);
      add(world, Capsule{0.03F, 0.85F},
          {.motion = Motion::Kinematic,
           .orientation = axis_angle({0, 0, 1}, -backswing),
           .angular_velocity = {0, 0, rate}});
      run(world, static_cast<int>(backswing / (rate * frame)) + 2);
      const float speed = 1.5F * rate * 0.7F;
      EXPECT_TRUE(is_close(world.velocity(ball), {-speed, 0, 0}, speed / 5)) << rate << ", " << trial;
    }
  }
}

}  // namespace
}  // namespace scree
