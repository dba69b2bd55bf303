// The public functions for events and contacts.
#include "scree/events.hpp"

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"

namespace scree {

void set_reports(World& world, const Reports& reports) {
  const FloatGuard guard;
  Simulation& simulation = simulation_of(world);
  check::not_negative("hit_speed", reports.hit_speed.value_or(0));
  const bool starts_contacts = reports.contacts && !simulation.reporter.reports_contacts();
  simulation.reporter.choose(reports, simulation.bodies);
  // Only a step can find the forces on a sleeper.
  if (starts_contacts) simulation.resting.wake_all();
}

Reports reports(const World& world) { return simulation_of(world).reporter.chosen(); }

ContactEvents contact_events(const World& world) { return simulation_of(world).reporter.contacts().events(); }

SensorEvents sensor_events(const World& world) { return simulation_of(world).reporter.sensors().events(); }

BodyEvents body_events(const World& world) { return simulation_of(world).reporter.bodies().events(); }

std::span<const ContactPoint> contact_points(const World& world) {
  return simulation_of(world).reporter.contacts().points();
}

ContactLoad contact_load(const World& world, BodyId body) {
  const FloatGuard guard;
  const Simulation& simulation = simulation_of(world);
  check::body(simulation.bodies, body);
  return simulation.reporter.contacts().load(body);
}

}  // namespace scree
