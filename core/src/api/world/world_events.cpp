// The public functions for events, contacts and the contact hook.
#include "scree/events.hpp"

#include <utility>

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"
#include "step/waking.hpp"
#include "step/world_state.hpp"

namespace scree {

void set_reports(World& world, const Reports& reports) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  check::not_negative("hit_speed", reports.hit_speed.value_or(0));
  const bool starts_contacts = reports.contacts && !state.reporter.reports_contacts();
  state.reporter.choose(reports, state.bodies);
  if (!reports.contacts) free_batches(world);
  // Only a step can find the forces on a sleeper.
  if (starts_contacts) state.resting.wake_all();
}

Reports reports(const World& world) { return world_state(world).reporter.chosen(); }

ContactEvents contact_events(const World& world) { return world_state(world).reporter.contacts().events(); }

SensorEvents sensor_events(const World& world) { return world_state(world).reporter.sensors().events(); }

EventChildren contact_event_children(const World& world) {
  return world_state(world).reporter.contacts().children().events();
}

EventChildren sensor_event_children(const World& world) { return world_state(world).reporter.sensors().children(); }

BodyEvents body_events(const World& world) { return world_state(world).reporter.bodies().events(); }

std::span<const ContactPoint> contact_points(const World& world) {
  return world_state(world).reporter.contacts().points();
}

std::vector<ContactPoint> contact_points(const World& world, BodyId body) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  return state.reporter.contacts().points_of(body);
}

ContactLoad contact_load(const World& world, BodyId body) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  return state.reporter.contacts().load(body);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
void set_contact_hook(World& world, ContactHook hook) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  const std::pmr::polymorphic_allocator<> memory(state.settings.memory);
  state.contact_hook = hook ? std::allocate_shared<ContactHook>(memory, std::move(hook)) : nullptr;
  const Bodies& bodies = state.bodies;
  for (Slot slot = 0; slot < bodies.slots.size(); ++slot) {
    const BodyIndex index = bodies.slots[slot].index;
    if (index == none || bodies.is_shapeless(index) || !bodies.is_enabled(index) ||
        !bodies.traits[index].has(Traits::Hooked))
      continue;
    // It may be overlapping bodies of other islands, whose contacts the last hook dropped.
    state.resting.wake(slot);
    state.resting.wake_neighbours(slot, [&](BodyIndex sleeper) {
      return may_touch(bodies, state.shapes, state.settings.length_scale, bodies.slots[slot].index, sleeper);
    });
  }
}

}  // namespace scree
