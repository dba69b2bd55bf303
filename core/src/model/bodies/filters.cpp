#include "model/bodies/filters.hpp"

namespace scree {

void Filters::reserve_pairs(std::size_t more, std::size_t slots) {
  pairs_.reserve(more, slots);
  reasons_.grow_to(pairs_.edge_limit() + more, {});
}

void Filters::switch_pair(Slot a, Slot b, bool on) {
  if (on == is_switched_on(a, b)) return;
  reasons_for(a, b).switched_off = !on;
  drop_if_groundless(pairs_.between(a, b));
}

bool Filters::is_switched_on(Slot a, Slot b) const {
  const BodyGraph::Edge edge = pairs_.between(a, b);
  return edge == none || !reasons_[edge].switched_off;
}

void Filters::resume_pair(Slot a, Slot b) {
  const BodyGraph::Edge edge = pairs_.between(a, b);
  --reasons_.edit(edge).suspensions;
  drop_if_groundless(edge);
}

void Filters::forget(Slot slot) {
  set(slot, {});
  while (pairs_.first(slot) != none) pairs_.remove(pairs_.first(slot));
}

Filters::Reasons& Filters::reasons_for(Slot a, Slot b) {
  const BodyGraph::Edge edge = pairs_.between(a, b);
  return edge != none ? reasons_.edit(edge) : reasons_.edit(pairs_.add(a, b)) = {};
}

void Filters::drop_if_groundless(BodyGraph::Edge edge) {
  if (reasons_[edge].suspensions == 0 && !reasons_[edge].switched_off) pairs_.remove(edge);
}

}  // namespace scree
