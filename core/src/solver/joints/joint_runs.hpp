// Runs of joint rows, and the passes over them. They mean what those in solver/row_runs.hpp do.
#pragma once

#include <cstddef>
#include <span>

#include "solver/rows/context.hpp"
#include "solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// A row begins with the place in `JointList::links` of each of its lanes.
std::size_t joint_row_size(RowKind kind);

void prepare_joints(const RowRun& run, const RowContext& context);
void solve_joints(const RowRun& run, const RowContext& context);
/// For between the halves of a kick: stops motion against locked axes and limits. It does not count in the warm start.
/// Runs of contacts are passed over.
void conform_joints(std::span<const RowRun> runs, const RowContext& context);
void relax_joints(const RowRun& run, const RowContext& context, bool last);

}  // namespace scree::SCREE_ISA
