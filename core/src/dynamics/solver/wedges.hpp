// Each side of a groove only turns a body towards the other. Solved one after the other, they would take many substeps
// to stop it, and would then throw it back. So the supports of a *wedged* body are solved together when it is struck.
// A slow load is left to the batches, in which friction bears its share.
#pragma once

#include <span>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// For a group whose contacts are all in its own runs.
void list_wedges(Group& closed, const SolverContext& context, Arena& arena);
/// For the open groups, whose contacts with kinematic bodies may be in the border's cells.
void list_wedges(SolverState& state, const SolverContext& context);

/// Call the first just before a substep's `advance`, and the second just after it.
void solve_wedged_bodies(const Group& group, const SolverContext& context, int substep);
void relax_wedged_bodies(const Group& group, const SolverContext& context, int substep);
/// Call before a substep's `accelerate`. The impulses of an impact in a wedge are many times the body's momentum, and
/// would throw it at its neighbours if they were applied again.
void trim_wedged_warm_starts(const Group& group, const SolverContext& context, int substep);
/// Moves the bodies out of stray overlap towards the wedge's mouth. Call before `separate_batches`, which would only
/// pass them from side to side.
void lift_wedged_bodies(const Group& group, const SolverContext& context);

}  // namespace scree::SCREE_ISA
