#include "model/bodies/body_values.hpp"

#include "base/math/algebra.hpp"

namespace scree {
namespace {

SurfaceOverride override_of(const BodyDefinition& body) {
  constexpr Material plain;
  SurfaceOverride surface_override{body.surface_velocity, body.material};
  surface_override.material.friction = plain.friction;
  surface_override.material.restitution = plain.restitution;
  surface_override.material.rolling_friction = plain.rolling_friction;
  return surface_override;
}

std::uint8_t lock_bits(const AxisLocks& locks) {
  unsigned bits = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    bits |= ((component(locks.linear, axis) ? 1U : 0U) | (component(locks.angular, axis) ? 8U : 0U)) << axis;
  }
  return static_cast<std::uint8_t>(bits);
}

}  // namespace

Motion motion_of(const Bodies& bodies, BodyIndex index) {
  const Traits traits = bodies.traits[index];
  return traits.has(Traits::Static)      ? Motion::Static
         : traits.has(Traits::Kinematic) ? Motion::Kinematic
                                         : Motion::Dynamic;
}

BodyState state_of(const Bodies& bodies, BodyIndex index) {
  return {bodies.poses[index].origin, bodies.poses[index].orientation, bodies.velocities[index].linear,
          bodies.velocities[index].angular};
}

Mass mass_of(const Bodies& bodies, BodyIndex index) {
  const Pose& pose = bodies.poses[index];
  const Inertia& inertia = bodies.inertias[index];
  return {bodies.slots[pose.slot].mass, pose.centre, {inverse_or_zero(inertia.inverse_moments), inertia.axes}};
}

AxisLocks locks_of(const Bodies& bodies, BodyIndex index) {
  AxisLocks locks;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    component(locks.linear, axis) = bodies.traits[index].linear_locked(axis);
    component(locks.angular, axis) = bodies.traits[index].angular_locked(axis);
  }
  return locks;
}

BodyDefinition definition_of(const Bodies& bodies, BodyIndex index) {
  const Slot slot = bodies.poses[index].slot;
  const Traits traits = bodies.traits[index];
  return {.motion = motion_of(bodies, index),
          .position = bodies.poses[index].origin,
          .orientation = bodies.poses[index].orientation,
          .velocity = bodies.velocities[index].linear,
          .angular_velocity = bodies.velocities[index].angular,
          .material = bodies.material(index),
          .damping = {bodies.loads[index].linear_damping, bodies.loads[index].angular_damping},
          .gravity_scale = bodies.inertias[index].gravity_scale,
          .locks = locks_of(bodies, index),
          .user_data = bodies.slots[slot].user_data,
          .filter = bodies.filters.of(slot),
          .surface_velocity = bodies.overrides.of(slot).velocity,
          .sensor = traits.has(Traits::Sensor),
          .bullet = traits.has(Traits::Bullet),
          .particle = traits.has(Traits::Particle),
          .hooked = traits.has(Traits::Hooked),
          .enabled = !traits.has(Traits::Disabled),
          .can_sleep = !traits.has(Traits::Sleepless)};
}

void reserve_properties(Bodies& bodies, const BodyDefinition& body, std::size_t new_bodies) {
  const std::size_t slots = bodies.slots.size() + new_bodies;
  if (body.filter != CollisionFilter{}) bodies.filters.reserve(slots);
  if (override_of(body) != SurfaceOverride{}) bodies.overrides.reserve(slots);
}

void write_properties(Bodies& bodies, BodyIndex index, const BodyDefinition& body) {
  const Slot slot = bodies.poses[index].slot;
  bodies.surfaces.edit(index).friction = body.material.friction;
  bodies.surfaces.edit(index).restitution = body.material.restitution;
  bodies.surfaces.edit(index).rolling_friction = body.material.rolling_friction;
  bodies.overrides.set(slot, override_of(body));
  bodies.loads.edit(index).linear_damping = body.damping.linear;
  bodies.loads.edit(index).angular_damping = body.damping.angular;
  bodies.inertias.edit(index).gravity_scale = body.gravity_scale;
  bodies.traits.edit(index).locks = lock_bits(body.locks);
  bodies.slots.edit(slot).user_data = body.user_data;
  bodies.filters.set(slot, body.filter);
  bodies.set_sensing(index, Traits::Sensor, body.sensor);
  bodies.traits.edit(index).set(Traits::Bullet, body.bullet);
  bodies.traits.edit(index).set(Traits::Hooked, body.hooked);
  bodies.set_enabled(index, body.enabled);
  bodies.traits.edit(index).set(Traits::Sleepless, !body.can_sleep);
}

}  // namespace scree
