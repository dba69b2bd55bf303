// The folder `geometry` works on one pair of convex solids at a time, in doubles. It serves whatever has no kernel of
// its own: custom shapes, casts and queries. It also has the kernels for a part against eight triangles of a mesh.
#pragma once

#include <array>
#include <cmath>

#include "base/math/algebra.hpp"

namespace scree::geometry {

using Vector = Vector3<double>;

inline Vector widen(const Vec3& v) { return vector_cast<double>(v); }
inline Vec3 narrow(const Vector& v) { return vector_cast<float>(v); }

/// Normalised again, because a float quaternion is only near unit length and would stretch what it turns.
inline Basis<double> axes_of(const Quat& q) { return basis_of(normalized(Quaternion<double>{q.x, q.y, q.z, q.w})); }

/// A right-handed frame whose z is the unit vector n.
template <class T>
Basis<T> axes_about(const Vector3<T>& n) {
  const Vector3<T> x = normalized(std::abs(n.x) > T(0.6) ? Vector3<T>{-n.y, n.x, 0} : Vector3<T>{0, -n.z, n.y});
  return {x, cross(n, x), n};
}

/// A rigid transform: the origin and axes of one frame within another.
struct Frame {
  Vector origin;
  Basis<double> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  static Frame at(const Vector& origin, const Quat& orientation) { return {origin, axes_of(orientation)}; }

  [[nodiscard]] Vector place(const Vector& point) const { return origin + rotate(axes, point); }
  [[nodiscard]] Vector local(const Vector& point) const { return unrotate(axes, point - origin); }
  [[nodiscard]] Frame place(const Frame& inner) const {
    return {place(inner.origin), {rotate(axes, inner.axes.x), rotate(axes, inner.axes.y), rotate(axes, inner.axes.z)}};
  }
  [[nodiscard]] Frame local(const Frame& other) const {
    return {local(other.origin),
            {unrotate(axes, other.axes.x), unrotate(axes, other.axes.y), unrotate(axes, other.axes.z)}};
  }
};

}  // namespace scree::geometry
