#include <gtest/gtest.h>

#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(LastingForces, AreSetReadReplacedAndRemovedByName) {
  World world = weightless_world();
  const BodyId rocket = add(world, Sphere{}, {.mass = 2});
  set_force(world, rocket, "wind", {{0, 0, 1}});
  set_force(world, rocket, "thrust", {{1, 0, 0}});
  set_force(world, rocket, "thrust", {{4, 0, 0}});
  EXPECT_EQ(force_names(world, rocket), (std::vector<std::string>{"thrust", "wind"}));
  EXPECT_EQ(find_force(world, rocket, "thrust"), (LastingForce{{4, 0, 0}}));
  world.apply_force(rocket, {0, 120, 0});
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(rocket), {2, 1, 0.5F}, 1e-4));

  EXPECT_TRUE(remove_force(world, rocket, "thrust"));
  EXPECT_FALSE(remove_force(world, rocket, "thrust"));
  EXPECT_EQ(find_force(world, rocket, "thrust"), std::nullopt);
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(rocket), {2, 1, 1}, 1e-4));

  world.remove_body(rocket);
  const BodyId heir = add(world, Sphere{});
  ASSERT_EQ(heir.index, rocket.index);
  EXPECT_TRUE(force_names(world, heir).empty());
}

TEST(LastingForces, TangentialOneActsOnlyAlongWhatTheBodyTouches) {
  World world = awake_world();
  const Slope slope(world, 30 * degree, ice);
  const BodyId sledge =
      add(world, Box{}, {.position = widen(slope.normal) * 0.5, .orientation = slope.tilt, .mass = 1});
  const BodyId bird = add(world, Box{}, {.position = {0, 50, 5}, .mass = 1});
  // Acting whole, it would lift the sledge off the slope.
  const Vec3 push{0, 30, 0};
  for (const BodyId body : {sledge, bird}) set_force(world, body, "drive", {push, {}, true});
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(sledge), slope.downhill * ((g - 30) / 2), 0.01));
  EXPECT_TRUE(is_close(world.velocity(bird), {0, -g, 0}, 1e-4));
}

TEST(LastingForces, GroundIsTheSurfaceThatPressesHardest) {
  World world = awake_world();
  add(world, Plane{{0, 0, 1}, -0.5F}, {.motion = Motion::Static, .material = ice});
  add_floor(world, ice);
  add(world, Plane{{0, 0, -1}, -0.5F}, {.motion = Motion::Static, .material = ice});
  const BodyId crate = add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1});
  run(world, 10);
  set_force(world, crate, "drive", {{2, 50, 0}, {}, true});
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(crate), {2, 0, 0}, 1e-3));
}

TEST(LastingForces, WakeTheirBodyButLetItSleepIfItHoldsStill) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId crate = add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1});
  set_force(world, crate, "wind", {{1, 0, 0}});
  run(world, 60);
  EXPECT_FALSE(world.is_awake(crate));
  set_force(world, crate, "wind", {{0.6F * g + 1, 0, 0}});
  run(world, 60);
  EXPECT_NEAR(world.velocity(crate).x, 1, 0.03);
}

TEST(LastingForces, BadOnesAreRefused) {
  World world = awake_world();
  const BodyId body = add(world, Box{});
  EXPECT_TRUE(refuses(world, "name", [&] { set_force(world, body, "", {}); }));
  EXPECT_TRUE(refuses(world, "name", [&] { set_force(world, body, std::string(32, 'x'), {}); }));
  EXPECT_TRUE(refuses(world, "force", [&] { set_force(world, body, "a", {{NAN, 0, 0}}); }));
  EXPECT_TRUE(refuses(world, "body", [&] { set_force(world, {}, "a", {}); }));
  EXPECT_TRUE(force_names(world, body).empty());
}

}  // namespace
}  // namespace scree
