#pragma once

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Runs the queued passes, and then one round of bounces over the islands that span tiles. Returns whether there were
/// any. After round 0 it passes over the tiles and cells in which no velocity has changed, which alters no result.
bool bounce_across_tiles(int round, const SolverContext& context, SolverState& state, Team& team);

}  // namespace scree::SCREE_ISA
