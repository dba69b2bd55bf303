#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "parallel/buffer.hpp"
#include "parallel/executor.hpp"
#include "parallel/function_ref.hpp"
#include "parallel/task_recorder.hpp"
#include "parallel/tiling.hpp"

namespace scree {

/// One thread's unbroken work on one stage. Times are in seconds from the start of the run.
struct TaskRecord {
  std::string_view name;
  int thread;
  double start;
  double seconds;
};

/// The threads of one step. The calling thread leads: it runs serial code, and hands out stages of independent blocks
/// to itself and to whichever helper threads have started. `Memory` must be safe to call from all of them.
class Team {
 public:
  using Body = FunctionRef<void(std::size_t block, std::size_t worker)>;

  /// Zero threads means one for each core.
  Team(int threads, Memory* memory);
  Team(Executor& executor, Memory* memory);

  /// Workers are numbered from 0, the leader, to size() - 1.
  [[nodiscard]] std::size_t size() const { return workers_.size(); }

  /// Calls `leader` on this thread. Helpers start at its first stage of several blocks and leave when it returns.
  /// Meanwhile every thread rounds to nearest, keeps denormals and does not trap.
  void run(FunctionRef<void()> leader);

  /// Calls body(block, worker) for each block below `count`, and returns when all are done. If one throws, others may
  /// be skipped and the exception comes out here. Only the leader may call this; outside `run` it is a run of its own.
  /// `name` must outlive the trace.
  void for_each(std::string_view name, std::size_t count, Body body) { run_stage(name, count, body, false); }

  /// Calls body(tile, worker) for each tile. A tile's memory stays with one worker from stage to stage.
  template <class TileBody>
  void for_tiles(std::string_view name, const Tiling& tiles, const TileBody& body) {
    const auto visit = [&](std::size_t block, std::size_t worker) {
      const auto tile = static_cast<std::uint32_t>(block);
      note_bytes((tiles.end(tile) - tiles.begin(tile)) * cache_line);
      body(tile, worker);
    };
    run_stage(name, tiles.count(), visit, true);
  }

  /// Calls body(begin, end) for the tiles of this many bodies.
  template <class RangeBody>
  void for_bodies(std::string_view name, std::uint32_t count, const RangeBody& body) {
    const Tiling tiles = tiles_for(count);
    for_tiles(name, tiles, [&](std::uint32_t tile, std::size_t) { body(tiles.begin(tile), tiles.end(tile)); });
  }

  /// Calls body(begin, end, worker) for each run of `grain` indices below `count`. `bytes_each` is for the recorder.
  template <class RangeBody>
  void for_ranges(std::string_view name, std::size_t count, std::size_t grain, const RangeBody& body,
                  std::size_t bytes_each = cache_line) {
    for_each(name, (count + grain - 1) / grain, [&](std::size_t block, std::size_t worker) {
      const std::size_t end = std::min(count, (block + 1) * grain);
      note_bytes((end - block * grain) * bytes_each);
      body(block * grain, end, worker);
    });
  }

  /// The wall time that the last run spent in stages of more than one block, whatever the number of threads.
  [[nodiscard]] double parallel_seconds() const { return parallel_seconds_; }

  void set_tracing(bool tracing) { tracing_ = tracing; }
  /// The last run's tasks, by thread and then by time. Empty unless it was traced.
  [[nodiscard]] std::span<const TaskRecord> tasks() const { return tasks_; }

  /// While there is a recorder, the leader works alone and times each task.
  void set_recorder(std::shared_ptr<TaskRecorder> recorder) { recorder_ = std::move(recorder); }
  /// Null also within a stage that is being recorded.
  [[nodiscard]] TaskRecorder* recorder() const {
    return recorder_ != nullptr && !recorder_->is_in_stage() ? recorder_.get() : nullptr;
  }
  [[nodiscard]] bool is_recorded() const { return recorder_ != nullptr; }
  /// A task says how much more memory it works on: its own, and that which comes from the tasks that it waits for.
  void note_bytes(std::size_t own, std::size_t shared = 0) const {
    if (is_recorded()) recorder_->note_bytes(own, shared);
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Stage;

  // Against false sharing. It is two cache lines, because x86 fetches them in pairs.
  static constexpr std::size_t apart = 2 * cache_line;

  struct alignas(apart) Worker {
    /// Which blocks of this worker's share are taken: see Claims.
    std::atomic<std::uint64_t> claims{0};
  };

  Team(std::shared_ptr<Executor> owned, Executor* borrowed, Memory* memory);

  void run_stage(std::string_view name, std::size_t count, Body body, bool keeps_memory);
  void record_stage(std::string_view name, std::size_t count, Body body, bool keeps_memory) const;
  bool borrow_executor();
  void start_helpers();
  void dismiss_helpers() noexcept;
  void help(std::size_t worker) noexcept;
  void lead_stage(std::string_view name, std::size_t first, std::uint32_t count, const Body& body);
  void take_part(Stage stage, std::size_t worker) noexcept;
  void drain_share(Stage stage, std::size_t owner, std::size_t worker) noexcept;
  std::optional<std::uint32_t> claim(Stage stage, std::size_t owner, bool from_front) noexcept;
  template <class Work>
  void attempt(const Work& work) noexcept;
  void record(std::string_view name, std::size_t worker, Clock::time_point start);

  std::shared_ptr<Executor> own_executor_;
  Executor& executor_;
  std::pmr::vector<Worker> workers_;
  std::pmr::vector<Buffer<TaskRecord>> traces_;
  Clock::time_point run_start_;
  bool tracing_ = false;
  std::shared_ptr<TaskRecorder> recorder_;

  // The current stage, which the leader publishes. Only a worker that holds one of its blocks may read the rest.
  alignas(apart) std::atomic<std::uint64_t> stage_{0};
  std::optional<Body> body_;
  std::size_t first_block_ = 0;
  std::string_view name_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;

  alignas(apart) std::atomic<std::uint64_t> blocks_done_{0};

  // Used only by the leader.
  alignas(apart) std::uint64_t blocks_given_ = 0;
  std::uint32_t stage_number_ = 0;
  bool running_ = false;
  bool has_executor_ = false;
  bool helpers_started_ = false;
  double parallel_seconds_ = 0;
  Buffer<TaskRecord> tasks_;
};

}  // namespace scree
