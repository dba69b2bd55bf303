// The two halves of a sweep-and-prune.
#pragma once

#include <span>

#include "collision/broadphase/pair_store.hpp"
#include "collision/broadphase/pillar_grid.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Lays out the grids and fills their sorted keys, which are in the arena. Boxes with a NaN go in none.
void sort_into_pillars(std::span<const Bounds> boxes, Subset bodies, GridStack& stack, Arena& arena, Team& team);

/// Adds to `found`, once each and with a < b, the pairs of those bodies that overlap and some that nearly do.
/// If `searchable`, `search_grid` can be used on the grids afterwards. It stops early, with neither done, if `found`
/// goes over its budget.
void sweep_pillars(std::span<const Bounds> boxes, bool searchable, GridStack& stack, PairStore& found, Team& team);

}  // namespace scree::SCREE_ISA
