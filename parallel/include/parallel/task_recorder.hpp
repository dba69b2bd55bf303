#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "parallel/function_ref.hpp"
#include "scree/task_trace.hpp"

namespace scree {

/// Times a `Team`'s tasks as one thread runs them, and the serial work between them. It counts neither its
/// own work nor, where the system can tell, the time for which the thread was not running.
class TaskRecorder {
 public:
  TaskRecorder();

  void start_run();
  /// Work that no phase has claimed is named after the run's last stage.
  void end_run();
  /// Gives this name to all the work since the last phase ended.
  void end_phase(std::string_view phase);

  /// `run_tasks` calls `time_task` for each task, and may then fill in what they wait for.
  void time_stage(std::string_view name, std::uint32_t blocks, bool keeps_memory,
                  FunctionRef<void(TracedStage&)> run_tasks);
  void time_task(std::uint32_t block, FunctionRef<void()> task);
  /// Work on one thread, which may have stages of its own.
  void time_serial(std::string_view name, FunctionRef<void()> work);
  [[nodiscard]] bool is_in_stage() const { return is_in_stage_; }

  /// Counts towards the task that is running, if any.
  void note_bytes(std::size_t bytes, std::size_t shared_bytes);

  TaskTrace finish();

 private:
  using Clock = std::chrono::steady_clock;

  void end_serial(std::string_view name);
  double seconds_since(Clock::time_point start);
  /// For how long the thread has not run, since the last call.
  double take_time_away();

  TaskTrace trace_;
  std::size_t named_ = 0;  ///< how many stages have their phase
  bool is_in_stage_ = false;
  bool has_threads_ = false;
  double time_away_ = 0;  ///< s: the wall clock less the thread's own
  Clock::time_point serial_start_;
};

}  // namespace scree
