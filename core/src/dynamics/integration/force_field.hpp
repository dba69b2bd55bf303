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

/// Integrates the dynamic bodies that the solver did not handle, and writes the results by body index.
void fly_through_field(const Bodies& bodies, const SolverBodies& solver, const StepParameters& step,
                       Buffer<Flight>& flights, Team& team);

/// Applies the field's impulse for one substep to solver bodies. Stand-ins and proxies are skipped.
void accelerate_by_field(const Bodies& bodies, std::span<const std::uint32_t> members, const StepParameters& step,
                         int substep, SolverBodies& solver);

}  // namespace scree::SCREE_ISA
