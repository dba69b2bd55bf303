#include "model/bodies/bodies.hpp"

#include <algorithm>
#include <utility>

#include "base/math/checks.hpp"

namespace scree {

Bodies::Bodies(Memory* memory)
    : poses(memory),
      velocities(memory),
      inertias(memory),
      loads(memory),
      surfaces(memory),
      traits(memory),
      contacts(memory),
      demands(memory),
      slots(memory),
      filters(memory),
      overrides(memory),
      sensors(memory) {}

// Larger tiles have fewer contacts on their borders; smaller ones give a small world enough tasks to share out.
// The choice looks only at the body count, since the order of the solver's constraints follows from it.
Tiling Bodies::tiles() const { return tiles_for(awake_count); }

void Bodies::set_sensing(BodyIndex index, unsigned flags, bool on) {
  const bool sensed = traits[index].has(Traits::Senses);
  traits.edit(index).set(flags, on);
  if (is_enabled(index)) sensors.update(poses[index].slot, sensed, traits[index].has(Traits::Senses));
}

void Bodies::set_enabled(BodyIndex index, bool enabled) {
  if (is_enabled(index) == enabled) return;
  traits.edit(index).set(Traits::Disabled, !enabled);
  disabled_count = enabled ? disabled_count - 1 : disabled_count + 1;
  ++transitions;
  if (traits[index].has(Traits::Senses)) sensors.update(poses[index].slot, !enabled, enabled);
}

void Bodies::reserve(std::size_t more) {
  constexpr std::size_t most_bodies = std::size_t{1} << 30U;
  if (more > most_bodies - size()) check::fail("bodies", "a world holds at most 2^30", ErrorCode::LimitPassed);
  for_each_array([&, count = size() + more](auto& array) { array.reserve(count); });
  slots.reserve(slots.size() + more);
}

BodyIndex Bodies::add(bool is_shapeless) {
  Slot slot = first_free;
  if (slot == none) {
    slot = static_cast<Slot>(slots.size());
    slots.push_back({});
  } else {
    first_free = slots[slot].next;
  }
  const auto index = static_cast<BodyIndex>(size());
  slots.edit(slot) = {.generation = slots[slot].generation + 1, .index = index};
  for_each_array([](auto& array) { array.push_back({}); });
  poses.edit(index).slot = slot;
  if (is_shapeless) {
    ++shapeless_count;
    ++transitions;
    return index;
  }
  swap_bodies(index, index - shapeless_count);
  return index - shapeless_count;
}

void Bodies::remove(BodyIndex index) {
  if (is_awake(index)) index = make_resting(index);
  const Slot slot = poses[index].slot;
  set_sensing(index, Traits::Senses, false);
  set_enabled(index, true);
  filters.forget(slot);
  overrides.set(slot, {});
  if (is_shapeless(index)) {
    --shapeless_count;
    ++transitions;
  } else {
    swap_bodies(index, first_shapeless() - 1);
    index = first_shapeless() - 1;
  }
  swap_bodies(index, static_cast<BodyIndex>(size() - 1));
  for_each_array([](auto& array) { array.pop_back(); });

  slots.edit(slot) = {.generation = slots[slot].generation + 1};
  // A slot whose generations have run out is retired, so that no old handle can ever name a new body.
  if (slots[slot].generation != 0) slots.edit(slot).next = std::exchange(first_free, slot);
}

BodyIndex Bodies::make_awake(BodyIndex index) {
  changes.note(poses[index].slot);
  swap_bodies(index, awake_count);
  ++index_changes;
  ++transitions;
  return awake_count++;
}

BodyIndex Bodies::make_resting(BodyIndex index) {
  changes.note(poses[index].slot);
  swap_bodies(index, --awake_count);
  ++index_changes;
  ++transitions;
  return awake_count;
}

void Bodies::set_awake_count(BodyIndex count) {
  const std::size_t moved = std::max(count, awake_count) - std::min(count, awake_count);
  changes.note_all();
  index_changes += moved;
  transitions += moved;
  awake_count = count;
}

BodyIndex Bodies::join_shapeless(BodyIndex index) {
  swap_bodies(index, first_shapeless() - 1);
  ++shapeless_count;
  return first_shapeless();
}

BodyIndex Bodies::leave_shapeless(BodyIndex index) {
  swap_bodies(index, first_shapeless());
  --shapeless_count;
  return first_shapeless() - 1;
}

void Bodies::swap_bodies(BodyIndex a, BodyIndex b) {
  if (a == b) return;
  for_each_array([&](auto& array) { std::swap(array.edit(a), array.edit(b)); });
  slots.edit(poses[a].slot).index = a;
  slots.edit(poses[b].slot).index = b;
}

}  // namespace scree
