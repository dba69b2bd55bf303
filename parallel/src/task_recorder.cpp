#include "parallel/task_recorder.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

namespace scree {
namespace {

constexpr std::string_view host_phase = "host";

}  // namespace

TaskRecorder::TaskRecorder() {
  take_time_away();
  serial_start_ = Clock::now();
}

void TaskRecorder::start_run() {
  end_phase(host_phase);
  has_threads_ = false;
}

void TaskRecorder::end_run() {
  std::string_view phase = named_ == 0 ? host_phase : trace_[named_ - 1].phase;
  for (std::size_t stage = named_; stage < trace_.size(); ++stage) {
    if (!trace_[stage].name.empty()) phase = trace_[stage].name;
  }
  end_phase(phase);
}

void TaskRecorder::end_phase(std::string_view phase) {
  end_serial({});
  for (; named_ < trace_.size(); ++named_) trace_[named_].phase = phase;
}

void TaskRecorder::time_stage(std::string_view name, std::uint32_t blocks, bool keeps_memory,
                              FunctionRef<void(TracedStage&)> run_tasks) {
  end_serial({});
  trace_.push_back({.name = name,
                    .blocks = blocks,
                    .keeps_memory = keeps_memory,
                    .starts_threads = !std::exchange(has_threads_, true)});
  is_in_stage_ = true;
  try {
    run_tasks(trace_.back());
  } catch (...) {
    is_in_stage_ = false;
    throw;
  }
  is_in_stage_ = false;
  take_time_away();
  serial_start_ = Clock::now();
}

void TaskRecorder::time_task(std::uint32_t block, FunctionRef<void()> task) {
  TracedTask& traced = trace_.back().tasks.emplace_back(TracedTask{.block = block});
  const Clock::time_point start = Clock::now();
  task();
  traced.seconds = seconds_since(start);
}

void TaskRecorder::time_serial(std::string_view name, FunctionRef<void()> work) {
  end_serial({});
  work();
  end_serial(name);
}

void TaskRecorder::note_bytes(std::size_t bytes, std::size_t shared_bytes) {
  if (!is_in_stage_) return;
  TracedTask& task = trace_.back().tasks.back();
  task.bytes += static_cast<double>(bytes + shared_bytes);
  task.shared_bytes += static_cast<double>(shared_bytes);
}

TaskTrace TaskRecorder::finish() {
  end_phase(host_phase);
  named_ = 0;
  return std::exchange(trace_, {});
}

void TaskRecorder::end_serial(std::string_view name) {
  const double seconds = seconds_since(serial_start_);
  trace_.push_back({.name = name, .tasks = {{.seconds = seconds}}});
  serial_start_ = Clock::now();
}

// One interrupted task would hold up every core of the replay. The thread's clock is slow to read, so it is asked only
// after a span that is long enough to have been interrupted.
double TaskRecorder::seconds_since(Clock::time_point start) {
  constexpr double shortest_interruption = 30e-6;
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return seconds < shortest_interruption ? seconds : seconds - std::clamp(take_time_away(), 0.0, seconds);
}

double TaskRecorder::take_time_away() {
#if defined(CLOCK_THREAD_CPUTIME_ID) && !defined(_WIN32)
  timespec own{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
  const auto running = std::chrono::seconds(own.tv_sec) + std::chrono::nanoseconds(own.tv_nsec);
  const double away = std::chrono::duration<double>(Clock::now().time_since_epoch() - running).count();
  return away - std::exchange(time_away_, away);
#else
  return time_away_;
#endif
}

}  // namespace scree
