// Every kernel for primitives against libccd, on seeded random pairs.
#include <string>

#include "narrowphase/primitives/pairs.hpp"
#include "support/collision.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr int pair_count = 600;

Solid random_solid(PartKind kind, PairRandom& random) {
  const Vec3 size = random.vector(0.05F, 0.8F);
  if (kind == PartKind::Plane) return plane_solid();
  if (kind == PartKind::Box) return box_solid(size);
  return kind == PartKind::Capsule ? capsule_solid(size.x / 2, size.y) : sphere_solid(size.x);
}

/// A third are turned anyhow, and the rest are square to each other within angles from 1e-7 to 0.1. A quarter are deep.
std::vector<TestPair> random_pairs(PartKind a, PartKind b) {
  PairRandom random(1);
  std::vector<TestPair> pairs;
  for (int i = 0; i < pair_count; ++i) {
    TestPair pair{random_solid(a, random), random_solid(b, random)};
    const float angle = std::pow(10.0F, random.between(i % 3 == 1 ? -7 : -3, -1));
    pair.rotation = i % 3 == 0 ? random.rotation() : random.nearly_square_rotation(angle);
    const Vec3 direction = a == PartKind::Plane ? Vec3{0, 1, 0} : random.direction();
    place_touching(pair, direction, random.between(-0.04F, 0.04F));
    if (i % 4 == 0) pair.offset *= random.between(0, 1);
    pairs.push_back(pair);
  }
  return pairs;
}

void expect_agreement(CollisionKernel kernel, PartKind a, PartKind b) {
  const std::vector<TestPair> pairs = random_pairs(a, b);
  const std::vector<Patch> patches = run_kernel(kernel, pairs);
  int touching = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    SCOPED_TRACE("pair " + std::to_string(i));
    expect_sound(pairs[i], patches[i]);
    touching += patches[i].points.empty() ? 0 : 1;
    // Only two boxes are judged by separating axes, which underestimate some distances.
    if (a != PartKind::Box || b != PartKind::Box) {
      const double truth = true_separation(pairs[i]);
      EXPECT_NEAR(patches[i].gap, truth, 1e-4);
      if (std::abs(truth - test_margin) > 1e-4) {
        EXPECT_EQ(patches[i].points.empty(), truth > test_margin);
      }
    }
  }
  EXPECT_GT(touching, pair_count / 2);
  EXPECT_LT(touching, pair_count);
}

using enum PartKind;

KERNEL_TEST(Primitives, PlaneAndBoxAgreeWithLibccd) { expect_agreement(collide_plane_box, Plane, Box); }
KERNEL_TEST(Primitives, PlaneAndCapsuleAgreeWithLibccd) { expect_agreement(collide_plane_capsule, Plane, Capsule); }
KERNEL_TEST(Primitives, PlaneAndSphereAgreeWithLibccd) { expect_agreement(collide_plane_sphere, Plane, Sphere); }
KERNEL_TEST(Primitives, TwoBoxesAgreeWithLibccd) { expect_agreement(collide_box_box, Box, Box); }
KERNEL_TEST(Primitives, BoxAndCapsuleAgreeWithLibccd) { expect_agreement(collide_box_capsule, Box, Capsule); }
KERNEL_TEST(Primitives, BoxAndSphereAgreeWithLibccd) { expect_agreement(collide_box_sphere, Box, Sphere); }
KERNEL_TEST(Primitives, TwoCapsulesAgreeWithLibccd) { expect_agreement(collide_capsule_capsule, Capsule, Capsule); }
KERNEL_TEST(Primitives, CapsuleAndSphereAgreeWithLibccd) { expect_agreement(collide_capsule_sphere, Capsule, Sphere); }

}  // namespace
}  // namespace scree::SCREE_ISA
