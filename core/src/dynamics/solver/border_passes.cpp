#include "dynamics/solver/border_passes.hpp"

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/solver/batch_runs.hpp"
#include "dynamics/solver/border.hpp"
#include "dynamics/solver/mass_splitting.hpp"

namespace scree::SCREE_ISA {
namespace {

using Runs = std::span<const BatchRun>;

/// One halo exchange, in which `work_on_stand_ins` passes over the contacts with ghosts. The tile borders that have
/// boundary bodies are done first, so that the others can be done while the messages travel.
template <class Pass>
void pass_over_borders(const BorderPasses& in, std::string_view name, HaloPass kind, const Pass& pass,
                       FunctionRef<void()> work_on_stand_ins) {
  const Border& tiles = in.state.border;
  RankBoundary* const boundary = in.context.step.boundary;
  if (boundary == nullptr) return for_each_run(tiles, name, in.team, pass);

  SolverBodies& solver = in.context.solver;
  const std::size_t middle = (tiles.boundary_stages + tiles.stage_ends.size() + 1) / 2;
  for_each_run(tiles, 0, tiles.boundary_stages, name, in.team, pass);
  boundary->send_bodies(kind, solver);
  for_each_run(tiles, tiles.boundary_stages, middle, name, in.team, pass);
  boundary->receive_bodies(kind, solver);
  work_on_stand_ins();
  boundary->send_changes(kind, solver);
  for_each_run(tiles, middle, tiles.stage_ends.size(), name, in.team, pass);
  boundary->receive_changes(kind, solver);
}

/// Advances the stand-ins, and keeps their solved velocities in `free_velocity`, where `HaloPass::Solve` reads them.
void advance_stand_ins(const SolverContext& context) {
  const RankBoundary& boundary = *context.step.boundary;
  SolverBodies& solver = context.solver;
  for (std::uint32_t body = boundary.first_stand_in; body < boundary.first_stand_in + boundary.stand_ins; ++body) {
    solver.free_velocity[body] = solver.velocity[body];
    solver.displacement[body].linear += solver.velocity[body].linear * context.step.substep;
    solver.displacement[body].angular += solver.velocity[body].angular * context.step.substep;
  }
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
  const auto pass = [&](Runs runs) { prepare_batches(runs, context); };
  pass_over_borders(*this, "prepare borders", HaloPass::Prepare, pass,
                    [&] { for_each_run(state.boundary, "prepare rank boundary", team, pass); });
}

void BorderPasses::spread_impacts(FunctionRef<void()> bounce) const {
  bounce();
  RankBoundary* const boundary = context.step.boundary;
  if (boundary == nullptr || !boundary->is_bouncy()) return;
  constexpr int crossings = 2;
  const auto each_run = [&](const auto& pass) { for_each_run(state.boundary, "bounce rank boundary", team, pass); };
  for (int crossing = 0; crossing < crossings; ++crossing) {
    boundary->send_bodies(HaloPass::Bounce, context.solver);
    boundary->receive_bodies(HaloPass::Bounce, context.solver);
    bounce_in_rounds(context, each_run, [] {});
    boundary->send_changes(HaloPass::Bounce, context.solver);
    boundary->receive_changes(HaloPass::Bounce, context.solver);
    if (!state.split_ends.empty()) merge_split_bodies(state, context.solver.velocity, team);
    bounce();
  }
}

// The stand-ins are taken through the rest of the substep at once, which spares a second exchange.
void BorderPasses::solve(int substep) const {
  const auto pass = [&](Runs runs) { solve_batches(runs, context); };
  pass_over_borders(*this, "solve borders", HaloPass::Solve, pass, [&] {
    // Nothing comes between their two passes, which so count as one. That halves the stiffness that is stable, which
    // tells under the great loads of a refined island.
    SolverContext softer{context.bodies, context.shapes, context.lists,     context.solver,
                         context.step,   context.joints, context.joint_list};
    if (context.step.split_impulse == nullptr && context.step.substep < context.step.longest_substep)
      softer.between_bodies = Softness(0.7F, 7, context.step);
    for_each_run(state.boundary, "solve rank boundary", team, [&](Runs runs) { solve_batches(runs, softer); });
    advance_stand_ins(context);
    for_each_run(state.boundary, "relax rank boundary", team, [&](Runs runs) { relax_batches(runs, softer, substep); });
  });
}

void BorderPasses::relax(int substep) const {
  if (context.step.boundary != nullptr) context.step.boundary->apply_relaxation(context.solver);
  for_each_run(state.border, "relax borders", team, [&](Runs runs) { relax_batches(runs, context, substep); });
}

void BorderPasses::separate() const {
  const auto pass = [&](Runs runs) { separate_batches(runs, context); };
  pass_over_borders(*this, "separate borders", HaloPass::Separate, pass,
                    [&] { for_each_run(state.boundary, "separate rank boundary", team, pass); });
}

}  // namespace scree::SCREE_ISA
