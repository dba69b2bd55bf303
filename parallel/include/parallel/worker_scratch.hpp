#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "parallel/buffer.hpp"

namespace scree {

/// A temporary array for each worker of a Team.
template <class T>
class WorkerScratch {
 public:
  explicit WorkerScratch(Memory* memory) : slots_(memory) {}

  /// Call this between stages. It gives every worker the room that any has needed, so that whether a later step
  /// allocates does not depend on who takes which block.
  void prepare(std::size_t workers) {
    while (slots_.size() < workers) slots_.push_back({Buffer<T>(slots_.get_allocator().resource())});
    std::size_t most = 0;
    for (const Slot& slot : slots_) most = std::max(most, slot.values.size());
    for (Slot& slot : slots_) slot.values.resize(most);
  }

  /// The worker's array, at least `count` long. Growing keeps its contents but moves it.
  T* room(std::size_t worker, std::size_t count) {
    Buffer<T>& values = slots_[worker].values;
    if (count > values.size()) values.resize(count);
    return values.data();
  }

 private:
  struct alignas(cache_line) Slot {
    Buffer<T> values;
  };

  std::pmr::vector<Slot> slots_;
};

}  // namespace scree
