// Conversions between a body's records and the values that a user gives and reads.
#pragma once

#include "model/bodies/bodies.hpp"
#include "model/shapes/inertia.hpp"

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

Motion motion_of(const Bodies& bodies, BodyIndex index);
BodyState state_of(const Bodies& bodies, BodyIndex index);
Mass mass_of(const Bodies& bodies, BodyIndex index);
AxisLocks locks_of(const Bodies& bodies, BodyIndex index);

/// All of a body's definition but its shape and mass.
BodyDefinition definition_of(const Bodies& bodies, BodyIndex index);
/// Makes room for a definition's optional properties, at any body index that this many new bodies could take.
void reserve_properties(Bodies& bodies, const BodyDefinition& body, std::size_t new_bodies);
/// Stores the fields of `schema::declare_properties`. It cannot fail once there is room.
void write_properties(Bodies& bodies, BodyIndex index, const BodyDefinition& body);

}  // namespace scree
