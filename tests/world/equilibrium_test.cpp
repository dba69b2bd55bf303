// A body sleeps when it is in equilibrium, and not because it is slow.
#include <algorithm>

#include "support/worlds.hpp"

namespace scree {
namespace {

/// The same scenes at sizes from 1 mm to 100 m, with a step in proportion.
struct Equilibrium : testing::TestWithParam<float> {
  /// Takes the time that is `seconds` for bodies of 1 m.
  void run_for(float seconds) { run(world, static_cast<int>(std::lround(seconds / frame)), frame * root); }

  void expect_sleep_within(float seconds) {
    run_for(seconds);
    EXPECT_EQ(world.profile().awake_bodies, 0U);
  }

  /// Hangs from a point 20 sizes up.
  BodyId add_pendulum(float length, float angle) {
    const Position pivot{0, 20 * size, 0};
    const Position arm = Position{std::sin(angle), -std::cos(angle), 0} * double{length};
    const BodyId bob = add(world, Sphere{size / 2}, {.position = pivot + arm});
    add_joint(world, {.second = bob, .anchor = pivot, .kind = BallJoint{}});
    return bob;
  }

  float size = GetParam();
  float root = std::sqrt(size);  ///< of speeds and times
  WorldSettings settings{.length_scale = std::max(size, 1.0F), .threads = 1};
  World world{settings};
};

INSTANTIATE_TEST_SUITE_P(Sizes, Equilibrium, testing::Values(0.001F, 0.03F, 1.0F, 100.0F));

/// It is 10 sizes long and has a round foot.
BodyId add_pole(World& world, float size, float lean, double floor = 0) {
  return add(world, Capsule{0.15F * size, 5 * size},
             {.position = Position{5 * std::sin(lean), floor + 0.15 + 5 * std::cos(lean), 0} * double{size},
              .orientation = axis_angle({0, 0, 1}, -lean)});
}

TEST_P(Equilibrium, LeaningPoleFalls) {
  for (const float lean : {degree, 0.1F * degree}) {
    world = World(settings);
    add_floor(world);
    const BodyId pole = add_pole(world, size, lean);
    run_for(10);
    EXPECT_NEAR(tilt_of(world, pole), 90 * degree, 2 * degree) << lean / degree;
  }
}

TEST_P(Equilibrium, LeaningPoleFallsOffAnIslandThatIsAtRest) {
  add_floor(world);
  const ShapeId block = world.add_shape(Box{Vec3{0.5F, 0.5F, 0.5F} * size});
  for (const Position& place : lattice(5, 1, size)) world.add_body({.shape = block, .position = place});
  const BodyId pole = add_pole(world, size, 0.1F * degree, 1);
  run_for(10);
  EXPECT_GT(tilt_of(world, pole), 60 * degree);
}

TEST_P(Equilibrium, BallGoesOnFromTheTopOfItsRoll) {
  constexpr float angle = 0.1F * degree;
  const Slope slope(world, angle);
  const float speed = 0.03F * root;
  const BodyId ball = add(world, Sphere{size / 2},
                          {.position = widen(slope.normal * (size / 2)),
                           .velocity = slope.downhill * -speed,
                           .angular_velocity = {0, 0, speed / (size / 2)}});
  run_for(8);
  const float expected = 5.0F / 7 * g * std::sin(angle) * 8 * root - speed;
  EXPECT_NEAR(dot(world.velocity(ball), slope.downhill), expected, 0.03 * expected);
}

TEST_P(Equilibrium, PendulumGoesOnFromTheEndOfItsSwing) {
  // It is slower than 5 cm/s for two thirds of each swing.
  const BodyId bob = add_pendulum(16 * size, 0.27F * degree);
  for (int second = 0; second < 10; ++second) {
    run_for(1);
    ASSERT_TRUE(world.is_awake(bob)) << second;
  }
}

TEST_P(Equilibrium, SlowBallAndSlowPuckKeepGoing) {
  add_floor(world);
  const float speed = 0.003F * root;
  const BodyId ball = add(world, Sphere{size / 2}, {.position = {0, size / 2, 0}, .velocity = {speed, 0, 0}});
  const BodyId puck = add(world, Cylinder{size / 2, size / 8},
                          {.position = {0, size / 8, 3 * size}, .velocity = {speed, 0, 0}, .material = ice});
  run_for(20);
  EXPECT_NEAR(world.velocity(ball).x, speed * 5 / 7, 0.02 * speed);
  EXPECT_NEAR(world.position(puck).x, speed * 20 * root, 0.02 * speed * 20 * root);
}

TEST_P(Equilibrium, StackSleeps) {
  add_floor(world);
  add_stack(world, 6, {}, size);
  expect_sleep_within(1.5F);
}

TEST_P(Equilibrium, PyramidSleeps) {
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{Vec3{0.5F, 0.5F, 0.5F} * size});
  for (int level = 0; level < 10; ++level) {
    for (int i = level; i < 10; ++i)
      world.add_body({.shape = cube, .position = Position{(i - level / 2.0) * 1.1, level + 0.5, 0} * double{size}});
  }
  expect_sleep_within(2);
}

std::vector<BodyId> add_pile(World& world, float size) {
  add_floor(world);
  const ShapeId brick = world.add_shape(Box{Vec3{0.4F, 0.3F, 0.35F} * size});
  std::vector<BodyId> pile;
  for (const Position& place : lattice(3, 5, 1.25 * size)) {
    const Quat turn = axis_angle({0.6F, 0, 0.8F}, static_cast<float>(pile.size() + 1));
    pile.push_back(world.add_body({.shape = brick, .position = place, .orientation = turn}));
  }
  return pile;
}

// When the last brick topples is a matter of chance, so the time counts from then.
TEST_P(Equilibrium, PileSleepsSoonAfterItsLastSlide) {
  const std::vector<BodyId> pile = add_pile(world, size);
  int slow_steps = 0;
  for (int step = 0; step < 1800 && count_awake(world, pile) != 0; ++step) {
    run_for(frame);
    slow_steps = top_speed(world, pile) < 0.02 * root ? slow_steps + 1 : 0;
    ASSERT_LT(slow_steps, 120);
  }
  EXPECT_EQ(count_awake(world, pile), 0U);
}

TEST_P(Equilibrium, HangingChainSleeps) {
  BodyId above;
  for (int i = 0; i < 10; ++i) {
    const BodyId link = add(world, Capsule{0.1F * size, 0.4F * size}, {.position = {0, (-0.5 - i) * size, 0}});
    add_joint(world, {.first = above, .second = link, .anchor = {0, -i * double{size}, 0}, .kind = BallJoint{}});
    above = link;
  }
  expect_sleep_within(1.5F);
}

TEST_P(Equilibrium, PendulumThatBarelySwingsSleeps) {
  add_pendulum(2 * size, 0.05F * degree);
  expect_sleep_within(3);
}

TEST(Equilibria, PileOfHugeBlocksSleepsAtDefaultSettings) {
  World world = sleepy_world();
  add_pile(world, 100);
  run(world, 8 * 600);
  EXPECT_EQ(world.profile().awake_bodies, 0U);
}

TEST(Equilibria, SleepComesAtTheSameTimeWhateverTheStep) {
  for (const float dt : {frame, frame / 16, frame / 256}) {
    World world = sleepy_world();
    add_floor(world);
    const BodyId cube = add(world, Box{}, {.position = {0, 0.5, 0}});
    const BodyId ball = add(world, Sphere{}, {.position = {3, 0.5, 0}, .velocity = {0.01F, 0, 0}});
    run(world, static_cast<int>(0.4F / dt), dt);
    EXPECT_TRUE(world.is_awake(cube)) << dt;
    run(world, static_cast<int>(0.4F / dt), dt);
    EXPECT_FALSE(world.is_awake(cube)) << dt;
    run(world, static_cast<int>(1 / dt), dt);
    EXPECT_TRUE(world.is_awake(ball)) << dt;
  }
}

TEST(Equilibria, StackSleepsUnderAForceThatStandsForGravity) {
  World world({.gravity = {}, .threads = 1});
  add_floor(world);
  const std::vector<BodyId> stack = add_stack(world, 4);
  for (const BodyId cube : stack) set_force(world, cube, "weight", {.force = {0, -1000 * g, 0}});
  run(world, 90);
  EXPECT_EQ(count_awake(world, stack), 0U);
}

}  // namespace
}  // namespace scree
