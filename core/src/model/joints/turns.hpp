// Rotations and rates in doubles, from arithmetic that every CPU rounds alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/bodies/validity.hpp"
#include "model/joints/angles.hpp"

namespace scree {

constexpr double whole_turn = 2 * std::numbers::pi;

struct OnCircle {
  double cosine = 1;
  double sine = 0;
};

inline OnCircle on_circle(double angle) {
  const double x = angle - whole_turn * std::round(angle / whole_turn);
  OnCircle sum{1, 1};
  for (int n = 30; n > 0; n -= 2) {
    sum.cosine = 1 - sum.cosine * x * x / (n * (n - 1));
    sum.sine = 1 - sum.sine * x * x / (n * (n + 1));
  }
  return {sum.cosine, x * sum.sine};
}

inline Quaternion<double> in_doubles(const Quat& q) { return normalized(Quaternion<double>{q.x, q.y, q.z, q.w}); }

/// The rotation that a rotation vector stands for.
inline Quaternion<double> turned_by(const Position& turn) {
  const double angle = length(turn);
  if (angle == 0) return {};
  const OnCircle half = on_circle(angle / 2);
  const Position axis = turn * (half.sine / angle);
  return {axis.x, axis.y, axis.z, half.cosine};
}

/// The rotation vector of the shorter way between two orientations, in world axes.
inline Position turn_between(const Quaternion<double>& from, const Quaternion<double>& to) {
  const Quaternion<double> turn = to * inverse(from);
  const Position axis{turn.x, turn.y, turn.z};
  const double sine = length(axis);
  if (sine == 0) return {};
  const double angle = 2 * baseline::arctangent(sine, std::abs(turn.w));
  return axis * std::copysign(angle / sine, turn.w);
}

/// A rate that is too high stays finite but invalid, so that the step sets the body aside.
inline Vec3 rate_of(const Position& change, float dt) {
  const auto limit = [&](double value) {
    return static_cast<float>(std::clamp<double>(value / dt, -invalid_speed, invalid_speed));
  };
  return {limit(change.x), limit(change.y), limit(change.z)};
}

}  // namespace scree
