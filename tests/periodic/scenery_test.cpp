// Static and kinematic bodies that span a periodic box, or cross its faces.
#include <gtest/gtest.h>

#include "periodic/boxes.hpp"

namespace scree {
namespace {

constexpr float floor_side = 16 * mm;
const PeriodicBox chute = cube_of(floor_side, {true, false, true});

enum class Floor : std::uint8_t { Plane, Slab, VastSlab, Mesh, HeightField, Tiles };
constexpr std::array all_floors{Floor::Plane, Floor::Slab,        Floor::VastSlab,
                                Floor::Mesh,  Floor::HeightField, Floor::Tiles};

/// Its top is at y = 0, and one of its corners at `corner`.
void add_periodic_floor(World& world, Floor floor, const Material& material, const Position& corner = {}) {
  constexpr float half = floor_side / 2;
  const auto place = [&](const auto& shape, const Position& at) {
    add(world, shape, {.motion = Motion::Static, .position = corner + at, .material = material});
  };
  if (floor == Floor::Plane) place(Plane{}, {});
  if (floor == Floor::Slab) place(Box{{half, mm, half}}, {half, -mm, half});
  if (floor == Floor::VastSlab) place(Box{{0.5F, mm, 0.5F}}, {0, -mm, 0});
  if (floor == Floor::Mesh) {
    place(Mesh{.vertices = {{}, {floor_side, 0, 0}, {floor_side, 0, floor_side}, {0, 0, floor_side}},
               .triangles = {{0, 2, 1}, {0, 3, 2}}},
          {});
  }
  if (floor == Floor::HeightField) place(HeightField{3, 3, std::vector<float>(9), half, half}, {half, 0, half});
  for (const Position& point : floor == Floor::Tiles ? lattice(4, 1, floor_side / 4) : std::vector<Position>())
    place(Box{{half / 4, mm, half / 4}}, {point.x + half, -mm, point.z + half});
}

TEST(PeriodicScenery, BodiesSlideAndRollAcrossEveryFloorAsOnAPlane) {
  for (const Floor floor : all_floors) {
    for (const Position& corner : {Position{}, Position{0.0537, 0, -0.0211}}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(floor) << " at " << corner);
      World world = periodic(awake_world(), chute);
      add_periodic_floor(world, floor, {.friction = 1}, corner);
      const Vec3 velocity{0.08F, 0, 0.05F};
      const BodyId cube =
          add(world, Box{{mm, mm, mm}}, {.position = {0, mm, 0}, .velocity = velocity, .material = ice});
      const BodyId ball = add(world, Sphere{mm},
                              {.position = {8.0 * mm, mm, 5.0 * mm},
                               .velocity = velocity,
                               .angular_velocity = Vec3{velocity.z, 0, -velocity.x} / mm});
      double error = 0;
      for (int step = 0; step < 150; ++step) {
        world.step(4e-3F);
        for (const BodyId body : {cube, ball}) error = worse(error, std::abs(world.position(body).y - mm));
      }
      EXPECT_LT(error, 0.04 * mm);
      for (const BodyId body : {cube, ball}) EXPECT_TRUE(is_close(world.velocity(body), velocity, 2e-3));
    }
  }
}

TEST(PeriodicScenery, EveryShapeRestsOnTheCornerOfEveryFloorWithItsWeight) {
  for (const Floor floor : all_floors) {
    for (std::size_t shape = 0; shape < grain_shape_count; ++shape) {
      SCOPED_TRACE(testing::Message() << shape << " on " << static_cast<int>(floor));
      World world = periodic(awake_world(), chute);
      set_reports(world, {.contacts = true});
      add_periodic_floor(world, floor, {});
      const BodyId body =
          world.add_body({.shape = add_grain_shapes(world, 2 * mm)[shape], .position = {1e-5, 0, -2e-5}});
      const double height = -world.bounds(body).low.y;
      world.set_pose(body, world.position(body) + Position{0, height, 0}, {});
      const Position start = world.position(body);
      run(world, 12, 2e-3F);
      const float weight = world.mass_properties(body).mass * g;
      EXPECT_NEAR(contact_load(world, body).force.y, weight, 0.02 * weight);
      EXPECT_TRUE(is_close(periodic_offset(world, start, world.position(body)), {}, 0.02 * mm));
    }
  }
}

TEST(PeriodicScenery, AFastBeadBouncesOffEveryFloorSeveralBoxesAway) {
  for (const Floor floor : all_floors) {
    // The second lands on the box's corner.
    for (const double x : {3.0 * mm, 0.0}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(floor) << " from " << x);
      World world = periodic(weightless_world(), chute);
      add_periodic_floor(world, floor, elastic);
      const BodyId bead =
          add(world, Sphere{mm / 2}, {.position = {x, 16.5 * mm, 0}, .velocity = {6, -2, -4}, .material = elastic});
      world.step(frame);
      EXPECT_TRUE(is_close(world.velocity(bead), {6, 2, -4}, 0.02));
      EXPECT_NEAR(world.position(bead).y, 2 * frame - 15.5 * mm, 0.1 * mm);
    }
  }
}

TEST(PeriodicScenery, ABulletStrikesTheImageOfADistantBall) {
  World world = periodic(weightless_world(), cube_of(1));
  const BodyId target = add(world, Sphere{0.01F}, {.position = {0.5, 0.35, 0.5}, .material = elastic});
  // It rises by 0.1 m in each length of the box, and so passes the ball twice before it meets it head on.
  const Vec3 velocity{200, 20, 0};
  const BodyId bullet =
      add(world, Sphere{0.01F}, {.position = {0, 0.1, 0.5}, .velocity = velocity, .material = elastic, .bullet = true});
  world.step(frame);
  EXPECT_TRUE(is_close(world.velocity(target), velocity, 1));
  EXPECT_TRUE(is_close(world.velocity(bullet), {}, 1));
}

TEST(PeriodicScenery, ABallSitsInTheHollowOfFixedGrainsAtFourCorners) {
  World world = periodic(sleepy_world(), chute);
  for (const Position& point : lattice(8, 1, 2.0 * mm))
    add(world, Sphere{mm}, {.motion = Motion::Static, .position = {point.x + 8.0 * mm, 0, point.z + 8.0 * mm}});
  const BodyId ball =
      add(world, Sphere{mm}, {.position = {0.1 * mm, 2.0 * mm, -0.2 * mm}, .material = {.friction = 0}});
  run(world, 60);
  EXPECT_TRUE(is_close(periodic_offset(world, {0, std::sqrt(2.0) * mm, 0}, world.position(ball)), {}, 0.03 * mm));
  EXPECT_FALSE(world.is_awake(ball));
}

TEST(PeriodicScenery, AKinematicSlabAsLongAsTheBoxCarriesABlockRoundIt) {
  for (const bool by_targets : {false, true}) {
    World world = periodic(awake_world(), chute);
    const Vec3 velocity{0.05F, 0, 0};
    const BodyId slab = add(world, Box{{floor_side / 2, mm, floor_side / 2}},
                            {.motion = Motion::Kinematic, .position = {0, -mm, 0}, .velocity = velocity});
    const BodyId block = add(world, Box{{mm, mm, mm}}, {.position = {floor_side / 2, mm, 0}, .velocity = velocity});
    for (int step = 1; step <= 200; ++step) {
      if (by_targets) world.set_target_pose(slab, {0.05 * 4e-3 * step, -mm, 0}, {});
      world.step(4e-3F);
    }
    EXPECT_NEAR(world.position(slab).x, 8.0 * mm, 0.001 * mm);
    EXPECT_TRUE(is_close(periodic_offset(world, {0, mm, 0}, world.position(block)), {}, 0.04 * mm));
  }
}

TEST(PeriodicScenery, TheStressInABedIsItsWeightTimesItsHeightAwakeOrAsleep) {
  World world = periodic(sleepy_world(), chute);
  add_periodic_floor(world, Floor::Mesh, {});
  std::vector<BodyId> grains;
  for (const Position& point : lattice(2, 3, 2.0 * mm)) {
    const Position place{point.x * 4 + 4.0 * mm, point.y, point.z * 4 + 4.0 * mm};
    grains.push_back(point.x > 0 ? add(world, Sphere{mm}, {.position = place})
                                 : add(world, Box{{mm, mm, mm}}, {.position = place}));
  }
  world.step(1e-3F);
  EXPECT_FALSE(periodic_stress(world));
  set_reports(world, {.contacts = true});
  double expected = 0;
  for (const BodyId grain : grains)
    expected += world.mass_properties(grain).mass * g * world.position(grain).y / volume_of(world);
  run(world, 15, 1e-3F);
  ASSERT_EQ(count_awake(world, grains), grains.size());
  EXPECT_NEAR(periodic_stress(world)->total().yy, expected, 0.02 * expected);
  run(world, 200, 1e-3F);
  ASSERT_EQ(count_awake(world, grains), 0U);
  EXPECT_NEAR(periodic_stress(world)->total().yy, expected, 0.01 * expected);
}

}  // namespace
}  // namespace scree
