// The user's force field, which `StepParameters::field` must hold.
#pragma once

#include <cstdint>
#include <span>

#include "dynamics/integration/flight.hpp"
#include "model/bodies/bodies.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "model/settings/step_parameters.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Takes the dynamic bodies that the solver did not have through the step, and writes the outcome by row.
void fly_through_field(const Bodies& bodies, const SolverBodies& solver, const StepParameters& step,
                       Buffer<Flight>& flights, Team& team);

/// Gives solver bodies the field's kick for one substep. Those that only stand in for others are passed over.
void accelerate_by_field(const Bodies& bodies, std::span<const std::uint32_t> members, const StepParameters& step,
                         int substep, SolverBodies& solver);

}  // namespace scree::SCREE_ISA
