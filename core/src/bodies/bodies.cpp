#include "bodies/bodies.hpp"

#include <algorithm>
#include <utility>

#include "math/checks.hpp"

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
      finishes(memory),
      sensors(memory) {}

// Larger tiles have fewer contacts on their borders; smaller ones give a small world enough tasks to share out.
// The choice looks only at the body count, since the order of the solver's rows follows from it.
Tiling Bodies::tiles() const {
  const std::uint32_t shift = awake_count < 16'384 ? 8 : awake_count < 32'768 ? 9 : 10;
  return {awake_count, shift};
}

void Bodies::set_sensor(Row row, bool sensor) {
  if (traits[row].has(Traits::Sensor) == sensor) return;
  traits[row].set(Traits::Sensor, sensor);
  const Slot slot = poses[row].slot;
  if (sensor) {
    sensors.push_back(slot);
    std::rotate(std::lower_bound(sensors.begin(), sensors.end() - 1, slot), sensors.end() - 1, sensors.end());
  } else {
    std::shift_left(std::ranges::lower_bound(sensors, slot), sensors.end(), 1);
    sensors.pop_back();
  }
}

void Bodies::reserve(std::size_t more) {
  constexpr std::size_t most_bodies = std::size_t{1} << 30U;
  if (more > most_bodies - size()) check::fail("bodies", "a world holds at most 2^30");
  for_each_array([&, count = size() + more](auto& array) { array.reserve(count); });
  slots.reserve(slots.size() + more);
}

Row Bodies::add(bool is_speck) {
  Slot slot = first_free;
  if (slot == none) {
    slot = static_cast<Slot>(slots.size());
    slots.push_back({});
  } else {
    first_free = slots[slot].next;
  }
  const auto row = static_cast<Row>(size());
  slots[slot] = {.generation = slots[slot].generation + 1, .row = row};
  for_each_array([](auto& array) { array.push_back({}); });
  poses[row].slot = slot;
  if (is_speck) {
    ++speck_count;
    ++transitions;
    return row;
  }
  swap_rows(row, row - speck_count);
  return row - speck_count;
}

void Bodies::remove(Row row) {
  if (is_awake(row)) row = make_resting(row);
  const Slot slot = poses[row].slot;
  set_sensor(row, false);
  filters.forget(slot);
  finishes.set(slot, {});
  if (is_speck(row)) {
    --speck_count;
    ++transitions;
  } else {
    swap_rows(row, first_speck() - 1);
    row = first_speck() - 1;
  }
  swap_rows(row, static_cast<Row>(size() - 1));
  for_each_array([](auto& array) { array.pop_back(); });

  slots[slot] = {.generation = slots[slot].generation + 1};
  // A slot whose generations have run out is retired, so that no old handle can ever name a new body.
  if (slots[slot].generation != 0) slots[slot].next = std::exchange(first_free, slot);
}

Row Bodies::make_awake(Row row) {
  changes.note(poses[row].slot);
  swap_rows(row, awake_count);
  ++moves;
  ++transitions;
  return awake_count++;
}

Row Bodies::make_resting(Row row) {
  changes.note(poses[row].slot);
  swap_rows(row, --awake_count);
  ++moves;
  ++transitions;
  return awake_count;
}

void Bodies::swap_rows(Row a, Row b) {
  if (a == b) return;
  for_each_array([&](auto& array) { std::swap(array[a], array[b]); });
  slots[poses[a].slot].row = a;
  slots[poses[b].slot].row = b;
}

}  // namespace scree
