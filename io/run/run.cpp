#include "run/run.hpp"

#include <cstdio>

#include "output/signals.hpp"
#include "output/text.hpp"
#include "run/choose_reports.hpp"
#include "run/messages.hpp"
#include "run/outputs.hpp"
#include "run/progress_bar.hpp"
#include "run/report.hpp"
#include "run/saver.hpp"
#include "run/stopwatch.hpp"
#include "run/vtk_series.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace scree::tools {
namespace {

std::vector<FileRole> output_roles(const RunOptions& options, bool with_save) {
  std::vector<FileRole> roles;
  for (const auto& [flag, path] : options.outputs) roles.push_back({flag, path});
  if (with_save) roles.push_back({"--save", options.save});
  return roles;
}

/// glibc keeps small freed blocks, such as a million shapes' descriptions, unless it is asked.
void give_back_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void apply_options(const RunOptions& options, const Needs& needs, OpenScene& scene) {
  for (const auto& file : scene.other_files) {
    check_distinct({{"a shape of the scene", file}}, output_roles(options, true));
  }
  // A snapshot may replace the one that it was resumed from.
  if (!scene.is_snapshot) check_distinct({{"the scene", options.scene}}, {{"--save", options.save}});
  for (const std::string& warning : scene.warnings) warn(warning);
  if (scene.is_snapshot && scene.steps_left == 0 && !options.steps && !options.quiet) {
    tell(options.scene.string() + ": its run is finished; --steps N takes N more");
  }
  // A run of no steps only looks at the scene, and leaves its steps to a later one.
  if (options.steps > 0) scene.steps_left = *options.steps;
  scene.dt = options.dt.value_or(scene.dt);
  scene.substeps = options.substeps.value_or(scene.substeps);
  if (options.max_refinement) scene.made.world.set_max_refinement(*options.max_refinement);
  if (options.accuracy) scene.made.world.set_accuracy(*options.accuracy);
  choose_reports(scene, needs, options);
  give_back_free_memory();
}

void warn_of_full_emitters(const SceneWorld& made) {
  for (std::size_t i = 0; i < made.emitters().size(); ++i) {
    if (const std::uint64_t waiting = made.emitters()[i].waiting; waiting > 0) {
      warn(list_place("emitters", i) + ": " + counted(waiting, "body is", "bodies are") +
           " still waiting for room in its region");
    }
  }
}

class Run {
 public:
  Run(const RunOptions& options, OpenScene& scene, Outputs& outputs, Saver& saver)
      : options_(options), scene_(scene), outputs_(outputs), saver_(saver) {}

  /// Returns the signal that stopped it short, or 0.
  int simulate(RunReport& report) {
    const std::int64_t steps = options_.steps.value_or(scene_.steps_left);
    ProgressBar progress(steps, scene_.processes->is_root() && !options_.quiet && !outputs_.use_standard_output());
    outputs_.begin(scene_);
    for (std::int64_t done = 0;; progress.update(++done)) {
      outputs_.write_due_frames(scene_);
      // A signal comes before a failure, since it may be what broke a pipe.
      const auto signal = static_cast<int>(scene_.processes->largest(StopRequest::signal()));
      if (done == steps || signal != 0) {
        outputs_.write_last_frames(scene_);
        return done == steps ? 0 : signal;
      }
      outputs_.throw_if_failed();
      if (done > 0 && saver_.is_due(scene_.steps_done)) checkpoint();
      const double seconds = seconds_of([&] { try_step(/*is_first=*/done == 0); });
      if (refusal_) {
        outputs_.write_last_frames(scene_);
        return 0;
      }
      report.times.add(seconds, scene_.made.world.profile());
      report.levels.add(scene_.levels);
      report_bodies_set_aside(report);
      outputs_.after_step(scene_);
    }
  }

  void throw_if_refused() const {
    if (refusal_) throw Error(refusal_->what(), refusal_->code());
  }

 private:
  /// A step that is refused has moved nothing, so the run up to it can still be written.
  void try_step(bool is_first) try { scene_.processes->step(scene_); } catch (const Error& error) {
    const std::string place = options_.scene.string() + ": step " + number_text(scene_.steps_done + 1) + ": ";
    refusal_.emplace(place + error.what(), error.code());
    if (is_first || !scene_.processes->have_all_refused()) throw_if_refused();
  }

  /// The outputs go first, so that wherever a kill falls, they reach at least as far as the snapshot.
  void checkpoint() {
    outputs_.note_progress(scene_);
    saver_.prepare(scene_);
    outputs_.publish();
    saver_.commit();
  }

  void report_bodies_set_aside(RunReport& report) const {
    constexpr std::uint64_t most_named = 10;
    for (const BodyId body : scene_.made.world.set_aside()) {
      if (report.set_aside == most_named)
        warn("further bodies that are set aside are only counted; --events names all");
      if (++report.set_aside > most_named) continue;
      warn("step " + number_text(scene_.steps_done) + ": the state of " +
           body_title(scene_.made.id_of(body), scene_.made.name_of(body, scene_.names)) +
           " is not finite, so it is set aside; look for extreme speeds, masses or sizes, or use a smaller dt");
    }
  }

  const RunOptions& options_;
  OpenScene& scene_;
  Outputs& outputs_;
  Saver& saver_;
  std::optional<Error> refusal_;
};

}  // namespace

int run(const RunOptions& options, Processes& processes) {
  check_distinct({{"the scene", options.scene}}, output_roles(options, false));
  check_distinct({}, output_roles(options, true));
  if (const auto vtk = options.outputs.find("--vtk"); vtk != options.outputs.end()) {
    VtkSeries::check_spares(vtk->second, output_roles(options, true));
    VtkSeries::check_spares(vtk->second, {{"the scene", options.scene}});
  }
  const std::unique_ptr<Saver> own_saver = processes.make_saver(options);
  Saver& saver = *own_saver;
  Outputs outputs(options, saver.uses_standard_output(), processes);
  processes.barrier();

  const Stopwatch loading;
  const std::unique_ptr<OpenScene> opened = processes.open(options);
  OpenScene& scene = *opened;
  apply_options(options, outputs.needs(), scene);
  RunReport report{.scene = scene, .load_seconds = loading.seconds()};

  std::optional<StopRequest> stop_request;
  if (!options.save.empty()) stop_request.emplace();
  Run stepping(options, scene, outputs, saver);
  const int signal = stepping.simulate(report);
  processes.complete(report);
  // The snapshot goes first: it holds the whole run, and a disk may have room for nothing else.
  outputs.note_progress(scene);
  const bool is_saved = outputs.attempt([&] {
    saver.prepare(scene);
    saver.commit();
  });
  outputs.commit(report);
  if (signal != 0 && is_saved) {
    tell("stopped at step " + number_text(scene.steps_done) + " with " + count_text(scene.steps_left) +
         " left, and saved to " + options.save.string());
  }
  outputs.throw_if_failed();
  stepping.throw_if_refused();

  warn_of_full_emitters(scene.made);
  if (processes.is_root() && !options.quiet)
    std::fputs(summary_text(report).c_str(), outputs.use_standard_output() ? stderr : stdout);
  return signal;
}

}  // namespace scree::tools
