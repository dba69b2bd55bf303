#include "state/network/momentum.hpp"

#include "api/world/access.hpp"
#include "model/bodies/world_inertia.hpp"
#include "parallel/float_mode.hpp"

namespace scree {
namespace {

BodyIndex dynamic_index(const Bodies& bodies, BodyId body) {
  const BodyIndex index = check::body(bodies, body);
  if (bodies.traits[index].has(Traits::Fixed))
    check::fail("body", "must be dynamic to have a momentum", ErrorCode::Unsuitable);
  return index;
}

}  // namespace

MinimalState minimal_state_of(const Bodies& bodies, BodyIndex index) {
  const BodyState state = state_of(bodies, index);
  const Mass mass = mass_of(bodies, index);
  const Quat principal = state.orientation * mass.inertia.axes;
  return {state.position, state.orientation, state.velocity * mass.mass,
          rotate(principal, scale(mass.inertia.moments, unrotate(principal, state.angular_velocity)))};
}

BodyState state_from(const Bodies& bodies, BodyIndex index, const MinimalState& minimal) {
  const Quat orientation = check::rotation("orientation", minimal.orientation);
  return {minimal.position, orientation, minimal.momentum / bodies.slots[bodies.poses[index].slot].mass,
          world_inertia(bodies, index, orientation).spin_from(minimal.angular_momentum)};
}

MinimalState minimal_state(const World& world, BodyId body) {
  const FloatGuard guard;
  const Bodies& bodies = view_of(world).bodies;
  return minimal_state_of(bodies, dynamic_index(bodies, body));
}

void set_minimal_state(World& world, BodyId body, const MinimalState& state) {
  const FloatGuard guard;
  const Bodies& bodies = view_of(world).bodies;
  check::finite("momentum", state.momentum);
  check::finite("angular_momentum", state.angular_momentum);
  world.set_state(body, state_from(bodies, dynamic_index(bodies, body), state));
}

}  // namespace scree
