// The algebra that the engine needs beyond the public header. It works for floats, doubles and lanes alike.
#pragma once

#include <cmath>
#include <cstddef>

#include "scree/math.hpp"

namespace scree {

/// The product entry by entry.
template <class T>
constexpr Vector3<T> scale(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <class T>
constexpr Vector3<T> reciprocal(const Vector3<T>& v) {
  return {T(1) / v.x, T(1) / v.y, T(1) / v.z};
}

template <class T>
Vector3<T> abs(const Vector3<T>& v) {
  using std::abs;
  return {abs(v.x), abs(v.y), abs(v.z)};
}

template <class T>
constexpr T length_squared(const Vector3<T>& v) {
  return dot(v, v);
}

template <class T>
constexpr const T& component(const Vector3<T>& v, std::size_t axis) {
  return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

template <class T>
constexpr T& component(Vector3<T>& v, std::size_t axis) {
  return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

template <class T>
constexpr Vector3<T> unrotate(const Quaternion<T>& q, const Vector3<T>& v) {
  return rotate(inverse(q), v);
}

/// A rotation matrix, as its three columns. It is cheaper than a quaternion for rotating more than two vectors.
template <class T>
struct Basis {
  Vector3<T> x;
  Vector3<T> y;
  Vector3<T> z;
};

template <class T>
constexpr Basis<T> basis_of(const Quaternion<T>& q) {
  const T x2 = q.x + q.x;
  const T y2 = q.y + q.y;
  const T z2 = q.z + q.z;
  const T one(1);
  return {{one - (q.y * y2 + q.z * z2), q.x * y2 + q.w * z2, q.x * z2 - q.w * y2},
          {q.x * y2 - q.w * z2, one - (q.x * x2 + q.z * z2), q.y * z2 + q.w * x2},
          {q.x * z2 + q.w * y2, q.y * z2 - q.w * x2, one - (q.x * x2 + q.y * y2)}};
}

template <class T>
constexpr Vector3<T> rotate(const Basis<T>& basis, const Vector3<T>& v) {
  return basis.x * v.x + basis.y * v.y + basis.z * v.z;
}

template <class T>
constexpr Vector3<T> unrotate(const Basis<T>& basis, const Vector3<T>& v) {
  return {dot(basis.x, v), dot(basis.y, v), dot(basis.z, v)};
}

/// R · diag(d) · Rᵀ.
template <class T>
constexpr Symmetric3<T> rotate_diagonal(const Basis<T>& r, const Vector3<T>& d) {
  const Basis<T> s{r.x * d.x, r.y * d.y, r.z * d.z};
  return {s.x.x * r.x.x + s.y.x * r.y.x + s.z.x * r.z.x, s.x.y * r.x.y + s.y.y * r.y.y + s.z.y * r.z.y,
          s.x.z * r.x.z + s.y.z * r.y.z + s.z.z * r.z.z, s.x.x * r.x.y + s.y.x * r.y.y + s.z.x * r.z.y,
          s.x.x * r.x.z + s.y.x * r.y.z + s.z.x * r.z.z, s.x.y * r.x.z + s.y.y * r.y.z + s.z.y * r.z.z};
}

/// The half extents of the axis-aligned box around a rotated box.
template <class T>
Vector3<T> rotate_extents(const Basis<T>& basis, const Vector3<T>& half_extents) {
  return rotate(Basis<T>{abs(basis.x), abs(basis.y), abs(basis.z)}, half_extents);
}

}  // namespace scree
