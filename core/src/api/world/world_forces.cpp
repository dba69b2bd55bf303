// The public calls for lasting forces and the field.
#include <algorithm>
#include <utility>

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"

namespace scree {

void set_force(World& world, BodyId body, std::string_view name, const LastingForce& force) {
  const FloatGuard guard;
  Simulation& simulation = simulation_of(world);
  check::body(simulation.bodies, body);
  if (name.empty() || name.size() > LastingForces::longest_name) {
    check::fail("name", "must have 1 to " + std::to_string(LastingForces::longest_name) + " bytes, got " +
                            std::to_string(name.size()));
  }
  check::finite("force", force.force);
  check::finite("torque", force.torque);
  if (find_force(world, body, name) == force) return;
  simulation.forces.set(body.index, name, force);
  simulation.resting.wake(body.index);
}

std::optional<LastingForce> find_force(const World& world, BodyId body, std::string_view name) {
  const Simulation& simulation = simulation_of(world);
  check::body(simulation.bodies, body);
  const LastingForce* force = simulation.forces.find(body.index, name);
  return force != nullptr ? std::optional(*force) : std::nullopt;
}

bool remove_force(World& world, BodyId body, std::string_view name) {
  Simulation& simulation = simulation_of(world);
  check::body(simulation.bodies, body);
  if (!simulation.forces.remove(body.index, name)) return false;
  simulation.resting.wake(body.index);
  return true;
}

std::vector<std::string> force_names(const World& world, BodyId body) {
  const Simulation& simulation = simulation_of(world);
  check::body(simulation.bodies, body);
  std::vector<std::string> names;
  simulation.forces.for_each_name(body.index, [&](std::string_view name) { names.emplace_back(name); });
  std::ranges::sort(names);
  return names;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
void set_force_field(World& world, ForceField field) {
  Simulation& simulation = simulation_of(world);
  const std::pmr::polymorphic_allocator<> memory(simulation.settings.memory);
  simulation.field = field ? std::allocate_shared<ForceField>(memory, std::move(field)) : nullptr;
  simulation.resting.wake_all();
}

}  // namespace scree
