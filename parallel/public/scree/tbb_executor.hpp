// Running a world in the host's oneTBB arena. This header alone needs oneTBB, and scree.hpp leaves it out.
#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>

#include "scree/executor.hpp"

namespace scree {

/// Takes helpers from an arena, which must outlive it. The thread that calls the world may be in that arena or not. It
/// never waits for a place there, and never takes up one of the host's tasks.
class TbbExecutor final : public Executor {
 public:
  explicit TbbExecutor(tbb::task_arena& arena) : arena_(arena) {}

  [[nodiscard]] std::size_t concurrency() const override {
    return std::min(static_cast<std::size_t>(arena_.max_concurrency()),
                    tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  }

  void start(std::size_t count, Job job) override {
    const std::lock_guard lock(board_->mutex);
    board_->job = job;
    board_->next = 0;
    board_->count = count;
    for (; board_->queued < count; ++board_->queued) arena_.enqueue([board = board_] { board->serve(); });
  }

  void wait() noexcept override {
    {
      const std::lock_guard lock(board_->mutex);
      board_->count = board_->next;
    }
    while (board_->running != 0) std::this_thread::yield();
  }

 private:
  /// A wait in oneTBB would run the host's tasks, so the tasks are never waited for. A queued task runs whichever job
  /// is pending when it starts, even one of a later step, so tasks do not pile up in a busy arena.
  struct Board {
    void serve() {
      std::unique_lock lock(mutex);
      --queued;
      if (next == count) return;
      const std::size_t index = next++;
      ++running;
      lock.unlock();
      job(index);
      --running;
    }

    std::mutex mutex;
    Job job;
    std::size_t next = 0;
    std::size_t count = 0;
    std::size_t queued = 0;
    std::atomic<std::size_t> running{0};
  };

  tbb::task_arena& arena_;
  std::shared_ptr<Board> board_ = std::make_shared<Board>();
};

}  // namespace scree
