// Dynamic meshes, and meshes in compounds.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "scenery/vessels.hpp"

namespace scree {
namespace {

constexpr BodyDefinition fixed{.motion = Motion::Static};
constexpr int ground_count = 7;

/// Each is level at y = 0.
void add_ground(World& world, int kind) {
  if (kind == 0) add_floor(world);
  if (kind == 1) add(world, Box{{500, 0.5F, 500}}, {.motion = Motion::Static, .position = {30, -0.5, 0}});
  if (kind == 2) add(world, soup_of(height_field(1, 1, 2000)), fixed);
  if (kind == 3) add(world, height_field(300, 300, 0.03F), fixed);
  if (kind == 4) add(world, box_mesh({20, 0.001F, 20}), {.motion = Motion::Static, .position = {0, -0.001, 0}});
  if (kind == 5) add(world, Cylinder{20, 0.5F}, {.motion = Motion::Static, .position = {0, -0.5, 0}});
  if (kind == 6) {
    const ShapeId sheet =
        world.add_shape(joined({}, soup_of(height_field(4, 4, 10)), {}, axis_angle({1, 0, 0}, pi / 2)));
    add(world, Compound{{{sheet, {0, 1, 0}, axis_angle({1, 0, 0}, pi / 2)}}},
        {.motion = Motion::Static, .position = {0, -1, 0}});
  }
}

double lowest_point(const World& world, BodyId body, const Mesh& mesh) {
  float lowest = INFINITY;
  for (const Vec3& vertex : mesh.vertices) lowest = std::min(lowest, rotate(world.orientation(body), vertex).y);
  return world.position(body).y + lowest;
}

TEST(MeshBodies, AMugHoldsABallOnAnyGroundAndSleeps) {
  for (int kind = 0; kind < ground_count; ++kind) {
    World world = sleepy_world();
    add_ground(world, kind);
    const BodyId cup = add(world, scrambled(mug()), {.position = {0, 0.02, 0}});
    const BodyId ball = add(world, Sphere{0.02F}, {.position = {0.005, 0.3, 0}});
    run(world, 120);
    EXPECT_NEAR(world.position(cup).y, 0, 2e-4) << kind;
    EXPECT_NEAR(world.position(ball).y, 0.024, 4e-4) << kind;
    EXPECT_FALSE(world.is_awake(cup)) << kind;
    EXPECT_FALSE(world.collides_as_hull(cup));
  }
}

TEST(MeshBodies, ThrownOnesNeitherPassThroughAThinFloorNorStickInIt) {
  const std::array meshes{mug(), beaker(0), torus(0.04, 0.01), soup_of(height_field(2, 2, 0.05F))};
  for (int kind = 0; kind < ground_count; ++kind) {
    World world = awake_world();
    add_ground(world, kind);
    tools::Random random(7);
    std::vector<BodyId> bodies;
    for (std::size_t i = 0; i < 16; ++i) {
      const float speed = std::array{0.0F, 3.0F, 12.0F, 60.0F}[i / 4];
      bodies.push_back(add(world, meshes[i % 4],
                           {.position = random.in_box({0.5, 0.2, 0.5}) + Position{0, 0.5, 0},
                            .orientation = random.orientation(),
                            .velocity = {0, -speed, 0},
                            .angular_velocity = vector_cast<float>(random.in_ball() * 10.0),
                            .damping = {0, 1},
                            .filter = {.group = -1}}));
    }
    double deepest = 0;
    for (int step = 0; step < 150; ++step) {
      world.step(frame);
      for (std::size_t i = 0; i < bodies.size(); ++i) {
        // One may roll off the smallest ground.
        if (length(world.position(bodies[i])) < 4)
          deepest = std::min(deepest, lowest_point(world, bodies[i], meshes[i % 4]));
      }
    }
    EXPECT_GT(deepest, -0.01) << kind;
    run(world, 150);  // A ring may still be rolling, and hopping on its facets.
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Position place = world.position(bodies[i]);
      if (kind == 3 && std::max(std::abs(place.x), std::abs(place.z)) > 4.4) continue;
      EXPECT_NEAR(lowest_point(world, bodies[i], meshes[i % 4]), 0, 1e-3) << i << " on " << kind;
    }
  }
}

TEST(MeshBodies, ARingThatItsFirstImpactSetsSpinningStaysAboveTheGround) {
  tools::Random random(5);
  World world = awake_world();
  add(world, HeightField{3, 3, std::vector(9, 0.0F), 100, 100}, fixed);
  const ShapeId ring = world.add_shape(torus(0.05, 0.005, 16, 6));
  for (int i = 0; i < 150; ++i) {
    const BodyId body = world.add_body(
        {.shape = ring, .position = {5, 1, 2}, .orientation = random.orientation(), .velocity = {60, -200, 0}});
    run(world, 3);
    EXPECT_GT(world.position(body).y, 0) << i;
    world.remove_body(body);
  }
}

TEST(MeshBodies, OnesThatArePlacedInAMeshFloorComeOutOfIt) {
  for (const Mesh& mesh : {mug(), beaker(0), beaker(0.002)}) {
    for (const double depth : {0.0, 0.003, 0.02}) {
      World world = sleepy_world();
      add_ground(world, 2);
      const BodyId body = add(world, mesh, {.position = {3, -depth, 1}});
      run(world, 60);
      EXPECT_LT(length(world.position(body) - Position{3, 0, 1}), 1e-3) << depth << ", " << mesh.triangles.size();
    }
  }
}

TEST(MeshBodies, OneSlidesOverInnerEdgesWithoutHopping) {
  for (const Mesh& mesh : {mug(), torus(0.04, 0.01)}) {
    World world = awake_world();
    add(world, soup_of(height_field(200, 10, 0.03F)), {.motion = Motion::Static, .material = ice});
    const BodyId body =
        add(world, mesh, {.position = {-2.8, mesh.vertices[0].x > 0 ? 0.01 : 0, 0}, .velocity = {5, 0, 0}});
    run(world, 4);
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      ASSERT_LT(length(world.velocity(body) - Vec3{5, 0, 0}), 0.01);
    }
  }
}

TEST(MeshBodies, CupsNest) {
  for (const double wall : {0.002, 0.0}) {
    for (const float twist : {0.0F, 0.1F}) {
      World world = sleepy_world();
      add_ground(world, 2);
      const ShapeId shape = world.add_shape(beaker(wall, 32));
      std::vector<BodyId> cups;
      for (const float i : {0.0F, 1.0F, 2.0F, 3.0F}) {
        cups.push_back(world.add_body({.shape = shape,
                                       .position = {0.002 * i, 0.06 * i, 0},
                                       .orientation = axis_angle({0, 1, 0}, twist * i),
                                       .material = {.friction = 0.1F}}));
      }
      run(world, 240);
      for (std::size_t i = 1; i < cups.size(); ++i) {
        // A wall that leans by 1 in 5 holds the next cup five times its level thickness higher.
        const double rise = world.position(cups[i]).y - world.position(cups[i - 1]).y;
        EXPECT_NEAR(rise, 5 * wall + 0.001, 0.0015) << wall << ", " << twist;
        EXPECT_FALSE(world.is_awake(cups[i])) << wall << ", " << twist;
      }
    }
  }
}

TEST(MeshBodies, AChainOfRingsHangs) {
  for (const float swing : {0.0F, 1.5F}) {
    World world = sleepy_world();
    const ShapeId ring = world.add_shape(torus(0.05, 0.01, 16, 8));
    const Quat out = axis_angle({0, 0, 1}, swing);
    std::vector<BodyId> links;
    for (int i = 0; i < 7; ++i) {
      const auto place = static_cast<float>(i);
      links.push_back(
          world.add_body({.shape = ring,
                          .motion = i == 0 ? Motion::Static : Motion::Dynamic,
                          .position = vector_cast<double>(rotate(out, {0, -0.075F * place, 0})),
                          .orientation = out * axis_angle({0, 1, 0}, place * pi / 2) * axis_angle({1, 0, 0}, pi / 2),
                          .damping = {2.5F, 2.5F}}));
    }
    run(world, 300);
    for (std::size_t i = 1; i < links.size(); ++i)
      EXPECT_NEAR(length(world.position(links[i]) - world.position(links[i - 1])), 0.08, 0.002) << swing << ", " << i;
    EXPECT_LT(world.position(links.back()).y, -0.46) << swing;
    EXPECT_LT(length(world.velocity(links.back())), 0.02) << swing;
  }
}

TEST(MeshBodies, ABallStaysInTheMugThatItFallsWith) {
  for (const double height : {0.3, 0.5, 1.0, 2.0}) {
    World world = sleepy_world();
    add_floor(world);
    add(world, mug(), {.position = {0, height, 0}});
    const BodyId ball = add(world, Sphere{0.01F}, {.position = {0, height + 0.03, 0}});
    double lowest = height;
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      lowest = std::min(lowest, world.position(ball).y);
    }
    EXPECT_NEAR(lowest, 0.014, 2e-3) << height;
  }
}

TEST(MeshBodies, AWaterWheelTurnsUnderPouredBalls) {
  World world = awake_world();
  Mesh wheel;
  for (int i = 0; i < 8; ++i) {
    const Quat turn = axis_angle({0, 0, 1}, static_cast<float>(i) * pi / 4);
    wheel = joined(wheel, box_mesh({0.25F, 0.01F, 0.2F}), rotate(turn, {0.25F, 0, 0}), turn);
  }
  const BodyId body = add(world, wheel, {.mass = 5});
  add_joint(world, {.second = body, .kind = HingeJoint{{0, 0, 1}}});
  const ShapeId ball = world.add_shape(Sphere{0.03F});
  for (int i = 0; i < 30; ++i) {
    world.add_body({.shape = ball, .position = {0.35, 0.7, 0}, .material = ice});
    run(world, 8);
  }
  // Without friction, balls could not turn the wheel's hull, which is nearly round.
  EXPECT_LT(world.angular_velocity(body).z, -1.5);
}

TEST(MeshBodies, FinelyMeshedOnesStack) {
  World world = sleepy_world();
  add_ground(world, 3);
  const ShapeId shape = world.add_shape(mug(128, 16));
  const BodyId lower = world.add_body({.shape = shape, .position = {0, 0.05, 0}});
  const BodyId upper = world.add_body({.shape = shape, .position = {0.01, 0.2, 0}});
  run(world, 90);
  EXPECT_NEAR(world.position(lower).y, 0, 2e-4);
  EXPECT_NEAR(world.position(upper).y, 0.1, 4e-4);
  EXPECT_FALSE(world.is_awake(upper));
}

/// Mugs with handles, rings and bricks, in a bowl.
World heap(const WorldSettings& settings, float unit = 1) {
  World world(settings);
  const auto scaled = [&](Mesh mesh) {
    for (Vec3& vertex : mesh.vertices) vertex *= unit;
    return world.add_shape(mesh);
  };
  world.add_body({.shape = scaled(lathed({{0, 0}, {0.15, 0}, {0.25, 0.2}, {0.25, 1}}, 16)), .motion = Motion::Static});
  const std::array shapes{
      world.add_shape(Compound{
          {{scaled(mug(12))}, {world.add_shape(Capsule{0.006F * unit, 0.03F * unit}), Vec3{0.043F, 0.05F, 0} * unit}}}),
      scaled(torus(0.04, 0.012, 12, 6)), scaled(beaker(0, 12)), world.add_shape(Box{Vec3{0.03F, 0.01F, 0.02F} * unit})};
  tools::Random random(1);
  for (const Position& point : lattice(2, 4, 0.22)) {
    world.add_body({.shape = shapes[random.below(4)],
                    .position = (point + Position{0, 0.15, 0}) * double{unit},
                    .orientation = random.orientation()});
  }
  return world;
}

TEST(MeshBodies, AHeapSettlesWithTheSameBitsEverywhereAndThroughACheckpoint) {
  World world = heap({.threads = 1});
  run(world, 30);
  std::stringstream file;
  write_checkpoint(file, world);
  World resumed = read_checkpoint(file).world;
  World other = heap({.threads = 3, .isa = Isa::Baseline});
  run(other, 50);
  for (World* each : {&world, &resumed}) {
    run(*each, 20);
    EXPECT_EQ(each->state_hash(), other.state_hash());
  }
  World small = heap({.gravity = {0, -g / 16, 0}, .threads = 1}, 1.0F / 16);
  run(small, 50);
  for (const BodyId body : world.bodies()) EXPECT_EQ(small.position(body) * 16.0, world.position(body));

  run(world, 300);
  for (const BodyId body : world.bodies()) {
    EXPECT_GT(world.position(body).y, -1e-3);
    EXPECT_FALSE(world.is_awake(body));
  }
}

TEST(MeshBodies, QueriesSensorsAndBulletsSeeTheHollow) {
  for (const bool is_child : {false, true}) {
    World world = weightless_world();
    Mesh mesh = mug();
    mesh.materials = {{.id = 7}};
    const ShapeId alone = world.add_shape(mesh);
    const Quat flip = axis_angle({1, 0, 0}, pi);
    const ShapeId shape =
        is_child ? world.add_shape(Compound{{{world.add_shape(Sphere{0.01F}), {1, 0, 0}}, {alone, {0, 1, 0}, flip}}})
                 : alone;
    const BodyId body = world.add_body({.shape = shape,
                                        .position = {0, is_child ? 1.0 : 0, 0},
                                        .orientation = is_child ? flip : Quat{},
                                        .mass = 1e4F});
    const Hit hit = cast_ray(world, {{0.01, 1, 0.003}, {0, -1, 0}}).value();
    EXPECT_NEAR(hit.point.y, 0.004, 1e-5);
    EXPECT_EQ(hit.material, 7U);
    EXPECT_NEAR(hit.normal.y, 1, 1e-5);
    const ShapeId ball = world.add_shape(Sphere{0.02F});
    EXPECT_NEAR(cast_shape(world, {{ball, {0, 1, 0}}, {0, -1, 0}}).value().distance, 0.976, 1e-4);
    EXPECT_NEAR(closest_point(world, {{0, 0.02, 0}}).value().distance, 0.016, 1e-4);
    EXPECT_THAT(overlap_shape(world, {ball, {0, 0.05, 0}}), testing::IsEmpty());
    EXPECT_THAT(overlap_shape(world, {alone, {0.05, 0.05, 0}}), testing::ElementsAre(body));
    EXPECT_THAT(overlap_shape(world, {world.add_shape(torus(0.06, 0.01)), {0, 0.05, 0}}), testing::IsEmpty());

    world.add_body({.shape = ball, .motion = Motion::Static, .position = {0, 0.05, 0}, .sensor = true});
    const BodyId across =
        world.add_body({.shape = ball, .motion = Motion::Static, .position = {0.04, 0.05, 0}, .sensor = true});
    world.step(frame);
    ASSERT_EQ(sensor_events(world).entered.size(), 1U);
    EXPECT_EQ(sensor_events(world).entered[0].sensor, across);
    const BodyId bullet =
        world.add_body({.shape = ball, .position = {0, 1, 0}, .velocity = {0, -200, 0}, .bullet = true});
    world.step(frame);
    EXPECT_NEAR(world.position(bullet).y, 0.024, 1e-3);
  }
}

TEST(MeshBodies, BothMeshesKeepTheirTrianglesMaterials) {
  World world = awake_world();
  Mesh floor = soup_of(height_field(1, 1, 20));
  floor.materials = {ice, {.friction = 0.8F}};
  floor.triangle_materials = {1, 1};
  add(world, floor, fixed);
  Mesh cube = box_mesh({0.5F, 0.2F, 0.5F});
  cube.materials = {ice, ice, {.friction = 0.2F}};
  cube.triangle_materials.assign(12, 2);
  const BodyId body = add(world, cube, {.position = {0, 0.2, 0}, .velocity = {4, 0, 0}});
  run(world, 90);
  EXPECT_NEAR(world.position(body).x, 16 / (2 * 0.4 * g), 0.05);
}

TEST(MeshBodies, OnlyAConvexOneCollidesAsItsHull) {
  World world = awake_world();
  EXPECT_TRUE(world.collides_as_hull(add(world, scrambled(box_mesh({1, 2, 3})))));
  const ShapeId shape = world.add_shape(mug());
  const BodyId body = world.add_body({.shape = shape, .motion = Motion::Static});
  world.set_motion(body, Motion::Dynamic);
  EXPECT_FALSE(world.collides_as_hull(body));
  EXPECT_EQ(world.shape(body), shape);
  const double area = 12 * std::sin(pi / 12);  // of a polygon of 24 sides, over its radius squared
  EXPECT_NEAR(world.mass_properties(body).mass, 1000 * area * (0.04 * 0.04 * 0.1 - 0.036 * 0.036 * 0.096), 1e-5);
  EXPECT_THAT(refusal([&] { world.remove_shape(shape); }), testing::HasSubstr("used by 1 body"));
  world.remove_body(body);
  world.remove_shape(shape);
  EXPECT_THAT(refusal([&] { world.add_body({.shape = shape}); }), testing::HasSubstr("stale"));
}

}  // namespace
}  // namespace scree
