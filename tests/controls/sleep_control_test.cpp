// Bodies that may not sleep, and islands that are put to sleep on request.
#include <gmock/gmock.h>

#include "controls/copies.hpp"

namespace scree {
namespace {

using testing::ElementsAreArray;
using testing::IsEmpty;

TEST(SleepControl, OneBodyThatCannotSleepKeepsOnlyItsOwnIslandAwake) {
  World world = sleepy_world();
  add_floor(world);
  const std::vector<BodyId> kept = add_stack(world, 9);
  const std::vector<BodyId> other = add_stack(world, 3, {5, 0, 0});
  world.set_can_sleep(kept[0], false);
  run(world, 300);
  world.put_to_sleep(kept[8]);
  EXPECT_EQ(count_awake(world, kept), 9U);
  EXPECT_EQ(count_awake(world, other), 0U);
  world.set_can_sleep(kept[0], true);
  run(world, 300);
  EXPECT_EQ(count_awake(world, kept), 0U);
}

TEST(SleepControl, AStackThatStartsAsleepFallsWhenItsFootGoes) {
  for (const float side : {0.004F, 1.0F, 16.0F}) {
    for (const bool one_by_one : {false, true}) {
      World world = sleepy_world();
      add_floor(world);
      std::vector<BodyId> stack;
      for (int i = 0; i < 4; ++i) {
        stack.push_back(add_stack(world, 1, {0, static_cast<double>(i) * side, 0}, side)[0]);
        if (one_by_one || i == 3) world.put_to_sleep(stack.back());
      }
      world.step(frame);
      EXPECT_EQ(world.profile().awake_bodies, 0U);
      world.remove_body(stack[0]);
      EXPECT_EQ(count_awake(world, std::span(stack).subspan(1)), 3U);
    }
  }
}

TEST(SleepControl, TakesWhatTouchesOrIsJointedAndNothingElse) {
  World world = sleepy_world();
  const BodyId ball = add(world, Sphere{1}, {.velocity = {1, 0, 0}});
  const BodyId touching = add(world, Sphere{1}, {.position = {2, 0, 0}});
  const BodyId tied = add(world, Sphere{1}, {.position = {9, 0, 0}});
  const BodyId passing = add(world, Sphere{1}, {.position = {-1.5, 1.5, 0}});
  const BodyId filtered = add(world, Sphere{1}, {.filter = {.mask = 0}});
  add_joint(world, {.first = touching, .second = tied, .kind = BallJoint{}});
  world.apply_force(ball, {1e6F, 0, 0});
  world.put_to_sleep(ball);
  EXPECT_EQ(count_awake(world, std::array{ball, touching, tied}), 0U);
  EXPECT_EQ(count_awake(world, std::array{passing, filtered}), 2U);
  EXPECT_EQ(world.velocity(ball), Vec3{});
  world.wake(tied);
  world.step(frame);
  EXPECT_TRUE(is_close(world.velocity(ball), {0, -g * frame, 0}, 1e-3));
}

TEST(SleepControl, AStackKeepsItsForcesAndIsReportedOnceInEveryCopy) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true, .bodies = true});
  const BodyId floor = add_floor(world);
  const std::vector<BodyId> stack = add_stack(world, 5);
  world.set_can_sleep(stack[0], false);
  run(world, 120);
  world.set_can_sleep(stack[0], true);
  world.put_to_sleep(stack);
  const auto carry_on = [&](World& copy) {
    copy.step(frame);
    EXPECT_THAT(body_events(copy).slept, ElementsAreArray(stack));
    EXPECT_THAT(contact_events(copy).ended, IsEmpty());
    copy.step(frame);
    EXPECT_THAT(body_events(copy).slept, IsEmpty());
    copy.wake(stack[2]);
    copy.step(frame);
    EXPECT_THAT(body_events(copy).woken, ElementsAreArray(stack));
    EXPECT_NEAR(contact_load(copy, floor).force.y, -5000 * g, 50 * g);
    return copy.state_hash();
  };
  std::array copies = copies_of(world);
  const std::uint64_t hash = carry_on(world);
  for (World& copy : copies) EXPECT_EQ(carry_on(copy), hash);
}

TEST(SleepControl, SensorsSeeABodyThatArrivesAndLeavesAsleep) {
  World world = sleepy_world();
  const BodyId sensor = add(world, Box{{2, 2, 2}}, {.motion = Motion::Static, .sensor = true});
  world.step(frame);
  const BodyId ball = add(world, Sphere{});
  world.put_to_sleep(ball);
  world.step(frame);
  EXPECT_THAT(sensor_events(world).entered, ElementsAreArray({SensorEvent{sensor, ball}}));
  run(world, 2);
  world.set_pose(ball, {9, 0, 0}, {});
  world.put_to_sleep(ball);
  world.step(frame);
  EXPECT_THAT(sensor_events(world).left, ElementsAreArray({SensorEvent{sensor, ball}}));
}

TEST(SleepControl, DoesNothingInAWorldWithoutSleepOrToOtherKindsOfBody) {
  World awake = awake_world();
  const BodyId ball = add(awake, Sphere{});
  awake.put_to_sleep(ball);
  EXPECT_TRUE(awake.is_awake(ball));

  World world = sleepy_world();
  const std::array others{add(world, Box{}, {.motion = Motion::Kinematic, .velocity = {1, 0, 0}}),
                          world.add_body({.mass = 1.0F, .particle = true})};
  world.put_to_sleep(others);
  world.put_to_sleep(add_floor(world));
  EXPECT_EQ(count_awake(world, others), 2U);
  EXPECT_TRUE(refuses(world, "bodies[1]", [&] { world.put_to_sleep(std::array{others[0], BodyId{}}); }));
}

TEST(SleepControl, SettingTheMassThatABodyHasWakesNothing) {
  World world = sleepy_world();
  const BodyId crate = add(world, Box{{0.5F, 0.3F, 0.2F}});
  world.put_to_sleep(crate);
  MassProperties mass = world.mass_properties(crate);
  world.set_mass_properties(crate, mass);
  EXPECT_FALSE(world.is_awake(crate));
  mass.mass *= 2;
  world.set_mass_properties(crate, mass);
  EXPECT_TRUE(world.is_awake(crate));
}

TEST(SleepControl, ACopyReportsTheSamePointsWhenASleeperWakesIntoPartsOfAStep) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  // Its high edge lies between the gaps at which a pair begins and ceases to touch.
  const BodyId plate = add(world, Box{{0.5F, 0.05F, 0.5F}}, {.position = {0, 0.05, 0}, .mass = 1.0F});
  run(world, 60);
  ASSERT_FALSE(world.is_awake(plate));
  world.set_pose(plate, {0, 0.051, 0}, axis_angle({0, 0, 1}, 0.002F));
  add(world, Box{}, {.position = {-0.9, 0.6, 0}, .velocity = {0, -3, 0}, .mass = 1e4F});
  std::array copies = copies_of(world);
  run(world, 1);
  ASSERT_EQ(world.profile().bodies_by_level[0], 0U);
  for (World& copy : copies) {
    run(copy, 1);
    EXPECT_EQ(contact_points(copy).size(), contact_points(world).size());
  }
}

}  // namespace
}  // namespace scree
