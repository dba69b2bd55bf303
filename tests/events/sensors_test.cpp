// Bodies that enter and leave sensors.
#include <functional>

#include "events/observers.hpp"

namespace scree {
namespace {

constexpr BodyDefinition static_sensor{.motion = Motion::Static, .sensor = true};

TEST(Sensors, FallingBallEntersAndLeavesOnTimeAndIsNotSlowed) {
  World world = reporting(awake_world());
  const BodyId sensor = add(world, Box{{2, 1, 2}}, static_sensor);
  const BodyId ball = add(world, Sphere{}, {.position = {0, 4, 0}});
  Visits visits;
  for (int step = 0; step < 90; ++step) {
    watch(world, visits, 1);
    EXPECT_EQ(visits.open.contains({sensor, ball}), std::abs(world.position(ball).y) < 1.5) << step;
    EXPECT_TRUE(contact_points(world).empty());
  }
  EXPECT_EQ(visits.ends, 1U);
  EXPECT_NEAR(world.velocity(ball).y, -1.5 * g, 1e-3);
}

/// A cube that has fallen asleep in a sensor.
struct SleeperInSensor : testing::Test {
  SleeperInSensor() { watch(world, visits, 90); }

  /// How many have entered and left after a few more steps.
  std::pair<int, int> counts() {
    watch(world, visits, 90);
    return {visits.starts, visits.ends};
  }

  World world = sleepy_world();
  BodyId floor = add_floor(world);
  BodyId sensor = add(world, Sphere{3}, static_sensor);
  BodyId cube = add(world, Box{}, {.position = {0, 1, 0}});
  Visits visits;
};

TEST_F(SleeperInSensor, HasNotLeft) {
  ASSERT_FALSE(world.is_awake(cube));
  EXPECT_EQ(counts(), std::pair(1, 0));
  world.wake(cube);
  EXPECT_EQ(counts(), std::pair(1, 0));
}

TEST_F(SleeperInSensor, LeavesWhenItIsRemoved) {
  world.remove_body(cube);
  EXPECT_EQ(counts(), std::pair(1, 1));
}

TEST_F(SleeperInSensor, LeavesWhenTheSensorIsRemoved) {
  world.remove_body(sensor);
  EXPECT_EQ(counts(), std::pair(1, 1));
  add(world, Sphere{3}, static_sensor);
  EXPECT_EQ(counts(), std::pair(2, 1));
}

TEST_F(SleeperInSensor, FollowsEveryEdit) {
  const ShapeId wide = world.shape(sensor);
  const ShapeId hanging = world.add_shape(Compound{{{wide, {0, 10, 0}}}});
  const std::vector<std::function<void(bool)>> edits{
      [&](bool out) {
        world.set_pose(sensor, {out ? 10.0 : 0.0, 0, 0}, {});
      },
      [&](bool out) { world.set_shape(sensor, out ? hanging : wide); },
      [&](bool out) { world.set_filter(sensor, {.mask = out ? 2U : 1U}); },
      [&](bool out) { world.set_pair_enabled(sensor, cube, !out); },
      [&](bool out) { world.set_motion(cube, out ? Motion::Static : Motion::Dynamic); }};
  int done = 0;
  for (const auto& edit : edits) {
    ++done;
    edit(true);
    EXPECT_EQ(counts(), std::pair(done, done));
    edit(false);
    EXPECT_EQ(counts(), std::pair(done + 1, done));
  }
  world.set_sensor(cube, true);
  EXPECT_EQ(counts(), std::pair(done + 1, done + 1));
}

TEST_F(SleeperInSensor, IsSeenByAMovingSensorThatDoesNotWakeIt) {
  add(world, Box{}, {.motion = Motion::Kinematic, .position = {-3, 0.5, 0}, .velocity = {4, 0, 0}, .sensor = true});
  for (int step = 0; step < 90; ++step) {
    watch(world, visits, 1);
    ASSERT_FALSE(world.is_awake(cube));
  }
  EXPECT_EQ(visits.starts, 2U);
  EXPECT_EQ(visits.ends, 1U);
}

TEST(Sensors, BodyOnTheEdgeDoesNotFlicker) {
  World world = weightless_world();
  add(world, Plane{}, static_sensor);
  const BodyId ball = add(world, Sphere{});
  Visits visits;
  for (int step = 0; step < 10; ++step) {
    world.set_pose(ball, {0, step % 2 == 0 ? 0.4997 : 0.5003, 0}, {});
    watch(world, visits, 1);
  }
  EXPECT_EQ(visits.starts, 1U);
  EXPECT_EQ(visits.ends, 0U);
}

TEST(Sensors, PlanesOverlapUnlessTheyFaceEachOtherAcrossAGap) {
  World world = weightless_world();
  const BodyId sensor = add(world, Plane{}, static_sensor);
  add(world, Plane{{0, -1, 0}}, {.motion = Motion::Kinematic, .position = {0, 1, 0}});
  const BodyId sunk = add(world, Plane{{0, -1, 0}}, {.motion = Motion::Kinematic, .position = {0, -1, 0}});
  const BodyId wall = add(world, Plane{{1, 0, 0}}, {.motion = Motion::Kinematic, .position = {0, 9, 0}});
  world.step(frame);
  EXPECT_EQ(copy_of(sensor_events(world).entered), (std::vector<SensorEvent>{{sensor, sunk}, {sensor, wall}}));
}

/// A shape, with the distance to it from a point outside, in its own frame.
struct Solid {
  const char* name;
  ShapeId shape;
  std::function<double(const Position&)> distance;
};

double to_box(const Position& p, const Position& half) {
  const auto beyond = [](double at, double limit) { return std::max(std::abs(at) - limit, 0.0); };
  return length(Position{beyond(p.x, half.x), beyond(p.y, half.y), beyond(p.z, half.z)});
}

std::vector<Solid> add_solids(World& world) {
  Hull brick;
  for (const Position& corner : lattice(2, 2, 2)) brick.points.push_back(vector_cast<float>(corner));
  const ShapeId knob = world.add_shape(Sphere{0.7F});
  const ShapeId rod = world.add_shape(Box{{1.5F, 0.2F, 0.2F}});
  const Quat upright = axis_angle({0, 0, 1}, pi / 2);
  using P = const Position&;
  return {{"sphere", world.add_shape(Sphere{2}), [](P p) { return length(p) - 2; }},
          {"box", world.add_shape(Box{{2, 1, 1.5F}}),
           [](P p) {
             return to_box(p, {2, 1, 1.5});
           }},
          {"capsule", world.add_shape(Capsule{1, 1}),
           [](P p) {
             return to_box(p, {0, 1, 0}) - 1;
           }},
          {"cylinder", world.add_shape(Cylinder{2, 1}),
           [](P p) {
             return to_box({std::hypot(p.x, p.z), p.y, 0}, {2, 1, 0});
           }},
          {"hull", world.add_shape(brick),
           [](P p) {
             return to_box(p - Position{0, 2, 0}, {1, 1, 1});
           }},
          {"plane", world.add_shape(Plane{{0.6F, 0.8F, 0}, 1}), [](P p) { return 0.6 * p.x + 0.8 * p.y - 1; }},
          {"compound", world.add_shape(Compound{{{knob, {2, 0, 0}}, {rod, {-1, 0, 0}, upright}}}),
           [](P p) {
             return std::min(length(p - Position{2, 0, 0}) - 0.7, to_box(p + Position{1, 0, 0}, {0.2, 1.5, 0.2}));
           }},
          {"height field", world.add_shape(HeightField{.columns = 6, .rows = 5, .heights = std::vector(30, 1.0F)}),
           [](P p) {
             return to_box(p - Position{0, 1, 0}, {2.5, 0, 2});
           }}};
}

TEST(Sensors, EveryShapeMeetsBallsAsItsDistanceSaysWhicheverIsTheSensor) {
  Random random(6);
  for (const bool balls_sense : {false, true}) {
    World world = weightless_world();
    const ShapeId sphere = world.add_shape(Sphere{0.5F});
    const Position middle{5000, -300, 70};
    std::vector<BodyId> balls(400);
    for (BodyId& ball : balls) {
      ball = world.add_body({.shape = sphere,
                             .motion = Motion::Kinematic,
                             .position = middle + random.in_box({3.5, 3.5, 3.5}),
                             .sensor = balls_sense});
    }
    Visits visits;
    for (const Solid& solid : add_solids(world)) {
      const Quat turn = random.orientation();
      const BodyId body = world.add_body({.shape = solid.shape,
                                          .motion = Motion::Kinematic,
                                          .position = middle,
                                          .orientation = turn,
                                          .sensor = !balls_sense});
      watch(world, visits, 1);
      EXPECT_GT(visits.open.size(), 8U) << solid.name;
      for (const BodyId ball : balls) {
        const Vec3 local = rotate(inverse(turn), vector_cast<float>(world.position(ball) - middle));
        const double gap = solid.distance(widen(local)) - 0.5;
        if (std::abs(gap) < 1e-3) continue;
        EXPECT_EQ(visits.open.contains(balls_sense ? SensorEvent{ball, body} : SensorEvent{body, ball}), gap < 0)
            << solid.name << " at " << local;
      }
      world.remove_body(body);
    }
  }
}

TEST(Sensors, TiltedMeshCrossesAPlaneOrAnotherMeshWhenItsCornerDips) {
  World world = weightless_world();
  const HeightField sheet{.columns = 5, .rows = 5, .heights = std::vector(25, 0.0F)};
  add(world, Plane{}, static_sensor);
  add(world, HeightField{.columns = 9, .rows = 9, .heights = std::vector(81, 0.0F)}, static_sensor);
  const BodyId visitor = add(world, sheet, {.motion = Motion::Kinematic});
  Random random(7);
  Visits visits;
  for (int trial = 0; trial < 40; ++trial) {
    const Quat turn = random.orientation();
    const double depth = 2 * (std::abs(rotate(turn, {1, 0, 0}).y) + std::abs(rotate(turn, {0, 0, 1}).y));
    const bool dips = trial % 2 == 0;
    world.set_pose(visitor, {0, depth + (dips ? -0.01 : 0.01), 0}, turn);
    watch(world, visits, 1);
    EXPECT_EQ(visits.open.size(), dips ? 2U : 0U) << trial;
  }
}

}  // namespace
}  // namespace scree
