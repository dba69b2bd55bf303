// Bullets and thin dynamic plates in a row along x, which nothing may reorder.
#include <gtest/gtest.h>

#include "scene/random.hpp"
#include "scree/forces.hpp"
#include "scree/joints.hpp"
#include "support/seeds.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

constexpr Vec3 half_plate{0.002F, 0.3F, 0.3F};

BodyId add_bullet(World& world, ShapeId shape, const Position& position, float speed) {
  return world.add_body({.shape = shape,
                         .position = position,
                         .velocity = {speed, 0, 0},
                         .mass = 0.01F,
                         .material = elastic,
                         .bullet = true});
}

// The plate is in no island with the hammer, and keeps the bullet from a wall that would send it back.
TEST(Bullets, ThatAreStruckStopAtAPlateInFrontOfAWall) {
  const auto [first, last] = chosen_seeds(1, 120);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(seed);
    tools::Random random(seed);
    const float unit = seed % 2 == 0 ? 1 : 0.05F;
    const auto at = [&](double x) { return Position{x * unit, 0, 0}; };
    World world({.gravity = {}, .restitution_threshold = 0.0F, .threads = 1});
    const double distance = random.uniform(0.7, 1);
    const BodyId plate = add(world, Box{half_plate * unit}, {.position = at(distance), .mass = 5});
    add(world, Box{half_plate * unit}, {.motion = Motion::Static, .position = at(distance + 0.1)});
    const bool sleeps = seed % 3 == 0;
    run(world, sleeps ? 60 : 0);
    ASSERT_EQ(world.is_awake(plate), !sleeps);

    const BodyId bullet = add_bullet(world, world.add_shape(Sphere{0.02F * unit}), {}, 0);
    if (seed % 5 < 2) add_joint(world, {.second = bullet, .kind = SliderJoint{{1, 0, 0}}});
    const BodyId hammer =
        add(world, Sphere{0.1F * unit},
            {.position = at(random.uniform(-0.2, -0.13)), .velocity = {40 * unit, 0, 0}, .mass = 0.5F});
    const Totals before = totals(world);
    world.step(frame);
    EXPECT_LT(world.position(hammer).x, world.position(bullet).x);
    EXPECT_LT(world.position(bullet).x, world.position(plate).x);
    EXPECT_GT(world.velocity(plate).x, 0);
    EXPECT_NEAR(totals(world).momentum.x / before.momentum.x, 1, 1e-3);
    EXPECT_LT(totals(world).kinetic_energy / before.kinetic_energy, 1.01);
  }
}

/// Rows of a hammer, a bullet and a plate, which make the first step start again, and a body under a lasting force.
BodyId add_range(World& world) {
  const ShapeId shot = world.add_shape(Sphere{0.02F});
  for (const Position& row : lattice(1, 40, 1)) {
    add(world, Sphere{0.1F}, {.position = row - Position{0.15, 0, 0}, .velocity = {40, 0, 0}, .mass = 0.5F});
    add_bullet(world, shot, row, 0);
    add(world, Box{half_plate}, {.position = row + Position{0.8, 0, 0}, .mass = 5});
  }
  const BodyId pushed = add(world, Sphere{0.1F}, {.position = {0, -5, 0}, .mass = 1});
  set_force(world, pushed, "thrust", {.force = {3, 0, 0}});
  return pushed;
}

TEST(Bullets, ThatMakeAStepStartAgainLeaveItOneStepOnAnyThreads) {
  World alone({.gravity = {}, .threads = 1});
  World shared({.gravity = {}, .threads = 3});
  const BodyId pushed = add_range(alone);
  add_range(shared);
  for (int step = 1; step <= 3; ++step) {
    alone.step(frame);
    shared.step(frame);
    ASSERT_EQ(alone.state_hash(), shared.state_hash());
    EXPECT_NEAR(alone.velocity(pushed).x, 3 * frame * static_cast<float>(step), 1e-6);
  }
}

// Equal masses swap their velocities. The bullet would have reached the wall later in the same step.
TEST(Bullets, MeetAPlateThatComesBackOffAWall) {
  for (const float speed : {2.0F, 30.0F}) {
    World world = weightless_world();
    add(world, Box{half_plate}, {.motion = Motion::Static, .position = {0.3, 0, 0}});
    const BodyId plate = add(world, Box{half_plate},
                             {.position = {0.2, 0, 0}, .velocity = {40, 0, 0}, .mass = 0.01F, .material = elastic});
    const BodyId bullet = add_bullet(world, world.add_shape(Sphere{0.05F}), {}, speed);
    world.step(frame);
    EXPECT_LT(world.position(bullet).x, world.position(plate).x) << speed;
    EXPECT_NEAR(world.velocity(bullet).x, -40, 0.4) << speed;
  }
}

TEST(Bullets, AllBounceOffALightPlateHoweverMany) {
  constexpr float speed = 200;
  for (std::uint64_t seed = 1; seed <= 2; ++seed) {
    tools::Random random(seed);
    World world = weightless_world();
    const BodyId plate = add(world, Box{{0.005F, 1, 1}}, {.mass = 5});
    const ShapeId shot = world.add_shape(Sphere{0.01F});
    std::vector<BodyId> bullets;
    for (const Position& place : lattice(18, 1, 0.07))
      bullets.push_back(add_bullet(world, shot, {random.uniform(-6, -0.1), place.x, place.z}, speed));
    run(world, 2);
    for (const BodyId bullet : bullets) {
      const Vec3 place =
          rotate(inverse(world.orientation(plate)), vector_cast<float>(world.position(bullet) - world.position(plate)));
      const bool went_past_the_edge = std::max(std::abs(place.y), std::abs(place.z)) > 1;
      EXPECT_TRUE(place.x < 0 || went_past_the_edge) << seed;
    }
  }
}

}  // namespace
}  // namespace scree
