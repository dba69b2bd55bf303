#pragma once

#include <cstdint>

#include "dynamics/islands/islands.hpp"
#include "model/bodies/resting_bodies.hpp"
#include "model/joints/joint_list.hpp"
#include "parallel/radix_sort.hpp"

namespace scree {

struct IslandScratch {
  IslandScratch(Islands& to_find, Memory* memory)
      : islands(to_find), restless(memory), sleepers(memory), by_island(memory) {}

  Islands& islands;
  Buffer<std::int64_t> restless;  ///< by an island's lowest body index; it stays awake if this is above zero
  Buffer<BodyIndex> sleepers;
  SortSpace by_island;  ///< a key is an island's lowest body index, then a sleeper's
};

/// Puts to sleep each island that is in equilibrium. If memory runs out, none sleeps.
void sleep_resting_islands(Bodies& bodies, ContactStore& contacts, const JointStore& joints,
                           const JointList& joint_list, RestingBodies& resting, IslandScratch& scratch, Team& team);

}  // namespace scree
