#include <deque>

#include "collision/narrowphase/hull_pairs.hpp"
#include "samples.hpp"
#include "support/collision.hpp"

namespace scree::SCREE_ISA {
namespace {

using samples::block;
using samples::prism;
using samples::rock;

constexpr float pi = std::numbers::pi_v<float>;
constexpr Vec3 up{0, 1, 0};
constexpr Vec3 halves{0.5F, 0.5F, 0.5F};
constexpr float sunk = 2e-5F;
const Quat lying = axis_angle({0, 0, 1}, pi / 2);  ///< turns y to -x

Solid hull_solid(const std::vector<Vec3>& points) {
  static std::deque<Shape> kept;
  const Part& part = kept.emplace_back(make_shape(Hull{points})).parts[0];
  return {part, samples::placed(points, -part.position)};
}

Solid cube() { return hull_solid(block(halves)); }

ManifoldPoints collide(const TestPair& pair) {
  if (pair.a.part.kind == PartKind::Plane) return run_kernel(collide_plane_hull, pair);
  if (pair.a.part.kind == PartKind::Box) return run_kernel(collide_box_hull, pair);
  if (pair.b.part.kind == PartKind::Box) return run_kernel(collide_hull_box, pair);
  if (pair.b.part.kind == PartKind::Capsule) return run_kernel(collide_hull_capsule, pair);
  return run_kernel(pair.b.part.kind == PartKind::Sphere ? collide_hull_sphere : collide_hull_hull, pair);
}

/// The corners of a rectangle on the bottom of a cube.
std::vector<Vec3> underside(float high_x, float high_z) {
  return {{-0.5F, -0.5F, -0.5F}, {high_x, -0.5F, -0.5F}, {-0.5F, -0.5F, high_z}, {high_x, -0.5F, high_z}};
}

std::vector<Solid> hulls() {
  return {hull_solid(rock(12, 1)),
          hull_solid(rock(4, 2)),
          hull_solid(rock(60, 3)),
          cube(),
          hull_solid(prism(20, 0.5, 0.3)),
          hull_solid(block({0.7F, 0.002F, 0.4F})),
          hull_solid(rock(9, 4, {1, 0.05F, 0.05F}))};
}

std::vector<Solid> boxes() { return {box_solid(halves), box_solid({0.9F, 0.01F, 0.3F})}; }
std::vector<Solid> capsules() { return {capsule_solid(0.3F, 0.33F), capsule_solid(0.02F, 1), capsule_solid(0.2F, 0)}; }
std::vector<Solid> spheres() { return {sphere_solid(0.45F), sphere_solid(0.01F)}; }

/// Pairs from deep overlap to just apart, some nearly aligned, with good hints, bad ones and none.
std::vector<TestPair> random_pairs(const std::vector<Solid>& as, const std::vector<Solid>& bs, std::size_t count) {
  PairRandom random(7);
  std::vector<TestPair> pairs;
  for (std::size_t i = 0; i < count; ++i) {
    TestPair pair{as[i % as.size()], bs[i / as.size() % bs.size()]};
    const auto now_and_then = [&] { return random.between(0, 1) < 0.3F; };
    pair.rotation =
        now_and_then() ? random.nearly_square_rotation(std::pow(10.0F, random.between(-6, -1))) : random.rotation();
    const float beyond = now_and_then() ? random.between(-0.5F, 0.1F) : random.between(-0.02F, 0.02F);
    place_touching(pair, random.direction(), beyond);
    if (now_and_then()) {
      pair.hint = random.direction();
    } else if (!now_and_then()) {
      TestPair earlier = pair;
      earlier.offset += random.vector(-0.01F, 0.01F);
      earlier.rotation = axis_angle(random.direction(), 0.02F) * pair.rotation;
      pair.hint = collide(earlier).normal;
    }
    pairs.push_back(pair);
  }
  return pairs;
}

void expect_all_valid(CollisionKernel kernel, const std::vector<TestPair>& pairs) {
  const std::vector<ManifoldPoints> manifolds = run_kernel(kernel, pairs);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    SCOPED_TRACE(i);
    expect_valid(pairs[i], manifolds[i]);
    if (pairs[i].b.part.radius == 0) continue;
    // A round part's distance is exact even when it is apart.
    if (const double truth = true_separation(pairs[i]); truth < 0.9 * test_margin) {
      EXPECT_NEAR(manifolds[i].deepest(), truth, test_slop / 2);
    }
  }
}

KERNEL_TEST(HullPairs, HullsAgreeWithLibccd) {
  expect_all_valid(collide_hull_hull, random_pairs(hulls(), hulls(), 500));
}

KERNEL_TEST(HullPairs, BoxesAgreeWithLibccd) {
  expect_all_valid(collide_hull_box, random_pairs(hulls(), boxes(), 250));
  expect_all_valid(collide_box_hull, random_pairs(boxes(), hulls(), 250));
}

KERNEL_TEST(HullPairs, CapsulesAgreeWithLibccd) {
  expect_all_valid(collide_hull_capsule, random_pairs(hulls(), capsules(), 500));
}

KERNEL_TEST(HullPairs, SpheresAgreeWithLibccd) {
  expect_all_valid(collide_hull_sphere, random_pairs(hulls(), spheres(), 500));
}

KERNEL_TEST(HullPairs, TheLargestHullsAgreeWithLibccd) {
  const std::vector<Solid> large{hull_solid(rock(512, 5)), hull_solid(prism(256, 1, 0.2))};
  expect_all_valid(collide_hull_hull, random_pairs(large, large, 24));
}

KERNEL_TEST(HullPairs, AHintFromAFastTumbleChangesNoDepth) {
  PairRandom random(9);
  std::vector<TestPair> pairs = random_pairs(hulls(), hulls(), 600);
  for (TestPair& pair : pairs) {
    TestPair earlier = pair;
    earlier.rotation = axis_angle(random.direction(), random.between(0, 0.3F)) * pair.rotation;
    earlier.offset += random.vector(-0.05F, 0.05F);
    earlier.hint = {};
    earlier.margin = 1;
    pair.hint = collide(earlier).normal;
  }
  expect_all_valid(collide_hull_hull, pairs);
}

KERNEL_TEST(HullPairs, APlaneMeetsTheLowestVertices) {
  PairRandom random(1);
  for (const Solid& hull : hulls()) {
    for (int trial = 0; trial < 50; ++trial) {
      TestPair pair{plane_solid(), hull, {}, trial % 2 == 0 ? random.rotation() : random.nearly_square_rotation(0.01F)};
      const float separation = random.between(-0.05F, 0.04F);
      pair.offset.y = separation - static_cast<float>(separation_along(pair, up));
      const ManifoldPoints manifold = collide(pair);
      EXPECT_NEAR(manifold.gap, separation, 1e-5F);
      EXPECT_NEAR(manifold.deepest(), separation < test_margin ? separation : no_point, 0.3F * test_slop);
      expect_points_on_both(pair, manifold, 1e-4F);
    }
  }
}

KERNEL_TEST(HullPairs, CoincidentPartsLeaveByTheShortestWay) {
  const Solid slab = hull_solid(block({0.5F, 0.25F, 1}));
  for (const auto& [b, depth] : {std::pair{slab, 0.5F},
                                 {box_solid(halves), 0.75F},
                                 {sphere_solid(0.1F), 0.35F},
                                 {capsule_solid(0.1F, 0.1F), 0.45F}}) {
    const ManifoldPoints manifold = collide({slab, b});
    EXPECT_EQ(std::abs(manifold.normal.y), 1);
    EXPECT_NEAR(manifold.deepest(), -depth, 1e-6F);
  }
}

KERNEL_TEST(HullPairs, StackedCubesGiveTheCornersOfTheirOverlapDespiteNoise) {
  PairRandom random(2);
  for (TestPair pair : {TestPair{cube(), cube()}, {cube(), box_solid(halves)}, {box_solid(halves), cube()}}) {
    for (const Vec3& shift : {Vec3{}, Vec3{0.5F, 0, 0}, Vec3{0.5F, 0, 0.5F}}) {
      for (const float noise : {0.0F, 1e-6F, 1e-5F, 3e-5F, 1e-4F}) {
        for (int trial = 0; trial < 50; ++trial) {
          pair.offset = up + shift + random.vector(-noise, noise);
          pair.rotation = random.nearly_square_rotation(noise);
          const ManifoldPoints manifold = collide(pair);
          expect_normal(manifold, up, 1e-5F + 2 * noise);
          expect_points(manifold, underside(0.5F - shift.x, 0.5F - shift.z), 0, 1e-4F + 5 * noise);
        }
      }
    }
  }
}

KERNEL_TEST(HullPairs, ACubeStandsOnAHugeSlab) {
  expect_points(collide({hull_solid(block({500, 1, 500})), cube(), {321, 1.49F, -123}}), underside(0.5F, 0.5F), -0.01F);
}

KERNEL_TEST(HullPairs, ACylinderRestsOnItsSideAndOnItsEnd) {
  const Solid cylinder = hull_solid(prism(64, 0.5, 0.5));
  for (const auto& [floor, top] : {std::pair{plane_solid(), 0.0F}, {box_solid({3, 1, 3}), 1.0F}}) {
    const float y = -0.5F * std::cos(pi / 64);
    const float z = 0.5F * std::sin(pi / 64);
    expect_points(collide({floor, cylinder, up * (top - y), lying}),
                  {{0.5F, y, z}, {0.5F, y, -z}, {-0.5F, y, z}, {-0.5F, y, -z}}, 0);

    const ManifoldPoints standing = collide({floor, cylinder, up * (top + 0.5F)});
    ASSERT_EQ(standing.points.size(), 4U);
    Vec3 sum;
    for (const ManifoldPoint& point : standing.points) sum += point.position;
    EXPECT_LT(length(sum / 4.0F + up * 0.5F), 0.02F);
  }
}

KERNEL_TEST(HullPairs, ANearlyFlatEdgeContactKeepsTheWholeManifold) {
  const TestPair pair{cube(), cube(), {0.4F, 0.995F, 0.1F}, axis_angle({0.3F, 0, -1}, 0.01F) * axis_angle(up, 0.4F)};
  const ManifoldPoints manifold = collide(pair);
  expect_valid(pair, manifold);
  EXPECT_EQ(manifold.points.size(), 4U);
}

KERNEL_TEST(HullPairs, ACapsuleLiesOnAFaceOrARidgeWithTwoPoints) {
  expect_points(collide({cube(), capsule_solid(0.1F, 0.3F), up * 0.6F, lying}), {{-0.3F, 0, 0}, {0.3F, 0, 0}}, 0);
  const Solid pole = capsule_solid(0.1F, 2);
  expect_points(collide({cube(), pole, up * 0.6F, lying}), {{-0.5F, 0, 0}, {0.5F, 0, 0}}, 0);
  const ManifoldPoints on_ridge = collide({cube(), pole, {0, 0.56F, 0.58F}, lying});
  expect_normal(on_ridge, {0, 0.6F, 0.8F});
  expect_points(on_ridge, {{-0.5F, 0, 0}, {0.5F, 0, 0}}, 0);
}

KERNEL_TEST(HullPairs, AFastCubeGetsItsPointsAStepEarly) {
  TestPair pair{cube(), cube(), up * 3.0F, {}, up * -2.5F};
  expect_points(collide(pair), underside(0.5F, 0.5F), 2);
  pair.offset.x = 1.5F;
  EXPECT_TRUE(collide(pair).points.empty()) << "it passes to the side";
  pair.displacement.x = -1.25F;
  expect_points(collide(pair), underside(0, 0.5F), 2);
}

/// Bodies that stand 0.5 below their origin, and how far ahead of it they touch the floor.
std::vector<std::pair<TestPair, float>> sliders() {
  const Quat twist = axis_angle(up, pi / 4);
  return {{{cube(), cube()}, 0.5F},
          {{cube(), box_solid(halves), {}, twist}, std::sqrt(0.5F)},
          {{box_solid(halves), cube(), {}, axis_angle(up, 1e-4F)}, 0.5F},
          {{cube(), sphere_solid(0.5F)}, 0.0F},
          {{cube(), capsule_solid(0.5F, 0.4F), {}, axis_angle(up, pi / 2) * lying}, 0.0F},
          {{cube(), capsule_solid(0.5F, 0.4F), {}, lying}, 0.4F}};
}

KERNEL_TEST(HullPairs, BodiesCrossOntoAFlushTileUnhindered) {
  for (auto [pair, ahead] : sliders()) {
    for (const float displacement : {1e-3F, 0.17F, 3.0F}) {
      for (const float gap : {0.15F, 0.05F, 0.01F, 1e-3F, 0.0F, -1e-5F, -0.01F}) {
        pair.offset = {-0.5F - ahead - gap, 1 - sunk, 0.05F};
        pair.displacement = {displacement, 0, 0};
        pair.at_seam = true;
        EXPECT_LE(obstruction(pair, collide(pair)), sunk) << ahead << ", " << displacement << ", " << gap;
      }
    }
  }
}

KERNEL_TEST(HullPairs, AStepHigherThanTheSlopIsFelt) {
  for (auto [pair, ahead] : sliders()) {
    pair.offset = {-0.6F - ahead, 1 - 3 * test_slop, 0};
    pair.displacement = {0.17F, 0, 0};
    pair.at_seam = true;
    EXPECT_GT(obstruction(pair, collide(pair)), 10 * test_slop) << ahead;
  }
}

}  // namespace

/// Every number of many manifolds. Each instruction set's copy is visible to the others.
std::vector<float> sample_hull_patches() {
  std::vector<float> numbers;
  for (const std::vector<Solid>& others : {hulls(), boxes(), capsules(), spheres()}) {
    for (const TestPair& pair : random_pairs(hulls(), others, 200)) {
      const ManifoldPoints manifold = collide(pair);
      numbers.insert(numbers.end(), {manifold.normal.x, manifold.normal.y, manifold.normal.z, manifold.gap});
      for (const auto& [p, separation] : manifold.points) numbers.insert(numbers.end(), {p.x, p.y, p.z, separation});
    }
  }
  return numbers;
}

}  // namespace scree::SCREE_ISA

#if defined(__AVX2__) && defined(SCREE_HAS_AVX2)
namespace scree::baseline {
std::vector<float> sample_hull_patches();
}

TEST(HullPairs, Avx2AndBaselineGiveEqualNumbers) {
  EXPECT_EQ(scree::avx2::sample_hull_patches(), scree::baseline::sample_hull_patches());
}
#endif
