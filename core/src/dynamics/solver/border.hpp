// The contacts and joints that cross tile borders, divided into cells that one task each can solve.
#pragma once

#include <cstddef>
#include <span>

#include "dynamics/solver/context.hpp"
#include "dynamics/solver/solver_state.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Makes the cells and their batches, for the tiles' borders and for the contacts with ghosts.
void plan_border(const SolverContext& context, SolverState& state, Team& team);

/// Queues pass(runs) for each cell of the layers from `first` to `end`. A cell waits only for the one before it at each
/// body, so a pass over the tiles or a `run` must come before the next such sweep.
template <class Pass>
void queue_cells(Border& border, std::size_t first, std::size_t end, const Team& team, const Pass& pass) {
  for (std::size_t layer = first; layer < end; ++layer) {
    border.pipeline.queue(layer, [&border, &team, pass](std::uint32_t node) {
      const BorderCell& cell = border.cells[node];
      team.note_bytes(cell.batch_bytes, cell.bodies * cache_line);
      pass(cell.runs);
    });
  }
}

template <class Pass>
void queue_cells(Border& border, const Team& team, const Pass& pass) {
  queue_cells(border, 1, border.pipeline.layer_count(), team, pass);
}

}  // namespace scree::SCREE_ISA
