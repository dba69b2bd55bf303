// Islands that cross ranks. Each rank knows only its own pieces of them, which are named by their roots.
#pragma once

#include <span>

#include "dynamics/contacts/rank_boundary.hpp"
#include "ranks/ghosts.hpp"

namespace scree::distributed {

/// Collective. Replaces the totals of each piece that touches another rank's with those of its whole island.
void sum_islands_over_ranks(const Halo& halo, FunctionRef<BodyIndex(BodyId)> root_of, std::span<IslandTotals> totals,
                            ProcessGroup& group);

}  // namespace scree::distributed
