#pragma once

#include <cstdint>
#include <span>

#include "parallel/arena.hpp"
#include "parallel/buffer.hpp"
#include "parallel/team.hpp"

namespace scree {

struct SortScratch {
  explicit SortScratch(Memory* memory) : keys(memory), counts(memory) {}

  Buffer<std::uint64_t> keys;
  Buffer<std::uint32_t> counts;
};

/// Room for one sort at a time, which phases can share.
struct SortSpace {
  explicit SortSpace(Memory* memory) : keys(memory), scratch(memory) {}

  Buffer<std::uint64_t> keys;
  SortScratch scratch;
};

/// Sorts fewer than 2^32 keys by their bits [low_bit, high_bit); equal ones keep their order. `keys` may trade its
/// storage with the scratch.
void radix_sort(Team& team, Buffer<std::uint64_t>& keys, int low_bit, int high_bit, SortScratch& scratch);
/// The same with scratch memory from an arena. Returns the sorted keys, which are either where they were or there.
[[nodiscard]] std::span<std::uint64_t> radix_sort(Team& team, std::span<std::uint64_t> keys, int low_bit, int high_bit,
                                                  Arena& arena);

}  // namespace scree
