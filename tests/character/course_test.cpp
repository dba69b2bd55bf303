// Walking: floors, walls, corners, ramps, stairs and overlaps.
#include "character/course.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

HeightField flat_field(std::uint32_t samples, float spacing) {
  return {samples, samples, std::vector<float>(std::size_t{samples} * samples), spacing, spacing};
}

/// A strip along x, 6 m wide, through some points (x, y).
Mesh strip(const std::vector<std::array<float, 2>>& profile) {
  Mesh mesh;
  for (const auto& [x, y] : profile) {
    const auto next = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), {{x, y, -3}, {x, y, 3}});
    if (next > 0) mesh.triangles.insert(mesh.triangles.end(), {{next - 2, next - 1, next}, {next - 1, next, next + 1}});
  }
  return mesh;
}

TEST(Walking, FeelsNoSeamsInFloorsOrWalls) {
  for (int kind = 0; kind < 3; ++kind) {
    for (const bool is_physical : {false, true}) {
      SCOPED_TRACE(testing::Message() << kind << " " << is_physical);
      Course course;
      const Position far{kind == 2 ? 1e6 : 0, 0, 0};
      if (kind == 0) {
        for (int i = -2; i < 30; ++i) {
          course.add_block({i * 0.5, -1, -1}, {i * 0.5 + 0.5, 0, 1});
          course.add_block({i * 0.5, 0, radius}, {i * 0.5 + 0.5, 2, 1});
        }
      } else {
        add(course.world, flat_field(241, 0.1F), {.motion = Motion::Static, .position = far});
        add(course.world, flat_field(121, 0.2F),
            {.motion = Motion::Static,
             .position = far + Position{0, 0, radius},
             .orientation = normalized(Quat{1, 0, 0, 1})});
      }
      course.hero.position += far;
      course.hero.settings.material = ice;
      course.hero.forces.set("lean", {{0, 0, 100}});
      (is_physical ? course.hero.physical_velocity : course.hero.controlled_velocity) = {9.7F, 0, 2};
      for (int step = 0; step < 60; ++step) {
        course.advance();
        ASSERT_TRUE(is_close(course.hero.velocity, {9.7F, 0, 0}, 2e-3)) << step;
        ASSERT_TRUE(course.hero.ground);
      }
    }
  }
}

TEST(Walking, SlidesAlongAWallFromTheMomentOfImpact) {
  Course course;
  add_floor(course.world);
  const BodyId wall = course.add_wall({-1, 0, 0}, {1, 0, 0});
  EXPECT_EQ(course.walk({4, 0, 3}, 60), 0);
  EXPECT_TRUE(is_close(course.feet(), {1 - radius, 0, 3}, 1e-4));
  EXPECT_TRUE(is_close(course.contact_with(wall).normal, {-1, 0, 0}, 1e-6));
  EXPECT_EQ(course.hero.controlled_velocity, (Vec3{4, 0, 3}));
}

TEST(Walking, ComesToRestInASharpCorner) {
  for (const float half_angle : {3 * degree, 20 * degree, 45 * degree, 70 * degree}) {
    Course course;
    add_floor(course.world);
    for (const float side : {-1.0F, 1.0F})
      course.add_wall({-std::sin(half_angle), 0, side * std::cos(half_angle)}, {10, 0, 0});
    course.walk({6, 0, 1}, 240);
    const Position rest = course.feet();
    EXPECT_TRUE(is_close(rest, {10 - radius / std::sin(half_angle), 0, 0}, 2e-3));
    course.advance(10);
    EXPECT_EQ(course.feet(), rest);
    course.walk({-6, 0, 0}, 10);
    EXPECT_NEAR(course.feet().x, rest.x - 1, 1e-4);
  }
}

TEST(Walking, NeverPassesAThinWall) {
  for (const bool is_physical : {false, true}) {
    Course course;
    add(course.world, strip({{-1, 0}, {5, 0}, {5, 4}}), {.motion = Motion::Static});
    (is_physical ? course.hero.physical_velocity : course.hero.controlled_velocity) = {900, 0, 0};
    course.advance(3);
    EXPECT_TRUE(is_close(course.feet(), {5 - radius, 0, 0}, 1e-3));
  }
}

TEST(Walking, TakesTheMirroredPathInAMirroredWorld) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    std::array<Course, 2> courses;
    for (const float side : {1.0F, -1.0F}) {
      Course& course = courses[side > 0 ? 0 : 1];
      tools::Random random(seed);
      std::vector<BodyDefinition> blocks;
      const ShapeId shape = course.world.add_shape(Box{{0.5F, 0.7F, 0.4F}});
      for (int i = 0; i < 12; ++i) {
        const Position place = random.in_box({2, 0.6, 2});
        const Quat turn = random.orientation();
        blocks.push_back({shape,
                          Motion::Static,
                          {place.x + 3.5, place.y, place.z * side},
                          {turn.x * side, turn.y * side, turn.z, turn.w}});
      }
      if (side < 0) std::ranges::reverse(blocks);
      course.world.add_bodies(blocks);
      add_floor(course.world);
      course.walk({4, 0, 0.3F * side}, 90);
    }
    const Position end = courses[1].feet();
    EXPECT_TRUE(is_close(courses[0].feet(), {end.x, end.y, -end.z}, 2e-3)) << seed;
  }
}

TEST(Walking, NeverSinksIntoRoughScenery) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Course course;
    tools::Random random(seed);
    HeightField field = flat_field(31, 0.5F);
    for (float& height : field.heights) height = static_cast<float>(random.uniform(-0.5, 0));
    add(course.world, field, {.motion = Motion::Static});
    const std::array shapes{course.world.add_shape(Box{}), course.world.add_shape(Cylinder{}),
                            course.world.add_shape(Cone{}), course.world.add_shape(Sphere{})};
    for (int i = 0; i < 60; ++i) {
      const Position place = random.in_box({6, 1, 6}) + Position{0, 0.5, 0};
      if (std::hypot(place.x, place.z) > 1.5)
        course.world.add_body({shapes[i % 4], Motion::Static, place, random.orientation()});
    }
    const ShapeId inner = course.world.add_shape(Capsule{0.299F, 0.6F});
    double distance = 0;
    for (int step = 0; step < 1200; ++step) {
      if (step % 30 == 0)
        course.hero.controlled_velocity =
            vector_cast<float>(random.in_box({5, 0, 5}) - Position{course.feet().x, 0, course.feet().z});
      if (step % 100 == 0 && course.hero.ground)
        course.hero.physical_velocity += vector_cast<float>(random.in_box({2, 0, 2})) + Vec3{0, 5, 0};
      course.advance();
      distance += length(course.hero.velocity) * frame;
      ASSERT_TRUE(overlap_shape(course.world, {inner, course.hero.position}).empty()) << seed << " " << step;
      ASSERT_GT(course.feet().y, -0.5);
    }
    EXPECT_GT(distance, 30);
  }
}

TEST(Slopes, WithinTheLimitAreStoodOnAndWalkedStraight) {
  for (const float angle : {10 * degree, 45 * degree}) {
    Course course;
    const Slope slope(course.world, angle);
    course.hero.position.y += 0.2;
    course.advance(60);
    const Position rest = course.feet();
    course.advance(600);
    EXPECT_TRUE(is_close(course.feet(), rest, 1e-6));
    EXPECT_TRUE(is_close(course.hero.ground.value().normal, slope.normal, 1e-6));
    EXPECT_EQ(course.walk({-3, 0, 2}, 60), 0);
    EXPECT_TRUE(is_close(course.feet(), rest + Position{-3, 3 * std::tan(angle), 2}, 1e-4));
    EXPECT_EQ(course.walk({3, 0, -2}, 60), 0);
    EXPECT_TRUE(is_close(course.feet(), rest, 1e-4));
  }
}

TEST(Slopes, BeyondTheLimitAreWallsAndSlides) {
  for (const float angle : {47 * degree, 70 * degree}) {
    Course course;
    add_floor(course.world);
    const Slope slope(course.world, angle, {.friction = 5});
    course.hero.position.x = 2;
    EXPECT_EQ(course.walk({-5, 0, 1}, 120), 0);
    EXPECT_TRUE(is_close(course.feet(), {radius * std::tan(angle / 2), 0, 2}, 1e-3));

    course.hero.position = widen(slope.downhill * -20.0F) + widen(slope.normal) * radius + Position{0, 0.6, 0};
    EXPECT_EQ(course.walk({-5, 0, 0}, 60), 60);
    EXPECT_TRUE(is_close(course.hero.velocity, slope.downhill * (g * std::sin(angle)), 1e-2));
  }
}

TEST(Slopes, ThatMakeAGutterAreGround) {
  Course course;
  for (const float side : {-2.0F, 2.0F}) course.add_wall({side, 1, 0}, {0, -1, 0});
  course.advance(60);
  EXPECT_TRUE(is_close(course.hero.ground.value().normal, {0, 1, 0}, 1e-5));
  EXPECT_EQ(course.walk({0, 0, 2}, 30), 0);
  EXPECT_NEAR(course.feet().z, 1, 1e-4);
}

TEST(Slopes, ThatMakeASteepGullyAreSlidDown) {
  Course course;
  const Quat tilt = axis_angle({1, 0, 0}, 55 * degree);
  for (const float side : {-4.0F, 4.0F}) course.add_wall(rotate(tilt, {side, 1, 0}), {0, -2, 0});
  course.advance(90);
  const float before = length(course.hero.physical_velocity);
  EXPECT_EQ(course.walk({}, 60), 60);
  EXPECT_NEAR(length(course.hero.physical_velocity) - before, g * std::sin(55 * degree), 1e-2);
}

TEST(Snapping, FollowsACrestButNotACliffOrAJump) {
  const auto airborne = [](float snap_distance, float drop, float run, float jump) {
    Course course;
    add(course.world, strip({{-1, 0}, {1, 0}, {1 + run, -drop}, {20, -drop}}), {.motion = Motion::Static});
    course.hero.settings.snap_distance = snap_distance;
    course.hero.physical_velocity.y = jump;
    const int steps = course.walk({8, 0, 0}, 100);
    EXPECT_NEAR(course.feet().y, -drop, 1e-4);
    return steps;
  };
  EXPECT_EQ(airborne(0.35F, 2, 3, 0), 0);
  EXPECT_GT(airborne(0, 2, 3, 0), 20);
  EXPECT_NEAR(airborne(0.35F, 2, 0, 0), std::sqrt(2 * 2 / g) * 60, 4);
  EXPECT_NEAR(airborne(0.35F, 0, 1, 1), 2 / g * 60, 1.5);
}

TEST(Stairs, AreClimbedAndDescendedAtAnyPace) {
  for (const bool is_mesh : {false, true}) {
    for (const float rise : {0.05F, 0.18F, 0.35F}) {
      for (const float speed : {0.3F, 2.0F, 7.0F}) {
        SCOPED_TRACE(testing::Message() << is_mesh << " " << rise << " " << speed);
        Course course;
        add_floor(course.world);
        std::vector<std::array<float, 2>> profile;
        for (const float i : {0.0F, 1.0F, 2.0F, 3.0F, 4.0F}) {
          const float x = 1 + 0.3F * i;
          profile.insert(profile.end(), {{x, rise * i}, {x, rise * (i + 1)}});
          if (!is_mesh) course.add_block({x, 0, -3}, {9, rise * (i + 1), 3});
        }
        profile.push_back({9, 5 * rise});
        if (is_mesh) add(course.world, strip(profile), {.motion = Motion::Static});
        const auto steps = static_cast<int>(std::lround(3.5 / speed * 60));
        EXPECT_EQ(course.walk({speed, 0, speed / 2}, steps), 0);
        EXPECT_TRUE(is_close(course.feet(), {3.5, 5 * rise, 1.75}, 0.02));
        EXPECT_EQ(course.walk({-speed, 0, -speed / 2}, steps), 0);
        EXPECT_TRUE(is_close(course.feet(), {}, 0.02));
      }
    }
  }
}

TEST(Stairs, HoldACharacterThatStopsOnAnEdge) {
  Course course;
  add_floor(course.world);
  course.add_block({1, 0, -1}, {3, 0.3, 1});
  course.walk({0.75F, 0, 0}, 60);
  const Position perch = course.feet();
  EXPECT_NEAR(perch.y, std::sqrt(radius * radius - 0.25 * 0.25), 1e-3);
  EXPECT_EQ(course.walk({}, 120), 0);
  EXPECT_TRUE(is_close(course.feet(), perch, 1e-6));
}

TEST(Stairs, StopAtATallStepOrALowCeiling) {
  const auto height_reached = [](double step, float step_height, double ceiling) {
    Course course;
    add_floor(course.world);
    course.add_block({1, 0, -1}, {9, step, 1});
    course.add_wall({0, -1, 0}, {0, ceiling, 0});
    course.hero.settings.step_height = step_height;
    course.walk({3, 0, 0}, 90);
    return course.feet().y;
  };
  EXPECT_NEAR(height_reached(0.36, 0.35F, 9), 0, 1e-4);
  EXPECT_NEAR(height_reached(0.2, 0.15F, 9), 0, 1e-4);
  EXPECT_NEAR(height_reached(0.8, 0.8F, 9), 0.8, 1e-4);
  EXPECT_NEAR(height_reached(0.2, 0.35F, 2.01), 0.2, 1e-4);
  EXPECT_LE(height_reached(0.3, 0.35F, 1.9), 0.1001);
}

TEST(Overlaps, AreLeftOnlyIfDeeperThanTheThreshold) {
  for (int kind = 0; kind < 3; ++kind) {
    for (const double depth : {0.01, 0.03, 0.5, standing}) {
      SCOPED_TRACE(testing::Message() << kind << " " << depth);
      Course course;
      if (kind == 0) add_floor(course.world);
      if (kind == 1) add(course.world, flat_field(41, 0.1F), {.motion = Motion::Static, .position = {0.03, 0, 0.02}});
      for (int i = -2; kind == 2 && i < 2; ++i) course.add_block({i + 0.0, -3, -3}, {i + 1.0, 0, 3});
      course.hero.settings.overlap_threshold = 0.02F;
      course.hero.position.y -= depth;
      course.advance();
      const double height = depth < 0.02 ? -depth : 0;
      EXPECT_TRUE(is_close(course.feet(), {0, height, 0}, 1e-4));
      EXPECT_LT(length(course.hero.physical_velocity), 1e-4);
      course.walk({1.5F, 0, 0}, 60);
      EXPECT_TRUE(is_close(course.feet(), {1.5, height, 0}, 1e-4));
    }
  }
}

TEST(Overlaps, InAFloorOfBlocksEndOnTopOfIt) {
  for (const double x : {0.1, 0.35, 0.5}) {
    Course course;
    for (int i = -3; i < 3; ++i) course.add_block({i + 0.0, -3, -3}, {i + 1.0, 0, 3});
    course.hero.position = {x, 0, 0};
    course.advance();
    EXPECT_NEAR(course.feet().y, 0, 1e-4) << x;
  }
}

TEST(Overlaps, WithNoWayOutEndInTheMiddle) {
  Course course;
  add_floor(course.world);
  course.add_block({-1, 0, -5}, {-0.15, 3, 5});
  course.add_block({0.25, 0, -5}, {1, 3, 5});
  course.walk({0, 0, 1}, 60);
  EXPECT_TRUE(is_close(course.feet(), {0.05, 0, 1}, 1e-3));
}

TEST(Walking, WorksWithAnyUpAndScale) {
  Course course{World({.gravity = {0, 0, -0.0981F}, .length_scale = 0.01F, .threads = 1})};
  course.add_wall({0, 0, 1}, {});
  course.add_block({0.01, -1, 0}, {1, 1, 0.003});
  course.hero = {
      .settings = {.shape = {0.003F, 0.006F}, .up = {0, 0, 5}, .step_height = 0.0035F, .overlap_threshold = 5e-5F},
      .position = {0, 0, 0.009}};
  attach_body(course.world, course.hero);
  EXPECT_EQ(course.walk({0.03F, 0, 0}, 60), 0);
  EXPECT_TRUE(is_close(course.hero.position, {0.03, 0, 0.012}, 1e-5));
  EXPECT_NEAR(cast_ray(course.world, {{0.03, 0, 1}, {0, 0, -1}}).value().point.z, 0.021, 2e-4);
}

}  // namespace
}  // namespace scree
