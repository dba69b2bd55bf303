// Contact points, their forces, and the sums on each body.
#include <map>
#include <thread>

#include "events/observers.hpp"

namespace scree {
namespace {

TEST(ContactForce, DoesNotDependOnTheSubstepsOrTheStep) {
  for (const int substeps : {1, 4, 16}) {
    for (const float dt : {frame, frame / 4}) {
      World world = reporting(awake_world());
      const BodyId floor = add_floor(world);
      const BodyId cube = add(world, Box{}, {.position = {3, 0.5, 0}, .mass = 10.0F});
      run(world, 120, dt, substeps);
      ASSERT_EQ(contact_points(world).size(), 4U);
      for (const ContactPoint& point : contact_points(world)) EXPECT_NEAR(point.normal_force, 98.1 / 4, 0.12);
      EXPECT_TRUE(is_close(contact_load(world, cube).force, {0, 98.1F, 0}, 0.49));
      EXPECT_TRUE(is_close(contact_load(world, cube).torque, {}, 0.1));
      EXPECT_TRUE(is_close(contact_load(world, floor).force, {0, -98.1F, 0}, 0.49));
      EXPECT_TRUE(is_close(contact_load(world, floor).torque, {0, 0, -3 * 98.1F}, 1.5));
    }
  }
}

TEST(ContactForce, ScaleReadsASleepingLoadUntilItIsTakenOff) {
  World world = reporting(sleepy_world());
  const BodyId scale = add(world, Box{{5, 0.5F, 5}}, {.motion = Motion::Static, .position = {0, -0.5, 0}});
  const auto tall = add_stack(world, 3, {-2, 0, 0});
  const auto low = add_stack(world, 1, {2, 0, 0});
  const auto expect_cubes = [&](float cubes) {
    EXPECT_NEAR(contact_load(world, scale).force.y, -cubes * 1000 * g, 200);
  };
  run(world, 120);
  ASSERT_EQ(count_awake(world, world.bodies()), 0U);
  expect_cubes(4);
  EXPECT_EQ(contact_points(world).size(), 16U);

  world.wake(low[0]);
  run(world, 2);
  expect_cubes(4);
  world.remove_body(tall[2]);
  expect_cubes(4);
  run(world, 120);
  ASSERT_EQ(count_awake(world, world.bodies()), 0U);
  expect_cubes(3);
  EXPECT_EQ(contact_points(world).size(), 12U);
}

TEST(ContactForce, SwitchingReportsOnWeighsWhatAlreadySleeps) {
  World world = sleepy_world();
  const BodyId floor = add_floor(world);
  const auto stack = add_stack(world, 2);
  run(world, 90);
  ASSERT_EQ(count_awake(world, stack), 0U);
  set_reports(world, {.contacts = true});
  world.step(frame);
  EXPECT_EQ(contact_events(world).began.size(), 2U);
  EXPECT_NEAR(contact_load(world, floor).force.y, -2000 * g, 100);
}

TEST(ContactForce, NewBodyInARemovedOnesSlotBearsNothing) {
  World world = reporting(awake_world());
  add_floor(world);
  const BodyId old = add_stack(world, 1)[0];
  run(world, 5);
  world.remove_body(old);
  const BodyId fresh = add_stack(world, 1)[0];
  ASSERT_EQ(fresh.index, old.index);
  EXPECT_EQ(contact_load(world, fresh).force, Vec3{});
}

TEST(ContactForce, FrictionHoldsASlabOnASlopeWithinEachPointsCone) {
  World world = reporting(awake_world());
  const Slope slope(world, 20 * degree);
  add(world, Box{{0.5F, 0.4F, 0.5F}},
      {.position = widen(slope.normal) * 0.4, .orientation = slope.tilt, .mass = 10.0F});
  run(world, 120);
  float normal = 0;
  Vec3 friction;
  for (const ContactPoint& point : contact_points(world)) {
    normal += point.normal_force;
    friction += point.friction_force;
    EXPECT_LE(length(point.friction_force), 0.6F * point.normal_force);
  }
  EXPECT_NEAR(normal, 98.1 * std::cos(20 * degree), 0.1);
  EXPECT_TRUE(is_close(friction, slope.downhill * (-98.1F * std::sin(20 * degree)), 0.1));
}

TEST(ContactForce, WallsAndFloorOfABinBearTheWeightAndItsMoment) {
  World world = reporting(sleepy_world());
  const auto pile = pour_into_bin(world, 3, 5, 2);
  for (const BodyId body : pile) world.set_damping(body, {1, 3});
  for (int step = 0; step < 1500 && count_awake(world, pile) != 0; ++step) world.step(frame);
  ASSERT_EQ(count_awake(world, pile), 0U);
  run(world, 3);
  Position weight;
  Position force;
  Position unbalanced_moment;
  for (const BodyId body : world.bodies()) {
    if (world.motion(body) == Motion::Static) {
      const ContactLoad load = contact_load(world, body);
      force += widen(load.force);
      unbalanced_moment += widen(load.torque) + cross(centre_of(world, body), widen(load.force));
    } else {
      const Position own{0, -g * world.mass_properties(body).mass, 0};
      weight += own;
      unbalanced_moment -= cross(centre_of(world, body), own);
    }
  }
  EXPECT_TRUE(is_close(force, weight, 0.005 * length(weight)));
  EXPECT_TRUE(is_close(unbalanced_moment, {}, 0.005 * length(weight)));
}

TEST(ContactForce, AccountsForEveryBodysChangeOfMomentumInAStirredPile) {
  World world = reporting(awake_world());
  const auto pile = pour_into_bin(world, 5, 4, 1);
  add(world, Box{{2.5F, 0.15F, 0.2F}}, {.motion = Motion::Kinematic, .angular_velocity = {0, 1, 0}});
  // Being rounder than the bodies on it, this one is side B of their contacts.
  add(world, Sphere{1}, {.motion = Motion::Static, .position = {3, -0.6, 3}});
  std::size_t most_points = 0;
  int guarded = 0;
  for (int step = 0; step < 150 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    guarded += expect_balanced_step(world, pile);
    most_points = std::max(most_points, contact_points(world).size());
  }
  EXPECT_GT(most_points, 150U);
  EXPECT_LE(guarded, 15);
}

TEST(ContactForce, AccountsForTheMomentumOfATrayAcrossTiles) {
  World world = reporting(awake_world());
  add_floor(world);
  std::vector<BodyId> bodies{add(world, Box{{12, 0.25F, 12}}, {.position = {0, 0.3, 0}, .density = 200.0F})};
  const std::array shapes{world.add_shape(Sphere{}), world.add_shape(Box{})};
  for (const Position& point : lattice(20, 1, 1.1)) {
    bodies.push_back(world.add_body({.shape = shapes[bodies.size() % 2],
                                     .position = point + Position{0, 0.6, 0},
                                     .velocity = {1, 0, 0},
                                     .material = {.restitution = 0.3F}}));
  }
  for (int step = 0; step < 25 && !HasFailure(); ++step) EXPECT_EQ(expect_balanced_step(world, bodies), 0);
  EXPECT_GT(contact_points(world).size(), 400U);
}

TEST(ContactForce, AccountsForTheMomentumOfCurvedBodiesOnRoughGround) {
  World world = reporting(awake_world());
  Random random(12);
  HeightField ground{.columns = 30, .rows = 30, .spacing_x = 0.5F, .spacing_z = 0.5F};
  while (ground.heights.size() < 900) ground.heights.push_back(static_cast<float>(random.uniform(-0.2, 0)));
  const std::array shapes{world.add_shape(Cylinder{}), world.add_shape(Cone{}), world.add_shape(Box{}),
                          world.add_shape(Sphere{}), world.add_shape(Ellipsoid{{0.6F, 0.4F, 0.5F}})};
  std::vector<BodyId> bodies;
  for (const Position& point : lattice(4, 2, 1.8)) {
    if (bodies.size() == 16) add(world, ground, {.motion = Motion::Static});
    bodies.push_back(
        world.add_body({.shape = shapes[bodies.size() % 5], .position = point, .orientation = random.orientation()}));
  }
  Touches touches;
  int guarded = 0;
  for (int step = 0; step < 120 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    guarded += expect_balanced_step(world, bodies);
    touches.read(world);
    EXPECT_EQ(touches.open, pairs_with_points(world));
  }
  EXPECT_GT(touches.open.size(), 20U);
  EXPECT_LE(guarded, 15);
}

TEST(ContactPoints, NameTheMaterialOfEachTriangle) {
  World world = reporting(sleepy_world());
  const BodyId plank = add(world, Box{{2, 0.1F, 0.2F}}, {.position = {0, 0.1, 0}, .mass = 10.0F});
  add(world,
      Mesh{.vertices = {{0, 0, -5}, {0, 0, 5}, {-9, 0, 0}, {9, 0, 0}},
           .triangles = {{0, 1, 2}, {0, 1, 3}},
           .materials = {{.id = 4}, {.id = 6}},
           .triangle_materials = {0, 1}},
      {.motion = Motion::Static});
  Touches touches;
  watch(world, touches, 90);
  ASSERT_FALSE(world.is_awake(plank));
  EXPECT_EQ(touches.starts, 1U);
  EXPECT_NEAR(contact_load(world, plank).force.y, 98.1, 0.49);
  std::set<std::uint32_t> seen;
  for (const ContactPoint& point : contact_points(world)) {
    if (std::abs(point.point_b.x) < 0.1) continue;
    EXPECT_EQ(point.material_b, point.point_b.x < 0 ? 4U : 6U);
    seen.insert(point.material_b);
  }
  EXPECT_EQ(seen.size(), 2U);
}

TEST(ContactPoints, LieOnBothSurfacesInWorldAndLocalAxes) {
  for (const bool ball_first : {false, true}) {
    World world = reporting(weightless_world());
    const Position far{1e6, 20, -1e6};
    const Quat turn = axis_angle({1, 2, 3}, 1);
    const Quat roll = axis_angle({3, -1, 1}, 2);
    const Vec3 up = rotate(turn, {0, 1, 0});
    const Position spot = far + widen(rotate(turn, {0.5F, 1, -0.25F}));
    const auto add_ball = [&] {
      return add(world, Sphere{}, {.position = spot + widen(up) * 0.49, .orientation = roll, .material = {.id = 7}});
    };
    if (ball_first) add_ball();
    add(world, Box{{2, 1, 2}}, {.motion = Motion::Static, .position = far, .orientation = turn, .material = {.id = 9}});
    if (!ball_first) add_ball();
    world.step(frame);

    ASSERT_EQ(contact_points(world).size(), 1U);
    const ContactPoint point = contact_points(world)[0];
    EXPECT_LT(point.a.index, point.b.index);
    EXPECT_NEAR(point.separation, -0.01, 1e-5);
    EXPECT_TRUE(is_close(point.normal, ball_first ? -up : up, 1e-5));
    EXPECT_TRUE(is_close(ball_first ? point.point_b : point.point_a, spot, 1e-5));
    EXPECT_TRUE(is_close(ball_first ? point.point_a : point.point_b, spot - widen(up) * 0.01, 1e-5));
    EXPECT_TRUE(is_close(ball_first ? point.local_b : point.local_a, {0.5F, 1, -0.25F}, 1e-5));
    EXPECT_TRUE(is_close(ball_first ? point.local_a : point.local_b, rotate(inverse(roll), up * -0.5F), 1e-5));
    EXPECT_EQ(point.material_a, ball_first ? 7U : 9U);
    EXPECT_EQ(point.material_b, ball_first ? 9U : 7U);
  }
}

TEST(ContactPoints, LocalPointsAreTheWorldOnesAtTheStartOfTheStep) {
  World world = reporting(awake_world());
  pour_into_bin(world, 4, 3, 3);
  run(world, 50);
  std::map<BodyId, BodyState> before;
  for (const BodyId body : world.bodies()) before[body] = world.state(body);
  world.step(frame);
  const auto place = [&](BodyId body, const Vec3& local) {
    return before[body].position + widen(rotate(before[body].orientation, local));
  };
  ASSERT_GT(contact_points(world).size(), 30U);
  for (const ContactPoint& point : contact_points(world)) {
    EXPECT_TRUE(is_close(place(point.a, point.local_a), point.point_a, 1e-4));
    EXPECT_TRUE(is_close(place(point.b, point.local_b), point.point_b, 1e-4));
    EXPECT_NEAR(dot(point.point_b - point.point_a, widen(point.normal)), point.separation, 1e-4);
    EXPECT_NEAR(length(point.normal), 1, 1e-4);
    EXPECT_NEAR(dot(point.normal, point.friction_force), 0, 1e-3 * (1 + length(point.friction_force)));
    EXPECT_GE(point.normal_force, 0);
  }
}

TEST(ContactForce, ManyThreadsMayAskAtOnce) {
  World world = reporting(awake_world());
  add_floor(world);
  std::vector<BodyId> cubes;
  for (const Position& point : lattice(10, 1, 2)) cubes.push_back(add_stack(world, 1, {point.x, 0, point.z})[0]);
  run(world, 30);
  std::array<std::jthread, 4> readers;
  for (std::jthread& reader : readers) {
    reader = std::jthread([&] {
      for (const BodyId cube : cubes) EXPECT_NEAR(contact_load(world, cube).force.y, 1000 * g, 50);
    });
  }
}

}  // namespace
}  // namespace scree
