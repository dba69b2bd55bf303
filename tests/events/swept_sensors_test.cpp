// Sensors see what passes through them within a step.
#include <atomic>

#include "events/observers.hpp"

namespace scree {
namespace {

using testing::ElementsAre;

constexpr BodyDefinition trigger{.motion = Motion::Static, .sensor = true};

BodyId add_trigger(World& world, const Vec3& half, const Position& position) {
  return add(world, Box{half}, {.motion = Motion::Static, .position = position, .sensor = true});
}

/// The visits that have begun in some steps.
std::multiset<SensorEvent> entries(World& world, Visits& visits, int steps) {
  std::multiset<SensorEvent> all;
  for (int step = 0; step < steps; ++step) {
    watch(world, visits, 1);
    for (const SensorEvent& event : sensor_events(world).entered) all.insert(event);
  }
  return all;
}

TEST(SweptSensors, MissNoShotThatCrossesAndReportNoneThatPassesNear) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    const float unit = trial / 10 == 0 ? 1 : 1.0F / 256;
    World world = weightless_world();
    // Each reaches one unit from the x axis along y and z.
    const ShapeId sheet = world.add_shape(Box{Vec3{0.0005F, 1, 1} * unit});
    const Mesh square{{Vec3{0, -1, -1} * unit, Vec3{0, 1, -1} * unit, Vec3{0, 1, 1} * unit, Vec3{0, -1, 1} * unit},
                      {{0, 1, 2}, {0, 2, 3}}};
    const Compound gate{{{sheet, Vec3{0, 9, 0} * unit}, {.shape = sheet, .sensor = true}}};
    const std::array shapes{world.add_shape(Box{Vec3{0.5F, 1, 1} * unit}), sheet, world.add_shape(square),
                            world.add_shape(gate), sheet};
    const bool sensor_moves = trial % 5 == 4;
    const Position middle = Position{3000, 0, -700} * double{unit};
    const BodyId sensor = world.add_body({.shape = shapes[trial % 5],
                                          .motion = sensor_moves ? Motion::Kinematic : Motion::Static,
                                          .position = middle,
                                          .velocity = {sensor_moves ? -500 * unit : 0, 0, 0},
                                          .sensor = trial % 5 != 3});
    const float radius = 0.02F * unit;
    const std::array shots{world.add_shape(Sphere{radius}), world.add_shape(Box{{radius, radius, radius}}),
                           world.add_shape(Cylinder{radius, radius})};
    std::multiset<SensorEvent> expected;
    for (int i = 0; i < 100; ++i) {
      const double beyond = i % 4 == 0 ? 0.001 : i % 4 == 1 ? -0.001 : random.uniform(-2, -0.1);
      const float speed = sensor_moves && i % 3 == 0 ? 0 : static_cast<float>(random.uniform(200, 2000)) * unit;
      const BodyId shot = world.add_body(
          {.shape = shots[i % 3],
           .motion = i % 7 == 0 ? Motion::Kinematic : Motion::Dynamic,
           .position =
               middle + Position{random.uniform(-20, -2), 1.02 + beyond, random.uniform(-0.9, 0.9)} * double{unit},
           .velocity = {speed, 0, 0},
           .filter = {.group = -1},
           .bullet = trial / 5 % 2 == 0});
      if (beyond < 0) expected.insert({sensor, shot});
    }
    Visits visits;
    EXPECT_EQ(entries(world, visits, 8), expected);
    EXPECT_TRUE(visits.open.empty());
  }
}

TEST(SweptSensors, ABodyThatPassesRightThroughEntersInThatStepAndLeavesInTheNext) {
  World world = weightless_world();
  const BodyId sensor = add(world, Box{}, trigger);
  const BodyId shot = add(world, Sphere{0.01F}, {.position = {-3, 0, 0}, .velocity = {400, 0, 0}});
  world.step(frame);
  EXPECT_THAT(copy_of(sensor_events(world).entered), ElementsAre(SensorEvent{sensor, shot}));
  EXPECT_TRUE(sensor_events(world).left.empty());
  world.step(frame);
  EXPECT_THAT(copy_of(sensor_events(world).left), ElementsAre(SensorEvent{sensor, shot}));
  // A body that is put on the other side has not passed through.
  world.set_state(shot, {.position = {-3, 0, 0}});
  world.step(frame);
  EXPECT_TRUE(sensor_events(world).entered.empty() && sensor_events(world).left.empty());
}

TEST(SweptSensors, FollowARicochetAndNotItsChord) {
  // The wall is static, or dynamic, when only a bullet is cast against it and the solver turns the other shot back.
  for (int trial = 0; trial < 4; ++trial) {
    SCOPED_TRACE(trial);
    World world = weightless_world();
    add(world, Box{{50, 0.01F, 50}},
        {.motion = trial < 2 ? Motion::Static : Motion::Dynamic, .position = {0, -0.06, 0}, .material = elastic});
    const BodyId shot =
        add(world, Sphere{0.05F},
            {.position = {-4, 4.02, 0}, .velocity = {480, -480, 0}, .material = elastic, .bullet = trial % 2 == 0});
    const BodyId before = add_trigger(world, {0.001F, 0.2F, 1}, {-2.5, 2.5, 0});
    const BodyId after = add_trigger(world, {0.001F, 0.2F, 1}, {2.5, 2.5, 0});
    add_trigger(world, {0.5F, 0.5F, 1}, {0, 4, 0});
    add_trigger(world, {9, 1, 1}, {0, -1.08, 0});
    Visits visits;
    EXPECT_THAT(entries(world, visits, 1), ElementsAre(SensorEvent{before, shot}, SensorEvent{after, shot}));
    EXPECT_TRUE(is_close(world.position(shot), {4, 4, 0}, 0.2));
  }
}

TEST(SweptSensors, APadOnTheFloorSeesEveryBounce) {
  Random random(2);
  World world = weightless_world();
  add_floor(world, elastic);
  const BodyId pad = add_trigger(world, {99, 0.001F, 1}, {0, 0.001, 0});
  std::multiset<SensorEvent> expected;
  for (int i = 0; i < 90; ++i) {
    const auto speed = static_cast<float>(random.uniform(1, 2) * (i % 3 == 0 ? 3 : i % 3 == 1 ? 6 : 90));
    expected.insert(
        {pad,
         add(world, Sphere{0.1F},
             {.position = {1.0 * i, random.uniform(0.3, 0.5), 0}, .velocity = {0, -speed, 0}, .material = elastic})});
  }
  Visits visits;
  EXPECT_EQ(entries(world, visits, 20), expected);
}

TEST(SweptSensors, FollowTheArcOfARefinedBody) {
  World world = weightless_world();
  const float spin = 2 / frame;
  const BodyId bob =
      add(world, Sphere{0.02F}, {.position = {1, 0, 0}, .velocity = {0, spin, 0}, .angular_velocity = {0, 0, spin}});
  add_joint(world, {.second = bob, .anchor = {}, .kind = HingeJoint{{0, 0, 1}}});
  const Position way{std::cos(1.0), std::sin(1.0), 0};
  const BodyId on_arc = add_trigger(world, {0.01F, 0.01F, 0.01F}, way);
  add_trigger(world, {0.2F, 0.2F, 0.2F}, way * std::cos(1.0));
  Visits visits;
  EXPECT_THAT(entries(world, visits, 1), ElementsAre(SensorEvent{on_arc, bob}));
  EXPECT_EQ(world.profile().bodies_by_level[0], 0U);
}

TEST(SweptSensors, ASpinningBladeSeesWhatItsTipReaches) {
  for (int trial = 0; trial < 4; ++trial) {
    World world = weightless_world();
    const bool blade_senses = trial % 2 == 0;
    const float turn = trial < 2 ? 1.2F : 2.8F;
    const BodyId blade =
        add(world, Box{{1, 0.005F, 0.005F}},
            {.motion = Motion::Kinematic, .angular_velocity = {0, 0, turn / frame}, .sensor = blade_senses});
    std::multiset<SensorEvent> expected;
    for (int i = 1; i < 30; ++i) {
      const double angle = 0.1 * i + 0.05;
      const double radius = i % 2 == 0 ? 1.0 : 1.025;
      const BodyId ball =
          add(world, Sphere{0.02F},
              {.position = Position{std::cos(angle), std::sin(angle), 0} * radius, .sensor = !blade_senses});
      if (i % 2 == 0 && angle < turn)
        expected.insert(blade_senses ? SensorEvent{blade, ball} : SensorEvent{ball, blade});
    }
    Visits visits;
    EXPECT_EQ(entries(world, visits, 1), expected) << trial;
  }
}

TEST(SweptSensors, AFastSensorChildSeesSleepersAndEachChildHasItsOwnVisits) {
  World world = sleepy_world();
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{{0.1F, 0.1F, 0.1F}});
  const BodyId sleeper = add(world, Compound{{{cube, {0.2F, 0, 0}}, {cube}}}, {.position = {0, 0.1, 0}});
  run(world, 90);
  const Compound drone{{{cube},
                        {.shape = cube, .position = {0, -1, 0}, .sensor = true},
                        {.shape = cube, .position = {0, -1, 1}, .sensor = true},
                        {.shape = cube, .position = {-5, -1, 0}, .sensor = true}}};
  const BodyId body = add(world, drone, {.position = {-5, 1.1, 0}, .velocity = {600, 0, 0}, .gravity_scale = 0});
  world.step(frame);
  EXPECT_THAT(copy_of(sensor_events(world).entered),
              ElementsAre(SensorEvent{body, sleeper}, SensorEvent{body, sleeper}));
  EXPECT_THAT(copy_of(sensor_event_children(world).began), ElementsAre(ChildPair{1, 1}, ChildPair{3, 1}));
  world.step(frame);
  EXPECT_THAT(copy_of(sensor_event_children(world).ended), ElementsAre(ChildPair{1, 1}, ChildPair{3, 1}));
  EXPECT_FALSE(world.is_awake(sleeper));
}

TEST(SweptSensors, ASleeperLeavesASensorThatHasSweptOverItAndStopped) {
  World world = sleepy_world();
  add_floor(world);
  add(world, Box{}, {.position = {0, 0.5, 0}});
  const BodyId sensor = add(world, Box{}, {.motion = Motion::Kinematic, .position = {-5, 0.5, 0}, .sensor = true});
  run(world, 90);
  Visits visits;
  world.set_velocity(sensor, {600, 0, 0});
  watch(world, visits, 1);
  world.set_velocity(sensor, {});
  watch(world, visits, 1);
  EXPECT_EQ(std::pair(visits.starts, visits.ends), std::pair(std::size_t{1}, std::size_t{1}));
}

TEST(SweptSensors, ASensorThatRestsIsNotLookedAtWhileNothingNearItMoves) {
  World world = sleepy_world();
  add_floor(world);
  std::atomic<int> calls{0};
  const ShapeId counted = world.add_shape(CustomConvex{[&](const Vec3& direction) {
    ++calls;
    return direction;
  }});
  world.add_bodies(std::vector<BodyDefinition>(50, {.shape = counted, .motion = Motion::Static, .sensor = true}));
  const BodyId parked = world.add_body({.shape = counted, .motion = Motion::Kinematic, .sensor = true});
  add(world, Box{}, {.position = {1.4, 0.5, 0}});
  add(world, Box{}, {.motion = Motion::Kinematic, .position = {20, 5, 0}, .velocity = {1, 0, 0}});
  Visits visits;
  watch(world, visits, 90);
  EXPECT_EQ(visits.open.size(), 51U);
  calls = 0;
  watch(world, visits, 1);
  EXPECT_LE(calls, 2);  // Each step tries a custom shape's function twice.
  world.set_velocity(parked, {-1, 0, 0});
  watch(world, visits, 30);
  EXPECT_EQ(visits.open.size(), 50U);
  EXPECT_EQ(visits.ends, 1U);
}

// Whatever has been edited, woken or left alone, the open visits are those that a query finds.
TEST(SweptSensors, AgreeWithOverlapQueriesThroughRandomEdits) {
  Random random(3);
  World world = sleepy_world();
  add_floor(world);
  const std::array shapes{world.add_shape(Box{{0.3F, 0.3F, 0.3F}}), world.add_shape(Box{{1, 0.5F, 1}})};
  const auto somewhere = [&] { return random.in_box({5, 0, 5}) + Position{0, 0.6, 0}; };
  const auto add_one = [&] {
    const bool is_sensor = random.below(2) == 0;
    return world.add_body({.shape = shapes[is_sensor ? 1 : 0],
                           .motion = is_sensor ? Motion::Static : Motion::Dynamic,
                           .position = somewhere(),
                           .sensor = is_sensor});
  };
  std::vector<BodyId> bodies(60);
  std::ranges::generate(bodies, add_one);
  Visits visits;
  for (int step = 0; step < 900; ++step) {
    BodyId& body = bodies[random.below(bodies.size())];
    const std::uint64_t edit = random.below(30);
    if (edit == 0) world.remove_body(std::exchange(body, add_one()));
    if (edit == 1) world.set_pose(body, somewhere(), {});
    if (edit == 2) world.set_filter(body, {.group = world.filter(body).group == 0 ? -1 : 0});
    if (edit == 3 && world.motion(body) == Motion::Static) world.set_sensor(body, !world.is_sensor(body));
    watch(world, visits, 1);
    if (!sensor_events(world).entered.empty()) watch(world, visits, 1);  // Some may only have passed through.
    if (edit > 3 && step % 16 != 0) continue;
    std::size_t most = 0;
    for (const BodyId sensor : bodies) {
      if (!world.is_sensor(sensor)) continue;
      const auto sees = [&](BodyId other) { return world.filter(sensor).group + world.filter(other).group != -2; };
      const auto within = [&](double margin) {
        const Position half{1 + margin, 0.5 + margin, 1 + margin};
        return overlap_box(world, {world.position(sensor) - half, world.position(sensor) + half},
                           {.statics = false, .accept = sees});
      };
      for (const BodyId visitor : within(-0.001)) ASSERT_TRUE(visits.open.contains({sensor, visitor})) << step;
      for (const BodyId visitor : within(0.002)) most += visits.open.count({sensor, visitor});
    }
    ASSERT_EQ(visits.open.size(), most) << step;
  }
  EXPECT_GT(visits.ends, 20U);
}

}  // namespace
}  // namespace scree
