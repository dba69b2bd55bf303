#pragma once

#include <cstddef>
#include <optional>

#include "dynamics/contacts/contact_store.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Runs every substep for the bodies that are in contact or jointed, leaving their velocities and displacements in
/// `state.bodies` and the forces in the contacts and joints. The bodies themselves are not changed. Returns how many
/// contacts there were, or nothing if some body has a `SolverFault`.
std::optional<std::size_t> solve_constraints(const Bodies& bodies, const ShapeTable& shapes,
                                             const ContactStore& contacts, JointStore& joints,
                                             const StepParameters& step, SolverState& state, Team& team);

}  // namespace scree::SCREE_ISA
