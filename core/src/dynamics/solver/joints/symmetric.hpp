// Symmetric 3 x 3 matrices of doubles.
#pragma once

#include <array>
#include <cstddef>

#include "base/math/algebra.hpp"

namespace scree {

using Vec3d = Vector3<double>;
using Matrix3d = Symmetric3<double>;

inline double trace(const Matrix3d& m) { return m.xx + m.yy + m.zz; }

/// Adds weight × v vᵀ.
inline void add_outer(Matrix3d& m, const Vec3d& v, double weight) {
  const Vec3d w = v * weight;
  m = {m.xx + v.x * w.x, m.yy + v.y * w.y, m.zz + v.z * w.z, m.xy + v.x * w.y, m.xz + v.x * w.z, m.yz + v.y * w.z};
}

/// The inverse of 1 + share × m.
inline Matrix3d inverse_of_one_plus(const Matrix3d& m, double share) {
  const Vec3d a{1 + m.xx * share, m.xy * share, m.xz * share};
  const Vec3d b{a.y, 1 + m.yy * share, m.yz * share};
  const Vec3d c{a.z, b.z, 1 + m.zz * share};
  const double inverse = 1 / dot(a, cross(b, c));
  const Vec3d x = cross(b, c) * inverse;
  const Vec3d y = cross(c, a) * inverse;
  return {x.x, y.y, cross(a, b).z * inverse, x.y, x.z, y.z};
}

/// Solves m x = b closely, for an m that has no negative eigenvalue but may be singular.
inline Vec3d solve_padded(const Matrix3d& m, const Vec3d& b) {
  if (!(trace(m) > 0)) return {};
  const double share = 1e6 / trace(m);
  return inverse_of_one_plus(m, share) * b * share;
}

/// The cross products of a vector with the three axes. Their outer products add up to |r|² − r rᵀ.
inline std::array<Vec3d, 3> crossed_with_axes(const Vec3d& r) {
  return {{{0, r.z, -r.y}, {-r.z, 0, r.x}, {r.y, -r.x, 0}}};
}

inline Vec3d unit_vector(std::size_t axis) {
  Vec3d v;
  component(v, axis) = 1;
  return v;
}

}  // namespace scree
