// Overlap that no load has caused is undone without giving the bodies any speed, and piles come to rest.
#include "scene/random.hpp"
#include "scree/stepping.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Overlap, BodiesPlacedInEachOtherPartWithoutKeepingThePush) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    tools::Random random(seed);
    World world = weightless_world();
    const auto specimens = add_specimens(world);
    const ShapeId shape = specimens[seed % 2 == 0 ? specimen_count - 1 : seed % specimen_count].shape;
    const std::array bodies{world.add_body({.shape = shape}),
                            world.add_body({.shape = shape,
                                            .position = Position{0, 0.25, 0} + random.in_ball() * 0.1,
                                            .orientation = axis_angle(vector_cast<float>(random.in_ball()), 0.2F)})};
    run(world, 60);
    EXPECT_LT(top_speed(world, bodies), 0.01) << "seed " << seed;
    EXPECT_LT(TrialSteps(world).attempt(frame).deepest_overlap, 0.003) << "seed " << seed;
  }
}

// Only turning can lift a point out, and one that is almost under the centre would take an enormous spin.
TEST(Overlap, LockedBodyHeldInTheFloorIsNotFlungAtAnySubstepCount) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    tools::Random random(seed);
    const auto sometimes = [&] { return random.below(3) == 0; };
    World world = awake_world();
    add_floor(world);
    world.add_body({.shape = add_specimens(world)[seed % specimen_count].shape,
                    .position = {0, random.uniform(0.1, 0.5), 0},
                    .orientation = random.orientation(),
                    .mass = 1.0F,
                    .locks = {{sometimes(), true, sometimes()}, {sometimes(), sometimes(), sometimes()}}});
    double most = 0;
    for (int step = 0; step < 60; ++step) {
      world.step(frame, seed % 2 == 0 ? 1 : 4);
      most = worse(most, totals(world).kinetic_energy);
    }
    EXPECT_LT(std::sqrt(2 * most), 0.5) << "seed " << seed;
  }
}

TEST(Overlap, PyramidWithGapsBetweenItsCubesComesToRest) {
  for (const int height : {10, 12, 16}) {
    for (const double pitch : {1.01, 1.05, 1.25}) {
      World world = awake_world();
      add_floor(world);
      std::vector<BodyId> cubes;
      for (int level = 0; level < height; ++level) {
        for (int i = 0; i < height - level; ++i)
          cubes.push_back(add(world, Box{}, {.position = {pitch * (i - (height - level - 1) / 2.0), level + 0.5, 0}}));
      }
      world.set_velocity(cubes.back(), {0.01F, 0, 0.02F});
      run(world, 1200);
      double fastest = 0;
      for (int step = 0; step < 60; ++step) {
        world.step(frame);
        fastest = worse(fastest, top_speed(world, cubes));
      }
      EXPECT_LT(fastest, 0.001) << height << " high, " << pitch << " apart";
    }
  }
}

// Each block bears on one edge more than on the other, and whatever speed a course is given adds to that below it.
TEST(Overlap, ATallWallThatHasSunkIntoItselfRisesWithoutJumping) {
  for (const int width : {2, 4}) {
    World world = awake_world();
    add_floor(world);
    const ShapeId block = world.add_shape(Box{});
    BodyId top;
    for (int course = 0; course < 100; ++course) {
      for (int i = 0; i < width - course % 2; ++i) {
        const Position place{i + 0.5 * (course % 2), 0.99 * course + 0.5, 1e-4 * ((7 * course + i) % 3 - 1)};
        top = world.add_body({.shape = block, .position = place});
      }
    }
    for (int step = 0; step < 480; ++step) {
      world.step(frame / 16);
      ASSERT_LT(world.velocity(top).y, 0.5) << width << " wide, at step " << step;
    }
  }
}

}  // namespace
}  // namespace scree
