// GJK, EPA and the cast, against libccd and against support functions that are written again here.
#include <ccd/ccd.h>
#include <gtest/gtest.h>

#include "collision/geometry/separation.hpp"
#include "model/shapes/shape.hpp"
#include "scenery/grounds.hpp"

namespace scree {
namespace {

using namespace geometry;

struct Sample {
  Shape shape;
  std::function<Vector(const Vector&)> farthest;  ///< for a unit direction, in the shape's frame
  Frame frame;

  [[nodiscard]] Vector support(const Vector& d) const {
    return frame.place(farthest(unrotate(frame.axes, normalized(d))));
  }
  [[nodiscard]] Convex convex() const { return Convex::of(shape.parts[0], frame); }
};

Vector best_of(const std::vector<Vector>& points, const Vector& d) {
  return std::ranges::max(points, {}, [&](const Vector& p) { return dot(p, d); });
}

Sample random_sample(std::size_t kind, tools::Random& random, double spread) {
  const Vec3 size = narrow(Vector{0.55, 0.55, 0.55} + random.in_box({0.4, 0.4, 0.4}));
  const Vector s = geometry::widen(size);
  const auto rim = [s](const Vector& d, double y) {
    return (d.x == 0 && d.z == 0 ? Vector{} : normalized(Vector{d.x, 0, d.z}) * s.x) + Vector{0, y, 0};
  };
  const auto drum = [=](const Vector& d) { return best_of({rim(d, s.y), rim(d, -s.y)}, d); };
  const Frame frame = Frame::at(random.in_ball() * spread, random.orientation());
  Hull hull;
  std::vector<Vector> corners;
  switch (kind) {
    case 0:
      return {make_shape(Cylinder{size.x, size.y}), drum, frame};
    case 1:
      return {make_shape(Cone{size.x, size.y}),
              [=](const Vector& d) {
                return best_of({{0, s.y, 0}, rim(d, -s.y)}, d);
              },
              frame};
    case 2:
      return {make_shape(Ellipsoid{size}), [=](const Vector& d) { return scale(s, scale(s, d)) / length(scale(s, d)); },
              frame};
    case 3:
      return {make_shape(Capsule{size.x, size.y}),
              [=](const Vector& d) {
                return d * s.x + Vector{0, d.y < 0 ? -s.y : s.y, 0};
              },
              frame};
    case 4:
      return {make_shape(Sphere{size.x}), [=](const Vector& d) { return d * s.x; }, frame};
    case 5:
      for (const Vec3& corner : box_mesh(size).vertices) corners.push_back(geometry::widen(corner));
      return {make_shape(Box{size}), [=](const Vector& d) { return best_of(corners, d); }, frame};
    case 6:
      while (corners.size() < 14)
        corners.push_back(geometry::widen(hull.points.emplace_back(narrow(random.in_box(s)))));
      return {make_shape(hull), [=](const Vector& d) { return best_of(corners, d); }, frame};
    default:
      return {make_shape(custom_cylinder(size.x, size.y)), drum, frame};
  }
}

double gap_along(const Sample& a, const Sample& b, const Vector& n) { return dot(b.support(-n) - a.support(n), n); }

struct Penetration {
  double depth;
  Vector normal;
};

std::optional<Penetration> by_libccd(const Sample& a, const Sample& b) {
  ccd_t settings;
  CCD_INIT(&settings);
  settings.support1 = settings.support2 = [](const void* sample, const ccd_vec3_t* d, ccd_vec3_t* out) {
    const Vector p = static_cast<const Sample*>(sample)->support({d->v[0], d->v[1], d->v[2]});
    ccdVec3Set(out, p.x, p.y, p.z);
  };
  settings.max_iterations = 200;
  settings.epa_tolerance = 1e-9;  // of a squared distance
  ccd_real_t depth = 0;
  ccd_vec3_t direction;
  ccd_vec3_t point;
  if (ccdGJKPenetration(&a, &b, &settings, &depth, &direction, &point) != 0) return std::nullopt;
  return Penetration{depth, {direction.v[0], direction.v[1], direction.v[2]}};
}

/// Calls check(a, b) for seeded pairs of every two kinds.
void for_random_pairs(int rounds, double spread, const std::function<void(const Sample&, Sample&)>& check) {
  constexpr std::size_t kinds = 8;
  tools::Random random(11);
  for (std::size_t pair = 0; pair < kinds * kinds; ++pair) {
    const Sample a = random_sample(pair / kinds, random, 0.1);
    Sample b = random_sample(pair % kinds, random, 0);
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
      SCOPED_TRACE(testing::Message() << "kinds " << pair / kinds << " and " << pair % kinds << ", round " << round);
      b.frame = Frame::at(normalized(random.in_ball()) * (spread + random.in_box({0.4, 0, 0}).x), random.orientation());
      check(a, b);
    }
  }
}

constexpr double tolerance = 1e-6;

TEST(ConvexGeometry, DepthsAndNormalsAgreeWithLibccd) {
  int overlaps = 0;
  int converged = 0;
  for_random_pairs(12, 1.1, [&](const Sample& a, const Sample& b) {
    const Separation ours = separation(a.convex(), b.convex(), tolerance);
    EXPECT_NEAR(ours.distance, gap_along(a, b, ours.normal), 1e-5);
    const std::optional<Penetration> theirs = by_libccd(a, b);
    if (std::abs(ours.distance) < 1e-4) return;
    ASSERT_EQ(ours.distance < 0, theirs.has_value());
    if (!theirs) return;
    ++overlaps;
    // libccd's depth is a lower bound, and the depth along its normal an upper one.
    EXPECT_GE(-ours.distance, theirs->depth - 1e-4);
    EXPECT_LE(-ours.distance, -gap_along(a, b, theirs->normal) + 1e-4);
    if (-gap_along(a, b, theirs->normal) - theirs->depth > 1e-5) return;
    ++converged;
    EXPECT_GT(dot(ours.normal, theirs->normal), 0.999);
  });
  EXPECT_GT(overlaps, 300);
  EXPECT_GT(converged, overlaps / 3);
}

TEST(ConvexGeometry, NearestAndDeepestPointsLieOnBothSolids) {
  tools::Random random(2);
  int apart = 0;
  for_random_pairs(30, 1.1, [&](const Sample& a, const Sample& b) {
    const Separation found = separation(a.convex(), b.convex(), tolerance);
    apart += found.distance > 0 ? 1 : 0;
    EXPECT_NEAR(found.distance, gap_along(a, b, found.normal), 1e-5);
    for (int i = 0; i < 20; ++i) {
      const Vector d = normalized(random.in_ball());
      EXPECT_LE(dot(found.surface_b(b.convex()) - b.support(d), d), 2e-3);
      EXPECT_LE(dot(found.surface_a(b.convex()) - a.support(d), d), 2e-3);
      EXPECT_LE(gap_along(a, b, normalized(found.normal + d * 0.02)), found.distance + 1e-5);
    }
  });
  EXPECT_GT(apart, 300);
}

TEST(ConvexGeometry, CastStopsAtTheFirstTouch) {
  tools::Random random(3);
  int hits = 0;
  int misses = 0;
  for_random_pairs(4, 4.5, [&](const Sample& a, Sample& b) {
    const Vector start = b.frame.origin;
    const Vector displacement = (random.in_ball() * 1.8 - start) * 2.0;
    const std::optional<Arrival> arrival = cast(a.convex(), b.convex(), displacement, 1, 1e-5);
    for (int i = 0; i < 40; ++i) {
      b.frame.origin = start + displacement * (i / 40.0 * (arrival ? arrival->time : 1));
      ASSERT_FALSE(by_libccd(a, b).has_value());
    }
    ++(arrival ? hits : misses);
    if (!arrival) return;
    b.frame.origin = start + displacement * arrival->time - arrival->at.normal * 1e-3;
    EXPECT_TRUE(by_libccd(a, b).has_value());
  });
  EXPECT_GT(hits, 60);
  EXPECT_GT(misses, 30);
}

TEST(ConvexGeometry, CoincidentAndFlushSolidsGetTheirTrueDepth) {
  const Shape drum = make_shape(Cylinder{0.5F, 0.25F});
  const Shape rod = make_shape(Capsule{0.25F, 1});
  const auto at = [](const Shape& shape, const Vector& origin) { return Convex::of(shape.parts[0], {origin}); };
  EXPECT_NEAR(separation(at(drum, {}), at(drum, {}), tolerance).distance, -0.5, 1e-5);
  EXPECT_NEAR(separation(at(rod, {}), at(rod, {}), tolerance).distance, -0.5, 1e-5);
  const Separation flush = separation(at(drum, {}), at(drum, {0.25, 0.5, 0}), tolerance);
  EXPECT_NEAR(flush.distance, 0, 1e-5);
  EXPECT_NEAR(flush.normal.y, 1, 1e-5);
}

}  // namespace
}  // namespace scree
