// How much a part's turning moves its surface.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/math/algebra.hpp"
#include "model/shapes/part.hpp"

namespace scree {

/// Whether a part is a solid of revolution about its y axis.
inline bool is_turned(const Part& part) {
  if (part.kind != PartKind::Curved) return part.kind == PartKind::Capsule || part.kind == PartKind::Sphere;
  return part.curve != Curve::Custom && part.half_extents.x == part.half_extents.z;
}

/// A bound on how far a steady turn about its origin moves any point of a core. The turn is a rotation vector in the
/// core's own frame. One about `longest`, which is the axis of its longest side, moves the least. `T` is float or
/// lanes.
template <class T>
T core_swing(const Vector3<T>& half_extents, const Vector3<T>& longest, const T& core_radius, const Vector3<T>& turn) {
  using std::abs;
  using std::min;
  const auto across = [&](const Vector3<T>& v) { return length(v - scale(v, longest)); };
  return min(length(turn) * core_radius, abs(dot(turn, longest)) * across(half_extents) + across(turn) * core_radius);
}

inline float core_swing(const Part& part, const Vec3& turn) {
  const Vec3& half = part.half_extents;
  const Vec3 longest = half.y >= std::max(half.x, half.z) ? Vec3{0, 1, 0}
                       : half.x >= half.z                 ? Vec3{1, 0, 0}
                                                          : Vec3{0, 0, 1};
  return core_swing(half, longest, part.bounding_radius - part.radius, turn);
}

/// The same for the part's surface as a whole, which a wheel's turn about its axle does not move.
inline float surface_swing(const Part& part, const Vec3& turn) {
  return is_turned(part) ? length(Vec3{turn.x, 0, turn.z}) * (part.bounding_radius - part.radius)
                         : core_swing(part, turn);
}

}  // namespace scree
