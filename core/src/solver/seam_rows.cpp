#include "solver/seam_rows.hpp"

#include "solver/row_runs.hpp"

namespace scree::SCREE_ISA {
namespace {

using Runs = std::span<const RowRun>;

/// The borrower takes its stand-ins through the rest of the substep, which spares a second trip.
void solve_and_relax(int substep, const Border& rows, const RowContext& context, Team& team) {
  const Seam& seam = *context.step.seam;
  SolverBodies& solver = context.solver;
  for_each_run(rows, "solve seam", team, [&](Runs runs) { solve_rows(runs, context); });
  for (std::uint32_t body = seam.first_stand_in; body < seam.first_stand_in + seam.stand_ins; ++body) {
    solver.mark[body] = solver.velocity[body];
    solver.travel[body].linear += solver.velocity[body].linear * context.step.substep;
    solver.travel[body].angular += solver.velocity[body].angular * context.step.substep;
  }
  for_each_run(rows, "relax seam", team, [&](Runs runs) { relax_rows(runs, context, substep); });
}

}  // namespace

void work_on_seam(Seam::Trip trip, int substep, const Border& rows, const RowContext& context, Team& team) {
  context.step.seam->borrow(trip, context.solver);
  switch (trip) {
    case Seam::Trip::Prepare:
      for_each_run(rows, "prepare seam", team, [&](Runs runs) { prepare_rows(runs, context); });
      break;
    case Seam::Trip::Solve:
      solve_and_relax(substep, rows, context, team);
      break;
    case Seam::Trip::Bounce:
      bounce_in_rounds(
          context, [&](const auto& pass) { for_each_run(rows, "bounce seam", team, pass); }, [] {});
      break;
    case Seam::Trip::Separate:
      for_each_run(rows, "separate seam", team, [&](Runs runs) { separate_rows(runs, context); });
      break;
  }
  context.step.seam->give_back(trip, context.solver);
}

}  // namespace scree::SCREE_ISA
