#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "model/bodies/body_graph.hpp"

namespace scree {

inline bool filters_allow(const CollisionFilter& a, const CollisionFilter& b) {
  if (a.group != 0 && a.group == b.group) return a.group > 0;
  return (a.category & b.mask) != 0 && (b.category & a.mask) != 0;
}

/// Which bodies may collide, by slot. It holds nothing until a body differs from the default.
class Filters {
 public:
  explicit Filters(Memory* memory) : filters_(memory), pairs_(memory), reasons_(memory) {}

  [[nodiscard]] bool in_use() const { return !filters_.empty() || !pairs_.empty(); }
  [[nodiscard]] CollisionFilter of(Slot slot) const {
    return slot < filters_.size() ? filters_[slot] : CollisionFilter{};
  }
  /// Whether a pair is neither switched off nor suspended.
  [[nodiscard]] bool is_open(Slot a, Slot b) const { return pairs_.between(a, b) == none; }

  /// After this, `set` cannot fail for slots below `slots`. For the default filter it never does.
  void reserve(std::size_t slots) { filters_.grow_to(slots, {}); }
  void set(Slot slot, const CollisionFilter& filter) {
    if (slot < filters_.size()) filters_.edit(slot) = filter;
  }

  /// After this, switching off or suspending `more` pairs of slots below `slots` cannot fail.
  void reserve_pairs(std::size_t more, std::size_t slots);
  /// The user's switch.
  void switch_pair(Slot a, Slot b, bool on);
  [[nodiscard]] bool is_switched_on(Slot a, Slot b) const;
  /// Calls visit(other) for each body that the user has switched this one off from.
  template <class Visit>
  void for_each_switched_off(Slot slot, const Visit& visit) const {
    pairs_.for_each(slot, [&](BodyGraph::Edge edge, Slot other) {
      if (reasons_[edge].switched_off) visit(other);
    });
  }
  /// These two are counted, since several joints may each keep the same two bodies from colliding.
  void suspend_pair(Slot a, Slot b) { ++reasons_for(a, b).suspensions; }
  void resume_pair(Slot a, Slot b);

  /// For a body that is being removed.
  void forget(Slot slot);

  static constexpr auto state() { return std::tuple(&Filters::filters_, &Filters::pairs_, &Filters::reasons_); }

 private:
  struct Reasons {
    std::uint32_t suspensions = 0;
    bool switched_off = false;
  };

  Reasons& reasons_for(Slot a, Slot b);
  void drop_if_groundless(BodyGraph::Edge edge);

  Tracked<CollisionFilter> filters_;
  BodyGraph pairs_;
  Tracked<Reasons> reasons_;  ///< by edge
};

}  // namespace scree
