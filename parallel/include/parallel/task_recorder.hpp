#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "parallel/function_ref.hpp"
#include "scree/task_trace.hpp"

namespace scree {

/// Times a `Team`'s tasks as one thread runs them, and the serial work between them. Its own work is not counted.
class TaskRecorder {
 public:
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

  TaskTrace trace_;
  std::size_t named_ = 0;  ///< how many stages have their phase
  bool is_in_stage_ = false;
  bool has_threads_ = false;
  Clock::time_point serial_start_ = Clock::now();
};

}  // namespace scree
