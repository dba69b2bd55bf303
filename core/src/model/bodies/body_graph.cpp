#include "model/bodies/body_graph.hpp"

#include <utility>

namespace scree {

void BodyGraph::reserve(std::size_t more, std::size_t slots) {
  ends_.reserve(ends_.size() + 2 * more);
  heads_.grow_to(slots, none);
}

BodyGraph::Edge BodyGraph::add(Slot a, Slot b) {
  Edge edge = first_free_;
  if (edge == none) {
    edge = static_cast<Edge>(edge_limit());
    ends_.extend(2);
  } else {
    first_free_ = ends_[std::size_t{2} * edge].next;
  }
  for (const auto& [end, slot] : {std::pair(2 * edge, a), std::pair(2 * edge + 1, b)}) {
    ends_.edit(end) = {slot, slot == none ? none : std::exchange(heads_.edit(slot), end), none};
    if (ends_[end].next != none) ends_.edit(ends_[end].next).previous = end;
  }
  ++count_;
  return edge;
}

void BodyGraph::remove(Edge edge) {
  for (const std::uint32_t end : {2 * edge, 2 * edge + 1}) {
    const auto [slot, next, previous] = ends_[end];
    if (slot == none) continue;
    (previous == none ? heads_.edit(slot) : ends_.edit(previous).next) = next;
    if (next != none) ends_.edit(next).previous = previous;
  }
  ends_.edit(std::size_t{2} * edge).next = std::exchange(first_free_, edge);
  --count_;
}

BodyGraph::Edge BodyGraph::between(Slot a, Slot b) const {
  for (std::uint32_t at_a = head(a), at_b = head(b); at_a != none && at_b != none;
       at_a = ends_[at_a].next, at_b = ends_[at_b].next) {
    if (ends_[at_a ^ 1U].slot == b) return at_a / 2;
    if (ends_[at_b ^ 1U].slot == a) return at_b / 2;
  }
  return none;
}

}  // namespace scree
