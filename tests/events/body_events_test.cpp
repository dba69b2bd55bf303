// Bodies that move, sleep and wake.
#include "events/observers.hpp"

namespace scree {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(BodyEvents, MovedLeavesOutStaticSleepingAndStillKinematicBodies) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId sleeper = add_stack(world, 1)[0];
  run(world, 60);
  set_reports(world, {.bodies = true});
  add(world, Box{}, {.motion = Motion::Kinematic, .position = {5, 5, 0}});
  const BodyId fan =
      add(world, Box{}, {.motion = Motion::Kinematic, .position = {9, 5, 0}, .angular_velocity = {1, 0, 0}});
  const BodyId ball = add(world, Sphere{}, {.position = {-5, 5, 0}});
  world.step(frame);
  EXPECT_THAT(copy_of(body_events(world).moved), ElementsAre(fan, ball));
  EXPECT_THAT(copy_of(body_events(world).woken), IsEmpty());

  world.set_angular_velocity(fan, {});
  world.wake(sleeper);
  world.step(frame);
  EXPECT_THAT(copy_of(body_events(world).moved), ElementsAre(sleeper, ball));
  EXPECT_THAT(copy_of(body_events(world).woken), ElementsAre(sleeper));
}

TEST(BodyEvents, NewBodyInASleepersSlotHasNotWoken) {
  World world = reporting(sleepy_world());
  add_floor(world);
  const BodyId old = add_stack(world, 1)[0];
  run(world, 60);
  world.remove_body(old);
  const BodyId fresh = add_stack(world, 1)[0];
  world.step(frame);
  EXPECT_THAT(copy_of(body_events(world).moved), ElementsAre(fresh));
  EXPECT_THAT(copy_of(body_events(world).woken), IsEmpty());
}

TEST(BodyEvents, AgreeWithAskingEveryBodyAfterEveryStep) {
  World world = reporting(sleepy_world());
  add_floor(world);
  Random random(5);
  std::vector<BodyId> bodies;
  for (const Position& point : lattice(5, 1, 2)) {
    for (const BodyId cube : add_stack(world, 2, {point.x, 0, point.z})) bodies.push_back(cube);
  }
  std::size_t wakings = 0;
  for (int step = 0; step < 400; ++step) {
    if (step % 50 == 0) {
      const Position above = world.position(bodies[random.below(bodies.size())]) + Position{0, 3, 0};
      bodies.push_back(add(world, Box{}, {.position = above}));
    }
    std::vector<bool> was_awake;
    was_awake.reserve(bodies.size());
    for (const BodyId body : bodies) was_awake.push_back(world.is_awake(body));
    if (step % 20 == 0) world.wake(bodies[random.below(bodies.size())]);
    world.step(frame);

    std::vector<BodyId> moved;
    std::vector<BodyId> slept;
    std::vector<BodyId> woken;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const bool awake = world.is_awake(bodies[i]);
      if (awake || was_awake[i]) moved.push_back(bodies[i]);
      if (awake != was_awake[i]) (awake ? woken : slept).push_back(bodies[i]);
    }
    ASSERT_EQ(copy_of(body_events(world).moved), moved) << step;
    ASSERT_EQ(copy_of(body_events(world).slept), slept) << step;
    ASSERT_EQ(copy_of(body_events(world).woken), woken) << step;
    wakings += woken.size();
  }
  EXPECT_GT(wakings, 30U);
}

}  // namespace
}  // namespace scree
