#pragma once

#include "bodies/bodies.hpp"
#include "math/algebra.hpp"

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
WorldInertia world_inertia(const Bodies& bodies, Row row, const Quat& orientation);
inline WorldInertia world_inertia(const Bodies& bodies, Row row) {
  return world_inertia(bodies, row, bodies.poses[row].orientation);
}

}  // namespace scree
