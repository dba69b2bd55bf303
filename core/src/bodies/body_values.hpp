// Reads a body's records back as the values that made them.
#pragma once

#include "bodies/bodies.hpp"
#include "shapes/inertia.hpp"

namespace scree {

/// Mass properties in the form that the records hold.
struct Mass {
  float mass = 0;
  Vec3 centre;
  PrincipalInertia inertia;
};

/// Planes and meshes have no mass. An infinite inverse would turn a kinematic one's zero force into NaN.
inline float inverse_or_zero(float value) { return value > 0 ? 1 / value : 0; }
inline Vec3 inverse_or_zero(const Vec3& v) {
  return {inverse_or_zero(v.x), inverse_or_zero(v.y), inverse_or_zero(v.z)};
}

Motion motion_of(const Bodies& bodies, Row row);
BodyState state_of(const Bodies& bodies, Row row);
Mass mass_of(const Bodies& bodies, Row row);
AxisLocks locks_of(const Bodies& bodies, Row row);

}  // namespace scree
