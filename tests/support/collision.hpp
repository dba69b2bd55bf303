// Runs collision kernels on pairs described one at a time, and judges what they return against libccd.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include <ccd/ccd.h>

#include "collision/narrowphase/manifold_lanes.hpp"
#include "support/kernel_test.hpp"

namespace scree::SCREE_ISA {

constexpr float test_slop = 0.001F;
constexpr float test_margin = 0.02F;

/// A part, and points whose convex hull is its core. The checks look only at the points and the radius.
struct Solid {
  Part part;
  std::vector<Vec3> vertices;
};

inline Solid solid_of(PartKind kind, const Vec3& half_extents, float radius, std::vector<Vec3> vertices) {
  float farthest = 0;
  for (const Vec3& vertex : vertices) farthest = std::max(farthest, length(vertex));
  return {{.half_extents = half_extents, .radius = radius, .bounding_radius = farthest + radius, .kind = kind},
          std::move(vertices)};
}

inline std::vector<Vec3> box_corners(const Vec3& half_extents, const Vec3& centre = {}) {
  std::vector<Vec3> corners;
  for (const float x : {-1.0F, 1.0F}) {
    for (const float y : {-1.0F, 1.0F}) {
      for (const float z : {-1.0F, 1.0F}) corners.push_back(centre + scale(half_extents, {x, y, z}));
    }
  }
  return corners;
}

inline Solid sphere_solid(float radius) { return solid_of(PartKind::Sphere, {}, radius, {Vec3{}}); }
inline Solid capsule_solid(float radius, float half_height) {
  return solid_of(PartKind::Capsule, {0, half_height, 0}, radius, {{0, -half_height, 0}, {0, half_height, 0}});
}
inline Solid box_solid(const Vec3& half_extents) {
  return solid_of(PartKind::Box, half_extents, 0, box_corners(half_extents));
}
/// The checks see a block that reaches 20 from the origin, so keep B near.
inline Solid plane_solid() { return solid_of(PartKind::Plane, {}, 0, box_corners({20, 10, 20}, {0, -10, 0})); }

/// One lane of `PartPairs`.
struct TestPair {
  Solid a;
  Solid b;
  Vec3 offset;
  Quat rotation;
  Vec3 displacement;
  float margin = test_margin;
  Vec3 hint;
  bool at_seam = false;
};

struct ManifoldPoint {
  Vec3 position;
  float separation = 0;

  friend bool operator==(const ManifoldPoint&, const ManifoldPoint&) = default;
};

/// One lane of `ManifoldLanes`, without the absent points.
struct ManifoldPoints {
  Vec3 normal;
  std::vector<ManifoldPoint> points;
  float gap = 0;

  [[nodiscard]] float deepest() const {
    float result = no_point;
    for (const ManifoldPoint& point : points) result = std::min(result, point.separation);
    return result;
  }
  friend bool operator==(const ManifoldPoints&, const ManifoldPoints&) = default;
};

using CollisionKernel = ManifoldLanes (*)(const PartPairs&);

/// Packs one to eight pairs, which must outlive the result.
inline PartPairs pack(std::span<const TestPair> pairs) {
  const auto pair_in = [&](std::size_t lane) -> const TestPair& { return pairs[std::min(lane, pairs.size() - 1)]; };
  PartPairs packed;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    packed.a[lane] = &pair_in(lane).a.part;
    packed.b[lane] = &pair_in(lane).b.part;
  }
  packed.count = pairs.size();
  packed.offset = xyz(gather([&](std::size_t lane) { return &pair_in(lane).offset; }));
  packed.rotation = xyzw(gather([&](std::size_t lane) { return &pair_in(lane).rotation; }));
  packed.displacement = xyz(gather([&](std::size_t lane) { return &pair_in(lane).displacement; }));
  packed.hint = xyz(gather([&](std::size_t lane) { return &pair_in(lane).hint; }));
  packed.margin = Lanes::generate([&](std::size_t lane) { return pair_in(lane).margin; });
  packed.at_seam = Lanes::generate([&](std::size_t lane) { return pair_in(lane).at_seam ? 1.0F : 0.0F; }) > 0.0F;
  packed.slop = test_slop;
  return packed;
}

inline bool is_finite(const Vec3& v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

/// Also expects every number to be finite, even in absent points.
inline ManifoldPoints unpack(const ManifoldLanes& manifolds, std::size_t lane) {
  ManifoldPoints manifold{.normal = lane_of(manifolds.normal, lane), .gap = manifolds.gap[lane]};
  EXPECT_TRUE(is_finite(manifold.normal) && std::isfinite(manifold.gap));
  for (std::size_t i = 0; i < max_points; ++i) {
    const ManifoldPoint point{lane_of(manifolds.point[i], lane), manifolds.separation[i][lane]};
    EXPECT_TRUE(is_finite(point.position) && std::isfinite(point.separation));
    if (point.separation != no_point) manifold.points.push_back(point);
  }
  return manifold;
}

inline ManifoldPoints run_kernel(CollisionKernel kernel, const TestPair& pair) {
  return unpack(kernel(pack({&pair, 1})), 0);
}

/// Runs the pairs eight at a time, and expects each to give exactly what it gives alone.
inline std::vector<ManifoldPoints> run_kernel(CollisionKernel kernel, std::span<const TestPair> pairs) {
  std::vector<ManifoldPoints> result;
  for (std::size_t first = 0; first < pairs.size(); first += lane_count) {
    const auto batch = pairs.subspan(first, std::min(lane_count, pairs.size() - first));
    const ManifoldLanes manifolds = kernel(pack(batch));
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      result.push_back(unpack(manifolds, lane));
      EXPECT_TRUE(result.back() == run_kernel(kernel, batch[lane])) << "pair " << first + lane << " feels other lanes";
    }
  }
  return result;
}

/// The convex hull of some points in A's frame, swollen by a radius.
struct Cloud {
  std::vector<Position> points;
  double radius = 0;

  [[nodiscard]] Position farthest_along(const Position& direction) const {
    const auto nearer = [&](const Position& p, const Position& q) { return dot(p, direction) < dot(q, direction); };
    const Position vertex = *std::max_element(points.begin(), points.end(), nearer);
    return radius > 0 ? vertex + normalized(direction) * radius : vertex;
  }
};

inline Cloud core_of(const Solid& solid, const Vec3& offset = {}, const Quat& rotation = {}) {
  const auto turn = normalized(Quaternion<double>{rotation.x, rotation.y, rotation.z, rotation.w});
  Cloud cloud;
  for (const Vec3& vertex : solid.vertices) {
    cloud.points.push_back(vector_cast<double>(offset) + rotate(turn, vector_cast<double>(vertex)));
  }
  return cloud;
}

/// A cloud as libccd sees it during one query. Some of its loops can circle for ever on flat faces, so after enough
/// questions the cloud shrinks to a point, which ends them.
struct CcdObject {
  const Cloud& cloud;
  mutable int questions_left = 1000;
};

inline ccd_t ccd_settings() {
  ccd_t settings;
  CCD_INIT(&settings);
  settings.support1 = settings.support2 = [](const void* opaque, const ccd_vec3_t* direction, ccd_vec3_t* result) {
    const auto& object = *static_cast<const CcdObject*>(opaque);
    const Position along{direction->v[0], direction->v[1], direction->v[2]};
    const Position p = --object.questions_left > 0 ? object.cloud.farthest_along(along) : Position{};
    ccdVec3Set(result, p.x, p.y, p.z);
  };
  settings.center1 = settings.center2 = [](const void* opaque, ccd_vec3_t* result) {
    const std::vector<Position>& points = static_cast<const CcdObject*>(opaque)->cloud.points;
    Position mean;
    for (const Position& point : points) mean += point / static_cast<double>(points.size());
    ccdVec3Set(result, mean.x, mean.y, mean.z);
  };
  settings.max_iterations = 200;
  settings.epa_tolerance = 1e-10;
  settings.mpr_tolerance = 1e-8;
  return settings;
}

inline bool intersect(const Cloud& a, const Cloud& b) {
  const ccd_t settings = ccd_settings();
  const CcdObject first{a};
  const CcdObject second{b};
  return ccdMPRIntersect(&first, &second, &settings) != 0;
}

/// libccd's expanding polytope sometimes stops short. Its answer is right when moving that far really does part the
/// two, so this asks again, with both turned, until it is.
inline double least_depth(Cloud a, Cloud b) {
  const ccd_t settings = ccd_settings();
  const auto turn = normalized(Quaternion<double>{0.3, 0.5, 0.7, 1.1});
  double least = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 20; ++attempt) {
    ccd_real_t depth = 0;
    ccd_vec3_t direction;
    ccd_vec3_t position;
    const CcdObject first{a};
    const CcdObject second{b};
    if (ccdGJKPenetration(&first, &second, &settings, &depth, &direction, &position) == 0 && depth > 1e-7) {
      const Position n = normalized(Position{direction.v[0], direction.v[1], direction.v[2]});
      least = std::min(least, dot(a.farthest_along(n) - b.farthest_along(-n), n));
      if (least < depth + 1e-5) break;
    }
    for (Position& point : a.points) point = rotate(turn, point);
    for (Position& point : b.points) point = rotate(turn, point);
  }
  return std::isfinite(least) ? least : 0;
}

/// The distance between the surfaces, or minus the least depth, to about 1e-5. Distances stop at 8.
inline double true_separation(const TestPair& pair) {
  Cloud a = core_of(pair.a);
  const Cloud b = core_of(pair.b, pair.offset, pair.rotation);
  const double radii = pair.a.part.radius + pair.b.part.radius;
  // libccd has no distance query, so find by bisection how far A must swell to touch B.
  double low = 0;
  double high = 8;
  while (high - low > 2e-6) {
    a.radius = (low + high) / 2;
    (intersect(a, b) ? high : low) = a.radius;
  }
  if (low > 0) return low - radii;

  return -least_depth(core_of(pair.a), b) - radii;
}

/// The gap between the two parts' shadows on a unit axis that points from A to B.
inline double separation_along(const TestPair& pair, const Vec3& axis) {
  const Position n = vector_cast<double>(axis);
  const Position span =
      core_of(pair.b, pair.offset, pair.rotation).farthest_along(-n) - core_of(pair.a).farthest_along(n);
  return dot(span, n) - pair.a.part.radius - pair.b.part.radius;
}

inline bool is_near(const Cloud& cloud, const Vec3& point, double distance) {
  return intersect(cloud, {{vector_cast<double>(point)}, distance});
}

/// Expects each point to be on B's core, to face A's surface across its separation, and to stand apart from the others.
inline void expect_points_on_both(const TestPair& pair, const ManifoldPoints& manifold, float tolerance) {
  const Cloud a = core_of(pair.a);
  const Cloud b = core_of(pair.b, {}, pair.rotation);
  const float limit = pair.margin + std::max(0.0F, -dot(pair.displacement, manifold.normal));
  for (std::size_t i = 0; i < manifold.points.size(); ++i) {
    const auto& [position, separation] = manifold.points[i];
    EXPECT_LE(separation, limit + tolerance);
    EXPECT_TRUE(is_near(b, position, tolerance)) << "point " << i << " is off B";
    EXPECT_GE(separation, separation_along(pair, manifold.normal) - tolerance)
        << "point " << i << " claims to be deeper than it is";
    const Vec3 on_a = pair.offset + position - manifold.normal * (separation + pair.b.part.radius);
    // A capsule's two points share a normal, which may be some degrees from the one that each would have alone.
    const float arm = pair.a.part.radius + pair.b.part.radius + separation - std::min(manifold.deepest(), 0.0F);
    const float lean = pair.b.part.kind == PartKind::Capsule ? 0.15F * arm : 0;
    EXPECT_TRUE(is_near(a, on_a, pair.a.part.radius + lean + tolerance)) << "point " << i << " is off A";
    for (std::size_t j = 0; j < i; ++j) EXPECT_GT(length(position - manifold.points[j].position), test_slop / 2);
  }
}

/// Expects exactly these points, in any order, each with the same separation.
inline void expect_points(const ManifoldPoints& manifold, const std::vector<Vec3>& positions, float separation,
                          float tolerance = 1e-4F) {
  EXPECT_EQ(manifold.points.size(), positions.size());
  for (const Vec3& position : positions) {
    const auto matches = [&](const ManifoldPoint& point) { return length(point.position - position) <= tolerance; };
    EXPECT_TRUE(std::any_of(manifold.points.begin(), manifold.points.end(), matches))
        << "no point at " << position.x << ", " << position.y << ", " << position.z;
  }
  for (const ManifoldPoint& point : manifold.points) EXPECT_NEAR(point.separation, separation, tolerance);
}

inline void expect_normal(const ManifoldPoints& manifold, const Vec3& normal, float tolerance = 1e-5F) {
  EXPECT_LE(length(manifold.normal - normal), tolerance)
      << manifold.normal.x << ", " << manifold.normal.y << ", " << manifold.normal.z;
}

/// How much of B's displacement a solver would have to take away, or turn aside, on account of these points.
inline float obstruction(const TestPair& pair, const ManifoldPoints& manifold) {
  return std::max(0.0F, -dot(pair.displacement, manifold.normal) - std::max(manifold.deepest(), 0.0F));
}

/// Everything that holds for any pair that is not at a seam between flush parts. Depths may be off by `test_slop`,
/// which kernels trade for steadiness, and the rest by `tolerance`.
inline void expect_valid(const TestPair& pair, const ManifoldPoints& manifold, float tolerance = 2e-4F) {
  const double truth = true_separation(pair);
  EXPECT_LE(manifold.gap, std::max(truth, 0.0) + tolerance);
  if (truth < -test_slop) {
    EXPECT_FALSE(manifold.points.empty()) << "missed an overlap of " << -truth;
  }
  if (manifold.points.empty()) return;

  EXPECT_NEAR(length(manifold.normal), 1, 1e-5);
  EXPECT_GE(manifold.deepest(), truth - test_slop);
  if (truth < 0) {
    EXPECT_NEAR(separation_along(pair, manifold.normal), truth, test_slop) << "the normal is not the shortest way out";
    EXPECT_NEAR(manifold.deepest(), truth, test_slop);
  }
  expect_points_on_both(pair, manifold, tolerance);
}

/// Draws the same numbers with every standard library.
class PairRandom {
 public:
  explicit PairRandom(std::uint32_t seed) : engine_(seed) {}

  float between(float low, float high) { return low + (high - low) * (static_cast<float>(engine_() >> 8) * 0x1p-24F); }
  Vec3 vector(float low, float high) { return {between(low, high), between(low, high), between(low, high)}; }
  Vec3 direction() { return normalized(vector(-1, 1)); }
  Quat rotation() { return normalized(Quat{between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)}); }

  /// One of the 24 turns that take a cube to itself, disturbed by up to about `angle` around each axis.
  Quat nearly_square_rotation(float angle) {
    const Vec3 half = vector(-angle / 2, angle / 2);
    Quat result{half.x, half.y, half.z, 1};
    for (int turn = 0; turn < 6; ++turn) {
      const auto axis = engine_() % 4;
      result = Quat{axis == 0 ? 1.0F : 0.0F, axis == 1 ? 1.0F : 0.0F, axis == 2 ? 1.0F : 0.0F, 1} * result;
    }
    return normalized(result);
  }

 private:
  std::mt19937 engine_;
};

/// Slides B from A's origin along a unit direction until they just touch, and then on by `beyond`.
inline void place_touching(TestPair& pair, const Vec3& direction, float beyond) {
  Cloud a = core_of(pair.a);
  a.radius = pair.a.part.radius + pair.b.part.radius;
  float low = 0;
  float high = pair.a.part.bounding_radius + pair.b.part.bounding_radius;
  for (int halving = 0; halving < 20; ++halving) {
    const float middle = (low + high) / 2;
    (intersect(a, core_of(pair.b, direction * middle, pair.rotation)) ? low : high) = middle;
  }
  pair.offset = direction * (high + beyond);
}

}  // namespace scree::SCREE_ISA
