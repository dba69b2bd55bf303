#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "base/math/bounds.hpp"
#include "parallel/arena.hpp"
#include "parallel/buffer.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Body indices in ascending order: those in `list`, or 0 to `size` - 1 if it is null.
struct Subset {
  const std::uint32_t* list = nullptr;
  std::size_t size = 0;

  std::uint32_t operator[](std::size_t i) const { return list != nullptr ? list[i] : static_cast<std::uint32_t>(i); }
};

/// Picks a subset in parallel. Each block fills a slot of its own, so the result does not depend on timing.
class Selection {
 public:
  static constexpr std::size_t block_size = 512;

  explicit Selection(Memory* memory) : starts_(memory), picked_(memory) {}

  /// pick(begin, end, out) writes the bodies that it chooses among candidates [begin, end), and returns how many.
  template <class Pick>
  Subset select(Team& team, Arena& arena, std::string_view name, std::size_t candidates, const Pick& pick) {
    const std::size_t blocks = (candidates + block_size - 1) / block_size;
    const std::span<std::uint32_t> slots = arena.allocate_large<std::uint32_t>(candidates);
    starts_.assign(blocks + 1, 0);
    team.for_ranges(
        name, candidates, block_size,
        [&](std::size_t begin, std::size_t end, std::size_t) {
          starts_[begin / block_size] = pick(begin, end, slots.data() + begin);
        },
        sizeof(Bounds));

    std::size_t total = 0;
    for (std::size_t& start : starts_) {
      const std::size_t count = std::exchange(start, total);
      total += count;
    }
    if (total == 0) return {};

    constexpr std::size_t slots_a_task = 32;
    picked_.clear();
    picked_.resize(candidates);
    team.for_ranges(name, blocks, slots_a_task, [&](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t block = begin; block < end; ++block) {
        std::copy_n(&slots[block * block_size], starts_[block + 1] - starts_[block], picked_.data() + starts_[block]);
      }
    });
    return {picked_.data(), total};
  }

 private:
  Buffer<std::size_t> starts_;
  Buffer<std::uint32_t> picked_;
};

}  // namespace scree
