#pragma once

#include <cstddef>
#include <vector>

#include "parallel/buffer.hpp"

namespace scree {

/// Gives each worker's scratch the room that any has needed, so that whether a later step allocates does not depend on
/// who takes which block. Call it between stages.
template <class Workers>
void level_scratch(Workers& workers) {
  for (auto& worker : workers) workers[0].reserve_like(worker);
  for (auto& worker : workers) worker.reserve_like(workers[0]);
}

template <class Scratch, class... Fields>
void reserve_fields_like(Scratch& scratch, const Scratch& other, Fields Scratch::*... fields) {
  ((scratch.*fields).reserve_like(other.*fields), ...);
}

/// A temporary array for each worker of a Team.
template <class T>
class WorkerScratch {
 public:
  explicit WorkerScratch(Memory* memory) : slots_(memory) {}

  /// Call this between stages.
  void prepare(std::size_t workers) {
    while (slots_.size() < workers) slots_.push_back({Buffer<T>(slots_.get_allocator().resource())});
    level_scratch(slots_);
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

    void reserve_like(const Slot& other) { values.reserve_like(other.values); }
  };

  std::pmr::vector<Slot> slots_;
};

}  // namespace scree
