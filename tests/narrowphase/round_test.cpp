#include <numbers>

#include "collision/narrowphase/primitives/pairs.hpp"
#include "floor.hpp"
#include "support/collision.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr float radius = 0.25F;

const Quat along_x = axis_angle({0, 0, 1}, pi / 2);
const Quat along_z = axis_angle({1, 0, 0}, pi / 2);

Solid block() { return box_solid({1, 1, 1}); }
Solid rod(float half_height = 0.5F) { return capsule_solid(radius, half_height); }

KERNEL_TEST(Round, ACapsuleLiesOnBothEndsDespiteNoise) {
  PairRandom random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Quat rotation = axis_angle(random.direction(), 1e-6F) * along_x;
    const Vec3 noise = random.vector(-1e-6F, 1e-6F);
    const std::vector<Vec3> ends{{-0.5F, 0, 0}, {0.5F, 0, 0}};
    expect_points(run_kernel(collide_plane_capsule, {plane_solid(), rod(), up * radius + noise, rotation}), ends, 0);
    for (const Vec3& offset :
         {Vec3{0, 1.25F, 0}, Vec3{0, 1.25F, 1}, Vec3{0, 1.2F, 1.15F}}) {  // a face, its rim, an edge
      expect_points(run_kernel(collide_box_capsule, {block(), rod(), offset + noise, rotation}), ends, 0);
    }
  }
}

KERNEL_TEST(Round, ALongCapsuleRestsOnTheRimsOfAFace) {
  const ManifoldPoints manifold = run_kernel(collide_box_capsule, {block(), rod(3), {0.5F, 1.24F, 0}, along_x});
  expect_normal(manifold, up);
  expect_points(manifold, {{-1.5F, 0, 0}, {0.5F, 0, 0}}, -0.01F);
}

KERNEL_TEST(Round, ACapsuleTippingOverARimKeepsItsInnerPoint) {
  const TestPair pair{block(), rod(), {1, 1.249F, 0}, axis_angle({0, 0, 1}, pi / 2 - 0.01F)};
  const ManifoldPoints manifold = run_kernel(collide_box_capsule, pair);
  ASSERT_EQ(manifold.points.size(), 2U);
  EXPECT_NEAR(manifold.points[0].separation, -0.001F, 1e-4F);
  EXPECT_NEAR(manifold.points[1].separation, -0.001F + 0.5F * 0.01F, 1e-4F);
}

KERNEL_TEST(Round, AnUprightCapsuleHasOnePointHoweverFastItFalls) {
  const Vec3 fall = up * -5.0F;
  expect_points(run_kernel(collide_plane_capsule, {plane_solid(), rod(), up, {}, fall}), {up * -0.5F}, 0.25F);
  expect_points(run_kernel(collide_box_capsule, {block(), rod(), up * 2.0F, {}, fall}), {up * -0.5F}, 0.25F);
  expect_points(run_kernel(collide_capsule_capsule, {rod(), rod(), up * 2.0F, {}, fall}), {up * -0.5F}, 0.5F);
}

KERNEL_TEST(Round, ParallelCapsulesTouchAtBothEndsOfTheirOverlap) {
  PairRandom random(2);
  for (const float noise : {0.0F, 1e-6F, 1e-4F}) {
    for (int trial = 0; trial < 100; ++trial) {
      const ManifoldPoints manifold = run_kernel(
          collide_capsule_capsule, {rod(), rod(), {0.3F, 0.25F, 0.4F}, axis_angle(random.direction(), noise)});
      expect_normal(manifold, {0.6F, 0, 0.8F}, 1e-3F);
      expect_points(manifold, {up * -0.5F, up * 0.25F}, 0, 3e-4F);
    }
  }
}

KERNEL_TEST(Round, CrossedCapsulesTouchAtOnePoint) {
  for (const float distance : {0.49F, 0.0F}) {
    const ManifoldPoints manifold =
        run_kernel(collide_capsule_capsule, {rod(), rod(), {0.2F, 0.1F, distance}, along_x});
    EXPECT_NEAR(std::abs(manifold.normal.z), 1, 1e-5F);
    expect_points(manifold, {{-0.2F, 0, 0}}, distance - 2 * radius);
  }
}

KERNEL_TEST(Round, ACapsuleWithoutLengthIsASphere) {
  PairRandom random(3);
  for (int trial = 0; trial < 100; ++trial) {
    const Vec3 direction = random.direction();
    const ManifoldPoints balls =
        run_kernel(collide_capsule_capsule, {rod(0), rod(0), direction * 0.4F, random.rotation()});
    expect_normal(balls, direction);
    expect_points(balls, {{}}, -0.1F);

    const ManifoldPoints in_box = run_kernel(collide_box_capsule, {block(), rod(0), direction, random.rotation()});
    const Vec3 sizes = abs(direction);
    expect_points(in_box, {{}}, std::max({sizes.x, sizes.y, sizes.z}) - 1 - radius);
  }
}

KERNEL_TEST(Round, ACapsuleThroughAThinPlateLeavesByItsShorterEnd) {
  const ManifoldPoints manifold = run_kernel(collide_box_capsule, {box_solid({5, 0.001F, 5}), rod(), up * 0.2F});
  expect_normal(manifold, up);
  expect_points(manifold, {up * -0.5F}, -0.551F);
}

KERNEL_TEST(Round, ASmallCapsuleLiesOnAHugeSlab) {
  const ManifoldPoints manifold =
      run_kernel(collide_box_capsule, {box_solid({500, 1, 500}), rod(), {321, 1.24F, -123}, along_x});
  expect_normal(manifold, up);
  expect_points(manifold, {{-0.5F, 0, 0}, {0.5F, 0, 0}}, -0.01F);
}

/// Rolls B in a straight line across A, and expects nothing to get in its way by more than it is sunk in.
void expect_smooth_passage(CollisionKernel kernel, TestPair pair, const Vec3& middle, const Vec3& heading) {
  pair.at_seam = true;
  for (const float speed : {0.1F, 10.0F, 100.0F}) {
    pair.displacement = heading * (speed / 60);
    for (int place = -1540; place < 1540; ++place) {
      const float distance = 0.0013F * static_cast<float>(place);
      pair.offset = middle + heading * distance;
      ASSERT_LT(obstruction(pair, run_kernel(kernel, pair)), 1.1F * sunk) << distance << " at " << speed;
    }
  }
}

KERNEL_TEST(Round, SpheresAndCapsulesRollOverFlushTilesUnhindered) {
  const Vec3 middle = up * (1 + radius - sunk);
  for (const Solid& tile : {block(), box_solid({0.05F, 1, 0.05F})}) {
    for (const Vec3& heading : {Vec3{1, 0, 0}, Vec3{0.8F, 0, 0.6F}}) {
      expect_smooth_passage(collide_box_sphere, {tile, sphere_solid(radius)}, middle, heading);
      expect_smooth_passage(collide_box_capsule, {tile, rod(), {}, along_z}, middle, heading);
    }
  }
}

KERNEL_TEST(Round, SpheresAndCapsulesRollAlongARailOfCapsulesUnhindered) {
  const Vec3 middle{2 * radius - sunk, 0, 0};
  expect_smooth_passage(collide_capsule_sphere, {rod(1), sphere_solid(radius)}, middle, up);
  expect_smooth_passage(collide_capsule_capsule, {rod(1), rod(), {}, along_z}, middle, up);
}

KERNEL_TEST(Round, AStepHigherThanTheSlopStillKicksARollingBody) {
  TestPair pair{block(), sphere_solid(radius), {-1.1F, 1 + radius - 2 * test_slop, 0}, along_z, {0.17F, 0, 0}};
  pair.at_seam = true;
  EXPECT_GT(obstruction(pair, run_kernel(collide_box_sphere, pair)), test_slop);
  pair.b = rod();
  EXPECT_GT(obstruction(pair, run_kernel(collide_box_capsule, pair)), test_slop);
}

}  // namespace
}  // namespace scree::SCREE_ISA
