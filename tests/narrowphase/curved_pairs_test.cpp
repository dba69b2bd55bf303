// The kernel for curved pairs, against GJK and EPA in doubles. Those are checked against libccd in their own tests.
#include <deque>

#include "collision/geometry/separation.hpp"
#include "collision/narrowphase/curved/pairs.hpp"
#include "model/settings/tolerances.hpp"
#include "model/shapes/shape.hpp"
#include "narrowphase/floor.hpp"
#include "shapes/samples.hpp"
#include "support/collision.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::Convex;
using geometry::widen;

template <class Definition>
Solid made(const Definition& definition) {
  static std::deque<Shape> kept;
  return {kept.emplace_back(make_shape(definition)).parts[0]};
}

Convex first_convex(const TestPair& pair) { return {.part = &pair.a.part}; }

Convex second_convex(const TestPair& pair) {
  return {.part = &pair.b.part,
          .frame = geometry::Frame::at(widen(pair.offset), pair.rotation),
          .radius = pair.b.part.radius};
}

float size_of(const TestPair& pair) { return 2 * std::min(pair.a.part.bounding_radius, pair.b.part.bounding_radius); }

float slop_of(const TestPair& pair) {
  const Part& a = pair.a.part;
  const float inner = pair.b.part.inner_radius;
  return Tolerances::thin_slop(size_of(pair), a.kind == PartKind::Plane ? inner : std::min(a.inner_radius, inner));
}

geometry::Separation truth_of(const TestPair& pair) {
  return geometry::separation(first_convex(pair), second_convex(pair), slop_of(pair) / 1000.0);
}

PartPairs packed(std::span<const TestPair> pairs) {
  PartPairs result = pack(pairs);
  result.slop = Lanes::generate([&](std::size_t lane) { return slop_of(pairs[std::min(lane, pairs.size() - 1)]); });
  return result;
}

ManifoldPoints collide_one(const TestPair& pair) { return unpack(collide_curved(packed({&pair, 1})), 0); }

/// Brings B in from afar until it is `gap` from A, or that deep in it if the gap is negative.
void place(TestPair& pair, PairRandom& random, float gap) {
  const bool is_plane = pair.a.part.kind == PartKind::Plane;
  const float reach = (is_plane ? 0 : pair.a.part.bounding_radius) + pair.b.part.bounding_radius;
  const Vec3 direction = is_plane ? up : random.direction();
  const Vec3 aim = scale(pair.a.part.half_extents, random.vector(-0.6F, 0.6F)) +
                   rotate(pair.rotation, scale(pair.b.part.half_extents, random.vector(-0.6F, 0.6F)));
  pair.offset = aim + direction * (2 * reach);
  const auto arrival = cast(first_convex(pair), second_convex(pair), -widen(direction), 4 * reach, slop_of(pair));
  if (arrival) pair.offset -= direction * static_cast<float>(arrival->time);
  const geometry::Separation near = truth_of(pair);
  pair.offset += geometry::narrow(near.normal * (gap - near.distance));
}

/// Pairs from a resting overlap to just apart. Some are nearly aligned, and most have the normal of a step ago.
std::vector<TestPair> touching_pairs(const Solid& a, const Solid& b, PairRandom& random, std::size_t count) {
  std::vector<TestPair> pairs(count, {a, b});
  for (TestPair& pair : pairs) {
    const auto now_and_then = [&] { return random.between(0, 1) < 0.3F; };
    const float slop = slop_of(pair);
    pair.margin = Tolerances::standing_margin(size_of(pair));
    pair.rotation =
        now_and_then() ? random.nearly_square_rotation(std::pow(10.0F, random.between(-6, -1))) : random.rotation();
    place(pair, random, now_and_then() ? random.between(0, 1.2F) * pair.margin : random.between(-2, 1) * slop);
    TestPair earlier = pair;
    earlier.offset += random.vector(-slop, slop);
    earlier.rotation = axis_angle(random.direction(), slop / b.part.bounding_radius) * pair.rotation;
    if (!now_and_then()) pair.hint = geometry::narrow(truth_of(earlier).normal);
  }
  return pairs;
}

/// The distance to a solid's core, negative inside it.
double distance_to(Convex solid, const geometry::Vector& point, double tolerance) {
  solid.radius = 0;
  return geometry::separation(solid, Convex::ball(point), tolerance).distance;
}

void expect_true_manifold(const TestPair& pair, const ManifoldPoints& manifold) {
  const Convex a = first_convex(pair);
  const Convex b = second_convex(pair);
  const double slop = slop_of(pair);
  const double rounding = 4e-7 * length(pair.offset);
  const double truth = truth_of(pair).distance;
  EXPECT_LE(manifold.gap, truth + slop / 16 + rounding);
  if (truth > pair.margin - slop - rounding) return;
  ASSERT_FALSE(manifold.points.empty()) << "missed at " << truth / slop << " slops";
  EXPECT_NEAR(length(manifold.normal), 1, 1e-5);
  // In an overlap near a sharp edge, the way out that the bodies came in by may be a little longer than another.
  const double tolerance = slop / 2 + rounding + std::max(-truth, 0.0);
  EXPECT_NEAR(manifold.deepest(), truth, tolerance);
  EXPECT_NEAR(separation_along(a, b, widen(manifold.normal)).distance, manifold.deepest(), slop / 2 + rounding);
  for (const auto& [position, separation] : manifold.points) {
    const geometry::Vector on_b = b.frame.origin + widen(position);
    EXPECT_LT(distance_to(b, on_b, slop / 100), slop / 4 + rounding) << "a point is off B";
    // Between rounded lines the gap is least somewhere to the side of the point, and at most twice as much at the point
    // or opposite it.
    const double to_a = distance_to(a, on_b, slop / 100);
    const Convex above = Convex::ball(on_b + widen(manifold.normal) * (16 * std::max(to_a - b.radius, 0.0)));
    const double from_a = distance_to(b, geometry::separation(a, above, slop / 100).surface_a(above), slop / 100);
    EXPECT_LT(std::min(to_a, from_a) - b.radius, std::max(2 * separation - manifold.deepest(), 0.0F) + slop + rounding)
        << "a point is further from A than it claims";
  }
}

/// Returns the share of the pairs that the lanes left to the general geometry.
double expect_true_manifolds(const std::vector<Solid>& firsts, const std::vector<Solid>& seconds, std::size_t count) {
  PairRandom random(5);
  int unsettled_count = 0;
  for (std::size_t kinds = 0; kinds < firsts.size() * seconds.size(); ++kinds) {
    const std::vector<TestPair> pairs =
        touching_pairs(firsts[kinds / seconds.size()], seconds[kinds % seconds.size()], random, count);
    for (std::size_t first = 0; first < count; first += lane_count) {
      const PartPairs batch = packed(std::span(pairs).subspan(first, lane_count));
      std::uint32_t unsettled = 0;
      collide_curved_in_lanes(batch, unsettled);
      unsettled_count += std::popcount(unsettled);
      const ManifoldLanes manifolds = collide_curved(batch);
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        SCOPED_TRACE(testing::Message() << "solids " << kinds / seconds.size() << " and " << kinds % seconds.size()
                                        << ", pair " << first + lane << ", general " << (unsettled >> lane & 1U));
        expect_true_manifold(pairs[first + lane], unpack(manifolds, lane));
        EXPECT_TRUE(unpack(manifolds, lane) == collide_one(pairs[first + lane])) << "it feels other lanes";
      }
    }
  }
  return unsettled_count / static_cast<double>(firsts.size() * seconds.size() * count);
}

/// A barrel, a coin, a rod, a wheel, two cones, an egg and a lentil.
std::vector<Solid> curved_solids(float unit) {
  return {made(Cylinder{0.4F * unit, 0.55F * unit}),
          made(Cylinder{0.5F * unit, 0.02F * unit}),
          made(Cylinder{0.01F * unit, unit}),
          made(Cylinder{0.35F * unit, 0.1F * unit}),
          made(Cone{0.3F * unit, 0.6F * unit}),
          made(Cone{0.6F * unit, 0.1F * unit}),
          made(Ellipsoid{Vec3{0.6F, 0.3F, 0.4F} * unit}),
          made(Ellipsoid{Vec3{0.5F, 0.04F, 0.3F} * unit})};
}

KERNEL_TEST(CurvedPairs, AgreeWithDoublesOnEachOther) {
  for (const float unit : {0.003F, 1.0F, 30.0F})
    EXPECT_LT(expect_true_manifolds(curved_solids(unit), curved_solids(unit), 16), 0.15) << unit;
}

KERNEL_TEST(CurvedPairs, AgreeWithDoublesOnFlatSolids) {
  const std::vector flat{made(Plane{}),
                         made(Box{{0.5F, 0.3F, 0.7F}}),
                         made(Box{{1, 0.01F, 0.05F}}),
                         made(Box{{500, 2, 300}}),
                         made(Hull{samples::rock(12, 1)}),
                         made(Hull{samples::prism(12, 2, 0.3)}),
                         made(Cylinder{30, 1})};
  EXPECT_LT(expect_true_manifolds(flat, curved_solids(1), 32), 0.15);
}

KERNEL_TEST(CurvedPairs, AgreeWithDoublesOnRoundSolids) {
  const std::vector round{made(Sphere{0.3F}), made(Sphere{0.004F}), made(Capsule{0.2F, 0.4F}), made(Capsule{0.01F, 1})};
  EXPECT_LT(expect_true_manifolds(curved_solids(1), round, 32), 0.15);
}

const Quat lying = axis_angle({0, 0, 1}, pi / 2);  ///< turns y to -x

KERNEL_TEST(CurvedPairs, ARollerLiesOnTheEndsOfItsLowestLine) {
  const Solid roller = made(Cylinder{0.5F, 0.3F});
  for (const auto& [floor, top] : {std::pair{made(Plane{}), 0.0F},
                                   {made(Box{{500, 1, 500}}), 1.0F},
                                   {made(Hull{samples::block({40, 1, 40})}), 1.0F},
                                   {made(Cylinder{40, 1}), 1.0F}}) {
    for (const float roll : {0.0F, 0.3F, 2.0F}) {
      const ManifoldPoints manifold =
          collide_one({floor, roller, {21, top + 0.5F - sunk, -13}, lying * axis_angle(up, roll)});
      EXPECT_EQ(manifold.normal, up) << "any tilt would set it rolling";
      expect_points(manifold, {{0.3F, -0.5F, 0}, {-0.3F, -0.5F, 0}}, -sunk, 1e-5F);
    }
  }
}

KERNEL_TEST(CurvedPairs, FlatEndsMeetAtTheCornersOfTheirOverlap) {
  const Solid drum = made(Cylinder{0.5F, 0.5F});
  expect_points(collide_one({drum, drum, up}),
                {{0.5F, -0.5F, 0}, {-0.5F, -0.5F, 0}, {0, -0.5F, 0.5F}, {0, -0.5F, -0.5F}}, 0);
  expect_points(collide_one({drum, drum, {0.6F, 1, 0}}),
                {{-0.5F, -0.5F, 0}, {-0.1F, -0.5F, 0}, {-0.3F, -0.5F, 0.4F}, {-0.3F, -0.5F, -0.4F}}, 0);
  expect_points(collide_one({made(Box{{0.3F, 0.5F, 0.1F}}), drum, up}),
                {{0.3F, -0.5F, 0.1F}, {-0.3F, -0.5F, 0.1F}, {0.3F, -0.5F, -0.1F}, {-0.3F, -0.5F, -0.1F}}, 0);
}

KERNEL_TEST(CurvedPairs, CylindersSideBySideHaveAPointAtEachEnd) {
  const Solid barrel = made(Cylinder{0.4F, 0.5F});
  expect_points(collide_one({barrel, barrel, {0.8F, 0.2F, 0}}), {{-0.4F, -0.5F, 0}, {-0.4F, 0.3F, 0}}, 0);

  // Crossed at a narrow angle, their axes are √(0.8² + aside²) apart at the ends.
  const ManifoldPoints crossed = collide_one({barrel, barrel, {0.8F, 0, 0}, axis_angle({1, 0, 0}, 0.15F), {}, 0.03F});
  ASSERT_EQ(crossed.points.size(), 3U);
  EXPECT_NEAR(crossed.points[0].separation, 0, 1e-5);
  for (const std::size_t end : {1, 2})
    EXPECT_NEAR(crossed.points[end].separation, std::hypot(0.8, 0.5 * std::sin(0.15)) - 0.8, 1e-4);
}

KERNEL_TEST(CurvedPairs, AnEllipsoidsNormalDoesNotLagBehindItsHint) {
  const Vec3 radii{0.6F, 0.25F, 0.4F};
  PairRandom random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const Vec3 normal = random.direction();
    const Vec3 surface = scale(radii, normalized(scale(radii, normal)));
    TestPair pair{made(Ellipsoid{radii}), made(Ellipsoid{{0.3F, 0.3F, 0.3F}}), surface + normal * 0.2995F};
    pair.rotation = random.rotation();
    pair.hint = normalized(normal + random.direction() * std::pow(10.0F, random.between(-5, -1)));
    expect_normal(collide_one(pair), normal, 2e-4F);
  }
}

}  // namespace
}  // namespace scree::SCREE_ISA
