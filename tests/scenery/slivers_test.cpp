// Slivers that have sunk through a mesh at one end.
#include <gtest/gtest.h>

#include "scenery/grounds.hpp"

namespace scree {
namespace {

TEST(Slivers, ThatPierceAMeshByAnInnerEdgeGoBackToTheSideOfTheirCentres) {
  constexpr float side = 2.5F;
  constexpr Vec3 half{5e-5F, 0.01F, 2e-4F};
  World world = awake_world();
  add(world, Mesh{{{-side, 0, -side}, {side, 0, -side}, {side, 0, side}, {-side, 0, side}}, {{0, 2, 1}, {0, 3, 2}}},
      {.motion = Motion::Static});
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
