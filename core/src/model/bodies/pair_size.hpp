// The sizes that set a pair's tolerances, for code that takes one pair at a time.
#pragma once

#include <algorithm>
#include <limits>

#include "model/bodies/bodies.hpp"
#include "model/settings/tolerances.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// A plane, a mesh or a point has a radius of zero, which says nothing about the pair: the other body's decides.
inline float radius_or_endless(float radius) { return radius > 0 ? radius : std::numeric_limits<float>::infinity(); }

inline float pair_size(const Tolerances& tolerances, const Pose& a, const Pose& b) {
  return tolerances.size(radius_or_endless(a.bounding_radius), radius_or_endless(b.bounding_radius));
}

inline float pair_slop(const Tolerances& tolerances, const ShapeTable& shapes, const Pose& a, const Pose& b) {
  const auto inner_radius = [&](const Pose& pose) {
    return radius_or_endless(shapes.records()[pose.shape].inner_radius);
  };
  return Tolerances::thin_slop(pair_size(tolerances, a, b), std::min(inner_radius(a), inner_radius(b)));
}

}  // namespace scree
