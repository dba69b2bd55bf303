#include "run/run.hpp"

#include <cstdio>

#include "output/output_file.hpp"
#include "run/event_files.hpp"
#include "run/progress_bar.hpp"
#include "run/report.hpp"
#include "run/state_file.hpp"
#include "run/step_times.hpp"
#include "run/stopwatch.hpp"
#include "run/trace_file.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace scree::tools {
namespace {

struct Outputs {
  std::optional<OutputFile> state;
  std::optional<OutputFile> events;
  std::optional<OutputFile> contacts;
  std::optional<OutputFile> stats;
  std::optional<OutputFile> trace;

  explicit Outputs(const RunOptions& options) {
    if (!options.state.empty()) state.emplace(options.state);
    if (!options.events.empty()) events.emplace(options.events);
    if (!options.contacts.empty()) contacts.emplace(options.contacts);
    if (!options.stats.empty()) stats.emplace(options.stats);
    if (!options.trace.empty()) trace.emplace(options.trace);
    if (on_standard_output() > 1) throw Error("only one output can go to standard output");
  }

  [[nodiscard]] std::vector<OutputFile*> open_files() {
    std::vector<OutputFile*> files;
    for (std::optional<OutputFile>* file : {&state, &events, &contacts, &stats, &trace}) {
      if (*file) files.push_back(&**file);
    }
    return files;
  }

  [[nodiscard]] int on_standard_output() {
    int count = 0;
    for (const OutputFile* file : open_files()) count += file->is_standard_output() ? 1 : 0;
    return count;
  }

  void commit() {
    for (OutputFile* file : open_files()) file->finish();
    for (OutputFile* file : open_files()) file->commit();
  }
};

std::vector<FileRole> output_roles(const RunOptions& options) {
  return {{"--state", options.state},
          {"--events", options.events},
          {"--contacts", options.contacts},
          {"--stats", options.stats},
          {"--trace", options.trace}};
}

/// What a run keeps of its scene.
struct Simulation {
  SceneWorld made;
  SceneNames names;
  std::int64_t steps;
  float dt;
  int substeps;
};

Simulation load(const RunOptions& options) {
  Scene scene = load_scene(options.scene);
  for (const auto& file : scene.places.shape_files) {
    check_distinct({{"a shape of the scene", file}}, output_roles(options));
  }
  SceneWorld made = make_world(scene, options.execution);
  if (const std::string warning = hull_warning(scene); !warning.empty()) {
    std::fprintf(stderr, "scree: warning: %s\n", warning.c_str());
  }
  if (!options.events.empty() || !options.contacts.empty()) {
    set_reports(made.world, {.contacts = true, .bodies = !options.events.empty(), .hit_speed = scene.hit_speed});
  }
  return {std::move(made), std::move(scene.names), options.steps.value_or(scene.steps), options.dt.value_or(scene.dt),
          options.substeps.value_or(scene.substeps)};
}

/// glibc keeps small freed blocks, such as a million shapes' descriptions, unless it is asked.
void give_back_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

StepTimes simulate(Simulation& simulation, const RunOptions& options, Outputs& outputs) {
  World& world = simulation.made.world;
  std::optional<TraceWriter> trace;
  if (outputs.trace) trace.emplace(*outputs.trace, world.settings().threads);
  world.set_tracing(trace.has_value());
  if (outputs.state) write_state_header(*outputs.state);
  if (outputs.events) EventWriter::write_event_header(*outputs.events);
  if (outputs.contacts) EventWriter::write_contact_header(*outputs.contacts);
  std::optional<EventWriter> happenings;
  if (outputs.events || outputs.contacts) happenings.emplace(simulation.made, simulation.names);
  const std::vector<std::string>& names = simulation.names.bodies;

  // A check reads every body, sleeping ones too, so it is not worth making at each step.
  constexpr std::int64_t steps_between_checks = 32;
  ProgressBar progress(simulation.steps, !options.quiet && outputs.on_standard_output() == 0);
  StepTimes times(simulation.steps);
  for (std::int64_t step = 0; step <= simulation.steps; ++step) {
    if (step > 0) {
      const double seconds = seconds_of([&] { world.step(simulation.dt, simulation.substeps); });
      times.add(seconds, world.profile());
      if (trace) trace->add_step(step, world.profile());
      progress.update(step);
    }
    const bool is_reported = step == simulation.steps || (options.every > 0 && step % options.every == 0);
    if (is_reported || step % steps_between_checks == 0) check_states_are_finite(step, simulation.made, names);
    if (is_reported && outputs.state) write_state_rows(*outputs.state, step, simulation.made, names);
    if (step == 0 || !happenings) continue;
    if (outputs.events) happenings->write_events(*outputs.events, step);
    if (is_reported && outputs.contacts) happenings->write_contacts(*outputs.contacts, step);
  }
  if (trace) trace->close();
  return times;
}

}  // namespace

void run(const RunOptions& options) {
  check_distinct({{"the scene", options.scene}}, output_roles(options));
  Outputs outputs(options);

  const Stopwatch loading;
  Simulation simulation = load(options);
  give_back_free_memory();
  const double load_seconds = loading.seconds();

  const StepTimes times = simulate(simulation, options, outputs);
  const RunReport report{simulation.made.world, times, simulation.dt, simulation.substeps, load_seconds};
  if (outputs.stats) outputs.stats->write(stats_json(report));
  outputs.commit();
  if (!options.quiet) std::fputs(summary_text(report).c_str(), outputs.on_standard_output() > 0 ? stderr : stdout);
}

}  // namespace scree::tools
