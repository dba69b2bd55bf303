// Contacts of bodies that have locked axes.
#include <algorithm>

#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Locks, CubeThatCannotTurnRestsOnItsEdge) {
  World world = awake_world();
  add_floor(world);
  const Quat tilt = axis_angle({0, 0, 1}, 0.3F);
  const BodyId cube =
      add(world, Box{}, {.position = {0, 1, 0}, .orientation = tilt, .locks = {.angular = {true, true, true}}});
  run(world, 120);
  EXPECT_LT(angle_between(world.orientation(cube), tilt), 1e-6);
  EXPECT_TRUE(is_close(world.position(cube), {0, (std::cos(0.3) + std::sin(0.3)) / 2, 0}, 0.002));
}

TEST(Locks, SphereThatCannotTurnSlidesToAStop) {
  World world = awake_world();
  add_floor(world);
  const BodyId ball =
      add(world, Sphere{}, {.position = {0, 0.5, 0}, .velocity = {5, 0, 0}, .locks = {.angular = {.z = true}}});
  run(world, 120);
  EXPECT_NEAR(world.position(ball).x, 25 / (2 * 0.6 * g), 0.03);
}

TEST(Locks, SphereOnAVerticalRailRestsOnASlope) {
  World world = awake_world();
  const Slope slope(world, 40 * degree);
  const BodyId ball =
      add(world, Sphere{}, {.position = {0, 1, 0}, .material = ice, .locks = {.linear = {.x = true, .z = true}}});
  run(world, 120);
  EXPECT_EQ(world.position(ball).x, 0);
  EXPECT_NEAR(world.position(ball).y, 0.5 / slope.normal.y, 0.002);
}

TEST(Locks, LockedBodyReflectsLikeAWall) {
  for (const AxisLocks& locks : {AxisLocks{.linear = {.x = true}}, AxisLocks{{true, true, true}, {true, true, true}}}) {
    World world = weightless_world();
    const BodyId post = add(world, Sphere{}, {.locks = locks});
    const BodyId ball = add(world, Sphere{}, {.position = {-2, 0, 0}, .velocity = {4, 0, 0}, .material = elastic});
    run(world, 60);
    EXPECT_EQ(world.position(post), Position{});
    EXPECT_TRUE(is_close(world.velocity(ball), {-4, 0, 0}, 0.04));
  }
}

TEST(Locks, ContactThatNeitherBodyCanYieldToIsHarmless) {
  World world = awake_world();
  add_floor(world);
  const BodyId cube = add(world, Box{}, {.position = {0, 0.4, 0}, .locks = {{true, true, true}, {true, true, true}}});
  const BodyState start = world.state(cube);
  run(world, 30);
  EXPECT_TRUE(world.state(cube) == start);
}

TEST(Locks, PinnedPlankBearsAHundredTimesItsWeightOnAStop) {
  World world = awake_world();
  add(world, Box{}, {.motion = Motion::Static, .position = {2, -0.6, 0}});
  const BodyId plank = add(world, Box{{2, 0.1F, 0.5F}}, {.mass = 10.0F, .locks = {.linear = {true, true, true}}});
  const BodyId load = add(world, Box{}, {.position = {1.4, 0.6, 0}, .mass = 1000.0F});
  run(world, 600);
  EXPECT_LT(angle_between(world.orientation(plank), {}), 0.005);
  EXPECT_NEAR(world.position(load).y, 0.6, 0.03);
}

}  // namespace
}  // namespace scree
