#pragma once

#include <cstdint>

#include "dynamics/contacts/contact_store.hpp"
#include "model/bodies/resting_bodies.hpp"
#include "model/joints/joint_list.hpp"
#include "parallel/radix_sort.hpp"
#include "parallel/union_find.hpp"

namespace scree {

struct IslandScratch {
  explicit IslandScratch(Memory* memory) : islands(memory), restless(memory), sleepers(memory), by_island(memory) {}

  UnionFind islands;
  Buffer<std::int64_t> restless;  ///< by an island's lowest body index; it stays awake if this is above zero
  Buffer<BodyIndex> sleepers;
  SortSpace by_island;  ///< a key is an island's lowest body index, then a sleeper's
};

/// Unites the dynamic bodies that this step's contacts and joints join.
void join_islands(std::span<const ContactList> lists, const JointList& joints, UnionFind& islands, Team& team);

/// Finds the islands, which are the dynamic bodies joined by this step's contacts and joints, and puts to sleep each
/// one that is in equilibrium. If memory runs out, none sleeps.
void sleep_resting_islands(Bodies& bodies, ContactStore& contacts, const JointStore& joints,
                           const JointList& joint_list, RestingBodies& resting, IslandScratch& scratch, Team& team);

}  // namespace scree
