// How much a part's turning moves its surface.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "base/math/algebra.hpp"
#include "model/shapes/part.hpp"

namespace scree {

/// Whether a part is a solid of revolution about its y axis.
inline bool is_turned(const Part& part) {
  if (part.kind != PartKind::Curved) return part.kind == PartKind::Capsule || part.kind == PartKind::Sphere;
  return part.curve != Curve::Custom && part.half_extents.x == part.half_extents.z;
}

/// A bound on how far a steady turn about its origin moves any point of a part's core. The turn is a rotation vector in
/// the part's own frame. One about the longest axis moves the least.
inline float core_swing(const Part& part, const Vec3& turn) {
  const float core_radius = part.bounding_radius - part.radius;
  const Vec3& half = part.half_extents;
  const std::size_t longest = half.y >= std::max(half.x, half.z) ? 1 : half.x >= half.z ? 0 : 2;
  const auto across = [&](Vec3 v) {
    component(v, longest) = 0;
    return length(v);
  };
  return std::min(length(turn) * core_radius,
                  std::abs(component(turn, longest)) * across(half) + across(turn) * core_radius);
}

/// The same for the part's surface as a whole, which a wheel's turn about its axle does not move.
inline float surface_swing(const Part& part, const Vec3& turn) {
  return is_turned(part) ? length(Vec3{turn.x, 0, turn.z}) * (part.bounding_radius - part.radius)
                         : core_swing(part, turn);
}

}  // namespace scree
