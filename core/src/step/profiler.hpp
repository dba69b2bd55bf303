#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "parallel/team.hpp"
#include "scree/profile.hpp"

namespace scree {

enum class Phase : std::uint8_t {
  Sort,
  Bounds,
  Wake,
  BroadPhase,
  NarrowPhase,
  Solver,
  Integrate,
  Continuous,
  Sleep,
  Report
};
constexpr std::size_t phase_count = 10;

/// Keeps the last step's `StepProfile`.
class Profiler {
 public:
  Profiler(const Team& team, Memory* memory) : team_(team), tasks_(memory) {}

  void start_step() {
    step_start_ = phase_start_ = Clock::now();
    counts = {};
    for (PhaseTime& phase : phases_) phase.seconds = 0;
  }

  /// Charges the time since the last phase ended to this one.
  void end_phase(Phase phase) {
    const Clock::time_point now = Clock::now();
    phases_[static_cast<std::size_t>(phase)].seconds += Seconds(now - phase_start_).count();
    phase_start_ = now;
    if (team_.is_recorded()) team_.recorder()->end_phase(phases_[static_cast<std::size_t>(phase)].name);
  }

  void end_step() {
    counts.seconds = Seconds(Clock::now() - step_start_).count();
    counts.serial_seconds = counts.seconds - team_.parallel_seconds();
    tasks_.clear();
    for (const TaskRecord& task : team_.tasks()) tasks_.push_back({task.name, task.thread, task.start, task.seconds});
  }

  [[nodiscard]] StepProfile profile() const {
    StepProfile profile = counts;
    profile.phases = phases_;
    profile.tasks = tasks_;
    return profile;
  }

  StepProfile counts;

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  std::array<PhaseTime, phase_count> phases_{{{"sort"},
                                              {"bounds"},
                                              {"wake"},
                                              {"broad_phase"},
                                              {"narrow_phase"},
                                              {"solver"},
                                              {"integrate"},
                                              {"continuous"},
                                              {"sleep"},
                                              {"report"}}};
  const Team& team_;
  Buffer<TaskTime> tasks_;
  Clock::time_point step_start_;
  Clock::time_point phase_start_;
};

}  // namespace scree
