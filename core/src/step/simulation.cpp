#include "step/simulation.hpp"

#include <algorithm>
#include <new>

namespace scree {
namespace {

float late_share_of(Integrator integrator) {
  return integrator == Integrator::Verlet ? 0.5F : integrator == Integrator::ExplicitEuler ? 1 : 0;
}

StepParameters parameters_for(const Simulation& simulation, float dt, int substeps) {
  const WorldSettings& settings = simulation.settings;
  const float substep = dt / static_cast<float>(substeps);
  return {.dt = dt,
          .substeps = substeps,
          .substep = substep,
          .steady_substep = std::max(substep, simulation.steady_substep - substep / 4),
          .longest_dt = dt,
          .longest_substep = substep,
          .accuracy = settings.accuracy,
          .gravity = settings.gravity,
          .tolerances = simulation.tolerances(dt),
          .sleep = settings.sleep,
          .report_contacts = simulation.reporter.reports_contacts(),
          .late_share = late_share_of(settings.integrator),
          .field = simulation.field.get(),
          .split_impulse = settings.split_impulse ? &*settings.split_impulse : nullptr,
          .number = simulation.step_number,
          .boundary = simulation.boundary};
}

void wind_up(Simulation& simulation) try {
  simulation.profiler.end_step(simulation.team);
  level_scratch(simulation.narrow_scratch);
  level_scratch(simulation.work.solver.scratch);
  for (std::optional<Level>& level : simulation.levels) {
    if (level) level_scratch(level->work.solver.scratch);
  }
  level_scratch(simulation.part_casts.scratch);
  level_scratch(simulation.fast_bodies.scratch);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  // The step itself is done, and a later one grows what it needs.
}

}  // namespace

Simulation::Simulation(const WorldSettings& chosen)
    : WorldState(chosen),
      team(chosen.executor != nullptr ? Team(*chosen.executor, chosen.memory) : Team(chosen.threads, chosen.memory)),
      sort_space(chosen.memory),
      cluster_sizes(chosen.memory),
      disturbed(chosen.memory),
      narrow_scratch(chosen.memory),
      work(pool, sort_space, team.size(), chosen.memory),
      fast_bodies(team.size(), chosen.memory),
      part_casts(team.size(), chosen.memory),
      index(bodies, shapes, resting, chosen.memory),
      island_scratch(chosen.memory),
      census(chosen.memory),
      profiler(chosen.memory) {
  settings.threads = static_cast<int>(team.size());
  shapes.point();  // Made on demand, it would take an index even for a call that is then refused.
  narrow_scratch.reserve(team.size());
  while (narrow_scratch.size() < team.size()) narrow_scratch.emplace_back(chosen.memory);
}

void take_step(Simulation& simulation, float dt, int substeps) {
  auto* run_phases = baseline::run_phases;
#ifdef SCREE_HAS_AVX2
  if (simulation.settings.isa == Isa::Avx2) run_phases = avx2::run_phases;
#endif
  simulation.profiler.start_step();
  simulation.team.run([&] { run_phases(simulation, parameters_for(simulation, dt, substeps)); });
  wind_up(simulation);
}

Overlap find_deepest_overlap(Simulation& simulation) {
  auto* probe_overlaps = baseline::probe_overlaps;
#ifdef SCREE_HAS_AVX2
  if (simulation.settings.isa == Isa::Avx2) probe_overlaps = avx2::probe_overlaps;
#endif
  // In a step of no length nothing looks ahead.
  const StepParameters instant{.tolerances = simulation.tolerances(0)};
  Overlap deepest;
  simulation.team.run([&] { deepest = probe_overlaps(simulation, instant); });
  return deepest;
}

}  // namespace scree
