// Bodies are shot into V-shaped grooves, which open upwards and run along z. One of radius r fits no lower than r over
// the sine of the half angle.
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

enum class Walls : std::uint8_t { Planes, ThinBoxes, Mesh };
constexpr std::array all_walls{Walls::Planes, Walls::ThinBoxes, Walls::Mesh};

struct Groove {
  float half_angle;
  float radius;  ///< of the bodies that it is for

  [[nodiscard]] Vec3 inwards(float side) const { return {side * std::cos(half_angle), std::sin(half_angle), 0}; }
  [[nodiscard]] double seat() const { return radius / std::sin(half_angle); }

  void add_walls(World& world, Walls walls, const BodyDefinition& definition) const {
    const float size = 400 * radius;
    const Vec3 top{size * std::tan(half_angle), size, 0};
    const Vec3 along{0, 0, size};
    if (walls == Walls::Mesh) {
      const Vec3 other{-top.x, top.y, 0};
      add(world,
          Mesh{.vertices = {-along, along, top - along, top + along, other - along, other + along},
               .triangles = {{0, 1, 2}, {1, 3, 2}, {1, 0, 4}, {1, 4, 5}}},
          definition);
      return;
    }
    for (const float side : {-1.0F, 1.0F}) {
      BodyDefinition wall = definition;
      if (walls == Walls::Planes) {
        add(world, Plane{inwards(side)}, wall);
        continue;
      }
      wall.position = widen(inwards(side) * (-radius / 25));
      wall.orientation = axis_angle({0, 0, 1}, side * half_angle);
      add(world, Box{{radius / 25, size, size}}, wall);
    }
  }

  /// How far a cube, whose inner radius is `radius`, reaches into the walls.
  [[nodiscard]] double overlap_of(const World& world, BodyId body) const {
    double deepest = 0;
    for (const float side : {-1.0F, 1.0F}) {
      const Vec3 local = rotate(inverse(world.orientation(body)), inwards(side));
      const double reach = radius * (std::abs(local.x) + std::abs(local.y) + std::abs(local.z));
      deepest = worse(deepest, reach - dot(world.position(body), widen(inwards(side))));
    }
    return deepest;
  }
};

/// A random groove in a world of its own. Successive trials take each kind of wall, with and without friction.
struct GrooveTrial {
  GrooveTrial(int trial, tools::Random& random)
      : groove{static_cast<float>(random.uniform(2, 30)) * degree, std::array{0.01F, 0.05F, 0.4F}[random.below(3)]},
        material{.friction = trial % 2 == 0 ? 0 : 0.5F} {
    groove.add_walls(world, all_walls[trial % 3], {.motion = Motion::Static, .material = material});
  }

  Groove groove;
  Material material;
  World world = awake_world();
};

TEST(Grooves, StopABallWhereItFits) {
  tools::Random random(1);
  for (int trial = 0; trial < 90; ++trial) {
    auto [groove, material, world] = GrooveTrial(trial, random);
    const auto speed = static_cast<float>(random.uniform(2, 60));
    const BodyId ball = add(world, Sphere{groove.radius},
                            {.position = {0, groove.seat() + groove.radius * random.uniform(1, 10), 0},
                             .velocity = {0, -speed, 0},
                             .material = material});
    for (int step = 0; step < 60; ++step) {
      world.step(frame);
      ASSERT_GT(world.position(ball).y, groove.seat() * 0.95) << trial << " in step " << step;
      ASSERT_LT(world.velocity(ball).y, speed / 20) << trial << " in step " << step;
    }
    EXPECT_NEAR(world.position(ball).y, groove.seat(), groove.seat() / 50) << trial;
  }
}

TEST(Grooves, HoldTumblingCubesAndGiveThemNoEnergy) {
  tools::Random random(2);
  for (int trial = 0; trial < 90; ++trial) {
    auto [groove, material, world] = GrooveTrial(trial, random);
    const Position way = random.in_box({0.05, 0, 0.05}) - Position{0, 1, 0};
    const BodyId cube = add(world, Box{Vec3{1, 1, 1} * groove.radius},
                            {.position = {0, 3 * groove.seat(), 0},
                             .orientation = random.orientation(),
                             .velocity = vector_cast<float>(way * (random.uniform(100, 1000) * groove.radius)),
                             .material = material});
    const double energy = energy_of(world);
    for (int step = 0; step < 15; ++step) {
      world.step(frame);
      ASSERT_LT(groove.overlap_of(world, cube), groove.radius / 5) << trial << " in step " << step;
      ASSERT_LT(energy_of(world), energy * 1.02) << trial << " in step " << step;
    }
  }
}

TEST(Grooves, TakeOnlyTheMomentumAcrossThemFromASmoothBall) {
  for (const Walls walls : all_walls) {
    const Groove groove{4 * degree, 0.05F};
    World world({.gravity = {}, .threads = 1});
    set_reports(world, {.contacts = true});
    groove.add_walls(world, walls, {.motion = Motion::Static, .material = ice});
    const Vec3 velocity{1, -30, 10};
    const BodyId ball =
        add(world, Sphere{groove.radius}, {.position = {0, 2, 0}, .velocity = velocity, .material = ice});
    Vec3 impulse;
    for (int step = 0; step < 10; ++step) {
      world.step(frame);
      impulse += contact_load(world, ball).force * frame;
    }
    EXPECT_TRUE(is_close(world.velocity(ball), {0, 0, velocity.z}, 0.05));
    EXPECT_TRUE(is_close(impulse / world.mass_properties(ball).mass, {-velocity.x, -velocity.y, 0}, 0.1));
  }
}

TEST(Grooves, LetASmoothBallThroughAThroatThatItFits) {
  tools::Random random(3);
  for (int trial = 0; trial < 60; ++trial) {
    constexpr float radius = 0.05F;
    const auto throat = static_cast<float>(radius * random.uniform(1.05, 1.4));
    const auto slope = static_cast<float>(random.uniform(0.05, 0.25));
    World world = weightless_world();
    for (const float side : {-1.0F, 1.0F}) {
      Hull wall;
      for (const Vec3& corner : {Vec3{throat, 0, 1}, {throat + 3 * slope, 3, 1}, {2, 3, 1}, {2, 0, 1}})
        wall.points.insert(wall.points.end(), {{side * corner.x, corner.y, 1}, {side * corner.x, corner.y, -1}});
      add(world, wall, {.motion = Motion::Static, .material = ice});
    }
    const auto speed = static_cast<float>(random.uniform(2, 30));
    const BodyId ball = add(world, Sphere{radius},
                            {.position = {throat - radius + slope / 2, random.uniform(1, 1.5), 0},
                             .velocity = {0, -speed, 0},
                             .material = ice});
    run(world, 60);
    // It is turned by the funnel's half angle, and back by at most twice that.
    EXPECT_GT(length(world.velocity(ball)), speed * 0.8F) << trial;
    EXPECT_LT(world.position(ball).y, 0) << trial;
  }
}

TEST(Grooves, AConeOfManyTrianglesHoldsABallFromAllSides) {
  constexpr std::uint32_t sides = 48;
  for (const float half_angle : {5 * degree, 15 * degree, 30 * degree}) {
    const Groove groove{half_angle, 0.05F};
    Mesh cone{.vertices = {{}}};
    const float rim = 2 * std::tan(half_angle) / std::cos(pi / sides);
    for (std::uint32_t side = 0; side < sides; ++side) {
      cone.vertices.push_back(rotate(axis_angle({0, 1, 0}, 2 * pi * static_cast<float>(side) / sides), {rim, 2, 0}));
      cone.triangles.push_back({0, 1 + side, 1 + (side + 1) % sides});
    }
    World world = awake_world();
    add(world, cone, {.motion = Motion::Static});
    const BodyId ball = add(world, Sphere{groove.radius}, {.position = {0, groove.seat() + 0.5, 0}});
    run(world, 120);
    EXPECT_NEAR(world.position(ball).y, groove.seat(), groove.seat() / 50) << half_angle;
    EXPECT_LT(length(world.velocity(ball)), 0.01) << half_angle;
  }
}

// The walls come first, so they own the contacts, and most of the balls are in other tiles than theirs.
TEST(Grooves, StopAThousandBallsWhileMoving) {
  std::vector<std::uint64_t> hashes;
  for (const int threads : {1, 3}) {
    const Groove groove{3 * degree, 0.02F};
    const Vec3 lift{0, 0.5F, 0};
    World world({.sleep = false, .threads = threads});
    groove.add_walls(world, Walls::Planes, {.motion = Motion::Kinematic, .velocity = lift});
    const ShapeId shape = world.add_shape(Sphere{groove.radius});
    std::vector<BodyId> balls(1000);
    for (std::size_t i = 0; i < balls.size(); ++i) {
      const auto place = static_cast<double>(i);
      balls[i] = world.add_body(
          {.shape = shape, .position = {0, groove.seat() + 0.1 + place / 2000, place / 10}, .velocity = {0, -20, 0}});
    }
    run(world, 6);
    for (const BodyId ball : balls) {
      ASSERT_NEAR(world.position(ball).y, groove.seat() + 6 * frame * lift.y, groove.seat() / 50);
      ASSERT_TRUE(is_close(world.velocity(ball), lift, 0.2));
    }
    hashes.push_back(world.state_hash());
  }
  EXPECT_EQ(hashes[0], hashes[1]);
}

}  // namespace
}  // namespace scree
