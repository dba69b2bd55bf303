// How orientations advance.
#pragma once

#include <cmath>

#include "base/math/wide.hpp"
#include "simd/trigonometry.hpp"

namespace scree::SCREE_ISA {

/// The rotation about `turn` by its length.
inline WideQuat rotation_by(const WideVec3& turn) {
  const Lanes angle = length(turn);
  const SineCosine half = sine_cosine(angle * 0.5F);
  const WideVec3 axis = turn * select(angle > 1e-12F, half.sine / angle, 0.5F);
  return {axis.x, axis.y, axis.z, half.cosine};
}

struct FreeTurn {
  WideQuat turn;
  WideVec3 momentum;  ///< in the turned axes, with even its smallest component to full precision
  Mask is_rough;      ///< where the spin is too fast for the energy to be kept well
};

/// The turn of a free body's principal axes, in those axes, given its angular momentum in them.
///
/// The energy splits into three terms, each with a flow that is an exact rotation: about the momentum itself, about x,
/// and about z (McLachlan, "Explicit Lie-Poisson integration and the Euler equations", 1993). The first commutes with
/// the others, and those two alternate in a symmetric scheme. So the momentum is kept exactly, the energy never
/// drifts, and a body with two equal moments needs no approximation.
inline FreeTurn tumble(WideVec3 momentum, const WideVec3& inverse_moments, float seconds) {
  // The moment that the others are measured against is the middle one, or one of two that are equal.
  const WideVec3& i = inverse_moments;
  const Lanes middle = max(min(i.x, i.y), min(max(i.x, i.y), i.z));
  const Mask from_x = equal(middle, i.x);
  const Mask from_z = equal(middle, i.z) & !from_x;
  const auto middle_to_y = [&](const WideVec3& v) {
    return select(from_x, WideVec3{v.z, v.x, v.y}, select(from_z, WideVec3{v.y, v.z, v.x}, v));
  };
  const Lanes twice_energy = dot(momentum, scale(i, momentum));
  momentum = middle_to_y(momentum);
  const WideVec3 excess = middle_to_y(i - WideVec3{middle, middle, middle});

  // The number of rounds follows from the most that the energy lets each of the two turn, so it never changes in free
  // flight. If it did, the scheme would no longer be symplectic.
  constexpr float most_rounds = 64;
  const Lanes about_x = abs(excess.x) * sqrt(twice_energy / (excess.x + middle)) * std::abs(seconds);
  const Lanes about_z = abs(excess.z) * sqrt(twice_energy / (excess.z + middle)) * std::abs(seconds);
  const Lanes needed =
      select(min(about_x, about_z) > 0.0F, max(sqrt(about_x * about_z) * 32.0F, max(about_x, about_z) * 4.0F), 0.0F);
  const Lanes rounds = clamp(round(needed + 0.5F), 1.0F, most_rounds);
  const Lanes slice = seconds / rounds;

  WideQuat q = rotation_by(momentum * (middle * seconds));
  // Turns the body about one of its axes, which turns the momentum's other two components backwards.
  const auto turn = [&](const Lanes& angle, Lanes& along, Lanes& first, Lanes& second, Lanes& first_momentum,
                        Lanes& second_momentum) {
    const auto [s, c] = sine_cosine(angle * 0.5F);
    const auto mix = [](Lanes& u, Lanes& v, const Lanes& cosine, const Lanes& sine) {
      const Lanes mixed = u * cosine + v * sine;
      v = v * cosine - u * sine;
      u = mixed;
    };
    mix(along, q.w, c, s);
    mix(first, second, c, s);
    mix(first_momentum, second_momentum, c * c - s * s, 2.0F * s * c);
  };
  for (Lanes left = rounds;; left -= 1.0F) {
    const Lanes share = select(equal(left, rounds) | equal(left, 0.0F), 0.5F, select(left > 0.0F, 1.0F, 0.0F));
    turn(momentum.x * excess.x * (slice * share), q.x, q.y, q.z, momentum.y, momentum.z);
    if (!any(left > 0.0F)) break;
    turn(momentum.z * excess.z * select(left > 0.0F, slice, 0.0F), q.z, q.x, q.y, momentum.x, momentum.y);
  }
  const auto middle_back = [&](const WideVec3& v) {
    return select(from_x, WideVec3{v.y, v.z, v.x}, select(from_z, WideVec3{v.z, v.x, v.y}, v));
  };
  const WideVec3 axis = middle_back({q.x, q.y, q.z});
  return {{axis.x, axis.y, axis.z, q.w}, middle_back(momentum), needed > most_rounds};
}

}  // namespace scree::SCREE_ISA
