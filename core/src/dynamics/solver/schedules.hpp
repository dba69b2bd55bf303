// The two ways in which the solver's passes are run. Both take the passes in the order in which they are given.
#pragma once

#include <algorithm>
#include <string_view>

#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/border.hpp"
#include "dynamics/solver/border_passes.hpp"
#include "dynamics/solver/bounce_rounds.hpp"
#include "dynamics/solver/line_search.hpp"
#include "dynamics/solver/mass_splitting.hpp"

namespace scree::SCREE_ISA {

/// Islands that lie within one tile: one thread takes them through the whole step, with nothing to wait for.
struct ClosedSchedule {
  const Group& group;
  LineSearch* line_search = nullptr;
  NoBorders borders{};

  [[nodiscard]] unsigned flags() const { return group.flags; }
  [[nodiscard]] static bool has_split_bodies() { return false; }
  [[nodiscard]] bool has_wedges() const { return group.has_wedges; }
  [[nodiscard]] bool has_articulations() const { return group.articulation_count != 0; }
  template <class Pass>
  void each_group(const Pass& pass) const {
    pass(group);
  }
  template <class Pass>
  void each_group_of_bodies(const Pass& pass) const {
    pass(group);
  }
  template <class Pass>
  void each_group_now(std::string_view /*name*/, const Pass& pass) const {
    pass(group);
  }
  template <class Pass>
  void each_border_cell(const Pass& /*pass*/) const {}
  void finish() const {}
  void weld(Buffer<Twist>& /*twists*/) const {}
  [[nodiscard]] bool bounce(int /*round*/, const SolverContext& context) const {
    return bounce_batches(group.runs, context);
  }
};

/// Islands that span tiles. Passes are copied into a queue, and run at `finish`, each tile and each border cell as soon
/// as its neighbours allow.
struct OpenSchedule {
  SolverState& state;
  const SolverContext& context;
  Team& team;
  static constexpr LineSearch* line_search = nullptr;
  BorderPasses borders{state, context, team};

  /// Those of all the contacts together.
  [[nodiscard]] unsigned flags() const {
    unsigned all = state.border.flags | (borders.is_bouncy() ? unsigned{Contact::Bouncy} : 0U);
    for (const TilePlan& plan : state.plans) all |= plan.open.flags;
    return all;
  }
  [[nodiscard]] bool has_split_bodies() const { return !state.split_ends.empty(); }
  [[nodiscard]] bool has_wedges() const {
    return std::ranges::any_of(state.plans, [](const TilePlan& plan) { return plan.open.has_wedges; });
  }
  [[nodiscard]] bool has_articulations() const {
    return !context.joint_list.articulations.all.empty() &&
           std::ranges::any_of(state.plans, [](const TilePlan& plan) { return plan.open.articulation_count != 0; });
  }

  template <class Pass>
  void each_group(const Pass& pass) const {
    each_group_of_bodies([this, pass](const Group& group) {
      if (team.is_recorded()) team.note_bytes(bytes_for(group));
      pass(group);
    });
  }
  /// For a pass that leaves the batches alone.
  template <class Pass>
  void each_group_of_bodies(const Pass& pass) const {
    state.border.pipeline.queue(0, [this, pass](std::uint32_t tile) {
      const TilePlan& plan = state.plans[tile];
      team.note_bytes(plan.open.set.bodies.size() * cache_line, plan.shared_bytes());
      pass(plan.open);
    });
  }
  /// For a pass that reaches into other tiles. It runs after all earlier passes, and before any later one.
  template <class Pass>
  void each_group_now(std::string_view name, const Pass& pass) const {
    finish();
    team.for_tiles(name, context.tiles, [&](std::uint32_t tile, std::size_t) { pass(state.plans[tile].open); });
  }
  template <class Pass>
  void each_border_cell(const Pass& pass) const {
    queue_cells(state.border, team, pass);
  }
  void finish() const { borders.finish(); }
  void weld(Buffer<Twist>& twists) const {
    if (!has_split_bodies()) return;
    finish();
    merge_split_bodies(state, twists, team);
  }

  [[nodiscard]] bool bounce(int round, const SolverContext& /*context*/) const {
    const bool bounced = bounce_across_tiles(round, context, state, team);
    if (bounced) weld(context.solver.velocity);
    return bounced;
  }
};

}  // namespace scree::SCREE_ISA
