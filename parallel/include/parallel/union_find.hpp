#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <utility>

#include "parallel/buffer.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Joins two sets on one thread, where parent_of(member) gives a reference and no parent is larger than its child. Both
/// members are pointed at the root, which keeps the trees so flat that the loop seldom runs.
template <class ParentOf>
void unite_flat(const ParentOf& parent_of, std::uint32_t a, std::uint32_t b) {
  std::uint32_t root_a = parent_of(parent_of(a));
  std::uint32_t root_b = parent_of(parent_of(b));
  while (((parent_of(root_a) ^ root_a) | (parent_of(root_b) ^ root_b)) != 0) [[unlikely]] {
      root_a = parent_of(root_a) = parent_of(parent_of(root_a));
      root_b = parent_of(root_b) = parent_of(parent_of(root_b));
    }
  const std::uint32_t root = std::min(root_a, root_b);
  parent_of(root_a ^ root_b ^ root) = parent_of(a) = parent_of(b) = root;
}

/// Disjoint sets that any number of threads may join at once. A parent is always smaller than its child, so there are
/// no cycles, and a set's root is its smallest member whatever the timing.
class UnionFind {
 public:
  explicit UnionFind(Memory* memory) : parents_(memory) {}

  /// Puts each index below `count` in a set of its own.
  void reset(Team& team, std::uint32_t count) {
    make_room(count);
    team.for_bodies("reset sets", count, [&](std::uint32_t begin, std::uint32_t end) {
      std::iota(parents_.data() + begin, parents_.data() + end, begin);
    });
  }

  /// The same on one thread.
  void reset(std::uint32_t count) {
    parents_.resize(count);
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  /// Each index below `count` must then be given its place, before any is used.
  void make_room(std::uint32_t count) {
    parents_.clear();
    parents_.resize(count);
  }
  void place(std::uint32_t member, std::uint32_t smallest_of_set) { parents_[member] = smallest_of_set; }

  void unite(std::uint32_t a, std::uint32_t b) {
    while (true) {
      a = find(a);
      b = find(b);
      if (a == b) return;
      if (a < b) std::swap(a, b);
      std::uint32_t still_root = a;
      if (parent(a).compare_exchange_weak(still_root, b, std::memory_order_relaxed)) return;
    }
  }

  [[nodiscard]] bool is_root(std::uint32_t member) { return parent(member).load(std::memory_order_relaxed) == member; }

  /// Halves the path as it climbs. A racing write can only put one ancestor in place of another.
  std::uint32_t find(std::uint32_t member) {
    while (true) {
      const std::uint32_t above = parent(member).load(std::memory_order_relaxed);
      const std::uint32_t next = parent(above).load(std::memory_order_relaxed);
      if (next == above) return above;
      parent(member).store(next, std::memory_order_relaxed);
      member = next;
    }
  }

 private:
  std::atomic_ref<std::uint32_t> parent(std::uint32_t member) { return std::atomic_ref(parents_[member]); }

  Buffer<std::uint32_t> parents_;
};

}  // namespace scree
