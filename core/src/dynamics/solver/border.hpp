#pragma once

#include <cstddef>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Colours the contacts that cross tile borders, cuts each colour into runs, and gives the runs their batches. It does
/// the same for the contacts with ghosts.
void plan_border(const SolverContext& context, SolverState& state, Team& team);

/// Calls pass(runs) for each run of the stages from `first` to `end`.
template <class Pass>
void for_each_run(const Border& border, std::size_t first, std::size_t end, std::string_view name, Team& team,
                  const Pass& pass) {
  for (std::size_t stage = first; stage < end; ++stage) {
    const std::uint32_t start = stage == 0 ? 0 : border.stage_ends[stage - 1];
    team.for_each(name, border.stage_ends[stage] - start,
                  [&](std::size_t i, std::size_t) { pass(std::span(&border.runs[start + i], 1)); });
  }
}

template <class Pass>
void for_each_run(const Border& border, std::string_view name, Team& team, const Pass& pass) {
  for_each_run(border, 0, border.stage_ends.size(), name, team, pass);
}

}  // namespace scree::SCREE_ISA
