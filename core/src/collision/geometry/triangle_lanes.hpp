// Eight triangles near one convex part. They are in the mesh's axes, and measured from the part's origin.
#pragma once

#include <array>
#include <cstddef>

#include "base/math/wide.hpp"
#include "collision/geometry/convex.hpp"

namespace scree::SCREE_ISA::meshes {

using WideCorners = std::array<WideVec3, 3>;

constexpr std::size_t next_corner(std::size_t i) { return i == 2 ? 0 : i + 1; }

/// How far each triangle reaches along a direction. Every corner counts, so an axis that rounding has spoilt still
/// gives a true bound.
inline Lanes top_of(const WideCorners& corners, const WideVec3& up) {
  return max(max(dot(up, corners[0]), dot(up, corners[1])), dot(up, corners[2]));
}

struct TriangleLanes {
  WideCorners corners;
  WideVec3 normal;                   ///< unit, on the part's side
  std::array<WideVec3, 3> outwards;  ///< unit, across the side that starts at each corner; NaN if it has no length
  Lanes longest_side;
  Lanes twice_area;

  TriangleLanes(const WideCorners& points, const Vec3& viewpoint) : corners(points), longest_side(0.0F) {
    const WideVec3 area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    twice_area = length(area);
    const WideVec3 wound = select(twice_area > 0.0F, area * (1.0F / twice_area), {0.0F, 1.0F, 0.0F});
    normal = select(dot(wound, corners[0] - broadcast(viewpoint)) > 0.0F, -wound, wound);
    for (std::size_t i = 0; i < 3; ++i) {
      const Lanes side_length = length(side(i));
      outwards[i] = cross(side(i), wound) * (1.0F / side_length);
      longest_side = max(side_length, longest_side);
    }
  }

  [[nodiscard]] WideVec3 side(std::size_t i) const { return corners[next_corner(i)] - corners[i]; }
  [[nodiscard]] Lanes beyond_side(std::size_t i, const WideVec3& point) const {
    return dot(outwards[i], point - corners[i]);
  }
  /// Whether a point is straight above or below the triangle, or no further outside than `tie`.
  [[nodiscard]] Mask holds(const WideVec3& point, float tie) const {
    return (beyond_side(0, point) <= tie) & (beyond_side(1, point) <= tie) & (beyond_side(2, point) <= tie);
  }

  /// For the routines that take one triangle at a time.
  [[nodiscard]] geometry::Convex convex(std::size_t lane) const {
    const auto corner = [&](std::size_t i) { return geometry::widen(lane_of(corners[i], lane)); };
    return geometry::Convex::of({corner(0), corner(1), corner(2)});
  }
};

}  // namespace scree::SCREE_ISA::meshes
