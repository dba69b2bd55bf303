// Runs of joint batches, and the passes over them. They mean what those in dynamics/solver/batch_runs.hpp do.
#pragma once

#include <cstddef>
#include <span>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// A batch begins with the place in `JointList::links` of each of its lanes.
std::size_t joint_batch_size(BatchKind kind);

void prepare_joints(const BatchRun& run, const SolverContext& context);
void solve_joints(const BatchRun& run, const SolverContext& context);
/// Stops motion against locked axes and limits, between the two halves of `accelerate`. It does not count in the warm
/// start. Runs of contacts are skipped.
void conform_joints(std::span<const BatchRun> runs, const SolverContext& context);
void relax_joints(const BatchRun& run, const SolverContext& context, bool last);

}  // namespace scree::SCREE_ISA
