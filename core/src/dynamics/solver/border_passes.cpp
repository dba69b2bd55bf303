#include "dynamics/solver/border_passes.hpp"

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/border.hpp"
#include "dynamics/solver/mass_splitting.hpp"

namespace scree::SCREE_ISA {
namespace {

using Runs = std::span<const BatchRun>;

template <class Pass>
void pass_over_rank_boundary(const BorderPasses& in, const Pass& pass) {
  queue_cells(in.state.boundary, in.team, pass);
  in.state.boundary.pipeline.run("solve rank boundary", in.team);
}

/// On MPI ranks this is one halo exchange, in which `work_on_stand_ins` passes over the contacts with ghosts. The cells
/// that have boundary bodies are done first, so that the others can be done while the messages travel.
template <class Pass>
void pass_over_borders(const BorderPasses& in, HaloPass kind, const Pass& pass, FunctionRef<void()> work_on_stand_ins) {
  Border& tiles = in.state.border;
  RankBoundary* const boundary = in.context.step.boundary;
  if (boundary == nullptr) return queue_cells(tiles, in.team, pass);

  const auto pass_over_layers = [&](std::size_t first, std::size_t end) {
    queue_cells(tiles, first, end, in.team, pass);
    in.finish();
  };
  SolverBodies& solver = in.context.solver;
  const std::size_t middle = std::min(tiles.first_inner_layer + 1, tiles.pipeline.layer_count());
  pass_over_layers(1, tiles.first_inner_layer);
  boundary->send_bodies(kind, solver);
  pass_over_layers(tiles.first_inner_layer, middle);
  boundary->receive_bodies(kind, solver);
  work_on_stand_ins();
  boundary->send_changes(kind, solver);
  pass_over_layers(middle, tiles.pipeline.layer_count());
  boundary->receive_changes(kind, solver);
}

/// Advances the stand-ins, and keeps their solved velocities in `free_velocity`, where `HaloPass::Solve` reads them.
void advance_stand_ins(const SolverContext& context, Team& team) {
  const RankBoundary& boundary = *context.step.boundary;
  SolverBodies& solver = context.solver;
  team.for_ranges("advance stand-ins", boundary.stand_ins, 1024, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t body = boundary.first_stand_in + begin; body < boundary.first_stand_in + end; ++body) {
      solver.free_velocity[body] = solver.velocity[body];
      solver.displacement[body].linear += solver.velocity[body].linear * context.step.substep;
      solver.displacement[body].angular += solver.velocity[body].angular * context.step.substep;
    }
  });
}

}  // namespace

std::uint32_t add_stand_ins(const SolverContext& context, const ContactStore& contacts, std::uint32_t first) {
  RankBoundary* const boundary = context.step.boundary;
  if (boundary == nullptr) return 0;
  // A rank cannot know whether its neighbours have stray overlap, so all make the pass that removes it.
  context.has_stray_overlap.store(true, std::memory_order_relaxed);
  boundary->find_links(contacts, first);
  return boundary->stand_ins;
}

bool BorderPasses::is_bouncy() const {
  const RankBoundary* const boundary = context.step.boundary;
  return (state.border.flags & Contact::Bouncy) != 0 || (boundary != nullptr && boundary->is_bouncy());
}

void BorderPasses::prepare() const {
  const auto pass = [this](Runs runs) { prepare_batches(runs, context); };
  pass_over_borders(*this, HaloPass::Prepare, pass, [&] { pass_over_rank_boundary(*this, pass); });
}

void BorderPasses::spread_impacts(FunctionRef<void()> bounce) const {
  bounce();
  RankBoundary* const boundary = context.step.boundary;
  if (boundary == nullptr || !boundary->is_bouncy()) return;
  constexpr int crossings = 2;
  const auto each_run = [&](const auto& pass) { pass_over_rank_boundary(*this, pass); };
  for (int crossing = 0; crossing < crossings; ++crossing) {
    finish();
    boundary->send_bodies(HaloPass::Bounce, context.solver);
    boundary->receive_bodies(HaloPass::Bounce, context.solver);
    bounce_in_rounds([&](int) { return any_run(each_run, [&](Runs runs) { return bounce_batches(runs, context); }); });
    boundary->send_changes(HaloPass::Bounce, context.solver);
    boundary->receive_changes(HaloPass::Bounce, context.solver);
    if (!state.split_ends.empty()) merge_split_bodies(state, context.solver.velocity, team);
    bounce();
  }
}

// The stand-ins are taken through the rest of the substep at once, which spares a second exchange.
void BorderPasses::solve(int substep) const {
  const auto pass = [this](Runs runs) { solve_batches(runs, context); };
  pass_over_borders(*this, HaloPass::Solve, pass, [&] {
    SolverContext softer{context.bodies, context.shapes, context.lists,  context.degrees,
                         context.solver, context.step,   context.joints, context.joint_list};
    if (context.step.split_impulse == nullptr && context.step.substep < context.step.longest_substep)
      softer.between_bodies = Softness(tuning_between_ranks, context.step);
    pass_over_rank_boundary(*this, [&](Runs runs) { solve_batches(runs, softer); });
    advance_stand_ins(context, team);
    pass_over_rank_boundary(*this, [&](Runs runs) { relax_batches(runs, softer, substep); });
  });
}

void BorderPasses::relax(int substep) const {
  if (context.step.boundary != nullptr) {
    finish();
    context.step.boundary->apply_relaxation(context.solver);
  }
  queue_cells(state.border, team, [this, substep](Runs runs) { relax_batches(runs, context, substep); });
}

void BorderPasses::separate() const {
  const auto pass = [this](Runs runs) { separate_batches(runs, context); };
  pass_over_borders(*this, HaloPass::Separate, pass, [&] { pass_over_rank_boundary(*this, pass); });
}

}  // namespace scree::SCREE_ISA
