// The pairs among awake bodies. Those that can collide are always found, so nothing kept here is part of the
// simulation's state. Which others are found as well does depend on it, and so must never affect a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/math/bounds.hpp"
#include "collision/broadphase/motion_gauge.hpp"
#include "collision/broadphase/pair.hpp"
#include "collision/broadphase/pair_store.hpp"
#include "collision/broadphase/pair_tree.hpp"
#include "collision/broadphase/pillar_grid.hpp"
#include "parallel/team.hpp"
#include "parallel/tiling.hpp"

namespace scree {

/// If many bodies move fast, the boxes are swept afresh at each step. A calm scene is swept with fat (enlarged) boxes,
/// and the candidate pairs are kept. After that, only bodies that escape from their fat boxes look for new pairs.
/// A sweep that finds far more pairs than bodies is given up, and a `PairTree` does its work for some steps.
struct SweepAndPrune {
  SweepAndPrune(SlabPool& pool, Memory* memory)
      : arena(pool),
        grids(memory),
        candidates(memory),
        fat_boxes(memory),
        sorted_tiles(memory),
        escaped(memory),
        escaped_grids(memory),
        escaped_candidates(memory),
        pair_tree(memory),
        pair_scratch(memory),
        sort_scratch(memory) {}

  Arena arena;  ///< for what lasts only through one sweep
  Tiling tiles;
  MotionGauge gauge;
  GridStack grids;
  PairStore candidates;

  /// Whether `grids` and `candidates` are complete and were made from `fat_boxes`.
  bool fat = false;
  Buffer<Bounds> fat_boxes;
  /// Whether each tile's candidates have been put in order.
  Buffer<bool> sorted_tiles;
  /// The steps since the fat boxes were made, and the number of escaped bodies summed over those steps.
  std::size_t age = 0;
  std::size_t escapes_so_far = 0;

  bool any_escaped = false;
  Selection escaped;
  GridStack escaped_grids;
  PairStore escaped_candidates;

  PairTree pair_tree;
  std::size_t tree_steps_left = 0;  ///< before a sweep is tried again
  std::size_t tree_pairs = 0;       ///< how many the tree last found
  std::size_t tree_tests = 0;       ///< and how many nodes it tested

  WorkerScratch<BodyPair> pair_scratch;
  WorkerScratch<std::uint32_t> sort_scratch;
};

}  // namespace scree

#ifdef SCREE_ISA
namespace scree::SCREE_ISA {

/// Prepares for `append_pairs`. 32 readable bytes must follow the last box. A box has low <= high, or else a NaN, and
/// may be infinite. `same_bodies` says that no body has changed its index since the last call; it affects only speed.
void sweep_and_prune(std::span<const Bounds> boxes, FunctionRef<Collider(std::uint32_t)> collider_of, Tiling tiles,
                     bool same_bodies, SweepAndPrune& sweep, Team& team);

/// Appends the pairs of overlapping boxes with a in the tile and a < b, ascending. It may leave out those whose
/// colliders cannot meet. Tiles may run at the same time.
void append_pairs(SweepAndPrune& sweep, std::span<const Bounds> boxes, std::uint32_t tile, std::size_t worker,
                  Buffer<BodyPair>& out);

}  // namespace scree::SCREE_ISA
#endif
