#include "collision/continuous/new_paths.hpp"

#include "model/bodies/validity.hpp"

namespace scree {

void note_waypoints(const Bodies& bodies, std::uint32_t round, CastState& state) {
  for (const std::uint32_t number : state.active) {
    if (state.fast_bodies[number].changed_in != round) continue;
    const Path& path = state.fast_bodies[number].path;
    state.waypoints.push_back({path.centre, path.orientation, path.velocity, path.spin, path.anchor,
                               bodies.poses[path.index].slot, /*is_impact=*/true});
  }
}

bool commit_paths(const CastInputs& in, CastState& state) {
  Bodies& bodies = in.bodies;
  state.impacts.erase_if([](const Impact& impact) { return impact.contact.a == BodyId{}; });
  state.due.clear();
  state.due.reserve(state.fast_bodies.size());
  state.fast_bodies.erase_if([](const FastBody& fast_body) { return fast_body.changed_in == 0; });
  // Waking a body changes body indices, so slots are kept.
  for (const FastBody& fast_body : state.fast_bodies) state.due.push_back(bodies.poses[fast_body.path.index].slot);
  bool any_held_back = false;
  for (const Slot slot : state.due) in.resting.wake(slot);
  for (std::size_t i = 0; i < state.fast_bodies.size(); ++i) {
    const FastBody& fast_body = state.fast_bodies[i];
    const BodyIndex index = bodies.slots[state.due[i]].index;
    if (move_along(bodies, fast_body.path, index, in.step.dt) && is_valid(fast_body)) {
      bodies.velocities.edit(index).linear = fast_body.velocity;
      bodies.velocities.edit(index).angular = fast_body.spin;
    } else {
      bodies.velocities.edit(index).rest_time = held_back;
      any_held_back = true;
    }
  }
  return any_held_back;
}

}  // namespace scree
