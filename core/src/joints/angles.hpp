// The angles between two frames, and the axes about which they change.
#pragma once

#include <array>
#include <numbers>

#include "math/wide.hpp"

namespace scree::SCREE_ISA {

/// atan2 to 3e-7, from arithmetic that every CPU rounds alike.
inline Lanes arctangent(const Lanes& y, const Lanes& x) {
  constexpr float pi = std::numbers::pi_v<float>;
  const Lanes small = min(abs(x), abs(y));
  const Lanes large = max(max(abs(x), abs(y)), 1e-30F);
  // Measured from the nearer of an axis and a diagonal, the tangent is small enough for the Taylor series.
  const Mask diagonal = small > large * 0.41421356F;
  const Lanes t = select(diagonal, small - large, small) / select(diagonal, small + large, large);
  const Lanes s = t * t;
  const Lanes tail = 1.0F / 9 + s * (-1.0F / 11 + s * (1.0F / 13 - s * (1.0F / 15)));
  Lanes angle = t + t * s * (-1.0F / 3 + s * (1.0F / 5 + s * (-1.0F / 7 + s * tail))) + select(diagonal, pi / 4, 0.0F);
  angle = select(abs(y) > abs(x), pi / 2 - angle, angle);
  return times_sign(select(x < 0.0F, pi - angle, angle), y);
}

/// A joint's frame on each body. The second is the first, twisted about x and then swung by the shortest way.
struct FramePair {
  WideBasis first;
  WideVec3 second_x;
  WideQuat relative;
  Lanes cosine;     ///< of the swing
  WideVec3 across;  ///< the axis of the swing, times its sine

  FramePair(const WideQuat& a, const WideQuat& b)
      : first(basis_of(a)),
        second_x(basis_of(b).x),
        relative(inverse(a) * b),
        cosine(dot(first.x, second_x)),
        across(cross(first.x, second_x)) {}

  /// With as many whole turns as bring it nearest to `last`.
  [[nodiscard]] Lanes twist(const Lanes& last) const {
    constexpr float turn = 2 * std::numbers::pi_v<float>;
    const Lanes angle = 2.0F * arctangent(times_sign(relative.x, relative.w), abs(relative.w));
    return angle + turn * round((last - angle) * (1 / turn));
  }

  /// The relative spin along this is the rate of twist. It grows without bound towards a swing of half a turn.
  [[nodiscard]] WideVec3 twist_axis() const { return (first.x + second_x) * (1.0F / max(1.0F + cosine, 0.02F)); }
};

struct Swing {
  Lanes sine;
  Lanes angle;
  WideVec3 axis;

  explicit Swing(const FramePair& frames)
      : sine(length(frames.across)),
        angle(arctangent(sine, frames.cosine)),
        axis(select(sine > 1e-5F, frames.across * (1.0F / sine), frames.first.y)) {}

  /// The part of the swing that is about the first frame's y or z.
  [[nodiscard]] Lanes about(const WideVec3& direction) const { return angle * dot(axis, direction); }

  /// The relative spin along this is the rate of that part: the swing both grows and changes its direction.
  [[nodiscard]] WideVec3 gradient(const WideVec3& direction, const FramePair& frames) const {
    const Lanes stretch = select(angle > 1e-3F, min(angle / sine, 10.0F), 1.0F);
    const Lanes sideways = dot(cross(frames.first.x, axis), direction) * stretch;
    return axis * dot(axis, direction) + cross(frames.second_x, axis) * sideways;
  }
};

}  // namespace scree::SCREE_ISA
