// The grids of the sweep-and-prune. The first grid takes the boxes of about the typical size, in the region where most
// are. Those left over (far larger, far smaller, far away) get a grid fitted to them in the same way, and so on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "collision/broadphase/grid_layout.hpp"
#include "collision/broadphase/subset.hpp"
#include "parallel/buffer.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree {

/// An occupied pillar. It has an entry for each box that overlaps it.
struct Pillar {
  std::uint64_t address;  ///< see `address_of`
  std::size_t first_entry;
  std::uint32_t size;
  std::uint32_t longest;  ///< the greatest extent of an entry along the sweep axis, in 256ths of the pillar
};

/// Ordered like the cells: by x, then y, then z.
constexpr std::uint64_t address_of(const Cell& cell) {
  return (std::uint64_t{cell[0]} << cell_bits | cell[1]) << cell_bits | cell[2];
}

constexpr Cell cell_at(std::uint64_t address) {
  const auto field = [&](int shift) { return static_cast<std::uint32_t>(address >> shift) & ((1U << cell_bits) - 1); };
  return {field(2 * cell_bits), field(cell_bits), field(0)};
}

struct PillarGrid {
  explicit PillarGrid(Memory* memory)
      : left_over(memory), first_pillars(memory), pillars(memory), bodies(memory), bytes(memory) {}

  GridLayout layout;
  /// Grows over the steps while pillars are nearly empty: see `choose_layout`.
  float stretch = 1;
  /// What the layout was chosen for, and how it did then. It serves again while these stay about the same.
  struct Fit {
    std::size_t bodies = 0;
    std::size_t left_over = 0;
    std::size_t keys = 0;
    int body_bits = 0;
    float stretch = 0;
    int uses_left = 0;
  } fit;

  /// One for each entry: its body's index in the low `body_bits` bits, and its pillar's number above them.
  /// They last only until the grid has been swept.
  std::span<std::uint64_t> keys;
  int body_bits = 0;
  Selection left_over;
  /// For each block of keys, how many pillars begin before it.
  Buffer<std::size_t> first_pillars;

  // Written only if the grid is to be searched.
  Buffer<Pillar> pillars;
  Buffer<std::uint32_t> bodies;
  Buffer<std::uint8_t> bytes;  ///< each pillar's quantised boxes: see PillarBoxes
};

struct GridStack {
  explicit GridStack(Memory* memory) : grids(memory), bodies(memory), bytes(memory) {}

  void prepare(std::size_t workers) {
    bodies.prepare(workers);
    bytes.prepare(workers);
  }

  /// Only the first `depth` are in use; the others keep their memory.
  std::pmr::vector<PillarGrid> grids;
  std::size_t depth = 0;

  WorkerScratch<std::uint32_t> bodies;
  WorkerScratch<std::uint8_t> bytes;
};

}  // namespace scree
