// The sleeping islands, and how long each body has rested.
#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {
namespace {

void put_to_sleep(Bodies& bodies, RestingBodies& resting, std::span<const Slot> island) {
  resting.reserve_sleepers(island.size());
  for (std::size_t i = 0; i < island.size(); ++i) {
    const BodyIndex index = index_at(bodies, island[i]);
    if (!bodies.is_awake(index) || bodies.traits[index].has(Traits::Fixed)) check::fail("body", "cannot fall asleep");
    bodies.slots.edit(island[i]).next = island[(i + 1) % island.size()];
    resting.put_to_sleep(island[i]);
  }
}

}  // namespace

void write_sleep(Encoder& out, const Bodies& bodies) {
  std::vector<bool> is_listed(bodies.slots.size());
  std::vector<std::vector<Slot>> islands;
  for (Slot first = 0; first < bodies.slots.size(); ++first) {
    const BodyIndex index = bodies.slots[first].index;
    if (index == none || is_listed[first] || !bodies.is_asleep(index)) continue;
    islands.emplace_back();
    for (Slot slot = first; !is_listed[slot]; slot = bodies.slots[slot].next) {
      islands.back().push_back(slot);
      is_listed[slot] = true;
    }
  }
  out(islands);
  for (const BodySlot& slot : bodies.slots) {
    if (slot.index != none) out(bodies.velocities[slot.index].rest_time);
  }
}

void read_sleep(Decoder& in, Bodies& bodies, RestingBodies& resting, const JointStore& joints) {
  std::vector<std::uint32_t> island_of(bodies.slots.size(), none);
  in.each("islands", [&](std::size_t number) {
    const auto island = in.read<std::vector<Slot>>();
    put_to_sleep(bodies, resting, island);
    for (const Slot slot : island) island_of[slot] = static_cast<std::uint32_t>(number);
  });
  const auto is_dynamic = [&](Slot slot) {
    return slot != none && !bodies.traits[bodies.slots[slot].index].has(Traits::Fixed | Traits::Disabled);
  };
  for (const Joint& joint : joints.joints) {
    const auto [a, b] = joint.bodies;
    if (joint.exists() && is_dynamic(a) && is_dynamic(b) && island_of[a] != island_of[b])
      check::fail("islands", "must keep jointed bodies together");
  }
  for (const BodySlot& slot : bodies.slots) {
    if (slot.index != none)
      bodies.velocities.edit(slot.index).rest_time = check::not_negative("rest_time", in.read<float>());
  }
}

}  // namespace scree::checkpoint
