#include "bench/study/study.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "bench/scenes/catalogue.hpp"
#include "bench/scenes/copies.hpp"
#include "bench/scenes/scene_parts.hpp"
#include "bench/study/pinning.hpp"
#include "bench/study/recorder.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"

namespace scree::tools::bench {
namespace {

struct Subject {
  std::string name;
  std::size_t own_bodies = 0;
  std::function<Workload(std::size_t bodies)> make;
};

Subject subject_named(const std::string& name, const Study& study) {
  if (const BuiltIn* scene = find_built_in(name)) return {name, scene->bodies, scene->make};
  const std::filesystem::path path = utf8_path(name);
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) {
    throw Error(in_quotes(name) + " is neither a file nor a built-in scene" + suggest_built_in(name));
  }
  Workload workload{.scene = load_scene(path)};
  check_distinct({{"a scene", path}}, study.outputs);
  for (const auto& file : workload.scene.places.shape_files)
    check_distinct({{"a shape of a scene", file}}, study.outputs);
  make_world(workload.scene, {.threads = 1});  // for its checks
  const std::size_t bodies = dynamic_bodies(workload.scene);
  if (bodies == 0) throw Error(name + ": bodies: none is dynamic, so there is nothing to measure");
  if (workload.scene.steps == 0 && !study.steps) throw Error(name + ": steps: is 0, so give --steps");
  return {name, bodies, [original = std::move(workload)](std::size_t wanted) { return copies_of(original, wanted); }};
}

void check_memory(std::size_t bodies, const Machine& machine) {
  constexpr std::uint64_t least_bytes_a_body = 500;  // in the scene and the world together
  if (machine.memory_bytes && bodies > *machine.memory_bytes / least_bytes_a_body) {
    throw Error("--bodies: " + count_text(bodies) + " bodies cannot fit in this machine's memory");
  }
}

/// Whether a scene, which grows by whole rows or copies, came near enough to the size that was wanted.
bool is_near(std::size_t bodies, std::size_t wanted) { return 3 * bodies >= 2 * wanted && 2 * bodies <= 3 * wanted; }

std::string starvation_warning(const Measurement& run) {
  if (!run.is_starved) return {};
  return run.scene + " with " + count_text(run.bodies) + " bodies on " + threads_text(run.threads) + " got only " +
         percent_text(run.cpu_share) +
         " of the CPU time that it asked for, so its times are too long and give no speed-up";
}

/// The runs to time, and the rows of the results. Rows that differ only in their scaling share a run.
class Plan {
 public:
  struct Run {
    const Subject* subject = nullptr;
    std::size_t wanted_bodies = 0;
    Recorder recorder;
    Projected projected;
  };

  explicit Plan(const Study& study) : study_(&study) {}

  /// Returns warnings.
  std::vector<std::string> add(const Subject& subject) {
    const Study& study = *study_;
    const std::vector<int> thread_counts = ascending_set(study.threads);
    const std::vector<std::size_t> sizes =
        study.bodies.empty() ? std::vector{subject.own_bodies} : ascending_set(study.bodies);
    std::vector<std::string> warnings;
    std::size_t largest = 0;
    for (const std::size_t wanted : sizes) {
      const std::size_t bodies = bodies_of(subject, wanted);
      if (!is_near(bodies, wanted)) {
        warnings.push_back(subject.name + ": the nearest size to " + count_text(wanted) + " bodies is " +
                           count_text(bodies));
      }
      if (bodies == std::exchange(largest, bodies)) continue;
      for (const int threads : thread_counts) add_row(Scaling::Strong, subject, wanted, threads);
    }

    bool has_weak_rows = false;
    for (const int threads : std::span(thread_counts).first(thread_counts.size() - 1)) {
      const std::size_t share = rounded(static_cast<double>(largest) * threads / thread_counts.back(), 1);
      const std::size_t bodies = bodies_of(subject, share);
      if (!is_near(bodies, share) || bodies >= largest) continue;
      add_row(Scaling::Weak, subject, share, threads);
      has_weak_rows = true;
    }
    if (has_weak_rows) add_row(Scaling::Weak, subject, sizes.back(), thread_counts.back());
    return warnings;
  }

  std::span<Run> runs() { return runs_; }

  [[nodiscard]] std::vector<Measurement> measurements() const {
    std::vector<Measurement> measurements;
    for (const auto& [scaling, run] : rows_) {
      measurements.push_back(runs_[run].recorder.summary());
      measurements.back().scaling = scaling;
      measurements.back().projections = runs_[run].projected.projections;
      measurements.back().conclusion = runs_[run].projected.conclusion;
    }
    derive_scaling(measurements);
    return measurements;
  }

 private:
  std::size_t bodies_of(const Subject& subject, std::size_t wanted) {
    std::size_t& bodies = sizes_[{subject.name, wanted}];
    if (bodies == 0) bodies = dynamic_bodies(subject.make(wanted).scene);
    return bodies;
  }

  void add_row(Scaling scaling, const Subject& subject, std::size_t wanted, int threads) {
    const std::size_t bodies = bodies_of(subject, wanted);
    const auto same = std::find_if(runs_.begin(), runs_.end(), [&](const Run& run) {
      return run.subject == &subject && run.recorder.bodies() == bodies && run.recorder.threads() == threads;
    });
    rows_.emplace_back(scaling, static_cast<std::size_t>(same - runs_.begin()));
    if (same == runs_.end()) {
      runs_.push_back({&subject, wanted, Recorder(subject.name, bodies, threads)});
    }
  }

  const Study* study_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> sizes_;
  std::vector<Run> runs_;
  std::vector<std::pair<Scaling, std::size_t>> rows_;
};

}  // namespace

Results run_study(const Study& study, const Machine& machine, const StudyListener& listener) {
  const Isa isa = World({.threads = 1, .isa = study.isa}).settings().isa;
  for (const std::size_t bodies : study.bodies) check_memory(bodies, machine);
  std::vector<Subject> subjects;
  for (const std::string& name : expand_groups(study.scenes)) subjects.push_back(subject_named(name, study));

  Results results{.scree_version = SCREE_VERSION, .isa = std::string(to_string(isa)), .machine = machine};
  const auto warn = [&](const std::string& warning) {
    if (!warning.empty()) listener.warn(results.warnings.emplace_back(warning));
  };
  warn(machine.oversubscription_warning(*std::max_element(study.threads.begin(), study.threads.end())));
  Plan plan(study);
  for (const Subject& subject : subjects) {
    for (const std::string& warning : plan.add(subject)) warn(warning);
  }

  const auto workload_of = [&](const Plan::Run& run) {
    Workload workload = run.subject->make(run.wanted_bodies);
    if (study.steps) workload.set_steps(*study.steps);
    return workload;
  };
  const auto is_projected = [&](const Plan::Run& run) {
    return !study.projection.cores.empty() && run.recorder.threads() == 1;
  };
  const std::size_t total = plan.runs().size() * static_cast<std::size_t>(study.repeats) +
                            static_cast<std::size_t>(std::ranges::count_if(plan.runs(), is_projected));
  if (!study.projection.cores.empty()) {
    results.basis = measure_basis(study.projection, machine);
    if (!results.basis->are_costs_measured)
      warn("two threads never ran at once, so the projection assumes typical costs for moving data between cores");
  }
  if (study.pins) warn(prepare_to_pin());

  // With the repeats outermost, a drift in the machine's speed shows in the spread and not in the speed-up.
  std::size_t done = 0;
  for (int repeat = 0; repeat < study.repeats; ++repeat) {
    for (Plan::Run& run : plan.runs()) {
      listener.progress(done++, total, run.subject->name);
      run.recorder.record(workload_of(run), isa, study.pins);
    }
  }
  for (Plan::Run& run : plan.runs()) {
    warn(starvation_warning(run.recorder.summary()));
    if (!is_projected(run)) continue;
    listener.progress(done++, total, run.subject->name);
    run.projected = project(workload_of(run), isa, study.projection, results.basis->costs);
  }
  results.measurements = plan.measurements();
  return results;
}

}  // namespace scree::tools::bench
