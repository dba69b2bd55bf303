// Keeps the awake bodies in order along a Hilbert curve, so that a run of indices is a compact piece of space.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/bodies/bodies.hpp"
#include "parallel/arena.hpp"
#include "parallel/team.hpp"
#include "parallel/union_find.hpp"

namespace scree {

/// Decides when to sort from counts alone, never from timings.
struct SpatialOrder {
  bool sorted = false;            ///< whether the bodies have been sorted in this step
  std::size_t index_changes = 0;  ///< since the last sort
  double fresh_excess = 0;        ///< how many more pairs than usual crossed a tile's border just after it
  double needless_crossings = 0;  ///< beyond those, summed over the steps since

  void record_step(Tiling tiles, std::size_t new_index_changes, std::size_t pairs, std::size_t crossings);
  [[nodiscard]] bool is_due(Tiling tiles, std::size_t new_index_changes) const;
};

/// A small cluster of bodies that are near each other stays together, so that one task can solve it.
/// Large and kinematic bodies go last: a pair belongs to its lower index, so one task would get all of theirs.
void sort_awake_bodies(Bodies& bodies, UnionFind& clusters, Arena& arena, Team& team);

}  // namespace scree
