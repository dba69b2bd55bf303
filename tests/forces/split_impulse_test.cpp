#include <gtest/gtest.h>

#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(SplitImpulse, TakesItsShareOfTheDepthEachStepByInverseMassAndGivesNoSpeed) {
  for (const bool boxes : {false, true}) {
    World world({.gravity = {}, .sleep = false, .threads = 1, .split_impulse = SplitImpulse{0.25F, 0.01F}});
    const ShapeId shape = boxes ? world.add_shape(Box{}) : world.add_shape(Sphere{});
    const BodyId light = world.add_body({.shape = shape, .mass = 1});
    const BodyId heavy = world.add_body({.shape = shape, .position = {0.7, 0, 0}, .mass = 3});
    for (int step = 1; step <= 20; ++step) {
      world.step(frame);
      const double parted = 0.29 * (1 - std::pow(0.75, step));
      EXPECT_TRUE(is_close(world.position(light), {-0.75 * parted, 0, 0}, 1e-5));
      EXPECT_TRUE(is_close(world.position(heavy), {0.7 + 0.25 * parted, 0, 0}, 1e-5));
    }
    for (const BodyId body : {light, heavy})
      EXPECT_EQ(length(world.velocity(body)) + length(world.angular_velocity(body)), 0);
  }
}

TEST(SplitImpulse, HeapOfOverlappingBodiesComesApartAtRest) {
  World world({.gravity = {}, .sleep = false, .threads = 2, .split_impulse = SplitImpulse{}});
  add_floor(world);
  const auto specimens = add_specimens(world);
  for (const Position& point : lattice(12, 3, 0.6))
    world.add_body({.shape = specimens[world.body_count() % 4].shape, .position = point});
  set_reports(world, {.contacts = true});
  run(world, 300);
  for (const BodyId body : world.bodies())
    ASSERT_EQ(length(world.velocity(body)) + length(world.angular_velocity(body)), 0);
  EXPECT_GT(std::ranges::min(contact_points(world), {}, &ContactPoint::separation).separation, -0.02);
}

TEST(SplitImpulse, StackStandsWithinItsSlop) {
  World world({.sleep = false, .threads = 1, .split_impulse = SplitImpulse{}});
  add_floor(world);
  const std::vector<BodyId> stack = add_stack(world, 10);
  run(world, 1200);
  EXPECT_TRUE(is_close(world.position(stack.back()), {0, 9.5, 0}, 10 * 0.005));
  EXPECT_LT(length(world.velocity(stack.back())), 1e-3);
}

TEST(SplitImpulse, BadSettingsAreRefused) {
  const World witness = awake_world();
  EXPECT_TRUE(refuses(witness, "percent", [] { const World world({.split_impulse = SplitImpulse{1.5F}}); }));
  EXPECT_TRUE(refuses(witness, "slop", [] { const World world({.split_impulse = SplitImpulse{0.5F, -1.0F}}); }));
}

}  // namespace
}  // namespace scree
