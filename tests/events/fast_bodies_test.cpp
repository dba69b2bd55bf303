// The impacts of bodies that are fast enough for continuous collision.
#include "events/observers.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

BodyId add_thin_wall(World& world, double x) {
  return add(world, Box{{0.01F, 50, 50}}, {.motion = Motion::Static, .position = {x, 0, 0}, .material = {.id = 3}});
}

TEST(FastBodyReports, RicochetIsATouchAHitAndALoad) {
  for (const bool wall_first : {false, true}) {
    World world = reporting(weightless_world());
    BodyId wall = wall_first ? add_thin_wall(world, 5.01) : BodyId{};
    const BodyId ball = add(world, Sphere{0.05F}, {.velocity = {200, 20, 0}, .mass = 2.0F, .material = elastic});
    if (!wall_first) wall = add_thin_wall(world, 5.01);
    Touches touches;
    watch(world, touches, 2);
    ASSERT_EQ(touches.hits.size(), 1U);
    EXPECT_EQ(touches.starts, 1U);
    EXPECT_NEAR(touches.hits[0].speed, 200, 0.1);
    EXPECT_TRUE(is_close(touches.hits[0].point, {5, 0.495, 0}, 0.005));
    EXPECT_TRUE(is_close(touches.hits[0].normal, {wall_first ? -1.0F : 1.0F, 0, 0}, 1e-3));
    EXPECT_TRUE(is_close(contact_load(world, ball).force * frame, {-800, 0, 0}, 1));
    EXPECT_TRUE(is_close(contact_load(world, wall).torque * frame, {0, 0, -800 * 0.495F}, 4));
    ASSERT_EQ(contact_points(world).size(), 1U);
    EXPECT_EQ(wall_first ? contact_points(world)[0].material_a : contact_points(world)[0].material_b, 3U);
    watch(world, touches, 1);
    EXPECT_EQ(touches.ends, 1U);
    EXPECT_EQ(contact_load(world, ball).force, Vec3{});
  }
}

TEST(FastBodyReports, AccountForTheMomentumOfBodiesThatRattleInABin) {
  World world = reporting(awake_world());
  add_bin(world, 2, 400);
  Random random(13);
  const std::array shapes{world.add_shape(Sphere{0.1F}), world.add_shape(Box{{0.1F, 0.1F, 0.1F}})};
  std::vector<BodyId> bodies;
  for (const Position& point : lattice(3, 2, 1)) {
    bodies.push_back(world.add_body({.shape = shapes[bodies.size() % 2],
                                     .position = point,
                                     .orientation = random.orientation(),
                                     .velocity = vector_cast<float>(random.in_box({150, 30, 150})),
                                     .material = {.friction = 0.1F, .restitution = 0.9F},
                                     .bullet = bodies.size() % 3 == 0}));
  }
  Touches touches;
  for (int step = 0; step < 30 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    EXPECT_EQ(expect_balanced_step(world, bodies), 0);
    touches.read(world);
    EXPECT_EQ(touches.open, pairs_with_points(world));
  }
  EXPECT_GT(touches.hits.size(), 50U);
}

TEST(FastBodyReports, BulletWakesASleeperWithoutEndingItsRest) {
  World world = reporting(sleepy_world());
  const BodyId floor = add_floor(world);
  const BodyId cube = add_stack(world, 1)[0];
  Touches touches;
  watch(world, touches, 60);
  ASSERT_FALSE(world.is_awake(cube));
  const BodyId bullet =
      add(world, Sphere{0.02F}, {.position = {-7, 0.5, 0}, .velocity = {300, 0, 0}, .mass = 0.01F, .bullet = true});
  watch(world, touches, 2);
  EXPECT_THAT(copy_of(body_events(world).woken), testing::ElementsAre(cube));
  ASSERT_EQ(touches.hits.size(), 1U);
  EXPECT_TRUE(touches.hits[0].a == cube && touches.hits[0].b == bullet);
  EXPECT_NEAR(touches.hits[0].speed, 300, 1);
  watch(world, touches, 5);
  EXPECT_TRUE(touches.open.contains({floor, cube}));
  EXPECT_EQ(touches.starts, 2U);
}

TEST(FastBodyReports, FilteredWallAndSensorStopNothing) {
  World world = reporting(weightless_world());
  const BodyId ball = add(world, Sphere{0.05F}, {.velocity = {600, 0, 0}, .bullet = true});
  world.set_filter(add_thin_wall(world, 2), {.mask = 0});
  world.set_sensor(add_thin_wall(world, 4), true);
  world.set_pair_enabled(add_thin_wall(world, 6), ball, false);
  world.step(frame);
  EXPECT_NEAR(world.position(ball).x, 10, 1e-3);
  EXPECT_TRUE(contact_points(world).empty());
}

TEST(FastBodyReports, HitsThatFindNoMemoryComeLater) {
  int late = 0;
  for (long k = 0; k < 100; ++k) {
    SCOPED_TRACE(k);
    TestMemory memory;
    World world = reporting(World({.gravity = {}, .sleep = false, .threads = 1, .memory = &memory}));
    add_thin_wall(world, 5);
    for (const Position& point : lattice(1, 30, 1)) {
      add(world, Sphere{0.05F}, {.position = point, .velocity = {200, 0, 0}, .material = elastic});
    }
    Touches touches;
    watch(world, touches, 1);
    memory.fail_after(k);
    try {
      watch(world, touches, 1);
    } catch (const std::bad_alloc&) {
      watch(world, touches, 1);
    }
    memory.fail_after(-1);
    late += totals(world).momentum.x < 0 && touches.hits.empty() ? 1 : 0;
    watch(world, touches, 4);
    EXPECT_EQ(touches.hits.size(), 30U);
    EXPECT_EQ(touches.starts, 30U);
    EXPECT_EQ(touches.ends, 30U);
  }
  EXPECT_GT(late, 0);
}

}  // namespace
}  // namespace scree
