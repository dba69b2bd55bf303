// Islands that take a step in parts get the right answer, and the step means what it did.
#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Refinement, TenTonnesRestOnAKilogram) {
  World world = awake_world();
  add_floor(world);
  add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1.0F});
  const BodyId load = add(world, Box{}, {.position = {0, 1.5, 0}, .mass = 1e4F});
  double lowest = 1.5;
  for (int step = 0; step < 300; ++step) {
    world.step(frame);
    lowest = -worse(-lowest, -world.position(load).y);
  }
  EXPECT_GT(lowest, 1.47);
}

}  // namespace
}  // namespace scree
