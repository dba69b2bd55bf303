// World: making bodies forget their past.
#include <algorithm>

#include "api/world/world_data.hpp"

namespace scree {
namespace {

/// Some work is done only in every few steps. Each of those periods divides this one.
constexpr std::uint32_t step_cycle = 256;

void sort_uniquely(Buffer<std::uint32_t>& numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.resize(static_cast<std::size_t>(std::unique(numbers.begin(), numbers.end()) - numbers.begin()));
}

/// Whether the slots are those of every body that is not static.
bool is_whole_world(const WorldState& state, std::span<const Slot> slots) {
  return state.resting.sleepers().empty() && slots.size() == state.bodies.awake_count + state.bodies.shapeless_count;
}

/// Puts the bodies in the order in which they were added, on the indices that they have among them. The solver takes
/// its constraints in the order of their bodies.
void restore_order(Bodies& bodies, std::span<const Slot> slots, Buffer<BodyIndex>& indices) {
  for (const Slot slot : slots) {
    if (bodies.is_awake(bodies.slots[slot].index)) indices.push_back(bodies.slots[slot].index);
  }
  std::sort(indices.begin(), indices.end());
  const BodyIndex* next = indices.data();
  for (const Slot slot : slots) {
    if (bodies.is_awake(bodies.slots[slot].index)) bodies.swap_bodies(bodies.slots[slot].index, *next++);
  }
  bodies.index_changes += indices.size();
  ++bodies.transitions;
  bodies.changes.note_all();
}

void forget_past(WorldState& state, Slot slot) {
  Bodies& bodies = state.bodies;
  const BodyIndex index = bodies.slots[slot].index;
  state.targets.stop(bodies, slot);
  BodyEditor(state).resume(slot, bodies.inertias[index].inverse_moments, {}, {});
  bodies.demands.edit(index) = {};
  // Marking the shape as new makes the narrow phase ignore the contacts that other bodies own too.
  bodies.surfaces.edit(index).reshaped_at = state.step_number;
  bodies.contacts.edit(index) = {};
  bodies.reshaped = true;
  if (state.joints.holds(slot)) state.joints.strains.edit(slot) = 0;
}

}  // namespace

void World::reset_bodies(std::span<const BodyId> bodies) {
  const FloatGuard guard;
  WorldState& state = *data_;
  Buffer<Slot> slots(state.settings.memory);
  check_each("bodies", bodies.size(), [&](std::size_t i) {
    if (motion(bodies[i]) != Motion::Static) slots.push_back(bodies[i].index);
  });
  sort_uniquely(slots);
  Buffer<std::uint32_t> joints(state.settings.memory);
  for (const Slot slot : slots)
    state.joints.graph().for_each(slot, [&](BodyGraph::Edge joint, Slot) { joints.push_back(joint); });
  sort_uniquely(joints);
  Buffer<BodyIndex> indices(state.settings.memory);
  indices.reserve(slots.size());
  if (slots.empty()) return;

  state.reporter.forget(slots);
  slots.erase_if([&](Slot slot) { return !state.bodies.is_enabled(state.bodies.slots[slot].index); });
  ++state.bodies.edits;
  for (const Slot slot : slots) state.resting.wake(slot);
  state.joints.reset(joints);
  restore_order(state.bodies, slots, indices);
  if (is_whole_world(state, slots)) {
    state.step_number = (state.step_number + step_cycle - 1) / step_cycle * step_cycle;
    state.steady_substep = 0;
    state.order = {};
    state.bodies.index_changes = state.bodies.awake_count;
  }
  for (const Slot slot : slots) forget_past(state, slot);
}

}  // namespace scree
