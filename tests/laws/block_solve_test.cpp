#include "dynamics/solver/block_solve.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "scene/random.hpp"

namespace scree {
namespace {

// The conditions of Karush, Kuhn and Tucker prove the answer. All the points can be met by rising.
TEST(BlockSolve, StopsEveryPointAndPushesOnlyAtThoseThatStay) {
  tools::Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<BlockPoint> points(1 + random.below(12));
    for (BlockPoint& point : points) {
      for (double& entry : point.jacobian) entry = random.uniform(-1, 1);
      point.jacobian[1] = random.uniform(0.2, 1);
      point.speed = random.uniform(-1, 1);
      point.impulse = std::max(random.uniform(-1, 1), 0.0);
    }
    const Freedoms change = solve_block(points);
    for (const BlockPoint& point : points) {
      const double speed = std::inner_product(change.begin(), change.end(), point.jacobian.begin(), point.speed);
      EXPECT_GE(point.impulse + point.change, 0) << trial;
      EXPECT_GT(speed, -1e-3) << trial;
      EXPECT_LT(std::min(speed, point.impulse + point.change), 1e-3) << trial;
    }
  }
}

}  // namespace
}  // namespace scree
