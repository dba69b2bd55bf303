#include "narrowphase/hulls/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace scree::SCREE_ISA::hulls {
namespace {

/// Twice the triangle's area, positive if it runs anticlockwise.
float area(const Candidate& a, const Candidate& b, const Candidate& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

float distance(const Candidate& a, const Candidate& b) {
  return std::sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

/// Among equally deep points a skew direction decides, so that noise does not.
Candidate& deepest_of(std::span<Candidate> points, float tie) {
  float least = points[0].separation;
  for (const Candidate& point : points) least = std::min(least, point.separation);
  Candidate* best = points.data();
  float furthest = std::numeric_limits<float>::lowest();
  for (Candidate& point : points) {
    const float along = point.x + 0.37F * point.y;
    if (point.separation <= least + tie && along > furthest) {
      furthest = along;
      best = &point;
    }
  }
  return *best;
}

}  // namespace

std::span<const Candidate> Candidates::reduce(const Pair& pair) {
  const std::span<Candidate> points(items_.data(), count_);
  if (count_ <= 1) return points;
  std::swap(points[0], deepest_of(points, pair.slop / 4));
  const float touching = std::max(points[0].separation, 0.0F) + pair.slop / 2;

  std::size_t kept = 1;
  const auto keep_best = [&](float least_gain, const auto& gain_of) {
    std::size_t best = 0;
    float best_score = 0;
    for (std::size_t i = kept; i < count_; ++i) {
      // A point that is still in the air carries nothing, however wide it would make the patch.
      const float gain = gain_of(points[i]);
      const float score = gain / (pair.spacing() + std::max(points[i].separation - touching, 0.0F));
      // A regular polygon has ties, which go to the earlier point whatever the noise.
      if (gain > least_gain && score > 1.0002F * best_score) {
        best = i;
        best_score = score;
      }
    }
    if (best != 0) std::swap(points[kept++], points[best]);
    return best != 0;
  };

  const Candidate& a = points[0];
  const Candidate& b = points[1];
  if (!keep_best(pair.spacing(), [&](const Candidate& p) { return distance(a, p); })) return points.first(kept);
  const float sliver = pair.spacing() * distance(a, b);
  if (!keep_best(sliver, [&](const Candidate& p) { return std::abs(area(a, b, p)); })) return points.first(kept);
  const Candidate& c = points[2];
  const float outwards = area(a, b, c) > 0 ? -1.0F : 1.0F;
  keep_best(std::max(sliver, pair.spacing() * distance(a, c)), [&](const Candidate& p) {
    return std::max({outwards * area(a, b, p), outwards * area(b, c, p), outwards * area(c, a, p)});
  });
  return points.first(kept);
}

}  // namespace scree::SCREE_ISA::hulls
