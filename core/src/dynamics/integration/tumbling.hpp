// How a body with unequal moments turns through a step. Vectors are in its principal axes as the step begins.
#pragma once

#include <algorithm>

#include "dynamics/integration/rotation.hpp"

namespace scree::SCREE_ISA {

/// Twice the kinetic energy of an angular momentum.
inline Lanes twice_energy(const WideVec3& momentum, const WideVec3& inverse_moments) {
  return dot(momentum, scale(inverse_moments, momentum));
}

/// The nearest momentum, along the energy's gradient, that has the given `twice_energy` (the projection method: Hairer,
/// Lubich and Wanner, "Geometric Numerical Integration", 2006).
inline WideVec3 with_energy(const WideVec3& momentum, const WideVec3& inverse_moments, const Lanes& wanted) {
  const WideVec3 gradient = scale(inverse_moments, momentum);
  const Lanes slope = length_squared(gradient);
  const Lanes excess = (dot(momentum, gradient) - wanted) / slope;
  const Lanes curvature = twice_energy(gradient, inverse_moments) / slope;
  const Lanes distance = excess / (1.0F + sqrt(max(1.0F - curvature * excess, 0.0F)));
  return select(slope > 0.0F, momentum - gradient * distance, momentum);
}

/// 0 for a body whose moments are within four times each other, and rising to 1 for a needle.
template <class T>
T slenderness_of(const Vector3<T>& inverse_moments) {
  using std::max;
  using std::min;
  const Vector3<T>& i = inverse_moments;
  return max(1.0F - 4.0F * min(min(i.x, i.y), i.z) / max(max(i.x, i.y), i.z), T(0));
}

struct Tumbled {
  WideQuat turn;
  WideVec3 spin_change;
};

/// The solver holds the inertia fixed, and ends with a spin and a rotation. `extra` is that rotation minus spin × dt,
/// which depends on when in the step the torques acted. The body rotates by `extra`, and then tumbles freely.
///
/// With its momentum fixed in the world, the extra turn would tip some of it onto a slender body's long axis, where it
/// is many times the energy. No torque acted about that axis, so the momentum about it is kept, and so is the energy.
/// A stout body keeps its whole momentum, and its energy to the order of the method.
inline Tumbled turn_and_tumble(const WideVec3& spin, const WideVec3& inverse_moments, const WideVec3& extra, float dt) {
  const WideVec3& i = inverse_moments;
  const WideVec3 momentum{spin.x / i.x, spin.y / i.y, spin.z / i.z};
  const Lanes least = min(min(i.x, i.y), i.z);
  const Lanes most = max(max(i.x, i.y), i.z);
  const Lanes energy = dot(momentum, spin);

  WideQuat first = broadcast(Quat{});
  WideVec3 moved = momentum;
  const Mask is_pushed = length_squared(extra) > 0.0F;
  if (any(is_pushed)) {
    const Mask along_x = equal(i.x, most);
    const Mask along_y = equal(i.y, most) & !along_x;
    const WideVec3 long_axis{select(along_x, 1.0F, 0.0F), select(along_y, 1.0F, 0.0F),
                             select(along_x | along_y, 0.0F, 1.0F)};
    // The turn about that axis can be many times the rest, and would swallow it in a single rotation vector.
    const WideVec3 twist = scale(long_axis, extra);
    first = rotation_by(extra - twist) * rotation_by(twist);
    const WideVec3 tipped = unrotate(first, momentum);
    const Lanes slenderness = slenderness_of(i);
    moved = select(is_pushed, tipped, momentum);
    const Mask is_slender = is_pushed & (slenderness > 0.0F);
    if (any(is_slender))
      moved =
          select(is_slender, with_energy(tipped - scale(long_axis, tipped - momentum) * slenderness, i, energy), moved);
  }

  const FreeTurn free = tumble(moved, i, dt);
  WideVec3 last = free.momentum;
  const WideQuat turn = first * free.turn;
  WideVec3 held = rotate(first, moved);
  if (any(free.is_rough)) [[unlikely]] {
    last = select(free.is_rough, with_energy(last, i, energy), last);
    held = select(free.is_rough, rotate(turn, last), held);
  }
  const WideVec3 excess = i - WideVec3{least, least, least};
  return {turn, (held - momentum) * least + (rotate(turn, scale(excess, last)) - scale(excess, momentum))};
}

}  // namespace scree::SCREE_ISA
