// Taking out of the simulation the bodies that stop being finite, before they can pass that on. docs/limits.md has the
// rules.
#pragma once

#include "step/simulation.hpp"

namespace scree {

/// Tries the function of each custom shape, and sets aside the bodies of any that gives no point of its solid.
void set_aside_broken_shapes(Simulation& simulation);

/// For when the solver has marked faults, and no body has moved. Sets aside the bodies that caused them, at least one,
/// and takes back the step's forces so that it can start again. Later attempts spare fewer suspects.
void set_aside_culprits(Simulation& simulation, const StepParameters& step, int attempt);

/// Stops the bodies that are `held_back` and adds them to `Simulation::set_aside`, without changing any row. If memory
/// runs out they are left as they are, to fail again in a later step.
void list_held_back(Simulation& simulation) noexcept;
/// Sets aside those of the list that are not yet, and sorts it.
void set_aside_listed(Simulation& simulation) noexcept;

}  // namespace scree
