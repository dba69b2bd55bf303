// Elastic and cohesive contacts between the bodies of different ranks.
#include "distributed/part.hpp"
#include "elastic/beads.hpp"

namespace scree::distributed {
namespace {

TEST(ElasticRanks, AColumnRestsAtHertzsOverlaps) {
  constexpr int count = 12;
  constexpr float radius = 0.01F;
  Part part(awake);
  part.add({.shape = part.world.add_shape(Plane{}), .motion = Motion::Static, .material = soft});
  const ShapeId sphere = part.world.add_shape(Sphere{radius});
  for (int i = 0; i < count; ++i)
    part.add({.shape = sphere, .position = {0, (2 * i + 1.0) * radius, 0}, .density = bead_density, .material = soft});
  part.run(150);
  const auto all = part.everyone();
  EXPECT_NE(all.at(1).rank, all.at(count).rank);
  for (int i = 1; i < count; ++i) {
    const double overlap = 2 * radius - (all.at(i + 1).state.position.y - all.at(i).state.position.y);
    EXPECT_NEAR(overlap / Theory(radius / 2, soft, soft).overlap((count - i) * bead_mass(radius) * g), 1, 0.03) << i;
  }
}

TEST(ElasticRanks, AChainOfDampBeadsHangsFromACeiling) {
  constexpr int count = 8;
  constexpr float radius = 0.01F;
  // Each bond between beads can hold twice the chain.
  const Material damp{.surface_energy = static_cast<float>(2 * count * bead_mass(radius) * g / (1.5 * pi * radius))};
  Part part(awake);
  part.add({.shape = part.world.add_shape(Plane{{0, -1, 0}}), .motion = Motion::Static, .material = damp});
  const ShapeId sphere = part.world.add_shape(Sphere{radius});
  for (int i = 0; i < count; ++i)
    part.add({.shape = sphere, .position = {0, -(2 * i + 1.0) * radius, 0}, .density = bead_density, .material = damp});
  part.run(60);
  const auto all = part.everyone();
  EXPECT_NE(all.at(1).rank, all.at(count).rank);
  EXPECT_NEAR(all.at(count).state.position.y, -(2 * count - 1) * radius, 0.01 * radius);
}

}  // namespace
}  // namespace scree::distributed
