// The public functions for events and contacts.
#include "scree/events.hpp"

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"
#include "step/world_state.hpp"

namespace scree {

void set_reports(World& world, const Reports& reports) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  check::not_negative("hit_speed", reports.hit_speed.value_or(0));
  const bool starts_contacts = reports.contacts && !state.reporter.reports_contacts();
  state.reporter.choose(reports, state.bodies);
  // Only a step can find the forces on a sleeper.
  if (starts_contacts) state.resting.wake_all();
}

Reports reports(const World& world) { return world_state(world).reporter.chosen(); }

ContactEvents contact_events(const World& world) { return world_state(world).reporter.contacts().events(); }

SensorEvents sensor_events(const World& world) { return world_state(world).reporter.sensors().events(); }

BodyEvents body_events(const World& world) { return world_state(world).reporter.bodies().events(); }

std::span<const ContactPoint> contact_points(const World& world) {
  return world_state(world).reporter.contacts().points();
}

ContactLoad contact_load(const World& world, BodyId body) {
  const FloatGuard guard;
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  return state.reporter.contacts().load(body);
}

}  // namespace scree
