#include "network/momentum.hpp"

#include "bodies/world_inertia.hpp"
#include "parallel/float_mode.hpp"
#include "world/access.hpp"

namespace scree {
namespace {

Row dynamic_row(const Bodies& bodies, BodyId body) {
  const Row row = check::body(bodies, body);
  if (bodies.traits[row].has(Traits::Fixed)) check::fail("body", "must be dynamic to have a momentum");
  return row;
}

}  // namespace

MinimalState minimal_state_of(const Bodies& bodies, Row row) {
  const BodyState state = state_of(bodies, row);
  const Mass mass = mass_of(bodies, row);
  const Quat principal = state.orientation * mass.inertia.axes;
  return {state.position, state.orientation, state.velocity * mass.mass,
          rotate(principal, scale(mass.inertia.moments, unrotate(principal, state.angular_velocity)))};
}

BodyState state_from(const Bodies& bodies, Row row, const MinimalState& minimal) {
  const Quat orientation = check::rotation("orientation", minimal.orientation);
  return {minimal.position, orientation, minimal.momentum / bodies.slots[bodies.poses[row].slot].mass,
          world_inertia(bodies, row, orientation).spin_from(minimal.angular_momentum)};
}

MinimalState minimal_state(const World& world, BodyId body) {
  const FloatGuard guard;
  const Bodies& bodies = simulation_of(world).bodies;
  return minimal_state_of(bodies, dynamic_row(bodies, body));
}

void set_minimal_state(World& world, BodyId body, const MinimalState& state) {
  const FloatGuard guard;
  const Bodies& bodies = simulation_of(world).bodies;
  check::finite("momentum", state.momentum);
  check::finite("angular_momentum", state.angular_momentum);
  world.set_state(body, state_from(bodies, dynamic_row(bodies, body), state));
}

}  // namespace scree
