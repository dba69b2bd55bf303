#include <numbers>

#include "collision/narrowphase/primitives/pairs.hpp"
#include "floor.hpp"
#include "support/collision.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr float root_half = std::numbers::sqrt2_v<float> / 2;

TestPair cubes(const Vec3& offset, const Quat& rotation = {}) {
  return {box_solid({0.5F, 0.5F, 0.5F}), box_solid({0.5F, 0.5F, 0.5F}), offset, rotation};
}

ManifoldPoints collide(const TestPair& pair) { return run_kernel(collide_box_box, pair); }

/// The corners of a rectangle on the bottom of a cube.
std::vector<Vec3> underside(float high_x, float high_z) {
  return {{-0.5F, -0.5F, -0.5F}, {high_x, -0.5F, -0.5F}, {-0.5F, -0.5F, high_z}, {high_x, -0.5F, high_z}};
}

KERNEL_TEST(BoxBox, StackedCubesGiveTheCornersOfTheirOverlapDespiteNoise) {
  PairRandom random(1);
  for (const Vec3& shift : {Vec3{}, Vec3{0.5F, 0, 0}, Vec3{0.5F, 0, 0.5F}}) {
    for (const float noise : {0.0F, 1e-6F, 1e-5F, 2e-5F, 1e-4F}) {
      for (int trial = 0; trial < 200; ++trial) {
        const ManifoldPoints manifold =
            collide(cubes(up + shift + random.vector(-noise, noise), random.nearly_square_rotation(noise)));
        expect_normal(manifold, up, 1e-5F + 2 * noise);
        expect_points(manifold, underside(0.5F - shift.x, 0.5F - shift.z), 0, 1e-4F + 5 * noise);
      }
    }
  }
}

KERNEL_TEST(BoxBox, ATwistedCubeKeepsTheSameFourOfItsEightCornersDespiteNoise) {
  PairRandom random(2);
  for (const float twist : {0.01F, 0.3F, pi / 4}) {
    const ManifoldPoints calm = collide(cubes(up, axis_angle(up, twist)));
    ASSERT_EQ(calm.points.size(), 4U);
    std::vector<Vec3> corners;
    Vec3 sum;
    for (const ManifoldPoint& point : calm.points) {
      corners.push_back(point.position);
      sum += point.position;
    }
    EXPECT_LT(length(sum / 4.0F + up * 0.5F), 1e-3F) << "the points are not balanced about the centre";
    for (int trial = 0; trial < 100; ++trial) {
      const Quat rotation = axis_angle(random.direction(), 1e-6F) * axis_angle(up, twist);
      expect_points(collide(cubes(up + random.vector(-1e-6F, 1e-6F), rotation)), corners, 0, 1e-3F);
    }
  }
}

KERNEL_TEST(BoxBox, FlushCubesThatShareOnlyAnEdgeHaveNoPoints) {
  EXPECT_TRUE(collide(cubes({1, 1, 0})).points.empty());
  EXPECT_TRUE(collide(cubes({1, 1, 1})).points.empty());
}

KERNEL_TEST(BoxBox, CrossedEdgesTouchAtOnePoint) {
  // B's lowest edge runs along (1, 0, 1) in a frame where A's highest runs along z.
  const Quat to_a = axis_angle({0, 0, 1}, -pi / 4);
  const Quat rotation = axis_angle(up, pi / 4) * axis_angle({0, 0, 1}, pi / 4);
  const ManifoldPoints manifold = collide(cubes(rotate(to_a, up * (2 * root_half - 0.01F)), to_a * rotation));
  expect_normal(manifold, rotate(to_a, up));
  expect_points(manifold, {rotate(to_a, up * -root_half)}, -0.01F);
}

KERNEL_TEST(BoxBox, ANearlyFlatEdgeContactKeepsTheWholeManifold) {
  // B hangs over A's side and dips towards it, so that two edges cross at the deepest point.
  const Quat rotation = axis_angle({0.3F, 0, -1}, 0.01F) * axis_angle(up, 0.4F);
  const TestPair pair = cubes({0.4F, 0.995F, 0.1F}, rotation);
  const ManifoldPoints manifold = collide(pair);
  expect_valid(pair, manifold);
  EXPECT_EQ(manifold.points.size(), 4U);
}

KERNEL_TEST(BoxBox, ALeaningCubeKeepsBothEndsOfItsLowEdge) {
  PairRandom random(4);
  for (int trial = 0; trial < 500; ++trial) {
    // The overlap has up to eight corners, all within the margin, and only two of them carry the cube.
    const float lean = 0.015F;
    const Quat rotation = axis_angle(up, random.between(0.3F, pi / 2 - 0.3F)) * axis_angle({0, 0, 1}, lean);
    const float height = 0.5F + (std::cos(lean) + std::sin(lean)) / 2;
    const ManifoldPoints manifold =
        collide(cubes({random.between(-0.04F, 0.04F), height, random.between(-0.04F, 0.04F)}, rotation));
    const auto touches = [](const ManifoldPoint& point) { return point.separation < test_slop / 2; };
    EXPECT_GE(std::count_if(manifold.points.begin(), manifold.points.end(), touches), 2) << trial;
  }
}

KERNEL_TEST(BoxBox, NearlyParallelEdgesNeverPassForAGap) {
  PairRandom random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const Quat twist = axis_angle(up, random.between(0, pi));
    const Quat rotation = twist * random.nearly_square_rotation(std::pow(10.0F, random.between(-9, -4)));
    const ManifoldPoints manifold =
        collide(cubes({random.between(-0.4F, 0.4F), 0.99F, random.between(-0.4F, 0.4F)}, rotation));
    expect_normal(manifold, up, 1e-3F);
    EXPECT_NEAR(manifold.deepest(), -0.01F, 2e-4F);
    EXPECT_EQ(manifold.points.size(), 4U);
  }
}

KERNEL_TEST(BoxBox, ACubeStandsOnAHugeSlabInEitherOrder) {
  const Solid slab = box_solid({500, 1, 500});
  const Solid cube = box_solid({0.5F, 0.5F, 0.5F});
  const Vec3 offset{321, 1.49F, -123};
  expect_points(collide({slab, cube, offset}), underside(0.5F, 0.5F), -0.01F);

  std::vector<Vec3> on_slab;
  for (const Vec3& corner : underside(0.5F, 0.5F)) on_slab.push_back(offset + corner + up * 0.01F);
  const ManifoldPoints reversed = collide({cube, slab, -offset});
  expect_normal(reversed, -up);
  expect_points(reversed, on_slab, -0.01F, 2e-4F);
}

KERNEL_TEST(BoxBox, AThinPlateLiesFlatAndStandsOnItsEdge) {
  const Solid block = box_solid({1, 1, 1});
  const float thin = 5e-4F;
  expect_points(collide({block, box_solid({0.5F, thin, 0.5F}), up}),
                {{0.5F, -thin, 0.5F}, {-0.5F, -thin, 0.5F}, {0.5F, -thin, -0.5F}, {-0.5F, -thin, -0.5F}}, -thin);
  expect_points(collide({block, box_solid({thin, 0.5F, 0.5F}), up * 1.5F}),
                {{thin, -0.5F, 0.5F}, {-thin, -0.5F, 0.5F}, {thin, -0.5F, -0.5F}, {-thin, -0.5F, -0.5F}}, 0);
}

KERNEL_TEST(BoxBox, AFastCubeGetsItsPointsAStepEarly) {
  TestPair pair = cubes(up * 3.0F);
  pair.displacement = up * -2.5F;
  expect_points(collide(pair), underside(0.5F, 0.5F), 2);
  pair.displacement = up * -1.5F;
  EXPECT_TRUE(collide(pair).points.empty());
  pair.offset.x = 1.5F;
  pair.displacement = up * -2.5F;
  EXPECT_TRUE(collide(pair).points.empty()) << "it passes to the side";
}

KERNEL_TEST(BoxBox, ACubeSlidesOntoAFlushTileUnhindered) {
  for (const float twist : {0.0F, 1e-4F, 0.3F, pi / 4}) {
    const float reach = (std::cos(twist) + std::sin(twist)) / 2;
    for (const float displacement : {1e-5F, 1e-3F, 0.17F, 3.0F}) {
      for (const float gap : {0.1F, 1e-3F, 1e-5F, 0.0F, -1e-5F, -1e-4F, -0.01F}) {
        TestPair pair = cubes({-0.5F - reach - gap, 1 - sunk, 0.2F}, axis_angle(up, twist));
        pair.displacement = {displacement, 0, 0};
        pair.at_seam = true;
        EXPECT_EQ(obstruction(pair, collide(pair)), 0) << twist << ", " << displacement << ", " << gap;
      }
    }
  }
}

KERNEL_TEST(BoxBox, AStepHigherThanTheSlopStopsASlidingCube) {
  TestPair pair = cubes({-1.05F, 1 - 2 * test_slop, 0});
  pair.displacement = {0.17F, 0, 0};
  pair.at_seam = true;
  const ManifoldPoints manifold = collide(pair);
  expect_normal(manifold, {-1, 0, 0});
  EXPECT_NEAR(obstruction(pair, manifold), 0.12F, 1e-5F);
}

}  // namespace
}  // namespace scree::SCREE_ISA
