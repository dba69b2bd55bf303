// Runs of rows of one kind, and the passes over them. Only this knows the type of each kind of contact row.
#pragma once

#include <cstddef>
#include <span>

#include "solver/rows/context.hpp"
#include "solver/solver_state.hpp"

namespace scree::SCREE_ISA {

/// How much memory `run.rows` needs; a multiple of the cache line.
std::size_t bytes_for(const RowRun& run);
std::size_t row_size(RowKind kind);

/// Computes the rows from the contacts, and warm-starts them.
void prepare_rows(std::span<const RowRun> runs, const RowContext& context);
void solve_rows(std::span<const RowRun> runs, const RowContext& context);
/// For after the bodies have moved in this substep. The last also writes the forces back to the contacts.
void relax_rows(std::span<const RowRun> runs, const RowContext& context, int substep);
/// The split impulse: moves overlapping bodies apart, and leaves their velocities alone.
void separate_rows(std::span<const RowRun> runs, const RowContext& context);
/// How often an impact may be passed on in one substep.
constexpr int most_bounce_rounds = 16;
/// Returns whether anything bounced.
bool bounce_rows(std::span<const RowRun> runs, const RowContext& context);

}  // namespace scree::SCREE_ISA
