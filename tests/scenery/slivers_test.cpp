// Slivers on a mesh, which has no thickness to catch them.
#include <gtest/gtest.h>

#include "scenery/grounds.hpp"

namespace scree {
namespace {

void add_sheet(World& world, float side) {
  add(world, Mesh{{{-side, 0, -side}, {side, 0, -side}, {side, 0, side}, {-side, 0, side}}, {{0, 2, 1}, {0, 3, 2}}},
      {.motion = Motion::Static});
}

TEST(Slivers, ThatRollOnAMeshStayOnIt) {
  World world = awake_world();
  add_sheet(world, 20);
  tools::Random random(1);
  std::vector<std::pair<BodyId, float>> needles(400);
  for (auto& [needle, half] : needles) {
    half = static_cast<float>(random.uniform(1e-4, 6e-4));
    needle = add(world, Box{{0.15F, half, half * static_cast<float>(random.uniform(1, 2))}},
                 {.position = {random.uniform(-4, 4), 2.5 * half, random.uniform(-4, 4)},
                  .angular_velocity = {static_cast<float>(random.uniform(20, 300)), 0, 0},
                  .filter = {.group = -1}});
  }
  for (int step = 0; step < 60; ++step) {
    world.step(frame);
    for (const auto& [needle, half] : needles) ASSERT_GT(world.position(needle).y, half / 2) << "step " << step;
  }
}

TEST(Slivers, ThatPierceAMeshByAnInnerEdgeGoBackToTheSideOfTheirCentres) {
  constexpr Vec3 half{5e-5F, 0.01F, 2e-4F};
  World world = awake_world();
  add_sheet(world, 2.5F);
  const std::array shapes{world.add_shape(Box{half}), world.add_shape(Ellipsoid{half})};
  tools::Random random(1);
  std::vector<BodyId> slivers(100);
  for (std::size_t i = 0; i < slivers.size(); ++i) {
    const auto slope = static_cast<float>(random.uniform(0.03, 0.3));
    const auto heading = static_cast<float>(random.uniform(-3, 3));
    const Position centre{random.uniform(-0.003, 0.003), half.y * slope * random.uniform(0.1, 0.6), 0};
    slivers[i] = world.add_body({.shape = shapes[i % 2],
                                 .position = centre,
                                 .orientation = axis_angle({0, 1, 0}, heading) * axis_angle({0, 0, 1}, pi / 2 + slope),
                                 .filter = {.group = -1}});
  }
  run(world, 5);
  for (std::size_t i = 0; i < slivers.size(); ++i) EXPECT_GT(world.position(slivers[i]).y, 0) << i;
}

}  // namespace
}  // namespace scree
