#pragma once

#include <cstddef>

#include "parallel/team.hpp"
#include "solver/rows/context.hpp"
#include "solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// Colours the contacts that cross tile borders, cuts each colour into runs, and gives the runs their rows.
void plan_border(const RowContext& context, SolverState& state, Team& team);

}  // namespace scree::SCREE_ISA
