// Jointed bodies turn within the step, so that anchors and axes follow them.
//
// A twist's angular part is the angular momentum, in axes and units that are fixed through the step. Contacts take
// the inertia to be fixed too. Joints cannot: once a thin link has turned, they would spin it about its old axis.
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
