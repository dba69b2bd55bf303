// Runs of rows of one kind, and the passes over them. Only this knows the type of each kind of contact row.
#pragma once

#include <atomic>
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
/// Moves bodies out of stray overlap, or by the split impulse, and leaves their velocities alone.
void separate_rows(std::span<const RowRun> runs, const RowContext& context);
/// Returns whether anything bounced.
bool bounce_rows(std::span<const RowRun> runs, const RowContext& context);

/// Impacts are taken pair by pair, each conserving what it should, until they have passed through whatever touches.
/// each_run(pass) must call pass(runs) for all the rows, and `after_impacts` follows each round that had any.
template <class EachRun, class After>
void bounce_in_rounds(const RowContext& context, const EachRun& each_run, const After& after_impacts) {
  constexpr int most_rounds = 16;
  for (int round = 0; round < most_rounds; ++round) {
    std::atomic<bool> bounced{false};
    each_run([&](std::span<const RowRun> runs) {
      if (bounce_rows(runs, context)) bounced.store(true, std::memory_order_relaxed);
    });
    if (!bounced) return;
    after_impacts();
  }
}

}  // namespace scree::SCREE_ISA
