// How orientations advance.
#pragma once

#include "math/wide.hpp"
#include "simd/trigonometry.hpp"

namespace scree::SCREE_ISA {

/// The rotation about `turn` by its length.
inline WideQuat rotation_by(const WideVec3& turn) {
  const Lanes angle = length(turn);
  const SineCosine half = sine_cosine(angle * 0.5F);
  const WideVec3 axis = turn * select(angle > 1e-12F, half.sine / angle, 0.5F);
  return {axis.x, axis.y, axis.z, half.cosine};
}

/// The turn of a free body's principal axes, in those axes, given its angular momentum in them.
///
/// The energy splits into three terms, each with a flow that is an exact rotation: about the momentum itself, about x,
/// and about z (McLachlan, "Explicit Lie-Poisson integration and the Euler equations", 1993). The first commutes with
/// the others, and those two alternate in a symmetric scheme. So the momentum is kept exactly, the energy never
/// drifts, and a body with two equal moments needs no approximation.
inline WideQuat tumble(WideVec3 momentum, const WideVec3& inverse_moments, float substep, int substeps) {
  // The moment that the others are measured against is the middle one, or one of two that are equal.
  const WideVec3& i = inverse_moments;
  const Lanes middle = max(min(i.x, i.y), min(max(i.x, i.y), i.z));
  const Mask from_x = equal(middle, i.x);
  const Mask from_z = equal(middle, i.z) & !from_x;
  const auto middle_to_y = [&](const WideVec3& v) {
    return select(from_x, WideVec3{v.z, v.x, v.y}, select(from_z, WideVec3{v.y, v.z, v.x}, v));
  };
  momentum = middle_to_y(momentum);
  const WideVec3 excess = middle_to_y(i - WideVec3{middle, middle, middle});

  WideQuat q = rotation_by(momentum * (middle * (substep * static_cast<float>(substeps))));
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
  for (int k = 0; k <= substeps; ++k) {
    const float seconds = k == 0 || k == substeps ? substep / 2 : substep;
    turn(momentum.x * excess.x * seconds, q.x, q.y, q.z, momentum.y, momentum.z);
    if (k < substeps) turn(momentum.z * excess.z * substep, q.z, q.x, q.y, momentum.x, momentum.y);
  }
  const WideVec3 axis =
      select(from_x, WideVec3{q.y, q.z, q.x}, select(from_z, WideVec3{q.z, q.x, q.y}, {q.x, q.y, q.z}));
  return {axis.x, axis.y, axis.z, q.w};
}

}  // namespace scree::SCREE_ISA
