#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <string>

#include "api/world/access.hpp"
#include "parallel/replay.hpp"
#include "scree/projection.hpp"

namespace scree {
namespace {

void check_amount(const std::string& field, double value) {
  if (!(value >= 0 && std::isfinite(value))) throw Error(field + ": must be finite, and not negative");
}

void check_stage(const TracedStage& stage, std::size_t number) {
  for (std::size_t index = 0; index < stage.tasks.size(); ++index) {
    const TracedTask& task = stage.tasks[index];
    const auto require = [&](bool holds, const char* cause) {
      if (!holds) throw Error("frame[" + std::to_string(number) + "].tasks[" + std::to_string(index) + "]." + cause);
    };
    require(task.seconds >= 0 && std::isfinite(task.seconds), "seconds: must be finite, and not negative");
    require(task.block < stage.blocks, "block: must be below the stage's blocks");
    require(task.shared_bytes >= 0 && task.shared_bytes <= task.bytes && std::isfinite(task.bytes),
            "bytes: must be finite, and no less than shared_bytes, which must not be negative");
    require(std::ranges::all_of(task.waits_for, [&](std::uint32_t earlier) { return earlier < index; }),
            "waits_for: must name only earlier tasks");
  }
}

void add_time(ProjectedTime& sum, const ProjectedTime& more, double weight = 1) {
  sum.one_core_seconds += weight * more.one_core_seconds;
  sum.seconds += weight * more.seconds;
  sum.bytes += weight * more.bytes;
  for (double LostTime::*cause : {&LostTime::serial_work, &LostTime::too_few_tasks, &LostTime::waiting,
                                  &LostTime::moving_data, &LostTime::bandwidth})
    sum.lost.*cause += weight * more.lost.*cause;
}

/// One stage, to be timed on any number of cores.
class StageProjector {
 public:
  StageProjector(const TracedStage& stage, const CoreCosts& costs) : stage_(stage), costs_(costs), replay_(stage) {
    for (const TracedTask& task : stage.tasks) {
      alone_.one_core_seconds += task.seconds;
      alone_.bytes += task.bytes;
    }
    alone_.seconds = alone_.one_core_seconds;
  }

  [[nodiscard]] ProjectedTime on(int cores) const {
    ProjectedTime time = alone_;
    const double ideal = time.one_core_seconds / cores;
    if (cores == 1 || stage_.blocks <= 1) {
      time.lost.serial_work = time.seconds - ideal;
      return time;
    }
    const StageReplay::Result run = replay_.on(static_cast<std::size_t>(cores), {costs_.signal, costs_.byte});
    const double barrier = cores == 2 ? costs_.pair_barrier.value_or(costs_.barrier) : costs_.barrier;
    const double overhead = barrier + (stage_.starts_threads ? costs_.start * std::log2(cores) : 0);
    time.lost.moving_data = run.moving_seconds / cores;
    const double idle = std::max(run.seconds - ideal - time.lost.moving_data, 0.0);
    // Where tasks wait for each other, only the cores that have no share lack tasks.
    const double without_share = run.seconds * std::max(1 - static_cast<double>(stage_.blocks) / cores, 0.0);
    time.lost.too_few_tasks = replay_.has_waits() ? std::min(without_share, idle) : idle;
    time.lost.waiting = overhead + idle - time.lost.too_few_tasks;
    // A stage that one core took faster than the bandwidth allows had its memory in cache.
    const double streaming = costs_.bandwidth ? std::min(time.bytes / *costs_.bandwidth, time.one_core_seconds) : 0;
    time.lost.bandwidth = std::max(streaming - run.seconds, 0.0);
    time.seconds = run.seconds + overhead + time.lost.bandwidth;
    return time;
  }

 private:
  const TracedStage& stage_;
  const CoreCosts& costs_;
  StageReplay replay_;
  ProjectedTime alone_;
};

ProjectedTime& phase_named(std::string_view name, std::vector<ProjectedTime>& phases) {
  const auto found = std::ranges::find(phases, name, &ProjectedTime::name);
  return found != phases.end() ? *found : phases.emplace_back(ProjectedTime{.name = std::string(name)});
}

ProjectedTime mean_of(const ProjectedTime& sum, std::size_t frames) {
  ProjectedTime mean{.name = sum.name};
  add_time(mean, sum, 1 / static_cast<double>(frames));
  return mean;
}

}  // namespace

TaskTrace trace_tasks(World& world, const std::function<void()>& frame) {
  Team& team = team_of(world);
  if (!frame) throw Error("frame: must be a function");
  if (team.is_recorded()) throw Error("world: is already being traced");
  const auto recorder = std::make_shared<TaskRecorder>();
  team.set_recorder(recorder);
  // A frame that replaces the world destroys its team, and with it the other pointer to the recorder.
  const auto stop = [&] {
    if (recorder.use_count() > 1) team.set_recorder(nullptr);
  };
  try {
    frame();
  } catch (...) {
    stop();
    throw;
  }
  stop();
  return recorder->finish();
}

Projector::Projector(std::span<const int> cores, const CoreCosts& costs) : costs_(costs) {
  check_amount("costs.barrier", costs.barrier);
  check_amount("costs.pair_barrier", costs.pair_barrier.value_or(0));
  check_amount("costs.signal", costs.signal);
  check_amount("costs.byte", costs.byte);
  check_amount("costs.start", costs.start);
  if (costs.bandwidth && !(*costs.bandwidth > 0)) throw Error("costs.bandwidth: must be above 0");
  if (cores.empty()) throw Error("cores: must not be empty");
  std::set<int> counts(cores.begin(), cores.end());
  const int highest = *counts.rbegin();
  if (*counts.begin() < 1 || highest > most_cores)
    throw Error("cores: each must be from 1 to " + std::to_string(most_cores));
  for (int power = 1; power < highest; power *= 2) counts.insert({power, std::min(power + power / 2, highest)});
  for (const int count : counts) sums_.push_back({.cores = count});
  frame_seconds_.resize(sums_.size());
}

void Projector::add(const TaskTrace& frame) {
  for (std::size_t stage = 0; stage < frame.size(); ++stage) check_stage(frame[stage], stage);
  for (std::vector<double>& seconds : frame_seconds_) seconds.push_back(0);
  for (const TracedStage& stage : frame) {
    const StageProjector projector(stage, costs_);
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const ProjectedTime time = projector.on(sums_[i].cores);
      add_time(sums_[i].frame, time);
      add_time(phase_named(stage.phase, sums_[i].phases), time);
      frame_seconds_[i].back() += time.seconds;
    }
  }
}

std::vector<Projection> Projector::projections() const {
  const std::size_t frames = frame_seconds_.front().size();
  if (frames == 0) return {};
  std::vector<Projection> means = sums_;
  for (std::size_t i = 0; i < means.size(); ++i) {
    Projection& mean = means[i];
    mean.frame = mean_of(mean.frame, frames);
    for (ProjectedTime& phase : mean.phases) phase = mean_of(phase, frames);
    std::vector<double> seconds = frame_seconds_[i];
    mean.worst_frame = static_cast<std::size_t>(std::ranges::max_element(seconds) - seconds.begin());
    std::ranges::sort(seconds);
    mean.worst_seconds = seconds.back();
    mean.p99_seconds = seconds[frames - 1 - frames / 100];
  }
  return means;
}

}  // namespace scree
