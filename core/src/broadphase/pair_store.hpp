#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "broadphase/pair.hpp"
#include "parallel/arena.hpp"
#include "parallel/buffer.hpp"
#include "parallel/tiling.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree {

/// Pairs filed under the tile of their first body, at six bytes each. Any thread may add; later, one task a tile reads.
class PairStore {
 public:
  /// The pairs that one call of `add` gave to one tile.
  struct Run {
    Run* next;
    std::uint16_t* a;  ///< from the start of the tile
    std::uint32_t* b;
    std::uint32_t size;
  };

  explicit PairStore(Memory* memory) : pool_(memory), lists_(memory), tallies_(memory), touched_(memory) {}

  /// Empties the store. Tiles hold at most 2^16 bodies.
  void reset(Tiling tiles, std::size_t workers);
  void add(std::span<const BodyPair> pairs, std::size_t worker);
  /// Call this after the last `add`, so that as many pairs will fit again.
  void keep_spare() { pool_.keep_spare(); }

  [[nodiscard]] const Run* first_run(std::uint32_t tile) const { return lists_[tile].first; }
  [[nodiscard]] std::size_t size(std::uint32_t tile) const;

  /// Orders the tile's pairs by (a, b), along its runs, unless that has been done. `scratch` holds twice their number.
  void sort(std::uint32_t tile, BodyPair* scratch);

 private:
  struct List {
    Run* first;
    bool sorted;
  };

  SlabPool pool_;
  Arena arena_{pool_};
  Tiling tiles_;
  Buffer<List> lists_;
  /// A count for each worker and tile, all zero between calls of `add`.
  Buffer<std::uint32_t> tallies_;
  std::size_t tally_stride_ = 0;
  WorkerScratch<std::uint32_t> touched_;
};

}  // namespace scree
