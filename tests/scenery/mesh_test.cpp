#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scene/random.hpp"
#include "scenery/grounds.hpp"

namespace scree {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr BodyDefinition scenery{.motion = Motion::Static};

/// Level at y = 0, 30 m long in x.
void add_runway(World& world, int kind) {
  const HeightField field = height_field(300, 30, 0.1F);
  Compound tiles;
  const ShapeId tile = world.add_shape(Box{{0.25F, 0.25F, 0.25F}});
  for (int x = -30; x < 30; ++x) {
    for (int z = -3; z < 3; ++z)
      tiles.children.push_back({tile, Vec3{static_cast<float>(x) + 0.5F, -0.5F, static_cast<float>(z) + 0.5F} / 2});
  }
  kind == 0 ? add(world, soup_of(field), scenery) : kind == 1 ? add(world, field, scenery) : add(world, tiles, scenery);
}

TEST(Meshes, NothingHopsOnInnerEdges) {
  for (int kind = 0; kind < 3; ++kind) {
    World world = awake_world();
    std::vector<Specimen> specimens = add_every_specimen(world);
    specimens.push_back({"cube", world.add_shape(Box{}), 0.5});
    add_runway(world, kind);
    for (const Specimen& specimen : specimens) {
      const bool rolls = &specimen == specimens.data() || std::string(specimen.name).ends_with("roller");
      const BodyId body =
          world.add_body({.shape = specimen.shape,
                          .position = {-13, specimen.half_height, 0.02},
                          .orientation = specimen.lying,
                          .velocity = {10, 0, 0},
                          .angular_velocity = {0, 0, rolls ? static_cast<float>(-10 / specimen.half_height) : 0},
                          .material = rolls ? Material{} : ice});
      // The body first sinks to its resting depth, as it would on a plane.
      run(world, 6);
      float hop = 0;
      for (int step = 0; step < 144; ++step) {
        world.step(frame);
        hop = std::max(hop, std::abs(world.velocity(body).y));
      }
      // A custom shape's line of contact is found by sampling, and wavers by a millimetre.
      EXPECT_LT(hop, std::string(specimen.name) == "custom roller" ? 0.02 : 0.01)
          << specimen.name << " on runway " << kind;
      EXPECT_NEAR(world.velocity(body).x, 10, 0.05) << specimen.name << " on runway " << kind;
      world.remove_body(body);
    }
  }
}

TEST(Meshes, TiltedMeshActsAsThePlaneDoes) {
  World world = awake_world();
  const Quat tilt = axis_angle({0, 1, 0}, 0.4F) * axis_angle({0, 0, 1}, -35 * degree);
  Mesh mesh = soup_of(height_field(60, 20, 0.3F));
  for (Vec3& vertex : mesh.vertices) vertex = rotate(tilt, vertex);
  add(world, mesh, {.motion = Motion::Static, .position = {1e6, 0, -1e6}});
  const BodyId slab =
      add(world, Box{{0.5F, 0.1F, 0.5F}},
          {.position = Position{1e6, 0, -1e6} + vector_cast<double>(rotate(tilt, {-6, 0.1F, 0})), .orientation = tilt});
  run(world, 240);
  EXPECT_NEAR(length(world.velocity(slab)), 4 * 0.805, 4 * 0.008);
}

TEST(Meshes, BallInAFacetedBowlKeepsItsEnergy) {
  World world = awake_world();
  add(world, height_field(80, 20, 0.1F, [](float x, float) { return x * x / 8; }),
      {.motion = Motion::Static, .material = ice});
  const BodyId ball = add(world, Sphere{0.3F}, {.position = {0, 0.3, 0.03}, .velocity = {4, 0, 0}});
  double highest = 0;
  for (int step = 0; step < 100; ++step) {
    world.step(frame);
    highest = std::max(highest, world.position(ball).y - 0.3);
  }
  // Each crease is a small inelastic impact, which takes sin² 1.4° of the energy.
  EXPECT_LE(highest, 16 / (2 * g));
  EXPECT_GT(highest, 0.94 * 16 / (2 * g));
  EXPECT_NEAR(world.position(ball).z, 0.03, 1e-3);
}

TEST(Meshes, WallsPillarsAndStepsStopWhatSlidesIntoThem) {
  for (const Vec3& half : {Vec3{0.2F, 1, 3}, Vec3{0.1F, 1, 0.1F}, Vec3{1, 0.05F, 3}}) {
    for (const float turn : {0.0F, 45.0F}) {
      World world = awake_world();
      Mesh mesh = soup_of(height_field(20, 12, 0.5F));
      const Mesh obstacle = box_mesh(half);
      const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
      for (const Vec3& v : obstacle.vertices)
        mesh.vertices.push_back(rotate(axis_angle({0, 1, 0}, half.z < 1 ? turn * degree : 0), v) +
                                Vec3{half.x, half.y, 0});
      for (const auto& [a, b, c] : obstacle.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
      add(world, mesh, {.motion = Motion::Static, .material = ice});
      const BodyId slab = add(world, Box{{0.5F, 0.05F, 0.5F}}, {.position = {-2, 0.05, 0}, .velocity = {3, 0, 0}});
      run(world, 60);
      EXPECT_NEAR(world.position(slab).x, half.z < 1 && turn > 0 ? -0.4 - 0.1 * std::numbers::sqrt2 : -0.5, 0.02)
          << half.x << ", " << turn;
      EXPECT_NEAR(world.position(slab).y, 0.05, 2e-3);
    }
  }
}

TEST(Meshes, PlankRestsAcrossTwoRidgesAndALadderLeansOnAShelf) {
  World world = awake_world();
  add(world, height_field(4, 4, 1, [](float x, float) { return std::abs(x) == 1 ? 1.0F : 0.0F; }), scenery);
  const BodyId plank = add(world, Box{{1.5F, 0.05F, 0.3F}}, {.position = {0.1, 1.2, 0.2}});
  const BodyId ball = add(world, Sphere{0.25F}, {.position = {0, 0.5, 1.2}});

  add_floor(world, {.friction = 2});
  add(world, soup_of(height_field(1, 1, 4)), {.motion = Motion::Static, .position = {22, 1.2, 0}});
  const Quat lean = axis_angle({0, 0, 1}, -45 * degree);
  const Position start =
      Position{20, 1.2, 0} + vector_cast<double>(rotate(lean, {-0.05F, 1 - 1.2F * std::numbers::sqrt2_v<float>, 0}));
  const BodyId ladder = add(world, Box{{0.05F, 1, 0.3F}}, {.position = start, .orientation = lean});
  run(world, 300);
  EXPECT_LT(length(world.position(plank) - Position{0.1, 1.05, 0.2}), 2e-3);
  EXPECT_NEAR(world.position(ball).y, 0.25 * std::numbers::sqrt2, 1e-3);
  EXPECT_LT(length(world.position(ladder) - start), 0.02);
  for (const BodyId body : {plank, ball, ladder}) EXPECT_LT(length(world.velocity(body)), 1e-3);
}

TEST(Meshes, SliversAndDegenerateTrianglesDoNoHarm) {
  World world = awake_world();
  Mesh mesh = soup_of(height_field(20, 4, 1));
  tools::Random random(8);
  for (int i = 0; i < 400; ++i) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    const Vec3 at = vector_cast<float>(random.in_box({9, 0, 0}));
    const Vec3 noise = vector_cast<float>(random.in_ball()) * (i % 2 == 0 ? 2e-6F : 0);
    mesh.vertices.insert(mesh.vertices.end(), {at + Vec3{0, 0, -1}, at + noise, at + Vec3{0, 0, 1}});
    mesh.triangles.insert(mesh.triangles.end(), {{first, first + 1, first + 2}, {first, first, first + 1}});
  }
  add(world, mesh, {.motion = Motion::Static, .material = ice});
  const std::array bodies{add(world, Sphere{0.3F}, {.position = {-9, 0.3, 0.5}, .velocity = {8, 0, 0}}),
                          add(world, Box{{0.3F, 0.3F, 0.3F}}, {.position = {-9, 0.3, -0.5}, .velocity = {8, 0, 0}})};
  run(world, 120);
  for (const BodyId body : bodies) EXPECT_LT(length(world.velocity(body) - Vec3{8, 0, 0}), 0.01);
}

TEST(Meshes, EachTriangleHasItsOwnMaterial) {
  World world = awake_world();
  HeightField field = height_field(40, 4, 1);
  field.materials = {ice, {.friction = 0.6F}, elastic};
  for (std::size_t triangle = 0; triangle < 320; ++triangle)
    field.triangle_materials.push_back(triangle >= 240 ? 2 : triangle % 80 >= 40 ? 1 : 0);
  add(world, field, scenery);
  const BodyId slab = add(world, Box{{0.1F, 0.05F, 0.1F}}, {.position = {-6, 0.05, -1}, .velocity = {6, 0, 0}});
  const BodyId ball = add(world, Sphere{0.2F}, {.position = {0, 1.2, 1.5}});
  run(world, 54);
  EXPECT_NEAR(world.velocity(slab).x, 6, 1e-3);
  EXPECT_NEAR(world.position(ball).y, 1.2, 0.02);
  run(world, 120);
  EXPECT_NEAR(world.position(slab).x, 36 / (2 * 0.6 * g), 0.15);
}

TEST(Meshes, BothSidesCollideAndAHoleLetsBodiesThrough) {
  World world = awake_world();
  HeightField field = height_field(10, 10, 1);
  field.heights[5 * 11 + 5] = NAN;
  add(world, field, scenery);
  const BodyId faller = add(world, Sphere{0.3F}, {.position = {0, 1, 0}});
  const BodyId balloon = add(world, Box{}, {.position = {3, -2, 3}, .gravity_scale = -1});
  run(world, 90);
  EXPECT_NEAR(world.velocity(faller).y, -1.5 * g, 1e-3);
  EXPECT_NEAR(world.position(balloon).y, -0.5, 1e-3);
}

TEST(Meshes, KinematicMeshCarriesAndWakesItsLoad) {
  World world = sleepy_world();
  const BodyId deck = add(world, soup_of(height_field(8, 8, 1)), {.motion = Motion::Kinematic});
  const std::vector<BodyId> stack = add_stack(world, 2, {2, 0, 0});
  run(world, 90);
  ASSERT_FALSE(world.is_awake(stack[1]));
  world.set_state(deck, {.velocity = {0, 0.5F, 0}, .angular_velocity = {0, pi / 16, 0}});
  run(world, 480);
  EXPECT_LT(length(world.position(stack[1]) - Position{0, 5.5, -2}), 0.1);
}

TEST(Meshes, MixedPileStaysOnRoughGroundWithTheSameBitsEverywhere) {
  const auto pour = [](int threads, Isa isa, int steps) {
    World world({.threads = threads, .isa = isa});
    const auto height = [](float x, float z) {
      return (x * x + z * z) / 20 + 0.1F * (std::abs(x - std::round(x)) + std::abs(z - std::round(z)));
    };
    add(world, height_field(80, 80, 0.5F, height), scenery);
    const std::vector<Specimen> specimens = add_every_specimen(world);
    tools::Random random(4);
    std::vector<BodyId> bodies;
    for (const Position& point : lattice(10, 3, 1.6)) {
      bodies.push_back(world.add_body({.shape = specimens[random.below(specimens.size())].shape,
                                       .position = point + Position{0, 6, 0},
                                       .orientation = random.orientation(),
                                       .velocity = {0, -15, 0},
                                       .bullet = bodies.size() % 16 == 0}));
    }
    run(world, steps);
    for (const BodyId body : bodies) {
      const Vec3 p = vector_cast<float>(world.position(body));
      EXPECT_GT(p.y, height(p.x, p.z) + 0.05);
      if (steps > 300) {
        EXPECT_LT(length(world.velocity(body)), 3);
      }
    }
    return world.state_hash();
  };
  const std::uint64_t hash = pour(1, Isa::Auto, 45);
  EXPECT_EQ(pour(3, Isa::Auto, 45), hash);
  EXPECT_EQ(pour(2, Isa::Baseline, 45), hash);
  pour(1, Isa::Auto, 480);
}

TEST(Meshes, FastWheelRollsWithoutHopping) {
  for (const float speed : {40.0F, 80.0F, 90.0F}) {
    World world = awake_world();
    add(world, height_field(101, 11, 1), scenery);
    const BodyId wheel = add(world, Cylinder{0.3F, 0.12F},
                             {.position = {-48, 0.3, 0},
                              .orientation = axis_angle({1, 0, 0}, pi / 2),
                              .velocity = {speed, 0, 0},
                              .angular_velocity = {0, 0, -speed / 0.3F}});
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      ASSERT_NEAR(world.position(wheel).y, 0.3, 1e-3) << speed;
    }
  }
}

TEST(Meshes, BadOnesAreRefusedByName) {
  World world = awake_world();
  const auto refusal_of = [&](const auto& shape) { return refusal([&] { world.add_shape(shape); }); };
  const std::vector<Vec3> corners{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
  EXPECT_THAT(refusal_of(Mesh{}), StartsWith("triangles:"));
  EXPECT_THAT(refusal_of(Mesh{corners, {{0, 1, 1}}}), HasSubstr("area"));
  EXPECT_THAT(refusal_of(Mesh{corners, {{0, 1, 2}, {0, 1, 3}}}), StartsWith("triangles[1]: names vertex 3"));
  EXPECT_THAT(refusal_of(Mesh{{{0, 0, 0}, {1, NAN, 0}, {0, 0, 1}}, {{0, 1, 2}}}), StartsWith("vertices[1]"));
  EXPECT_THAT(refusal_of(Mesh{corners, {{0, 1, 2}}, {ice}, {1}}), StartsWith("triangle_materials[0]"));
  EXPECT_THAT(refusal_of(Mesh{corners, {{0, 1, 2}}, {{.friction = -1}}}), StartsWith("materials[0].friction"));
  EXPECT_THAT(refusal_of(HeightField{.columns = 1, .rows = 2}), StartsWith("columns:"));
  EXPECT_THAT(refusal_of(HeightField{.columns = 1U << 31U, .rows = 1U << 31U}), HasSubstr("at most"));
  EXPECT_THAT(refusal_of(HeightField{2, 2, {0, 0, 0}}), StartsWith("heights: has 3"));
  EXPECT_THAT(refusal_of(HeightField{2, 2, {0, 0, INFINITY, 0}}), StartsWith("heights[2]"));
  const ShapeId field = world.add_shape(height_field(1, 1, 1));
  EXPECT_THAT(refusal_of(Compound{{{field}}}), StartsWith("children[0].shape"));
}

}  // namespace
}  // namespace scree
