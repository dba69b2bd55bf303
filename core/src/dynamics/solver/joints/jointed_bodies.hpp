// Jointed bodies turn within the step, so that anchors and axes follow them.
//
// Their inertia turns too, while contacts take it to be fixed. So a twist's angular part is √I ω, for the present
// inertia I in world axes, written in the axes that the step began with. Its square is then always twice the true
// energy, and no contact can give a thin link energy by spinning it about the axis that it used to have.
#pragma once

#include <cstdint>
#include <span>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "model/joints/joint_list.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Gives a stand-in its solver body, or gives a dynamic body the least inertia at which its joints' pull is stable.
/// `has_external_impulse` says whether `SolverBodies::external_impulse` holds the body's.
void load_jointed_body(std::uint32_t jointed_body, bool has_external_impulse, const SolverContext& context);
/// Sets the jointed bodies' matrices for the start of the step. High-degree bodies must have been split.
void start_jointed_bodies(const JointedSet& set, const SolverContext& context);
/// Moves and turns them through one substep.
void advance_jointed_bodies(const JointedSet& set, const SolverContext& context);

/// Gives the jointed bodies the orientations that their joints saw, in place of the integrator's, and queues overloaded
/// joints for removal. It cannot fail.
void settle_joints(const JointList& list, const SolverBodies& solver, JointStore& store, Bodies& bodies, Team& team);

}  // namespace scree::SCREE_ISA
