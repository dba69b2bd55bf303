#include "ranks/global_id_map.hpp"

#include "base/math/checks.hpp"

namespace scree::distributed {

std::string title_of(GlobalId id) { return "body " + std::to_string(id); }

Slot GlobalIdMap::find(GlobalId id) const {
  const auto found = slots_.find(id);
  return found != slots_.end() && knows(found->second) ? found->second : none;
}

void GlobalIdMap::enrol(Slot slot, GlobalId id) {
  if (knows(slot))
    check::fail("body", "already has the id " + std::to_string(entries_[slot].id), ErrorCode::Unsuitable);
  if (find(id) != none) check::fail("id", std::to_string(id) + " is already in use");
  write(slot, id, bodies_.traits[bodies_.slots[slot].index].has(Traits::Fixed) ? Tenure::Shared : Tenure::Own);
}

void GlobalIdMap::write(Slot slot, GlobalId id, Tenure tenure) {
  if (slot >= entries_.size()) entries_.resize(bodies_.slots.size());
  if (const auto last = slots_.find(entries_[slot].id); last != slots_.end() && last->second == slot)
    slots_.erase(last);
  slots_[id] = slot;
  entries_[slot] = {id, bodies_.slots[slot].generation, tenure};
}

void GlobalIdMap::check_complete(Team& team) const {
  const auto check_range = [&](std::size_t begin, std::size_t end, std::size_t) {
    for (auto slot = static_cast<Slot>(begin); slot < end; ++slot) {
      if (bodies_.slots[slot].index != none && !knows(slot))
        check::fail("world", "holds a body that has not been given an id with enrol", ErrorCode::Unsuitable);
    }
  };
  team.for_ranges("check ids", bodies_.slots.size(), 1U << 15U, check_range);
}

}  // namespace scree::distributed
