#include "bodies/body_values.hpp"

#include <algorithm>

#include "math/algebra.hpp"

namespace scree {
namespace {

Finish finish_of(const BodyDefinition& body) {
  constexpr Material plain;
  Finish finish{body.surface_velocity, body.material};
  finish.material.friction = plain.friction;
  finish.material.restitution = plain.restitution;
  finish.material.rolling_friction = plain.rolling_friction;
  return finish;
}

std::uint8_t lock_bits(const AxisLocks& locks) {
  unsigned bits = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    bits |= ((component(locks.linear, axis) ? 1U : 0U) | (component(locks.angular, axis) ? 8U : 0U)) << axis;
  }
  return static_cast<std::uint8_t>(bits);
}

}  // namespace

Motion motion_of(const Bodies& bodies, Row row) {
  const Traits traits = bodies.traits[row];
  return traits.has(Traits::Static)      ? Motion::Static
         : traits.has(Traits::Kinematic) ? Motion::Kinematic
                                         : Motion::Dynamic;
}

BodyState state_of(const Bodies& bodies, Row row) {
  return {bodies.poses[row].origin, bodies.poses[row].orientation, bodies.velocities[row].linear,
          bodies.velocities[row].angular};
}

Mass mass_of(const Bodies& bodies, Row row) {
  const Pose& pose = bodies.poses[row];
  const Inertia& inertia = bodies.inertias[row];
  return {bodies.slots[pose.slot].mass, pose.centre, {inverse_or_zero(inertia.inverse_moments), inertia.axes}};
}

AxisLocks locks_of(const Bodies& bodies, Row row) {
  AxisLocks locks;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    component(locks.linear, axis) = bodies.traits[row].linear_locked(axis);
    component(locks.angular, axis) = bodies.traits[row].angular_locked(axis);
  }
  return locks;
}

BodyDefinition definition_of(const Bodies& bodies, Row row) {
  const Slot slot = bodies.poses[row].slot;
  const Traits traits = bodies.traits[row];
  return {.motion = motion_of(bodies, row),
          .position = bodies.poses[row].origin,
          .orientation = bodies.poses[row].orientation,
          .velocity = bodies.velocities[row].linear,
          .angular_velocity = bodies.velocities[row].angular,
          .material = bodies.material(row),
          .damping = {bodies.loads[row].linear_damping, bodies.loads[row].angular_damping},
          .gravity_scale = bodies.inertias[row].gravity_scale,
          .locks = locks_of(bodies, row),
          .user_data = bodies.slots[slot].user_data,
          .filter = bodies.filters.of(slot),
          .surface_velocity = bodies.finishes.of(slot).velocity,
          .sensor = traits.has(Traits::Sensor),
          .bullet = traits.has(Traits::Bullet),
          .particle = traits.has(Traits::Particle)};
}

void reserve_properties(Bodies& bodies, const BodyDefinition& body, std::size_t new_bodies) {
  const std::size_t slots = bodies.slots.size() + new_bodies;
  if (body.filter != CollisionFilter{}) bodies.filters.reserve(slots);
  if (finish_of(body) != Finish{}) bodies.finishes.reserve(slots);
  if (body.sensor) bodies.sensors.reserve(bodies.sensors.size() + std::max<std::size_t>(new_bodies, 1));
}

void write_properties(Bodies& bodies, Row row, const BodyDefinition& body) {
  const Slot slot = bodies.poses[row].slot;
  bodies.surfaces[row].friction = body.material.friction;
  bodies.surfaces[row].restitution = body.material.restitution;
  bodies.surfaces[row].rolling_friction = body.material.rolling_friction;
  bodies.finishes.set(slot, finish_of(body));
  bodies.loads[row].linear_damping = body.damping.linear;
  bodies.loads[row].angular_damping = body.damping.angular;
  bodies.inertias[row].gravity_scale = body.gravity_scale;
  bodies.traits[row].locks = lock_bits(body.locks);
  bodies.slots[slot].user_data = body.user_data;
  bodies.filters.set(slot, body.filter);
  bodies.set_sensor(row, body.sensor);
  bodies.traits[row].set(Traits::Bullet, body.bullet);
}

}  // namespace scree
