// Periodic space across ranks.
#include <gtest/gtest.h>

#include "distributed/part.hpp"

namespace scree::distributed {
namespace {

TEST(PeriodicRanks, BallsOfTwoRanksCollideAcrossASlidingFace) {
  Part part(weightless);
  set_periodic_box(part.world, PeriodicBox{.max = {20, 20, 20}, .shear_rate = 0.1F, .shear_offset = 7});
  const ShapeId ball = part.world.add_shape(Sphere{0.5F});
  part.add({.shape = ball, .position = {10, 19, 10}, .velocity = {0, 0, 0}, .material = elastic}, 0);
  part.add({.shape = ball, .position = {10, 20.5, 10}, .velocity = {0, -1, 0}, .material = elastic}, 1);
  part.run(45);
  const auto all = part.everyone();
  EXPECT_TRUE(is_close(all.at(0).state.velocity, {0, -1, 0}, 0.01));
  EXPECT_NEAR(all.at(1).state.velocity.y, 0, 0.01);
}

TEST(PeriodicRanks, ALatticeIsHeldAtItsPressureByAllRanksAlike) {
  constexpr float pressure = 2000;
  Part part(weightless);
  set_periodic_box(part.world, PeriodicBox{.max = {6.1, 6.1, 6.1}, .pressure = {pressure, pressure, pressure}});
  const ShapeId ball = part.world.add_shape(Sphere{0.5F});
  for (const Position& point : lattice(6, 6, 6.1 / 6)) part.add({.shape = ball, .position = point});
  part.run(500);
  const PeriodicBox box = periodic_box(part.world).value();
  const Symmetric3<double> stress = periodic_stress(part.world).value().total();
  EXPECT_TRUE(is_close(box.max - box.min, {6, 6, 6}, 0.02));
  EXPECT_TRUE(is_close(Position{stress.xx, stress.yy, stress.zz}, {pressure, pressure, pressure}, 0.05 * pressure));
  EXPECT_NEAR(part.sum(stress.xx), part.size * stress.xx, 1e-9);
  EXPECT_EQ(part.everyone().size(), 216U);
}

}  // namespace
}  // namespace scree::distributed
