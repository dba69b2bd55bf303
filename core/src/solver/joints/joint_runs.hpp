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
/// More pushing passes, for the chains of free ball joints among one group's runs.
void tighten_chains(std::span<const RowRun> runs, const RowContext& context);
void relax_joints(const RowRun& run, const RowContext& context, bool last);

}  // namespace scree::SCREE_ISA
