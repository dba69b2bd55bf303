#include "bodies/body_values.hpp"

#include "math/algebra.hpp"

namespace scree {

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

}  // namespace scree
