// Every kernel for primitives against libccd, on seeded random pairs.
#include <array>
#include <bit>

#include "collision/narrowphase/primitives/pairs.hpp"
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
  const std::vector<ManifoldPoints> manifolds = run_kernel(kernel, pairs);
  int touching = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    SCOPED_TRACE(testing::Message() << "pair " << i);
    expect_valid(pairs[i], manifolds[i]);
    touching += manifolds[i].points.empty() ? 0 : 1;
    // Only two boxes are judged by separating axes, which underestimate some distances.
    if (a != PartKind::Box || b != PartKind::Box) {
      const double truth = true_separation(pairs[i]);
      EXPECT_NEAR(manifolds[i].gap, truth, 1e-4);
      if (std::abs(truth - test_margin) > 1e-4) {
        EXPECT_EQ(manifolds[i].points.empty(), truth > test_margin);
      }
    }
  }
  EXPECT_GT(touching, pair_count / 2);
  EXPECT_LT(touching, pair_count);
}

using enum PartKind;

struct Kernel {
  const char* name;
  CollisionKernel collide;
  PartKind a;
  PartKind b;
};

constexpr std::array<Kernel, 8> kernels{{{"plane and box", collide_plane_box, Plane, Box},
                                         {"plane and capsule", collide_plane_capsule, Plane, Capsule},
                                         {"plane and sphere", collide_plane_sphere, Plane, Sphere},
                                         {"two boxes", collide_box_box, Box, Box},
                                         {"box and capsule", collide_box_capsule, Box, Capsule},
                                         {"box and sphere", collide_box_sphere, Box, Sphere},
                                         {"two capsules", collide_capsule_capsule, Capsule, Capsule},
                                         {"capsule and sphere", collide_capsule_sphere, Capsule, Sphere}}};

/// Pairs that start a little apart and move in any direction. Every other one is at a seam.
std::vector<TestPair> moving_pairs(const Kernel& kernel) {
  PairRandom random(2);
  std::vector<TestPair> pairs = random_pairs(kernel.a, kernel.b);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i].offset += normalized(pairs[i].offset) * random.between(0, 0.15F);
    pairs[i].displacement = random.vector(-0.2F, 0.2F);
    pairs[i].at_seam = i % 2 == 1;
  }
  return pairs;
}

KERNEL_TEST(Primitives, RandomPairsAgreeWithLibccd) {
  for (const Kernel& kernel : kernels) {
    SCOPED_TRACE(kernel.name);
    expect_agreement(kernel.collide, kernel.a, kernel.b);
  }
}

KERNEL_TEST(Primitives, APairThatWouldOverlapAfterItsDisplacementHasAPoint) {
  for (const Kernel& kernel : kernels) {
    const std::vector<TestPair> pairs = moving_pairs(kernel);
    const std::vector<ManifoldPoints> manifolds = run_kernel(kernel.collide, pairs);
    int hits = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      TestPair later = pairs[i];
      later.offset += later.displacement;
      if (true_separation(later) > -2 * test_slop) continue;
      ++hits;
      EXPECT_FALSE(manifolds[i].points.empty()) << kernel.name << ", pair " << i;
    }
    EXPECT_GT(hits, pair_count / 10) << kernel.name;
  }
}

KERNEL_TEST(Primitives, PartsWithOneCentreComeApartByTheShortestWay) {
  PairRandom random(3);
  for (const Kernel& kernel : kernels) {
    for (const Quat& rotation : {Quat{}, Quat{0.5F, 0.5F, 0.5F, 0.5F}, Quat{1, 0, 0, 0}, random.rotation()}) {
      SCOPED_TRACE(kernel.name);
      const TestPair pair{random_solid(kernel.a, random), random_solid(kernel.b, random), {}, rotation};
      expect_valid(pair, run_kernel(kernel.collide, pair));
    }
  }
}

KERNEL_TEST(Primitives, PlaneIgnoresWhereAlongItTheBodyIs) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  TestPair pair{plane_solid(), box_solid({1, 2, 3}), {nan, 1.99F, 1e30F}};
  expect_points(run_kernel(collide_plane_box, pair), {{1, -2, 3}, {-1, -2, 3}, {1, -2, -3}, {-1, -2, -3}}, -0.01F);
  pair.b = capsule_solid(1, 1);
  expect_points(run_kernel(collide_plane_capsule, pair), {{0, -1, 0}}, -0.01F);
  pair.b = sphere_solid(2);
  expect_points(run_kernel(collide_plane_sphere, pair), {{0, 0, 0}}, -0.01F);
}

}  // namespace

/// Every number that the kernels give for the random pairs.
std::vector<std::uint32_t> primitive_result_bits() {
  std::vector<std::uint32_t> result;
  const auto add = [&](const Vec3& v, float fourth) {
    for (const float value : {v.x, v.y, v.z, fourth}) result.push_back(std::bit_cast<std::uint32_t>(value));
  };
  for (const Kernel& kernel : kernels) {
    for (const ManifoldPoints& manifold : run_kernel(kernel.collide, moving_pairs(kernel))) {
      add(manifold.normal, manifold.gap);
      for (const ManifoldPoint& point : manifold.points) add(point.position, point.separation);
    }
  }
  return result;
}

}  // namespace scree::SCREE_ISA

#if defined(__AVX2__) && defined(SCREE_HAS_AVX2)
namespace scree::baseline {
std::vector<std::uint32_t> primitive_result_bits();
}

KERNEL_TEST(Primitives, GiveTheSameBitsAsTheBaseline) {
  EXPECT_EQ(scree::avx2::primitive_result_bits(), scree::baseline::primitive_result_bits());
}
#endif
