// The choice of four points to stand for a contact area. A point has `x` and `y` across the normal, and `separation`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

namespace scree::geometry {

/// Among equally deep points a skew direction decides, so that noise does not.
template <class Point>
Point& deepest_of(std::span<Point> points, float tie) {
  float least = points[0].separation;
  for (const Point& point : points) least = std::min(least, point.separation);
  Point* best = points.data();
  float furthest = std::numeric_limits<float>::lowest();
  for (Point& point : points) {
    const float along = point.x + 0.37F * point.y;
    if (point.separation <= least + tie && along > furthest) {
      furthest = along;
      best = &point;
    }
  }
  return *best;
}

/// Moves at most four points to the front, no two of them coincident, and returns them: first the deepest, then those
/// that widen the manifold most.
template <class Point>
std::span<Point> widest_points(std::span<Point> points, float slop) {
  if (points.size() <= 1) return points;
  // Twice the triangle's area, positive if it runs anticlockwise.
  const auto area = [](const Point& a, const Point& b, const Point& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  };
  const auto distance = [](const Point& a, const Point& b) {
    return std::sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
  };
  const float spacing = 2 * slop;
  std::swap(points[0], deepest_of(points, slop / 4));
  const float touching = std::max(points[0].separation, 0.0F) + slop / 2;

  std::size_t kept = 1;
  const auto keep_best = [&](float least_gain, const auto& gain_of) {
    std::size_t best = 0;
    float best_score = 0;
    for (std::size_t i = kept; i < points.size(); ++i) {
      // A point that is still in the air carries nothing, however wide it would make the manifold.
      const float gain = gain_of(points[i]);
      const float score = gain / (spacing + std::max(points[i].separation - touching, 0.0F));
      // A regular polygon has ties, which go to the earlier point whatever the noise.
      if (gain > least_gain && score > 1.0002F * best_score) {
        best = i;
        best_score = score;
      }
    }
    if (best != 0) std::swap(points[kept++], points[best]);
    return best != 0;
  };

  const Point& a = points[0];
  const Point& b = points[1];
  if (!keep_best(spacing, [&](const Point& p) { return distance(a, p); })) return points.first(kept);
  const float sliver = spacing * distance(a, b);
  if (!keep_best(sliver, [&](const Point& p) { return std::abs(area(a, b, p)); })) return points.first(kept);
  const Point& c = points[2];
  const float outwards = area(a, b, c) > 0 ? -1.0F : 1.0F;
  keep_best(std::max(sliver, spacing * distance(a, c)), [&](const Point& p) {
    return std::max({outwards * area(a, b, p), outwards * area(b, c, p), outwards * area(c, a, p)});
  });
  return points.first(kept);
}

}  // namespace scree::geometry
