// The angles between two frames, and the axes about which they change, for lanes or for doubles.
#pragma once

#include <array>
#include <numbers>

#include "model/joints/one_lane.hpp"

namespace scree::SCREE_ISA {

/// atan2 to 3e-7, from arithmetic that every CPU rounds alike.
template <class T>
T arctangent(const T& y, const T& x) {
  constexpr float pi = std::numbers::pi_v<float>;
  const T small = min(abs(x), abs(y));
  const T large = max(max(abs(x), abs(y)), T(1e-30F));
  // Measured from the nearer of an axis and a diagonal, the tangent is small enough for the Taylor series.
  const auto diagonal = small > large * 0.41421356F;
  const T t = select(diagonal, small - large, small) / select(diagonal, small + large, large);
  const T s = t * t;
  const T tail = 1.0F / 9 + s * (-1.0F / 11 + s * (1.0F / 13 - s * (1.0F / 15)));
  T angle =
      t + t * s * (-1.0F / 3 + s * (1.0F / 5 + s * (-1.0F / 7 + s * tail))) + select(diagonal, T(pi / 4), T(0.0F));
  angle = select(abs(y) > abs(x), pi / 2 - angle, angle);
  return times_sign(select(x < 0.0F, pi - angle, angle), y);
}

/// A joint's frame on each body. The second is the first, twisted about x and then swung by the shortest way.
template <class T>
struct FramePair {
  Basis<T> first;
  Vector3<T> second_x;
  Quaternion<T> relative;
  T cosine;           ///< of the swing
  Vector3<T> across;  ///< the axis of the swing, times its sine

  FramePair(const Quaternion<T>& a, const Quaternion<T>& b)
      : first(basis_of(a)),
        second_x(basis_of(b).x),
        relative(inverse(a) * b),
        cosine(dot(first.x, second_x)),
        across(cross(first.x, second_x)) {}

  /// The twist angle, unwrapped by whole turns to be nearest to `last`.
  [[nodiscard]] T twist(const T& last) const {
    constexpr float turn = 2 * std::numbers::pi_v<float>;
    const T angle = 2.0F * arctangent(times_sign(relative.x, relative.w), abs(relative.w));
    return angle + turn * round((last - angle) * (1 / turn));
  }

  /// The twist's angular Jacobian: its dot product with the relative spin is the rate of twist. It grows without bound
  /// towards a swing of half a turn.
  [[nodiscard]] Vector3<T> twist_axis() const {
    return (first.x + second_x) * (T(1.0F) / max(1.0F + cosine, T(0.02F)));
  }
};

template <class T>
struct Swing {
  T sine;
  T angle;
  Vector3<T> axis;

  explicit Swing(const FramePair<T>& frames)
      : sine(length(frames.across)),
        angle(arctangent(sine, frames.cosine)),
        axis(select(sine > 1e-5F, frames.across * (1.0F / sine), frames.first.y)) {}

  /// The part of the swing that is about the first frame's y or z.
  [[nodiscard]] T about(const Vector3<T>& direction) const { return angle * dot(axis, direction); }

  /// The angular Jacobian of `about`. It has one term for the change in the swing's angle, and one for its axis.
  [[nodiscard]] Vector3<T> gradient(const Vector3<T>& direction, const FramePair<T>& frames) const {
    const T stretch = select(angle > 1e-3F, min(angle / sine, T(10.0F)), T(1.0F));
    const T sideways = dot(cross(frames.first.x, axis), direction) * stretch;
    return axis * dot(axis, direction) + cross(frames.second_x, axis) * sideways;
  }
};

}  // namespace scree::SCREE_ISA
