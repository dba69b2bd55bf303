#include <algorithm>
#include <limits>

#include <gmock/gmock.h>

#include "model/shapes/hull_geometry.hpp"
#include "samples.hpp"

namespace scree::samples {
namespace {

using testing::StartsWith;

constexpr Vec3 halves{0.5F, 0.5F, 0.5F};

std::size_t vertex_count(const Shape& shape) { return shape.parts[0].hull->vertex_edges.size(); }
std::size_t face_count(const Shape& shape) { return shape.parts[0].hull->face_vertices.size(); }

/// How far the points stand above the hull's faces, in bounding radii. It looks at a few thousand of them.
float worst_excess(const Shape& shape, const std::vector<Vec3>& points) {
  const HullGeometry& hull = *shape.parts[0].hull;
  float worst = 0;
  for (std::size_t face = 0; face < face_count(shape); ++face) {
    const Vec3 normal = element(hull.face_normals.data(), face);
    for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / 5000) {
      worst =
          std::max(worst, dot(normal, points[i] - shape.parts[0].position) - element(hull.face_offsets.data(), face));
    }
  }
  return worst / shape.properties.bounding_radius;
}

std::vector<Vec3> shaken(std::vector<Vec3> points, float noise, std::uint32_t seed) {
  const std::vector<Vec3> shifts = cloud(points.size(), seed);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] += shifts[i] * noise;
  return points;
}

TEST(Hull, ACubesCornersMakeAnExactCubeAtAnySize) {
  for (const float half : {1e-3F, 0.3F, 200.0F}) {
    const Shape hull = make_shape(Hull{block({half, half, half})});
    const Shape box = make_shape(Box{{half, half, half}});
    EXPECT_EQ(face_count(hull), 6U);
    EXPECT_EQ(hull.properties.volume, box.properties.volume);
    EXPECT_EQ(hull.properties.centroid, Vec3{});
    EXPECT_EQ(hull.properties.unit_inertia, box.properties.unit_inertia);
  }
}

TEST(Hull, ACornerTetrahedronHasItsTextbookInertia) {
  const Shape shape = make_shape(Hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
  EXPECT_FLOAT_EQ(shape.properties.volume, 1.0F / 6);
  EXPECT_EQ(shape.properties.centroid, (Vec3{0.25F, 0.25F, 0.25F}));
  EXPECT_EQ(shape.parts[0].position, shape.properties.centroid);
  EXPECT_EQ(shape.parts[0].half_extents, (Vec3{0.75F, 0.75F, 0.75F}));
  expect_tensor(shape.properties.unit_inertia, {0.075F, 0.075F, 0.075F, 0.0125F, 0.0125F, 0.0125F}, 1e-7F);
}

TEST(Hull, PointsThatSpanNoVolumeAreRefusedByName) {
  const auto flattened = [](std::size_t count, const Vec3& keep) {
    std::vector<Vec3> points = cloud(count, 1);
    for (Vec3& p : points) p = scale(p, keep);
    return Hull{placed(points, {3, 2, 1}, skew)};
  };
  EXPECT_EQ(error_of(flattened(100, {1, 0, 1})), "points: must span a volume, but they all lie in one plane");
  EXPECT_EQ(error_of(flattened(50, {1, 0, 0})), "points: must span a volume, but they all lie on one line");
  EXPECT_EQ(error_of(flattened(8, {})), "points: must span a volume, but they all coincide");
  EXPECT_EQ(error_of(Hull{cloud(3, 1)}), "points: must be at least 4, got 3");
  Hull broken{cloud(8, 1)};
  broken.points[3].y = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(error_of(broken), StartsWith("points[3]: must be finite"));
  EXPECT_THAT(error_of(Hull{block({1e17F, 1e17F, 1e17F})}), StartsWith("points: the shape is too large"));
  EXPECT_THAT(error_of(Hull{block({1e-30F, 1e-30F, 1e-30F})}), StartsWith("points: the shape is too small"));
}

TEST(Hull, RepeatedCornersAndTessellatedFacesMergeDespiteNoise) {
  std::vector<Vec3> repeated;
  for (int copy = 0; copy < 10; ++copy) {
    for (const Vec3& corner : block(halves)) repeated.push_back(corner);
  }
  for (std::uint32_t seed = 0; seed < 50; ++seed) {
    for (const std::vector<Vec3>& points : {shaken(repeated, 1e-7F, seed), shaken(block(halves, 6), 5e-7F, seed)}) {
      const Shape shape = make_shape(Hull{placed(points, {}, seed % 2 == 0 ? Quat{} : skew)});
      EXPECT_NEAR(shape.properties.volume, 1, 1e-4);
      EXPECT_EQ(vertex_count(shape), 8U);
      EXPECT_EQ(face_count(shape), 6U);
    }
  }
}

TEST(Hull, NoiseOfAnySizeGivesAHullThatHoldsItsPointsInSilence) {
  testing::internal::CaptureStderr();
  std::uint32_t seed = 0;
  for (const auto& clean : {block(halves, 4), block({1, 1e-3F, 1}, 3), prism(24, 1, 0.1), rock(60, 1, {1, 1e-4F, 1})}) {
    for (const float noise : {1e-6F, 3e-6F, 1e-5F, 2e-5F, 5e-5F, 1e-4F, 1e-3F}) {
      for (int trial = 0; trial < 5; ++trial) {
        const std::vector<Vec3> points = shaken(placed(clean, {}, skew), noise, ++seed);
        EXPECT_LT(worst_excess(make_shape(Hull{points}), points), 1e-4F) << seed;
      }
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Hull, OrderAndRepetitionChangeNoBit) {
  for (std::vector<Vec3> points : {cloud(200, 4), globe(24)}) {
    const Shape first = make_shape(Hull{points});
    std::reverse(points.begin(), points.end());
    points.push_back(Vec3{points[7]});
    const Shape second = make_shape(Hull{points});
    EXPECT_EQ(first.properties.unit_inertia, second.properties.unit_inertia);
    EXPECT_EQ(first.parts[0].hull->face_vertices.items, second.parts[0].hull->face_vertices.items);
    EXPECT_TRUE(first.parts[0].hull->vertices == second.parts[0].hull->vertices);
    EXPECT_TRUE(first.parts[0].hull->face_normals == second.parts[0].hull->face_normals);
  }
}

TEST(Hull, ACylinderKeepsItsSidesAndFlatEnds) {
  for (const Vec3& position : {Vec3{}, Vec3{100, 200, -300}}) {
    const Shape shape = make_shape(Hull{placed(prism(64, 0.5, 1), position, skew)});
    EXPECT_EQ(vertex_count(shape), 128U);
    EXPECT_EQ(face_count(shape), 66U);
    EXPECT_NEAR(shape.properties.volume, 16 * std::sin(pi / 32), 1e-4);
  }
}

TEST(Hull, PointsFarFromTheOriginKeepTheirShape) {
  const Vec3 centre{1e6F, -1e6F, 1e6F};
  const Shape shape = make_shape(Hull{placed(block(halves), centre)});
  EXPECT_EQ(shape.properties.volume, 1);
  EXPECT_EQ(shape.properties.centroid, centre);
  EXPECT_EQ(shape.properties.unit_inertia, make_shape(Box{}).properties.unit_inertia);
}

// A sphere is the worst case, because its curvature is spread evenly.
TEST(Hull, AFineSphereIsSimplifiedToWithinOneAndAHalfPercent) {
  for (const std::vector<Vec3>& points : {globe(64), rock(100000, 5, {1, 1, 1})}) {
    const Shape shape = make_shape(Hull{points});
    EXPECT_LE(vertex_count(shape), max_hull_vertices);
    EXPECT_LT(worst_excess(shape, points), 0.015F);
    EXPECT_NEAR(shape.properties.volume / (4 * pi / 3), 1, 0.015);
  }
}

}  // namespace
}  // namespace scree::samples
