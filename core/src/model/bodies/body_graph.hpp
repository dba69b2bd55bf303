#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "model/bodies/body_records.hpp"
#include "parallel/tracked.hpp"

namespace scree {

/// Edges between bodies, with a list of them at each body. An end may be `none`. Empty, it holds no memory.
class BodyGraph {
 public:
  using Edge = std::uint32_t;

  explicit BodyGraph(Memory* memory) : heads_(memory), ends_(memory) {}

  /// After this, adding `more` edges between slots below `slots` cannot fail.
  void reserve(std::size_t more, std::size_t slots);
  /// Reuses the number of the edge that was removed last, or else takes `edge_limit()`.
  Edge add(Slot a, Slot b);
  void remove(Edge edge);

  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::size_t edge_limit() const { return ends_.size() / 2; }
  /// A body's newest edge, or `none`.
  [[nodiscard]] Edge first(Slot slot) const { return head(slot) == none ? none : head(slot) / 2; }
  /// An edge between two bodies, or `none`. It takes as long as the shorter of their lists.
  [[nodiscard]] Edge between(Slot a, Slot b) const;

  /// Calls visit(edge, its other end), newest first.
  template <class Visit>
  void for_each(Slot slot, const Visit& visit) const {
    for (std::uint32_t end = head(slot); end != none; end = ends_[end].next) visit(end / 2, ends_[end ^ 1U].slot);
  }

  /// Calls visit(edge) for the unused numbers, in the order in which `add` will take them.
  template <class Visit>
  void for_each_free(const Visit& visit) const {
    for (Edge edge = first_free_; edge != none; edge = ends_[std::size_t{2} * edge].next) visit(edge);
  }

  static constexpr auto state() {
    return std::tuple(&BodyGraph::heads_, &BodyGraph::ends_, &BodyGraph::first_free_, &BodyGraph::count_);
  }

 private:
  struct End {
    Slot slot;
    std::uint32_t next;
    std::uint32_t previous;
  };

  [[nodiscard]] std::uint32_t head(Slot slot) const { return slot < heads_.size() ? heads_[slot] : none; }

  Tracked<std::uint32_t> heads_;
  Tracked<End> ends_;  ///< two for each edge
  Edge first_free_ = none;
  std::size_t count_ = 0;
};

}  // namespace scree
