// Tests on the triangles of two meshes, one pair at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "collision/geometry/mesh_tree.hpp"
#include "collision/geometry/moving_mesh.hpp"

namespace scree::geometry::facets {

/// Two surfaces that have no solid behind them keep this far apart, so that a resting contact does not cross them.
constexpr float skin_slops = 2;

using Heights = std::array<float, 3>;

constexpr std::size_t after(std::size_t corner, std::size_t steps = 1) { return (corner + steps) % 3; }
inline float least_of(const Heights& h) { return std::min(std::min(h[0], h[1]), h[2]); }
inline float most_of(const Heights& h) { return std::max(std::max(h[0], h[1]), h[2]); }
inline Vec3 unit_or_zero(const Vec3& v) { return v == Vec3{} ? v : narrow(normalized(widen(v))); }

inline Heights heights_of(const std::array<Vec3, 3>& points, const Vec3& normal, const Vec3& base) {
  return {dot(normal, points[0] - base), dot(normal, points[1] - base), dot(normal, points[2] - base)};
}

inline Bounds box_of(const std::array<Vec3, 3>& p) { return joined(joined({p[0], p[0]}, {p[1], p[1]}), {p[2], p[2]}); }

/// As `walk_in_order`. Faces are visited untested.
template <class Probe, class Visit>
void walk(const ObstacleSurface& surface, const Probe& probe, const double& limit, const Visit& visit) {
  if (surface.mesh != nullptr) return baseline::walk_in_order(baseline::MeshTree{*surface.mesh}, probe, limit, visit);
  for (std::uint32_t index = 0; index < surface.faces.size() && limit >= 0; ++index) visit(index);
}

/// Fills in what follows from the corners. Returns false if rounding has left them no area.
inline bool complete(Facet& facet) {
  const auto& [a, b, c] = facet.corners;
  facet.normal = unit_or_zero(cross(b - a, c - a));
  facet.box = box_of(facet.corners);
  facet.longest_side = std::sqrt(most_of({length_squared(b - a), length_squared(c - b), length_squared(a - c)}));
  return facet.normal != Vec3{};
}

/// Whether a point is straight over a triangle, or no further outside than `tie`.
inline bool is_over(const std::array<Vec3, 3>& corners, const Vec3& normal, const Vec3& point, float tie) {
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 side = corners[after(i)] - corners[i];
    if (dot(cross(side, normal), point - corners[i]) > tie * length(side)) return false;
  }
  return true;
}

/// Whether a corner misses a fixed wall only by going down, or by having sunk into a floor. The touch is then put on
/// the wall's lower edge, and counts only if there is a floor there.
inline bool dives_under(const Facet& wall, const MeshMotion& motion, const Vec3& shift, FeatureTouch& touch) {
  const Vec3 slope = wall.normal * dot(wall.normal, motion.up) - motion.up;
  if (motion.meets_solid || length_squared(slope) < 0.75F) return false;
  const Vec3 down = normalized(slope);
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 side = normalized(wall.corners[after(i)] - wall.corners[i]);
    const Vec3 outwards = cross(side, wall.normal);
    if (dot(outwards, down) < 0.5F) continue;
    const float fall = dot(outwards, touch.on_obstacle - wall.corners[i]) / dot(outwards, down);
    const Vec3 foot = touch.on_obstacle - down * fall;
    if (fall < -2 * motion.slop || fall > std::max(dot(shift, down), 0.0F) + motion.margin ||
        !is_over(wall.corners, wall.normal, foot, motion.slop / 8))
      continue;
    touch.on_obstacle = foot;
    touch.obstacle_edge = side;
    return true;
  }
  return false;
}

/// Whether an offset from a corner or an edge keeps behind it, seen along a normal.
inline bool trails(const Vec3& offset, const Vec3& normal) {
  const float ahead = dot(offset, normal);
  return ahead <= 0 || ahead * ahead <= most_feature_lean * most_feature_lean * length_squared(offset);
}

inline bool corner_leads(const Facet& facet, std::size_t i, const Vec3& normal) {
  return trails(facet.corners[after(i)] - facet.corners[i], normal) &&
         trails(facet.corners[after(i, 2)] - facet.corners[i], normal);
}

inline bool edge_leads(const Facet& facet, const Vec3& along, const Vec3& normal) {
  return trails(cross(facet.normal, along), normal);
}

/// A lower bound on the distance between two triangles, from separating axes. It stops once it has reached `enough`.
inline float distance_bound(const Facet& a, const Facet& b, float enough) {
  float best = 0;
  const auto suffices = [&](const Vec3& axis) {
    const Heights of_a = heights_of(a.corners, axis, b.corners[0]);
    const Heights of_b = heights_of(b.corners, axis, b.corners[0]);
    const float gap = std::max(least_of(of_a) - most_of(of_b), least_of(of_b) - most_of(of_a));
    if (gap > 0) best = std::max(best, gap / length(axis));
    return best >= enough;
  };
  if (suffices(a.normal) || suffices(b.normal)) return best;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 side = normalized(a.corners[after(i)] - a.corners[i]);
    if (suffices(cross(side, a.normal)) || suffices(cross(b.corners[after(i)] - b.corners[i], b.normal))) return best;
    for (std::size_t j = 0; j < 3; ++j) {
      if (suffices(cross(side, b.corners[after(j)] - b.corners[j]))) return best;
    }
  }
  return best;
}

}  // namespace scree::geometry::facets
