// Jointed bodies turn within the step, so that anchors and axes follow them.
//
// Their inertia turns too, while contacts take it to be fixed. So a twist's angular part is √I ω, for the present
// inertia I in world axes, written in the axes that the step began with. Its square is then always twice the true
// energy, and no contact can give a thin link energy by spinning it about the axis that it used to have.
#pragma once

#include <cstdint>
#include <span>

#include "joints/joint_list.hpp"
#include "parallel/team.hpp"
#include "solver/rows/context.hpp"
#include "solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// Gives a stand-in its solver body, or gives a dynamic body the least inertia at which its joints' pull is stable.
/// `has_kick` says whether `SolverBodies::kick` holds the body's.
void load_mount(std::uint32_t mount, bool has_kick, const RowContext& context);
/// Places the mounts where the step begins. Hubs must have been split.
void start_mounts(const MountSet& set, const RowContext& context);
/// Moves and turns them through one substep.
void advance_mounts(const MountSet& set, const RowContext& context);

/// Gives the jointed bodies the orientations that their joints saw, in place of the integrator's, and dooms the
/// joints that were overloaded. It cannot fail.
void settle_joints(const JointList& list, const SolverBodies& solver, JointStore& store, Bodies& bodies, Team& team);

}  // namespace scree::SCREE_ISA
