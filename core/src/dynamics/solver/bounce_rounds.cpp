#include "dynamics/solver/bounce_rounds.hpp"

#include <algorithm>
#include <atomic>

#include "dynamics/solver/batch_runs.hpp"

namespace scree::SCREE_ISA {
namespace {

struct BounceRound {
  int number;
  const SolverContext& context;
  SolverState& state;
  Team& team;

  [[nodiscard]] bool is_tile(std::uint32_t node) const { return node < state.plans.size(); }
  [[nodiscard]] std::atomic_ref<int> last_round_of(std::uint32_t tile) const {
    return std::atomic_ref(state.plans[tile].last_bounce_round);
  }
  /// A weld between rounds can change any tile.
  [[nodiscard]] bool has_changed(std::uint32_t tile) const {
    return last_round_of(tile).load(std::memory_order_relaxed) >= number - 1 || !state.split_ends.empty();
  }

  void take_tile(std::uint32_t tile) const {
    if (number == 0) last_round_of(tile).store(-1, std::memory_order_relaxed);
    if (!has_changed(tile)) return;
    const Group& group = state.plans[tile].open;
    if (team.is_recorded()) team.note_bytes(bytes_for(group), state.plans[tile].shared_bytes());
    if (bounce_batches(group.runs, context)) last_round_of(tile).store(number, std::memory_order_relaxed);
  }

  void take_cell(const BorderCell& cell) const {
    if (std::ranges::none_of(cell.neighbours, [&](std::uint32_t node) { return is_tile(node) && has_changed(node); }))
      return;
    team.note_bytes(cell.batch_bytes, cell.bodies * cache_line);
    if (!bounce_batches(cell.runs, context)) return;
    for (const std::uint32_t node : cell.neighbours) {
      if (is_tile(node)) last_round_of(node).store(number, std::memory_order_relaxed);
    }
  }
};

}  // namespace

bool bounce_across_tiles(int round, const SolverContext& context, SolverState& state, Team& team) {
  const BounceRound now{round, context, state, team};
  Pipeline& pipeline = state.border.pipeline;
  pipeline.queue(0, [&now](std::uint32_t tile) { now.take_tile(tile); });
  for (std::size_t layer = 1; layer < pipeline.layer_count(); ++layer)
    pipeline.queue(layer, [&now](std::uint32_t node) { now.take_cell(now.state.border.cells[node]); });
  pipeline.run("solve across tiles", team);
  return std::ranges::any_of(state.plans, [&](const TilePlan& plan) { return plan.last_bounce_round == round; });
}

}  // namespace scree::SCREE_ISA
