// Vectors, quaternions and their algebra. They are templates, so the same code serves floats, doubles and SIMD lanes.
#pragma once

#include <cmath>

namespace scree {

template <class T>
struct Vector3 {
  T x{};
  T y{};
  T z{};

  friend constexpr Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vector3 operator-(const Vector3& a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vector3 operator*(const Vector3& a, const T& s) { return {a.x * s, a.y * s, a.z * s}; }
  friend constexpr Vector3 operator*(const T& s, const Vector3& a) { return a * s; }
  friend constexpr Vector3 operator/(const Vector3& a, const T& s) { return {a.x / s, a.y / s, a.z / s}; }
  constexpr Vector3& operator+=(const Vector3& other) { return *this = *this + other; }
  constexpr Vector3& operator-=(const Vector3& other) { return *this = *this - other; }
  constexpr Vector3& operator*=(const T& s) { return *this = *this * s; }
  friend constexpr bool operator==(const Vector3&, const Vector3&) = default;
};

/// A direction, offset, velocity or force.
using Vec3 = Vector3<float>;
/// A point in the world. It is a double so that a scene works as well 1,000 km out as at the origin.
using Position = Vector3<double>;

/// Converts between `Vec3` and `Position`: `vector_cast<float>(b - a)`.
template <class To, class From>
constexpr Vector3<To> vector_cast(const Vector3<From>& v) {
  return {static_cast<To>(v.x), static_cast<To>(v.y), static_cast<To>(v.z)};
}

template <class T>
constexpr T dot(const Vector3<T>& a, const Vector3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
constexpr Vector3<T> cross(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
T length(const Vector3<T>& v) {
  using std::sqrt;
  return sqrt(dot(v, v));
}

/// `v` must not be zero.
template <class T>
Vector3<T> normalized(const Vector3<T>& v) {
  return v * (T(1) / length(v));
}

/// A rotation, as a unit quaternion with the scalar last.
template <class T>
struct Quaternion {
  T x{};
  T y{};
  T z{};
  T w{1};

  /// The rotation b followed by the rotation a.
  friend constexpr Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y), (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
            (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x), (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
  }
  friend constexpr bool operator==(const Quaternion&, const Quaternion&) = default;
};

using Quat = Quaternion<float>;

template <class T>
constexpr Quaternion<T> inverse(const Quaternion<T>& q) {
  return {-q.x, -q.y, -q.z, q.w};
}

/// `q` must not be zero.
template <class T>
Quaternion<T> normalized(const Quaternion<T>& q) {
  using std::sqrt;
  const T scale = T(1) / sqrt((q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w));
  return {q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

template <class T>
constexpr Vector3<T> rotate(const Quaternion<T>& q, const Vector3<T>& v) {
  const Vector3<T> axis{q.x, q.y, q.z};
  const Vector3<T> half = cross(axis, v);
  const Vector3<T> turn = half + half;
  return v + turn * q.w + cross(axis, turn);
}

/// A right-handed turn of `angle` radians about a non-zero `axis`. It calls the C library's sine, whose last bit may
/// differ between platforms: where two machines must agree, exchange the quaternion and not the angle.
inline Quat axis_angle(const Vec3& axis, float angle) {
  const Vec3 v = normalized(axis) * std::sin(angle / 2);
  return {v.x, v.y, v.z, std::cos(angle / 2)};
}

/// The entries of a symmetric 3 x 3 matrix, such as an inertia tensor (where xy is the integral of -x y dm).
template <class T>
struct Symmetric3 {
  T xx{};
  T yy{};
  T zz{};
  T xy{};
  T xz{};
  T yz{};

  friend constexpr Vector3<T> operator*(const Symmetric3& m, const Vector3<T>& v) {
    return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
            m.xz * v.x + m.yz * v.y + m.zz * v.z};
  }
  friend constexpr bool operator==(const Symmetric3&, const Symmetric3&) = default;
};

using InertiaTensor = Symmetric3<float>;

}  // namespace scree
