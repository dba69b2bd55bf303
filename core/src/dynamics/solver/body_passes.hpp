// The parts of a substep that work body by body.
#pragma once

#include <cstdint>
#include <span>

#include "dynamics/solver/solver_state.hpp"
#include "model/bodies/bodies.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree::SCREE_ISA {

/// Fills in the solver's records for some dynamic bodies. `plain` is as in `BodySet`.
void load_bodies(const Bodies& bodies, std::span<const BodyIndex> indices, bool plain, const StepParameters& step,
                 SolverBodies& solver);
Damper damper_of(const Load& load, std::uint32_t body, float substep);

/// m/s: a body whose velocity changes by more than this along some axis in one substep is being struck.
inline float least_jolt_in(const StepParameters& step) { return 2 * step.tolerances.gravity * step.substep; }

/// Adds one substep of gravity and forces, and the last substep's contact impulses. Returns the greatest change in a
/// component of a linear velocity.
float accelerate(const BodySet& set, SolverBodies& solver);
/// The same in two halves. Between them the velocities belong to the same instant as the positions.
void accelerate_first_half(const BodySet& set, SolverBodies& solver);
float accelerate_second_half(const BodySet& set, SolverBodies& solver);
/// The solver's velocities lead its positions, as in semi-implicit Euler. For the other integrators this moves them by
/// `share` of a substep's change: back before the first substep, and forward after the last.
void shift_velocities(const BodySet& set, float share, SolverBodies& solver);
/// Moves the bodies for one substep.
void advance(const BodySet& set, float substep, SolverBodies& solver);

/// Call after the last substep. Flags the bodies whose results are invalid, and returns whether all are free of faults.
bool check_results(const BodySet& set, BodyIndex awake_count, SolverBodies& solver);

}  // namespace scree::SCREE_ISA
