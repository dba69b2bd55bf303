// Contacts share batches, and islands share tiles. Neither may change what happens to another.
#include <gtest/gtest.h>

#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using tools::Random;

World coarse_world() {
  WorldSettings settings{.sleep = false, .threads = 1};
  settings.max_refinement = 0;
  return World(settings);
}

/// A box that is thrown at the floor, and tumbles or slides to rest.
BodyDefinition thrown_box(Random& random, ShapeId box, double x) {
  const auto about = [&](float size) { return static_cast<float>(random.uniform(-size, size)); };
  return {.shape = box,
          .position = {x, 0.9 + about(0.3F), 0},
          .orientation = axis_angle({about(1), 1, about(1)}, about(0.3F)),
          .velocity = {about(2), about(2), about(2)},
          .angular_velocity = {about(1), about(3), about(1)}};
}

BodyState thrown_beside(std::uint64_t seed, int neighbours) {
  World world = coarse_world();
  add_floor(world);
  const ShapeId box = world.add_shape(Box{{0.5F, 0.25F, 0.4F}});
  Random random(seed);
  const BodyId body = world.add_body(thrown_box(random, box, 0));
  for (int i = 1; i <= neighbours; ++i) {
    BodyDefinition neighbour = thrown_box(random, box, 20.0 * i);
    if (i % 4 == 1) neighbour.material.restitution = 0.8F;
    if (i % 4 == 2) neighbour.material.rolling_friction = 0.1F;
    if (i % 4 == 3) neighbour.locks.linear = {true, false, false};
    world.add_body(neighbour);
  }
  run(world, 60);
  return world.state(body);
}

TEST(Neighbours, DoNotChangeTheBitsOfABodyInTheirBatch) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    EXPECT_EQ(thrown_beside(seed, 0), thrown_beside(seed, 15)) << "seed " << seed;
}

/// A wall that spans five tiles, and settles too slowly to bounce. Every `bouncy_every`th cube has restitution.
std::vector<BodyState> settled_wall(int bouncy_every) {
  constexpr int base = 48;
  World world = coarse_world();
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{{0.5F, 0.5F, 0.5F}});
  std::vector<BodyId> cubes;
  for (int row = 0; row < base; ++row) {
    for (int column = 0; column < base - row; ++column) {
      const bool is_bouncy = (static_cast<int>(cubes.size()) + 1) % bouncy_every == 0;
      cubes.push_back(world.add_body({.shape = cube,
                                      .position = {column + row / 2.0, row + 0.5, 0},
                                      .material = {.restitution = is_bouncy ? 0.5F : 0}}));
    }
  }
  run(world, 5);
  return states_of(world, cubes);
}

TEST(Neighbours, TilesThatWaitForBouncesKeepInStepWithThoseThatDoNot) {
  const std::vector<BodyState> dead = settled_wall(1'000'000);
  for (const int every : {1, 97, 500, 1000}) EXPECT_TRUE(settled_wall(every) == dead) << "one in " << every;
}

}  // namespace
}  // namespace scree
