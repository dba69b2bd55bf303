// Takes bodies whose state overflows out of the simulation, before they can spoil others. docs/limits.md has the rules.
#pragma once

#include "dynamics/islands/islands.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/bodies/fast_motions.hpp"
#include "step/world_state.hpp"

namespace scree {

/// An attempt at a step in which the solver has marked faults, and no body has moved.
struct FailedAttempt {
  const SolverState& solver;
  const StepParameters& step;
  int number = 0;  ///< from 0; later attempts set more suspects aside
};

/// Calls each custom shape's support function, and sets aside the bodies of any that gives no point of its solid.
void set_aside_broken_shapes(WorldState& state);

/// Sets aside the bodies that caused the faults, at least one, and takes back the step's forces so that it can start
/// again. `islands` is working memory.
void set_aside_culprits(WorldState& state, const FailedAttempt& attempt, Islands& islands, Team& team);

/// Stops the bodies that are `held_back` and adds them to `WorldState::set_aside`, without changing any body index. If
/// memory runs out they are left as they are, to fail again in a later step.
void list_held_back(WorldState& state, FastMotions& fast_motions) noexcept;
/// Sorts `WorldState::set_aside`, and sets aside those on it that are still simulated.
void set_aside_listed(WorldState& state) noexcept;

}  // namespace scree
