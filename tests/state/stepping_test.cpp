#include "scree/stepping.hpp"

#include <gmock/gmock.h>

#include <random>

#include "state/fairground.hpp"

namespace scree {
namespace {

TEST(Review, FindsTheDeepestOfManySpheresAsBruteForceDoes) {
  World world({.gravity = {}, .threads = 2});
  std::mt19937 random(4);
  const auto any = [&](double size) { return size * static_cast<double>(random() % 100'000) / 100'000; };
  const ShapeId ball = world.add_shape(Sphere{0.5F});
  for (int i = 0; i < 900; ++i)
    world.add_body(
        {.shape = ball, .position = {any(14), any(14), any(14)}, .velocity = {static_cast<float>(any(9)), 0, 0}});
  for (int step = 0; step < 4; ++step) {
    Review expected;
    const std::vector<BodyId> bodies = world.bodies();
    std::vector<BodyState> states(bodies.size());
    world.read_states(bodies, states);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (length(states[i].velocity) > expected.top_speed) {
        expected.top_speed = length(states[i].velocity);
        expected.fastest = bodies[i];
      }
      for (std::size_t j = 0; j < i; ++j) {
        const auto depth = static_cast<float>(1 - length(states[i].position - states[j].position));
        if (depth <= expected.deepest_overlap) continue;
        expected.deepest_overlap = depth;
        expected.overlapping = {bodies[j], bodies[i]};
      }
    }
    const Review found = review(world);
    EXPECT_NEAR(found.deepest_overlap, expected.deepest_overlap, 1e-6);
    EXPECT_EQ(found.overlapping, expected.overlapping);
    EXPECT_EQ(found.fastest, expected.fastest);
    EXPECT_EQ(found.top_speed, expected.top_speed);
    world.step(frame);
  }
}

TEST(Review, MeasuresEachShapeAgainstFloorsAndSleepers) {
  for (int ground = 0; ground < 3; ++ground) {
    World world = sleepy_world();
    if (ground == 0)
      add(world, HeightField{.columns = 2, .rows = 2, .heights = {1, 1, 1, 1}, .spacing_x = 9, .spacing_z = 9},
          {.motion = Motion::Static});
    if (ground == 1) add(world, Plane{.offset = 1}, {.motion = Motion::Static});
    if (ground == 2) add(world, Box{{3, 0.5F, 3}}, {.position = {0, 0.5, 0}, .gravity_scale = 0});
    run(world, 60);
    ASSERT_FALSE(world.is_awake(world.bodies()[0]));
    for (const Specimen& specimen : add_specimens(world)) {
      const BodyId body = world.add_body({.shape = specimen.shape,
                                          .position = {0, 1 + specimen.half_height - 0.07, 0},
                                          .orientation = specimen.lying});
      EXPECT_NEAR(review(world).deepest_overlap, 0.07, 1e-4) << specimen.name << ground;
      world.set_filter(body, {.mask = 0});
      EXPECT_EQ(review(world).overlapping, BodyPairEvent{});
      world.remove_body(body);
    }
  }
}

TEST(TrialSteps, DiscardedStepsLeaveNoTrace) {
  const std::vector<std::string> unbroken = Fairground(3).play(0, 90);
  Fairground fair(3);
  TrialSteps trials(fair.world);
  std::vector<std::string> seen;
  for (int step = 0; step < 90; ++step) {
    fair.edit(step);
    trials.attempt(0.2F);
    trials.attempt(0.001F, 1);
    trials.discard();
    (void)review(fair.world);
    seen.push_back(fair.advance());
  }
  EXPECT_EQ(first_difference(seen, unbroken), -1);
}

TEST(TrialSteps, ACommittedStepIsAnOrdinaryOne) {
  World world = weightless_world();
  const BodyId body = add(world, Sphere{}, {.mass = 2.0F});
  world.apply_force(body, {6, 0, 0});
  TrialSteps trials(world);
  EXPECT_FLOAT_EQ(trials.attempt(1).top_speed, 3);
  EXPECT_FLOAT_EQ(trials.attempt(0.5F).top_speed, 1.5F);
  trials.commit();
  trials.discard();
  EXPECT_FLOAT_EQ(world.velocity(body).x, 1.5F);
  EXPECT_THROW(trials.attempt(-1), Error);
  EXPECT_FALSE(trials.is_pending());
}

/// An impact sends a ball across a gap that had no speculative contact.
World break_shot() {
  World world = weightless_world();
  for (const double x : {-1.05, 0.0, 1.1}) add(world, Sphere{}, {.position = {x, 0, 0}, .material = elastic});
  world.set_velocity(world.bodies()[0], {20, 0, 0});
  return world;
}

TEST(TrialSteps, AdaptingHalvesUntilTheLimitHolds) {
  World plain = break_shot();
  plain.step(frame);
  ASSERT_GT(1 - (plain.position(plain.bodies()[2]).x - plain.position(plain.bodies()[1]).x), 0.1);

  World world = break_shot();
  TrialSteps trials(world);
  const AdaptiveStep first = trials.adapt(frame, {.overlap = 0.01F});
  EXPECT_TRUE(first.dt == frame / 2 || first.dt == frame / 4);
  for (int step = 0; step < 5; ++step) {
    const AdaptiveStep taken = trials.adapt(frame, {.overlap = 0.01F});
    EXPECT_TRUE(taken.within_limit);
    EXPECT_GT(world.position(world.bodies()[2]).x - world.position(world.bodies()[1]).x, 0.99);
    EXPECT_TRUE(step < 4 || taken.dt == frame);
  }
  EXPECT_NEAR(world.velocity(world.bodies()[2]).x, 20, 0.4);

  World hurried = break_shot();
  EXPECT_FALSE(TrialSteps(hurried).adapt(frame, {.overlap = 0.01F, .most_halvings = 0}).within_limit);
}

TEST(TrialSteps, AnOverlapThatWasThereDoesNotShortenTheStep) {
  for (const int halvings : {0, 6}) {
    World world = weightless_world();
    for (const double x : {0.0, 0.5}) add(world, Sphere{}, {.position = {x, 0, 0}});
    const AdaptiveStep taken = TrialSteps(world).adapt(frame, {.most_halvings = halvings});
    EXPECT_EQ(taken.dt, frame);
    EXPECT_TRUE(taken.within_limit);
  }
}

TEST(FixedStepper, DrawsSteadyMotionOneStepLateUnderAnUnevenClock) {
  World world = weightless_world();
  const BodyId body = add(world, Sphere{}, {.velocity = {3, 0, 0}, .angular_velocity = {0, 2, 0}});
  FixedStepper stepper(0.05F);
  std::mt19937 random(2);
  double time = 0;
  int steps = 0;
  for (int tick = 0; tick < 100; ++tick) {
    const double seconds = static_cast<double>(random() % 1200) / 10'000;
    time += seconds;
    steps += stepper.advance(world, seconds);
    ASSERT_EQ(steps, static_cast<int>(time / 0.05F));
    if (steps == 0) continue;
    const DrawnPose pose = stepper.pose(world, body);
    EXPECT_NEAR(pose.position.x, 3 * (time - 0.05), 1e-4);
    EXPECT_NEAR(rotate(pose.orientation, {1, 0, 0}).x, std::cos(2 * (time - 0.05)), 2e-3);
  }
  world.set_pose(body, {0, 9, 0}, {});
  EXPECT_EQ(stepper.pose(world, body).position, (Position{0, 9, 0}));
}

TEST(FixedStepper, DropsTimeThatItCannotMakeUp) {
  World world = weightless_world();
  FixedStepper stepper(0.25F, 3);
  int calls = 0;
  EXPECT_EQ(stepper.advance(world, 1e6 + 0.125, [&](float) { ++calls; }), 3);
  EXPECT_EQ(calls, 3);
  EXPECT_EQ(stepper.blend(), 0.5F);
  EXPECT_EQ(stepper.advance(world, 0.1), 0);
  EXPECT_THROW(stepper.advance(world, -1), Error);
  EXPECT_THROW(FixedStepper(0), Error);
}

}  // namespace
}  // namespace scree
