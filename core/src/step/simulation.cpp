#include "step/simulation.hpp"

#include <algorithm>
#include <functional>
#include <new>

namespace scree {
namespace {

StepParameters parameters_for(const Simulation& simulation, float dt, int substeps) {
  const WorldSettings& settings = simulation.settings;
  const Tolerances& tolerances = simulation.tolerances;
  const float fall = length(settings.gravity) * dt * dt / 2;
  const float substep = dt / static_cast<float>(substeps);
  return {.dt = dt,
          .substeps = substeps,
          .substep = substep,
          .steady_substep = std::max(substep, simulation.steady_substep - substep / 32),
          .gravity = settings.gravity,
          .restitution_threshold = std::max(settings.restitution_threshold.value_or(0), tolerances.least_speed),
          .margin = std::min(tolerances.margin + fall, tolerances.widest_margin),
          .tolerances = tolerances,
          .sleep = settings.sleep,
          .number = simulation.step_number};
}

/// Gives each worker's copy of some buffers the room of the largest.
template <class Scratch, class... Fields>
void level(std::vector<Scratch>& workers, const Fields&... fields) {
  for (Scratch& worker : workers) (std::invoke(fields, workers[0]).reserve_like(std::invoke(fields, worker)), ...);
  for (Scratch& worker : workers) (std::invoke(fields, worker).reserve_like(std::invoke(fields, workers[0])), ...);
}

/// Otherwise a steady step would allocate whenever a thread first happened to take the largest tile.
void level_scratch(Simulation& simulation) try {
  using N = NarrowScratch;
  using P = PlanScratch;
  level(simulation.narrow_scratch, &N::awake_pairs, &N::resting_pairs, &N::found_parts, &N::drafts, &N::kept,
        &N::fresh);
  for (std::size_t i = 0; i < part_kind_count * part_kind_count; ++i) {
    level(simulation.narrow_scratch, [i](N& scratch) -> Buffer<Candidate>& { return scratch.buckets[i]; });
  }
  level(simulation.solver.scratch, &P::members, &P::colours, &P::inner, &P::crossings, &P::proxies, &P::bodies,
        &P::dampers, &P::rows);
} catch (const std::bad_alloc&) {
  // The step itself is done, and a later one grows what it needs.
}

}  // namespace

Simulation::Simulation(const WorldSettings& chosen)
    : settings(chosen),
      tolerances(chosen.length_scale),
      team(chosen.threads, chosen.memory),
      pool(chosen.memory),
      shapes(chosen.memory),
      bodies(chosen.memory),
      resting(bodies, shapes, tolerances.margin, chosen.memory),
      contacts(pool, chosen.memory),
      sort_space(chosen.memory),
      boxes(chosen.memory),
      disturbed(chosen.memory),
      sweep(chosen.memory),
      solver(pool, team.size(), chosen.memory),
      island_scratch(chosen.memory),
      profiler(chosen.memory) {
  settings.threads = static_cast<int>(team.size());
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
  level_scratch(simulation);
  simulation.profiler.end_step(simulation.team);
}

}  // namespace scree
