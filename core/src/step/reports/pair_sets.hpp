// Lists of pairs of bodies, and how they change from step to step.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>

#include "model/bodies/bodies.hpp"
#include "parallel/collect.hpp"
#include "parallel/radix_sort.hpp"

namespace scree {

/// Packs two slots into as few bits as they need, since each spare bit costs a radix sort time.
class PairKeys {
 public:
  explicit PairKeys(const Bodies& bodies)
      : bodies_(bodies), width_(static_cast<int>(std::bit_width(bodies.slots.size()))) {}

  [[nodiscard]] std::uint64_t key(Slot first, Slot second) const { return std::uint64_t{first} << width_ | second; }
  template <class Pair>
  [[nodiscard]] Pair pair(std::uint64_t key) const {
    return {bodies_.id_of(static_cast<Slot>(key >> width_)),
            bodies_.id_of(static_cast<Slot>(key & ((std::uint64_t{1} << width_) - 1)))};
  }
  void sort(SortSpace& space, Team& team) const { radix_sort(team, space.keys, 0, 2 * width_, space.scratch); }

 private:
  const Bodies& bodies_;
  int width_;
};

/// Every list ascends. They hold whole handles, so a body that takes a removed one's slot is not mistaken for it.
template <class Pair>
struct PairSetDifference {
  explicit PairSetDifference(Memory* memory) : present(memory), next(memory), came(memory), gone(memory) {}

  Buffer<Pair> present;  ///< announced, and not yet ended
  Buffer<Pair> next;
  Buffer<Pair> came;
  Buffer<Pair> gone;

  [[nodiscard]] bool holds(const Pair& pair) const { return std::binary_search(present.begin(), present.end(), pair); }

  /// After this, `more` pairs can join `next`, and `settle` needs no memory.
  void reserve(std::size_t more) {
    next.reserve_like(present);
    next.reserve(next.size() + more);
    came.reserve(next.size() + more);
    gone.reserve(present.size());
  }

  /// Replaces `present` with `next`. If this throws, `present` is unchanged, and a later call finds the same changes.
  void settle(Team& team) {
    subtract_values(&team, "find new pairs", next, present, came);
    subtract_values(&team, "find lost pairs", present, next, gone);
    present.swap(next);
  }

  void clear_events() {
    came.clear();
    gone.clear();
  }

  static constexpr auto state() {
    return std::tuple(&PairSetDifference::present, &PairSetDifference::came, &PairSetDifference::gone);
  }
};

/// Both must ascend. It works from the back, so that it needs no second array.
template <class T>
void merge_into(Buffer<T>& values, const Buffer<T>& more) {
  std::size_t unmoved = values.size();
  values.extend(more.size());
  for (std::size_t left = more.size(); left > 0;) {
    T& place = values[unmoved + left - 1];
    place = unmoved > 0 && more[left - 1] < values[unmoved - 1] ? values[--unmoved] : more[--left];
  }
}

}  // namespace scree
