// Putting islands to sleep between steps, at the user's request.
#pragma once

#include <span>

#include "model/bodies/query_trees.hpp"
#include "step/world_state.hpp"

namespace scree {

/// As `World::put_to_sleep`, for handles that have been checked. If memory runs out, none sleeps.
void put_islands_to_sleep(WorldState& state, const QueryTrees& query_trees, std::span<const BodyId> bodies, Team& team);

}  // namespace scree
