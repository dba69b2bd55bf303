#include "step/simulation.hpp"

#include <algorithm>
#include <new>

namespace scree {
namespace {

float late_share_of(Integrator integrator) {
  return integrator == Integrator::Verlet ? 0.5F : integrator == Integrator::ExplicitEuler ? 1 : 0;
}

BoxLoad box_load_of(const WorldState& state) {
  const PeriodicBox& box = state.bodies.space.box();
  return {.pressure = std::max({box.pressure.x, box.pressure.y, box.pressure.z}),
          .shears = box.shear_rate != 0,
          .is_only_load = state.settings.gravity == Vec3{}};
}

StepParameters parameters_for(const WorldState& state, float dt, int substeps, RankBoundary* boundary) {
  const WorldSettings& settings = state.settings;
  const float substep = dt / static_cast<float>(substeps);
  const bool is_driven = state.bodies.space.is_driven();
  Tolerances tolerances = tolerances_for(settings, dt);
  tolerances.is_box_driven = is_driven;
  const BoxLoad box_load = box_load_of(state);
  // A sag of 1% would add 3% to a packing's density, and 15% to its contacts.
  const float accuracy = settings.accuracy / (box_load.is_packing() ? 16.0F : 1.0F);
  return {.dt = dt,
          .substeps = substeps,
          .substep = substep,
          .steady_substep = std::max(substep, state.steady_substep - substep / 4),
          .longest_dt = dt,
          .longest_substep = substep,
          .accuracy = accuracy,
          .box_load = box_load,
          .gravity = settings.gravity,
          .tolerances = tolerances,
          .sleep = settings.sleep && !is_driven,
          .report_contacts = state.reporter.reports_contacts() || is_driven,
          .late_share = late_share_of(settings.integrator),
          .field = state.field.get(),
          .contact_hook = state.contact_hook.get(),
          .split_impulse = settings.split_impulse ? &*settings.split_impulse : nullptr,
          .number = state.step_number,
          .boundary = boundary};
}

void finish_step(Simulation& simulation) try {
  simulation.profiler.end_step();
  StepScratch& scratch = simulation.scratch;
  level_scratch(scratch.narrow);
  level_scratch(scratch.work.solver.scratch);
  for (std::optional<Level>& level : scratch.levels) {
    if (level) level_scratch(level->work.solver.scratch);
  }
  level_scratch(scratch.part_casts.scratch);
  level_scratch(scratch.casts.scratch);
  scratch.trails.level_scratch();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  // The step itself is done, and a later one grows what it needs.
}

}  // namespace

Simulation::Simulation(const WorldSettings& chosen)
    : WorldState(chosen),
      team(chosen.executor != nullptr ? Team(*chosen.executor, chosen.memory) : Team(chosen.threads, chosen.memory)),
      scratch(pool, team.size(), chosen.memory),
      query_trees(bodies, shapes, resting, team, chosen.memory),
      census(pool, chosen.memory),
      profiler(team, chosen.memory) {
  resting.use(team);
  settings.threads = static_cast<int>(team.size());
  shapes.point();  // Made later, it could use up a shape index in a call that is then refused.
}

void take_step(Simulation& simulation, float dt, int substeps, RankBoundary* boundary) {
  auto* run_step = baseline::run_step;
#ifdef SCREE_HAS_AVX2
  if (simulation.settings.isa == Isa::Avx2) run_step = avx2::run_step;
#endif
  simulation.profiler.start_step();
  try {
    simulation.team.run([&] { run_step(simulation, parameters_for(simulation, dt, substeps, boundary)); });
  } catch (...) {
    simulation.bodies.space.set_time(0);
    throw;
  }
  finish_step(simulation);
}

Overlap find_deepest_overlap(Simulation& simulation) {
  auto* probe_overlaps = baseline::probe_overlaps;
#ifdef SCREE_HAS_AVX2
  if (simulation.settings.isa == Isa::Avx2) probe_overlaps = avx2::probe_overlaps;
#endif
  // With a dt of zero, no contact is speculative.
  const StepParameters instant{.tolerances = tolerances_for(simulation.settings, 0),
                               .contact_hook = simulation.contact_hook.get()};
  Overlap deepest;
  simulation.team.run([&] { deepest = probe_overlaps(simulation, instant); });
  return deepest;
}

}  // namespace scree
