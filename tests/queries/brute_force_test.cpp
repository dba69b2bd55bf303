// Each query beside libccd, which is asked about every piece of every body. An answer is right if what it claims to be
// clear is clear, and what it claims to touch is touched, to within a hair.
#include "queries/jumble.hpp"

namespace scree {
namespace {

constexpr double hair = 2e-4;
constexpr float range = 12;

using Solids = std::vector<KnownSolid>;

template <class Change>
Solids each(Solids solids, const Change& change) {
  for (KnownSolid& solid : solids) solid = change(solid);
  return solids;
}
Solids swollen(const Solids& solids, double radius) {
  return each(solids, [&](const KnownSolid& s) { return s.swollen(radius); });
}
Solids swept(const Solids& solids, const Position& path) {
  return each(solids, [&](const KnownSolid& s) { return s.swept(path); });
}
Solids moved(const Solids& solids, const Position& by) {
  return each(solids, [&](const KnownSolid& s) { return s.placed(by, {}); });
}

bool any_meet(const Solids& body, const Solids& probe) {
  return std::ranges::any_of(body, [&](const KnownSolid& a) {
    return std::ranges::any_of(probe, [&](const KnownSolid& b) { return meet(a, b); });
  });
}

class BruteForce : public testing::TestWithParam<double> {
 protected:
  /// The slightest swelling gives libccd a volume to work with.
  [[nodiscard]] Solids speck(const Position& point) const {
    return {solid_around({point - jumble.centre}).swollen(1e-6)};
  }
  [[nodiscard]] const KnownSolid& piece_of(const Hit& hit) const {
    return jumble.pieces.at(hit.body.index).at(hit.part);
  }

  void expect_clear(const Solids& probe) const {
    for (std::size_t body = 0; body < jumble.pieces.size(); ++body)
      EXPECT_FALSE(any_meet(jumble.pieces[body], probe)) << "body " << body;
  }

  /// The point is on the piece, and the whole piece is behind the plane of the normal.
  void expect_on_surface(const Hit& hit, double tolerance = hair) const {
    EXPECT_NEAR(length(hit.normal), 1, 1e-6);
    EXPECT_TRUE(any_meet({piece_of(hit)}, swollen(speck(hit.point), tolerance))) << "body " << hit.body.index;
    EXPECT_NEAR(piece_of(hit).extent(widen(hit.normal)), dot(hit.point - jumble.centre, widen(hit.normal)), hair)
        << "body " << hit.body.index;
  }

  /// Returns how many there are.
  std::size_t expect_overlaps(const std::vector<BodyId>& found, const Solids& probe) const {
    EXPECT_TRUE(std::ranges::adjacent_find(found, std::greater_equal{}) == found.end());
    const Solids larger = swollen(probe, hair);
    for (const BodyId body : jumble.world.bodies()) {
      const bool is_found = std::ranges::binary_search(found, body);
      EXPECT_EQ(any_meet(jumble.pieces[body.index], is_found ? larger : probe), is_found) << "body " << body.index;
    }
    return found.size();
  }

  Jumble jumble{{GetParam(), 0, -GetParam()}};
};

TEST_P(BruteForce, Rays) {
  std::vector<int> hits_by_body(jumble.pieces.size());
  for (int i = 0; i < 3000 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const Ray ray{jumble.somewhere(), jumble.heading(), range};
    const Position along = normalized(widen(ray.direction));
    const std::vector<Hit> hits = cast_ray_all(jumble.world, ray);
    EXPECT_TRUE(std::ranges::is_sorted(hits, {}, &Hit::distance));
    EXPECT_EQ(cast_ray(jumble.world, ray), hits.empty() ? std::nullopt : std::optional(hits[0]));
    EXPECT_EQ(cast_ray_any(jumble.world, ray), !hits.empty());

    std::vector<double> clear(jumble.pieces.size(), range);
    for (const Hit& hit : hits) {
      ++hits_by_body[hit.body.index];
      clear[hit.body.index] = hit.distance;
      EXPECT_TRUE(is_close(hit.point, ray.origin + along * double{hit.distance}, 1e-5));
      EXPECT_LT(dot(hit.normal, ray.direction), 0);
      if (hit.distance > 0) expect_on_surface(hit);
      if (hit.distance == 0) {
        EXPECT_TRUE(any_meet({piece_of(hit)}, swollen(speck(ray.origin), hair)));
      }
    }
    for (std::size_t body = 0; body < clear.size(); ++body) {
      if (clear[body] <= 5 * hair) continue;
      EXPECT_FALSE(any_meet(jumble.pieces[body], swept(speck(ray.origin), along * (clear[body] - 5 * hair))))
          << "body " << body;
    }
  }
  EXPECT_EQ(std::ranges::count(hits_by_body, 0), 0);
}

TEST_P(BruteForce, ShapeCasts) {
  int overlaps = 0;
  int arrivals = 0;
  for (int i = 0; i < 500 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const Twin& twin = jumble.some_twin();
    const ShapeCast cast{{twin.shape, jumble.somewhere(), jumble.random.orientation()}, jumble.heading(), range};
    const Position along = normalized(widen(cast.direction));
    const Solids start = twin.placed(cast.start.position - jumble.centre, cast.start.orientation);
    const std::optional<Hit> hit = cast_shape(jumble.world, cast);
    const double clear = hit ? hit->distance : range;
    if (clear > hair) expect_clear(swept(start, along * (clear - hair)));
    if (!hit) continue;
    const Solids end = swollen(moved(start, along * clear), 5 * hair);
    EXPECT_TRUE(any_meet({piece_of(*hit)}, end));
    ++(clear == 0 ? overlaps : arrivals);
    expect_on_surface(*hit, clear == 0 ? 0.02 : 5 * hair);
    if (clear > 0) {
      EXPECT_TRUE(any_meet(end, speck(hit->point)));
    }
  }
  EXPECT_GT(overlaps, 50);
  EXPECT_GT(arrivals, 50);
}

TEST_P(BruteForce, Overlaps) {
  std::size_t found = 0;
  for (int i = 0; i < 400 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const Twin& twin = jumble.some_twin();
    const PlacedShape placed{twin.shape, jumble.somewhere(), jumble.random.orientation()};
    const Position middle = placed.position - jumble.centre;
    found += expect_overlaps(overlap_shape(jumble.world, placed), twin.placed(middle, placed.orientation));
    const Position half = jumble.random.in_box({1.5, 1.5, 1.5}) + Position{1.5, 1.5, 1.5};
    found += expect_overlaps(overlap_box(jumble.world, {placed.position - half, placed.position + half}),
                             moved({solid_box(half)}, middle));
  }
  EXPECT_GT(found, 1000U);
}

TEST_P(BruteForce, ClosestPoints) {
  int misses = 0;
  for (int i = 0; i < 1500 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const PointProbe probe{jumble.somewhere(), 1.5F};
    const std::optional<Hit> hit = closest_point(jumble.world, probe);
    const double clear = hit ? hit->distance : probe.max_distance;
    if (clear > hair) expect_clear(swollen(speck(probe.point), clear - hair));
    misses += hit ? 0 : 1;
    if (!hit) continue;
    expect_on_surface(*hit, clear == 0 ? 0.02 : hair);
    if (clear > 0) {
      EXPECT_TRUE(is_close(hit->point + widen(hit->normal) * clear, probe.point, 1e-5));
    }
    if (clear == 0) {
      EXPECT_TRUE(any_meet({piece_of(*hit)}, swollen(speck(probe.point), hair)));
    }
  }
  EXPECT_GT(misses, 50);
  EXPECT_LT(misses, 1000);
}

INSTANTIATE_TEST_SUITE_P(FromTheOrigin, BruteForce, testing::Values(0.0, 1e6));

}  // namespace
}  // namespace scree
