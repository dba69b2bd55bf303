#pragma once

#include <optional>

#include "model/shapes/part.hpp"
#include "scree/shapes.hpp"

namespace scree {

struct CustomGeometry {
  CustomConvex solid;
  Vec3 centroid;                          ///< in the solid's own frame; it is the part's origin
  const HullGeometry* samples = nullptr;  ///< the hull of many of its points, in the part's frame
};

/// The support point from the user's function, in the part's frame. Nothing if it is NaN, or far outside the solid.
inline std::optional<Position> farthest_point(const Part& part, const Vec3& direction) {
  const Position point =
      vector_cast<double>(part.custom->solid.farthest_point(direction)) - vector_cast<double>(part.custom->centroid);
  return length(point) <= 2.0 * part.bounding_radius ? std::optional(point) : std::nullopt;
}

}  // namespace scree
