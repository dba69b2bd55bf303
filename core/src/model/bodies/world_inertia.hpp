#pragma once

#include "base/math/algebra.hpp"
#include "model/bodies/bodies.hpp"

namespace scree {

/// A dynamic body's inverse inertia in world axes: R · diag(inverse_moments) · Rᵀ. It is zero about locked axes.
struct WorldInertia {
  Quat axes;
  Vec3 inverse_moments;

  [[nodiscard]] Vec3 spin_from(const Vec3& momentum) const {
    return rotate(axes, scale(inverse_moments, unrotate(axes, momentum)));
  }
};

/// As it would be in another orientation.
WorldInertia world_inertia(const Bodies& bodies, BodyIndex index, const Quat& orientation);
inline WorldInertia world_inertia(const Bodies& bodies, BodyIndex index) {
  return world_inertia(bodies, index, bodies.poses[index].orientation);
}

}  // namespace scree
