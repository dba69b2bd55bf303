#include <algorithm>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// Two stacks of four, 10 m apart, both asleep.
struct Sleep : testing::Test {
  void SetUp() override {
    run(world, 120);
    ASSERT_EQ(count_awake(world, stack) + count_awake(world, bystanders), 0U);
  }

  /// Steps until any of the stack wakes, and expects that to be all of it and nothing else.
  void expect_stack_wakes_within(int steps) {
    for (int step = 0; step < steps && count_awake(world, stack) == 0; ++step) world.step(frame);
    EXPECT_EQ(count_awake(world, stack), stack.size());
    EXPECT_EQ(count_awake(world, bystanders), 0U);
  }

  World world = sleepy_world();
  BodyId floor = add_floor(world);
  std::vector<BodyId> stack = add_stack(world, 4);
  std::vector<BodyId> bystanders = add_stack(world, 4, {10, 0, 0});
};

TEST_F(Sleep, SleepersDoNotMoveOrCostAnything) {
  const std::uint64_t hash = world.state_hash();
  run(world, 60);
  EXPECT_EQ(world.state_hash(), hash);
  EXPECT_EQ(top_speed(world, stack), 0);
  EXPECT_EQ(world.profile().awake_bodies, 0U);
  EXPECT_EQ(world.profile().contacts, 0U);
}

TEST_F(Sleep, WokenStackDoesNotJoltAndSleepsAgainWhole) {
  const Position top = world.position(stack.back());
  world.wake(stack[1]);
  expect_stack_wakes_within(0);
  for (int step = 0; step < 120; ++step) {
    world.step(frame);
    ASSERT_LT(top_speed(world, stack), 0.005) << "step " << step;
    ASSERT_EQ(count_awake(world, stack) % stack.size(), 0U);
  }
  EXPECT_EQ(count_awake(world, stack), 0U);
  EXPECT_TRUE(is_close(world.position(stack.back()), top, 5e-4));
}

TEST_F(Sleep, FallingBodyWakesTheIslandThatItLandsOn) {
  const BodyId cube = add(world, Box{}, {.position = {0, 6, 0}});
  run(world, 20);
  EXPECT_EQ(count_awake(world, stack), 0U);
  expect_stack_wakes_within(20);
  run(world, 180);
  EXPECT_TRUE(is_close(world.position(cube), {0, 4.5, 0}, 0.02));
  EXPECT_FALSE(world.is_awake(cube));
}

TEST_F(Sleep, MovingKinematicBodyWakesWhatItPushes) {
  const BodyId pusher =
      add(world, Box{}, {.motion = Motion::Kinematic, .position = {-1.5, 3.6, 0}, .velocity = {1, 0, 0}});
  expect_stack_wakes_within(32);
  run(world, 15);
  EXPECT_GT(world.position(stack.back()).x - world.position(pusher).x, 0.98);
}

TEST_F(Sleep, BodyThatPassesByWakesNothing) {
  add(world, Sphere{}, {.position = {-3, 0.5, 1.2}, .velocity = {3, 0, 0}, .material = ice});
  for (int step = 0; step < 120; ++step) {
    world.step(frame);
    ASSERT_EQ(count_awake(world, stack), 0U);
  }
}

TEST_F(Sleep, EveryPushAndEditWakesTheWholeIsland) {
  const BodyId body = stack[2];
  const Vec3 nudge{0, 0.01F, 0};
  const std::vector<std::function<void()>> calls{
      [&] { world.apply_force(body, nudge); },
      [&] { world.apply_force_at(body, nudge, {}); },
      [&] { world.apply_torque(body, nudge); },
      [&] { world.apply_impulse(body, nudge); },
      [&] { world.apply_impulse_at(body, nudge, {}); },
      [&] { world.apply_angular_impulse(body, nudge); },
      [&] {
        world.apply_forces({&body, 1}, {&nudge, 1});
      },
      [&] { world.set_velocity(body, nudge); },
      [&] { world.set_angular_velocity(body, nudge); },
      [&] {
        world.set_pose(body, world.position(body) + Position{0.01, 0, 0}, {});
      },
      [&] {
        world.set_shape(body, world.add_shape(Box{{0.6F, 0.5F, 0.6F}}));
      },
      [&] {
        world.set_mass_properties(body, {900, {}, {150, 150, 150}});
      },
      [&] { world.set_material(body, {.friction = 0.3F}); },
      [&] { world.set_gravity_scale(body, 2); },
      [&] { world.set_locks(body, {.linear = {.x = true}}); },
  };
  for (std::size_t i = 0; i < calls.size(); ++i) {
    SCOPED_TRACE(testing::Message() << "call " << i);
    calls[i]();
    expect_stack_wakes_within(0);
    run(world, 120);
    ASSERT_EQ(count_awake(world, stack), 0U);
  }
}

TEST_F(Sleep, ZeroPushesUserDataAndRefusedCallsWakeNothing) {
  world.apply_force(stack[0], {});
  world.apply_impulse(stack[0], {});
  world.apply_force(floor, {0, 1e6, 0});
  world.set_user_data(stack[0], 7);
  EXPECT_THROW(world.set_pose(stack[0], {}, {0, 0, 0, 0}), Error);
  EXPECT_THROW(world.set_material(floor, {.friction = -1}), Error);
  world.step(frame);
  EXPECT_EQ(count_awake(world, stack), 0U);
}

TEST_F(Sleep, RemovingTheBottomCubeDropsTheRest) {
  world.remove_body(stack.front());
  stack.erase(stack.begin());
  expect_stack_wakes_within(1);
  run(world, 120);
  EXPECT_NEAR(world.position(stack.back()).y, 2.5, 0.02);
}

TEST_F(Sleep, StaticBodyPlacedInASleeperPushesItOut) {
  add(world, Box{{2, 0.2F, 2}}, {.motion = Motion::Static});
  expect_stack_wakes_within(1);
  run(world, 120);
  EXPECT_NEAR(world.position(stack.back()).y, 3.7, 0.02);
}

TEST_F(Sleep, NewGravityWakesEverything) {
  world.set_gravity({0, g, 0});
  run(world, 60);
  EXPECT_NEAR(world.velocity(stack.back()).y, g, 0.2);
  EXPECT_NEAR(world.velocity(bystanders.front()).y, g, 0.2);
}

TEST_F(Sleep, FloorThatStartsToMoveTakesItsSleepersAlong) {
  world.set_motion(floor, Motion::Kinematic);
  run(world, 120);
  world.set_velocity(floor, {0.2F, 0, 0});
  run(world, 240);
  EXPECT_TRUE(is_close(world.velocity(stack.back()), {0.2F, 0, 0}, 0.005));
}

TEST_F(Sleep, BodyOnAVerySlowLiftIsNotLeftBehind) {
  world.set_motion(floor, Motion::Kinematic);
  world.set_velocity(floor, {0, -0.01F, 0});
  run(world, 600);
  EXPECT_NEAR(world.position(stack.front()).y, 0.4, 0.005);
}

TEST_F(Sleep, OneRestlessBodyKeepsItsIslandAwake) {
  add(world, Sphere{}, {.position = {0, 4.5, 0}, .angular_velocity = {0, 5, 0}, .material = ice});
  run(world, 180);
  expect_stack_wakes_within(0);
}

TEST(Sleeping, StruckSleeperRespondsLikeAnAwakeBody) {
  World world({.gravity = {}, .threads = 1});
  const BodyId target = add(world, Sphere{}, {.material = elastic});
  run(world, 120);
  ASSERT_FALSE(world.is_awake(target));
  const BodyId cue = add(world, Sphere{}, {.position = {-3, 0, 0}, .velocity = {30, 0, 0}, .material = elastic});
  run(world, 10);
  EXPECT_TRUE(is_close(world.velocity(target), {30, 0, 0}, 0.3));
  EXPECT_TRUE(is_close(world.velocity(cue), {}, 0.3));
}

TEST(Sleeping, SlowDriftersAndSpinnersStayAwake) {
  World world({.gravity = {}, .threads = 1});
  const BodyId drifter = add(world, Box{}, {.velocity = {0.001F, 0, 0}});
  const BodyId spinner = add(world, Box{}, {.position = {5, 0, 0}, .angular_velocity = {0, 0.01F, 0}});
  run(world, 600);
  EXPECT_NEAR(world.position(drifter).x, 0.01, 1e-4);
  EXPECT_NEAR(angle_between(world.orientation(spinner), {}), 0.1, 1e-3);
}

TEST(Sleeping, WeakSteadyForceKeepsABodyGoing) {
  World world = sleepy_world();
  add_floor(world, ice);
  const BodyId cube = add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1.0F});
  for (int step = 0; step < 300; ++step) {
    world.apply_force(cube, {0.02F, 0, 0});
    world.step(frame);
  }
  EXPECT_NEAR(world.velocity(cube).x, 0.1, 0.002);
}

/// Two hulls in the shape of cubes face each other across a gap, and fall asleep. `enlarge` gives one of them a larger
/// shape, and it then drifts into the other. Returns how far it gets in.
template <class Enlarge>
double depth_after_growing_beside_a_sleeper(bool grower_comes_first, const Enlarge& enlarge) {
  const auto cube = [](float half) {
    Hull hull;
    for (const Position& corner : lattice(2, 2, 2))
      hull.points.push_back(vector_cast<float>(corner - Position{0, 2, 0}) * half);
    return hull;
  };
  World world({.gravity = {}, .threads = 1});
  const Quat slant{0, 0, std::sin(pi / 8), std::cos(pi / 8)};  // so that their bounding boxes overlap
  const Vec3 across = rotate(slant, Vec3{1, 0, 0});
  // The grower is the larger throughout, so the pair keeps its order.
  const BodyDefinition at_origin{.orientation = slant};
  BodyId grower = grower_comes_first ? add(world, cube(0.55F), at_origin) : BodyId{};
  const BodyId sleeper = add(world, cube(0.5F), {.position = vector_cast<double>(across) * 1.35, .orientation = slant});
  if (!grower_comes_first) grower = add(world, cube(0.55F), at_origin);
  run(world, 120);
  grower = enlarge(world, grower, world.add_shape(cube(0.65F)));
  run(world, 2);
  EXPECT_FALSE(world.is_awake(sleeper));

  world.set_velocity(grower, across * 0.3F);
  double nearest = 1.35;
  for (int step = 0; step < 90; ++step) {
    world.step(frame);
    nearest = std::min(nearest, length(world.position(grower) - world.position(sleeper)));
  }
  return 0.5 + 0.65 - nearest;
}

TEST(Sleeping, SleeperForgetsItsGapToABodyThatChanges) {
  const auto reshape = [](World& world, BodyId body, ShapeId shape) {
    world.set_shape(body, shape);
    return body;
  };
  const auto replace = [](World& world, BodyId body, ShapeId shape) {
    const BodyDefinition heir{.shape = shape, .position = world.position(body), .orientation = world.orientation(body)};
    world.remove_body(body);
    return world.add_body(heir);
  };
  for (const bool first : {false, true}) {
    EXPECT_NEAR(depth_after_growing_beside_a_sleeper(first, reshape), 0, 0.005) << first;
    EXPECT_NEAR(depth_after_growing_beside_a_sleeper(first, replace), 0, 0.005) << first;
  }
}

TEST(Sleeping, NothingSleepsWhenSleepIsOff) {
  World world = awake_world();
  add_floor(world);
  const auto stack = add_stack(world, 2);
  run(world, 300);
  EXPECT_EQ(count_awake(world, stack), 2U);
}

}  // namespace
}  // namespace scree
