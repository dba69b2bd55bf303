// Point velocities, bounds, one body's contacts, and reading back what was set.
#include <gmock/gmock.h>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using testing::ElementsAre;

TEST(Reading, PointVelocityIsTheRateAtWhichThePointMoves) {
  World world = weightless_world();
  const BodyId body = add(world, Box{},
                          {.position = {1e6, 2, 3},
                           .velocity = {1, 2, 3},
                           .angular_velocity = {3, -1, 2},
                           .centre_of_mass = Vec3{0.2F, -0.3F, 0.1F}});
  const auto corner = [&] { return world.position(body) + widen(rotate(world.orientation(body), {0.5F, 0.5F, 0.5F})); };
  const Position start = corner();
  const Vec3 velocity = world.point_velocity(body, start);
  world.step(1e-3F);
  EXPECT_TRUE(is_close(velocity, vector_cast<float>((corner() - start) * 1e3), 0.01));
}

// A plane that just touches a box's face touches the body too, which a shape cast finds by other means.
TEST(Reading, BoundsAreTightAroundEveryConvexShape) {
  World world = weightless_world();
  add_specimens(world);
  world.add_shape(Cylinder{0.5F, 0.01F});
  world.add_shape(Cone{0.2F, 0.6F});
  world.add_shape(Ellipsoid{{0.6F, 0.1F, 0.3F}});
  const std::vector<ShapeId> shapes = world.shapes();
  const ShapeId slab = world.add_shape(Box{{2, 2, 2}});
  tools::Random random(2);
  for (const ShapeId shape : shapes) {
    const Position place = random.in_ball() * 1e4;
    const BodyId body = world.add_body({.shape = shape, .position = place, .orientation = random.orientation()});
    const auto [low, high] = world.bounds(body);
    for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
      const auto reach = [&](const Vec3& side) {
        return 3 - cast_shape(world, {{slab, place + widen(side) * 5.0}, -side}).value_or(Hit{}).distance;
      };
      EXPECT_NEAR(dot(high - place, widen(axis)), reach(axis), 1e-3) << shape.index;
      EXPECT_NEAR(dot(place - low, widen(axis)), reach(-axis), 1e-3) << shape.index;
    }
    world.remove_body(body);
  }
}

TEST(Reading, BoundsOfPlanesMeshesAndPoints) {
  World world = weightless_world();
  constexpr double endless = std::numeric_limits<double>::infinity();
  const WorldBox wall = world.bounds(add(world, Plane{{-1, 0, 0}, 2}, {.motion = Motion::Static}));
  EXPECT_NEAR(wall.low.x, -2, 1e-6);
  EXPECT_EQ(wall.low.y, -endless);
  EXPECT_EQ(wall.high, (Position{endless, endless, endless}));
  const Mesh sheet{{{1, 2, 3}, {4, 2, 3}, {1, 5, 9}}, {{0, 1, 2}}};
  const WorldBox mesh = world.bounds(add(world, sheet, {.motion = Motion::Static, .position = {10, 0, 0}}));
  EXPECT_TRUE(is_close(mesh.low, {11, 2, 3}, 1e-5));
  EXPECT_TRUE(is_close(mesh.high, {14, 5, 9}, 1e-5));
  const WorldBox point = world.bounds(world.add_body({.position = {1, 2, 3}, .mass = 1.0F, .particle = true}));
  EXPECT_EQ(point.low, (Position{1, 2, 3}));
  EXPECT_EQ(point.high, point.low);
}

TEST(Reading, OneBodysContactsAreThoseThatNameIt) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  add_bin(world, 3, 4);
  const std::vector<BodyId> sleepers = add_stack(world, 2, {2.4, 0, 2.4});
  run(world, 60);
  ASSERT_FALSE(world.is_awake(sleepers[0]));
  const auto specimens = add_specimens(world);
  for (const Position& point : lattice(2, 5, 1.6))
    world.add_body({.shape = specimens[world.body_count() % specimen_count].shape, .position = point});
  std::size_t compared = 0;
  for (int round = 0; round < 12; ++round) {
    run(world, 10);
    if (round % 4 == 3) {
      world.remove_body(contact_points(world).back().b);
      add(world, Sphere{}, {.position = {0, 9, 0}});
    }
    for (const BodyId body : world.bodies()) {
      const std::vector<ContactPoint> own = contact_points(world, body);
      std::size_t next = 0;
      for (const ContactPoint& point : contact_points(world)) {
        if (point.a != body && point.b != body) continue;
        ASSERT_LT(next, own.size());
        EXPECT_TRUE(own[next].a == point.a && own[next].b == point.b && own[next].point_a == point.point_a);
        ++next;
      }
      EXPECT_EQ(next, own.size());
      compared += next;
    }
  }
  EXPECT_GT(compared, 500U);
}

TEST(Reading, WhatWasSetCanBeRead) {
  World world = sleepy_world();
  const ShapeId gone = world.add_shape(Sphere{});
  const ShapeId mesh =
      world.add_shape(Mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}});
  const ShapeId box = world.add_shape(Box{});
  world.add_body({.shape = mesh});
  world.add_body({.mass = 1.0F, .particle = true});
  world.remove_shape(gone);
  EXPECT_THAT(world.shapes(), ElementsAre(mesh, box));
  EXPECT_TRUE(world.contains_shape(box) && !world.contains_shape(gone));

  world.define_material({.friction = 2, .id = 9});
  world.define_material({.id = 4});
  EXPECT_THAT(world.materials(), ElementsAre(Material{.id = 4}, Material{.friction = 2, .id = 9}));
  world.set_pair_material(9, 4, elastic);
  EXPECT_EQ(world.pair_material(4, 9), elastic);
  EXPECT_EQ(world.pair_material(4, 4), std::nullopt);

  EXPECT_FALSE(world.is_tracing() || force_field(world));
  world.set_tracing(true);
  set_force_field(world, [](const FieldSample&) {});
  EXPECT_TRUE(world.is_tracing() && force_field(world));
}

}  // namespace
}  // namespace scree
