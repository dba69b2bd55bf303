// The public calls for lasting forces and the field.
#include <algorithm>
#include <utility>

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"
#include "step/world_state.hpp"

namespace scree {

void set_force(World& world, BodyId body, std::string_view name, const LastingForce& force) {
  const FloatGuard guard;
  WorldState& state = world_state(world);
  check::body(state.bodies, body);
  if (name.empty() || name.size() > LastingForces::longest_name) {
    check::fail("name", "must have 1 to " + std::to_string(LastingForces::longest_name) + " bytes, got " +
                            std::to_string(name.size()));
  }
  check::finite("force", force.force);
  check::finite("torque", force.torque);
  if (find_force(world, body, name) == force) return;
  state.forces.set(body.index, name, force);
  state.resting.wake(body.index);
}

std::optional<LastingForce> find_force(const World& world, BodyId body, std::string_view name) {
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  const LastingForce* force = state.forces.find(body.index, name);
  return force != nullptr ? std::optional(*force) : std::nullopt;
}

bool remove_force(World& world, BodyId body, std::string_view name) {
  WorldState& state = world_state(world);
  check::body(state.bodies, body);
  if (!state.forces.remove(body.index, name)) return false;
  state.resting.wake(body.index);
  return true;
}

std::vector<std::string> force_names(const World& world, BodyId body) {
  const WorldState& state = world_state(world);
  check::body(state.bodies, body);
  std::vector<std::string> names;
  state.forces.for_each_name(body.index, [&](std::string_view name) { names.emplace_back(name); });
  std::ranges::sort(names);
  return names;
}

ForceField force_field(const World& world) {
  const WorldState& state = world_state(world);
  return state.field ? *state.field : ForceField{};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
void set_force_field(World& world, ForceField field) {
  WorldState& state = world_state(world);
  if (!field && state.field == nullptr) return;
  const std::pmr::polymorphic_allocator<> memory(state.settings.memory);
  state.field = field ? std::allocate_shared<ForceField>(memory, std::move(field)) : nullptr;
  state.resting.wake_all();
}

}  // namespace scree
