// Contacts that begin and end, and hits.
#include "events/observers.hpp"

namespace scree {
namespace {

TEST(ContactEvents, BodiesMayBeRemovedWhileTheyAreRead) {
  World world = reporting(awake_world());
  add_floor(world);
  Random random(1);
  for (const Position& point : lattice(10, 1, 2)) {
    add(world, Sphere{}, {.position = point + Position{0, random.uniform(0, 0.5), 0}});
  }
  Touches touches;
  for (int step = 0; step < 60; ++step) {
    watch(world, touches, 1);
    for (const BodyPairEvent& event : contact_events(world).began) world.remove_body(event.b);
    for (const BodyPairEvent& event : contact_events(world).ended) {
      EXPECT_TRUE(refuses(world, "body", [&] { (void)world.position(event.b); }));
      EXPECT_TRUE(refuses(world, "body", [&] { (void)contact_load(world, event.b); }));
    }
  }
  EXPECT_EQ(touches.starts, 100U);
  EXPECT_EQ(touches.ends, 100U);
  EXPECT_EQ(world.body_count(), 1U);
}

TEST(ContactEvents, BodyThatTakesARemovedOnesSlotAndPlaceIsANewPair) {
  World world = reporting(sleepy_world());
  const BodyId floor = add_floor(world);
  const BodyId old = add_stack(world, 1)[0];
  run(world, 60);
  ASSERT_FALSE(world.is_awake(old));
  world.remove_body(old);
  const BodyId fresh = add_stack(world, 1)[0];
  world.step(frame);
  EXPECT_EQ(copy_of(contact_events(world).ended), (std::vector<BodyPairEvent>{{floor, old}}));
  EXPECT_EQ(copy_of(contact_events(world).began), (std::vector<BodyPairEvent>{{floor, fresh}}));
}

TEST(ContactEvents, RestingSleepingAndWakingEndNothing) {
  World world = reporting(sleepy_world());
  add_floor(world);
  add(world, Box{{1, 0.5F, 1}}, {.motion = Motion::Kinematic, .position = {-5, 0.5, 0}});
  std::vector<BodyId> bodies = add_stack(world, 4, {-5, 1, 0});
  for (const Specimen& specimen : add_specimens(world)) {
    const Position position{2.0 * static_cast<double>(bodies.size()), specimen.half_height, 0};
    bodies.push_back(world.add_body({.shape = specimen.shape, .position = position, .orientation = specimen.lying}));
  }
  Touches touches;
  for (int round = 0; round < 3; ++round) {
    watch(world, touches, 90);
    ASSERT_EQ(count_awake(world, bodies), 0U);
    for (std::size_t i = round; i < bodies.size(); i += 2) world.wake(bodies[i]);
  }
  EXPECT_EQ(touches.starts, bodies.size());
  EXPECT_EQ(touches.ends, 0U);
  EXPECT_TRUE(touches.hits.empty());
}

TEST(ContactEvents, PairBeginsWithinOneSlopAndEndsBeyondFour) {
  World world = reporting(weightless_world());
  add_floor(world);
  const BodyId cube = add(world, Box{});
  Touches touches;
  for (const auto& [gap, touching] : {std::pair{0.01, false},
                                      {0.002, false},
                                      {0.0005, true},
                                      {0.002, true},
                                      {0.0035, true},
                                      {0.005, false},
                                      {0.0035, false}}) {
    world.set_pose(cube, {0, 0.5 + gap, 0}, {});
    watch(world, touches, 2);
    EXPECT_EQ(touches.open.size(), touching ? 1U : 0U) << gap;
  }
}

TEST(ContactEvents, OpenPairsAreThoseWithPointsThroughEditsAndSleep) {
  World world = reporting(sleepy_world());
  add_floor(world);
  Random random(4);
  const auto specimens = add_specimens(world);
  std::vector<BodyId> bodies;
  Touches touches;
  std::size_t most_asleep = 0;
  for (int round = 0; round < 150; ++round) {
    const Position place = random.in_box({6, 0.5, 6}) + Position{0, 1.5, 0};
    const Specimen& specimen = specimens[random.below(specimen_count)];
    bodies.push_back(
        world.add_body({.shape = specimen.shape, .position = place, .orientation = specimen.lying, .damping = {1, 5}}));
    BodyId& victim = bodies[random.below(bodies.size())];
    switch (random.below(8)) {
      case 0:
        world.set_motion(victim, static_cast<Motion>(random.below(3)));
        if (world.motion(victim) == Motion::Kinematic) world.set_state(victim, {.position = world.position(victim)});
        break;
      case 1:
        world.set_filter(victim, {.group = -1});
        break;
      case 2:
        world.set_shape(victim, specimen.shape);
        break;
      case 3:
        world.apply_impulse(victim, {0, 1000, 0});
        break;
      default:
        world.remove_body(victim);
        victim = bodies.back();
        bodies.pop_back();
    }
    for (int step = 0; step < 6; ++step) {
      watch(world, touches, 1);
      ASSERT_EQ(touches.open, pairs_with_points(world)) << round;
    }
    most_asleep = std::max(most_asleep, bodies.size() - count_awake(world, bodies));
  }
  EXPECT_GT(most_asleep, 15U);
  world.remove_bodies(bodies);
  watch(world, touches, 1);
  EXPECT_TRUE(touches.open.empty());
  EXPECT_TRUE(contact_points(world).empty());
}

TEST(Hits, DropGivesOneHitAtTheSpeedOfTheFall) {
  for (int i = 0; i < 24; ++i) {
    const double height = 1 + 0.037 * i;
    World world = reporting(awake_world());
    const BodyId floor = add_floor(world);
    const BodyId body = world.add_body(
        {.shape = i % 2 == 0 ? world.add_shape(Sphere{}) : world.add_shape(Box{}), .position = {2, 0.5 + height, 3}});
    Touches touches;
    watch(world, touches, 90);
    ASSERT_EQ(touches.hits.size(), 1U) << height;
    const HitEvent hit = touches.hits[0];
    EXPECT_TRUE(hit.a == floor && hit.b == body);
    EXPECT_NEAR(hit.speed, std::sqrt(2 * g * height), 0.06);
    EXPECT_TRUE(is_close(hit.point, {2, 0, 3}, 0.01));
    EXPECT_TRUE(is_close(hit.normal, {0, 1, 0}, 1e-5));
    EXPECT_EQ(touches.starts, 1U);
  }
}

TEST(Hits, BouncesAreHitsUntilTheyAreSlowerThanTheLimit) {
  World world = awake_world();
  set_reports(world, {.contacts = true, .hit_speed = 1.5F});
  add_floor(world);
  add(world, Sphere{}, {.position = {0, 0.5 + 64 / (2 * g), 0}, .material = {.restitution = 0.5F}});
  Touches touches;
  watch(world, touches, 240);
  ASSERT_EQ(touches.hits.size(), 3U);
  for (const int bounce : {0, 1, 2}) EXPECT_NEAR(touches.hits[bounce].speed, 8 >> bounce, 0.1);
  EXPECT_GE(touches.ends, 3U);
  EXPECT_EQ(touches.open.size(), 1U);
}

TEST(Hits, RestingIsNoHitEvenWithNoLimit) {
  World world = awake_world();
  add_floor(world);
  add_stack(world, 5);
  run(world, 120);
  set_reports(world, {.contacts = true, .hit_speed = 0.0F});
  Touches touches;
  watch(world, touches, 30);
  EXPECT_TRUE(touches.hits.empty());
}

TEST(Hits, TwoMovingBallsMeetWhereTheirSpeedsSay) {
  World world = reporting(weightless_world());
  add(world, Sphere{}, {.position = {1.52, 0, 0}, .velocity = {-1, 0, 0}});
  add(world, Sphere{}, {.position = {-3.56, 0, 0}, .velocity = {3, 0, 0}});
  Touches touches;
  watch(world, touches, 90);
  ASSERT_EQ(touches.hits.size(), 1U);
  EXPECT_NEAR(touches.hits[0].speed, 4, 1e-3);
  EXPECT_TRUE(is_close(touches.hits[0].point, {}, 1e-3));
  EXPECT_TRUE(is_close(touches.hits[0].normal, {-1, 0, 0}, 1e-5));
}

TEST(Hits, BlowPassesAlongARowOfBallsAtFullSpeed) {
  World world = reporting(weightless_world());
  add(world, Sphere{}, {.position = {-1.52, 0, 0}, .velocity = {3, 0, 0}, .material = elastic});
  for (int i = 0; i < 4; ++i) add(world, Sphere{}, {.position = {1.001 * i, 0, 0}, .material = elastic});
  Touches touches;
  watch(world, touches, 40);
  ASSERT_EQ(touches.hits.size(), 4U);
  for (const HitEvent& hit : touches.hits) EXPECT_NEAR(hit.speed, 3, 0.06);
}

TEST(Hits, CompoundThatLandsOnSeveralPartsHitsOnce) {
  World world = reporting(awake_world());
  add_floor(world);
  world.add_body({.shape = add_specimens(world).back().shape, .position = {0, 1.2, 0}});
  Touches touches;
  watch(world, touches, 60);
  EXPECT_EQ(touches.hits.size(), 1U);
  EXPECT_EQ(touches.starts, 1U);
  EXPECT_EQ(contact_points(world).size(), 8U);
}

}  // namespace
}  // namespace scree
