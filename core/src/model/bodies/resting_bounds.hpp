#pragma once

#include "base/math/algebra.hpp"
#include "base/math/bounds.hpp"
#include "model/bodies/body_records.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// How far a box must grow to make up for rounding its world position to float, with room to spare.
template <class T>
Vector3<T> rounding_allowance(const Vector3<T>& position) {
  return abs(position) * T(2.4e-7F);
}

/// The box around a body where it stands, widened by `padding`.
inline Bounds resting_bounds(const Pose& pose, const ShapeRecord& shape, float padding) {
  const Basis<float> basis = basis_of(pose.orientation);
  const Vec3 centre = vector_cast<float>(pose.origin) + rotate(basis, shape.core_centre);
  const float swell = shape.rounding + padding;
  const Vec3 half =
      rotate_extents(basis, shape.core_half_extents) + Vec3{swell, swell, swell} + rounding_allowance(centre);
  return {centre - half, centre + half};
}

}  // namespace scree
