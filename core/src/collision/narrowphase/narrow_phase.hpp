#pragma once

#include <cstddef>
#include <span>

#include "collision/broadphase/sweep_and_prune.hpp"
#include "collision/narrowphase/candidate.hpp"
#include "collision/narrowphase/overlap.hpp"
#include "model/bodies/resting_pairs.hpp"

namespace scree::SCREE_ISA {

struct PairCounts {
  std::size_t awake = 0;     ///< pairs of awake bodies
  std::size_t crossing = 0;  ///< those of them whose bodies are in different tiles
  std::size_t resting = 0;   ///< pairs with a static body
};

/// Turns the broad phase's pairs into contacts, a task for each tile, which take the place of those in `out`.
/// Of `owners`, only the contact ranges change.
PairCounts find_contacts(const NarrowInputs& in, std::span<const Bounds> boxes, SweepAndPrune& sweep,
                         const RestingSearch& static_bodies, std::span<NarrowScratch> scratch,
                         std::pmr::vector<NarrowScratch>& slices, ContactStore& out, Bodies& owners, Team& team);

/// Lists, in any order, the sleeping bodies that an awake body touches. A still kinematic body wakes nothing.
void find_disturbed_sleepers(const NarrowInputs& in, std::span<const Bounds> boxes,
                             const RestingSearch& sleeping_bodies, std::span<NarrowScratch> scratch,
                             Buffer<Slot>& disturbed, Team& team);

/// Of all the pairs that may collide and have an awake body. It keeps no contact.
Overlap deepest_overlap(const NarrowInputs& in, std::span<const Bounds> boxes, SweepAndPrune& sweep,
                        const std::array<const RestingSearch*, 2>& resting_bodies, std::span<NarrowScratch> scratch,
                        Team& team);

}  // namespace scree::SCREE_ISA
