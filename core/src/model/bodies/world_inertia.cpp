#include "model/bodies/world_inertia.hpp"

#include "base/math/algebra.hpp"
#include "model/bodies/body_values.hpp"
#include "model/shapes/inertia.hpp"

namespace scree {

WorldInertia world_inertia(const Bodies& bodies, BodyIndex index, const Quat& orientation) {
  const Inertia& inertia = bodies.inertias[index];
  const Traits traits = bodies.traits[index];
  const WorldInertia free{orientation * inertia.axes, inertia.inverse_moments};
  if (!traits.any_angular_lock() || traits.has(Traits::Particle)) return free;

  // A lock strikes its row and column from the inertia, not from the inverse: a body on an axle turns with its
  // moment about that axle. A negative moment marks each locked axis through the change to principal axes.
  InertiaTensor tensor = rotate_diagonal(basis_of(free.axes), reciprocal(free.inverse_moments));
  const float mark = -(tensor.xx + tensor.yy + tensor.zz);
  if (traits.angular_locked(0)) tensor = {mark, tensor.yy, tensor.zz, 0, 0, tensor.yz};
  if (traits.angular_locked(1)) tensor = {tensor.xx, mark, tensor.zz, 0, tensor.xz, 0};
  if (traits.angular_locked(2)) tensor = {tensor.xx, tensor.yy, mark, tensor.xy, 0, 0};
  const PrincipalInertia principal = principal_inertia(tensor);
  return {principal.axes, inverse_or_zero(principal.moments)};
}

}  // namespace scree
