#pragma once

#include <cstddef>
#include <span>

#include "base/math/unwritten.hpp"
#include "collision/geometry/convex.hpp"

namespace scree::geometry {

/// The supporting feature of a core along a direction: a point, a segment or a convex polygon. A plane's
/// has no points.
struct Feature {
  static constexpr std::size_t most_points = 16;

  Unwritten<Vector, most_points> points;
  std::size_t count = 0;
  Vector normal;  ///< of a polygon: unit, outwards, and within 60° of the direction

  void add(const Vector& point) { points[count++] = point; }
  [[nodiscard]] std::span<const Vector> corners() const { return {points.data(), count}; }
  [[nodiscard]] bool is_polygon() const { return count >= 3; }
};

/// The direction is a unit vector.
Feature feature_of(const Convex& convex, const Vector& direction);

}  // namespace scree::geometry
