#include <gtest/gtest.h>

#include <map>
#include <random>

#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Particles, OneWithARadiusSlidesWhereABallWouldRoll) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId particle = add(world, Sphere{0.2F}, {.position = {0, 0.2, 0}, .velocity = {3, 0, 0}, .particle = true});
  world.apply_angular_impulse(particle, {5, 5, 5});
  run(world, 90);
  EXPECT_NEAR(world.position(particle).x, 9 / (2 * 0.6 * g), 0.02);
  EXPECT_NEAR(world.position(particle).y, 0.2, 1e-3);
  EXPECT_EQ(world.orientation(particle), Quat{});
  EXPECT_EQ(world.mass_properties(particle).inertia, InertiaTensor{});
  EXPECT_FALSE(world.is_awake(particle));
}

TEST(Particles, ExchangeMomentumWithEachOtherAndWithBodies) {
  for (const bool box : {false, true}) {
    World world = weightless_world();
    const BodyId first =
        add(world, Sphere{0.2F}, {.velocity = {4, 0, 0}, .mass = 1, .material = {.restitution = 1}, .particle = true});
    const BodyDefinition target{.position = {1, 0, 0}, .mass = 3, .particle = !box};
    const BodyId second = box ? add(world, Box{}, target) : add(world, Sphere{}, target);
    run(world, 30);
    EXPECT_TRUE(is_close(world.velocity(first), {-2, 0, 0}, 1e-3));
    EXPECT_TRUE(is_close(world.velocity(second), {2, 0, 0}, 1e-3));
  }
}

TEST(Particles, OneWithNoShapeMeetsNothingButFeelsEveryForce) {
  World world = sleepy_world();
  add_floor(world);
  set_reports(world, {.bodies = true});
  const BodyId dust = world.add_body({.position = {0, 1, 0}, .mass = 2, .particle = true});
  const BodyId feather = world.add_body({.mass = 1, .damping = {.linear = 10}, .particle = true});
  world.apply_impulse(dust, {2, 0, 0});
  set_force(world, dust, "wind", {{0, 0, 4}});
  EXPECT_FALSE(cast_ray(world, {{0, 2, 0}, {0, -1, 0}, 1.5F}));
  run(world, 120);
  EXPECT_TRUE(is_close(world.velocity(dust), {1, -2 * g, 4}, 1e-3));
  EXPECT_NEAR(world.velocity(feather).y, -g / 10, 1e-4);
  EXPECT_TRUE(world.is_awake(dust) && world.is_particle(dust));
  EXPECT_EQ(world.shape(dust), ShapeId{});
  EXPECT_EQ(body_events(world).moved.size(), 2U);
}

TEST(Particles, KeepTheirIdentityAmongBodiesThatComeGoAndSleep) {
  World world({.gravity = {}, .threads = 1});
  const ShapeId ball = world.add_shape(Sphere{0.1F});
  std::mt19937 random(3);
  std::map<BodyId, BodyState> model;
  for (int round = 0; round < 1500; ++round) {
    const auto kind = random() % 7;
    if (kind < 4) {
      const BodyState state{.position = {0, 0, static_cast<double>(round)}, .velocity = {kind < 2 ? 1.0F : 0.0F, 0, 0}};
      model[world.add_body({.shape = kind == 0 ? ShapeId{} : ball,
                            .motion = kind == 3 ? Motion::Static : Motion::Dynamic,
                            .position = state.position,
                            .velocity = state.velocity,
                            .mass = 1,
                            .particle = kind == 0})] = state;
    } else if (kind < 6 && !model.empty()) {
      const auto victim = std::next(model.begin(), static_cast<std::ptrdiff_t>(random() % model.size()));
      world.remove_body(victim->first);
      model.erase(victim);
    } else {
      world.step(0.125F);
      for (auto& [body, state] : model) state.position.x += state.velocity.x * 0.125;
    }
  }
  ASSERT_EQ(world.body_count(), model.size());
  for (const auto& [body, state] : model) EXPECT_EQ(world.state(body), state);
}

TEST(Particles, HangFromJointsIfTheyHaveARadius) {
  World world = awake_world();
  const BodyId bob = add(world, Sphere{0.1F}, {.position = {0.1, -2, 0}, .particle = true});
  add_joint(world, {.second = bob, .second_anchor = Position{0.1, -2, 0}, .kind = DistanceJoint{}});
  run(world, 100, static_cast<float>(pi * std::sqrt(std::hypot(0.1, 2) / g) / 100));
  EXPECT_TRUE(is_close(world.position(bob), {-0.1, -2, 0}, 3e-3));
  const BodyId dust = world.add_body({.mass = 1, .particle = true});
  EXPECT_TRUE(refuses(world, "second", [&] { add_joint(world, {bob, dust}); }));
}

TEST(Particles, BadOnesAreRefused) {
  World world = awake_world();
  const ShapeId box = world.add_shape(Box{});
  const BodyId dust = world.add_body({.mass = 1, .particle = true});
  EXPECT_TRUE(refuses(world, "mass", [&] { world.add_body({.particle = true}); }));
  EXPECT_TRUE(refuses(world, "shape", [&] { world.add_body({.mass = 1}); }));
  EXPECT_TRUE(refuses(world, "shape", [&] { world.add_body({.shape = box, .particle = true}); }));
  EXPECT_TRUE(refuses(world, "angular_velocity", [&] {
    world.add_body({.angular_velocity = {1, 0, 0}, .mass = 1, .particle = true});
  }));
  EXPECT_TRUE(refuses(world, "inertia", [&] { world.set_mass_properties(dust, {1, {}, {1, 1, 1}}); }));
  EXPECT_TRUE(refuses(world, "motion", [&] { world.set_motion(dust, Motion::Static); }));
  EXPECT_TRUE(refuses(world, "body", [&] { world.set_shape(dust, box); }));
  EXPECT_TRUE(refuses(world, "sensor", [&] { world.set_sensor(dust, true); }));
}

}  // namespace
}  // namespace scree
