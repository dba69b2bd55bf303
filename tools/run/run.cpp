#include "run/run.hpp"

#include <cstdio>

#include "run/outputs.hpp"
#include "run/progress_bar.hpp"
#include "run/report.hpp"
#include "run/state_file.hpp"
#include "run/step_times.hpp"
#include "run/stopwatch.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace scree::tools {
namespace {

std::vector<FileRole> output_roles(const RunOptions& options) {
  std::vector<FileRole> roles;
  for (const auto& [flag, path] : options.outputs) roles.push_back({flag, path});
  return roles;
}

OpenScene load(const RunOptions& options, const Needs& needs) {
  OpenScene scene = open_scene(options.scene, options.execution);
  for (const auto& file : scene.other_files) check_distinct({{"a shape of the scene", file}}, output_roles(options));
  for (const std::string& warning : scene.warnings) std::fprintf(stderr, "scree: warning: %s\n", warning.c_str());
  scene.steps_left = options.steps.value_or(scene.steps_left);
  scene.dt = options.dt.value_or(scene.dt);
  scene.substeps = options.substeps.value_or(scene.substeps);
  set_reports(scene.made.world,
              {.contacts = needs.contacts, .bodies = needs.body_events, .hit_speed = scene.hit_speed});
  scene.made.world.set_tracing(needs.tasks);
  return scene;
}

/// glibc keeps small freed blocks, such as a million shapes' descriptions, unless it is asked.
void give_back_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

StepTimes simulate(OpenScene& scene, const RunOptions& options, Outputs& outputs) {
  // A check reads every body, sleeping ones too, so it is not worth making at each step.
  constexpr std::int64_t steps_between_checks = 32;
  ProgressBar progress(scene.steps_left, !options.quiet && !outputs.use_standard_output());
  StepTimes times(scene.steps_left);
  outputs.begin(scene);
  for (;;) {
    const bool is_last = scene.steps_left == 0;
    if (is_last || scene.steps_done % steps_between_checks == 0) check_states_are_finite(scene);
    outputs.write_frames(scene, is_last);
    if (is_last) return times;
    const double seconds = seconds_of([&] { scene.step(); });
    times.add(seconds, scene.made.world.profile());
    outputs.after_step(scene);
    progress.update(times.steps());
  }
}

}  // namespace

void run(const RunOptions& options) {
  check_distinct({{"the scene", options.scene}}, output_roles(options));
  Outputs outputs(options);

  const Stopwatch loading;
  OpenScene scene = load(options, outputs.needs());
  give_back_free_memory();
  const double load_seconds = loading.seconds();

  const StepTimes times = simulate(scene, options, outputs);
  const RunReport report{scene.made.world, times, scene.dt, scene.substeps, load_seconds};
  outputs.commit(report);
  if (!options.quiet) std::fputs(summary_text(report).c_str(), outputs.use_standard_output() ? stderr : stdout);
}

}  // namespace scree::tools
