// How a host lends its own threads to a world.
#pragma once

#include <atomic>
#include <cstddef>

namespace scree {

/// A host's job system. The thread that calls into the world can always finish alone, so jobs need not run at the same
/// time, or before `wait`. Any number of worlds may share one executor. It is lent to one call at a time, from `start`
/// to `wait`, and meanwhile other worlds run on their calling threads alone.
class Executor {
 public:
  /// A plain value, which may be copied until `wait` returns.
  struct Job {
    void (*function)(void* context, std::size_t index) = nullptr;
    void* context = nullptr;

    void operator()(std::size_t index) const { function(context, index); }
  };

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// How many threads to plan for, the caller included. It is read once, when the world is made.
  [[nodiscard]] virtual std::size_t concurrency() const = 0;

  /// Arranges for job(0) … job(count - 1) to be called at most once each. They do not throw. One keeps its thread until
  /// the step is over, or returns at once if that thread is already at work in a world. One `wait` follows, even if
  /// `start` throws.
  virtual void start(std::size_t count, Job job) = 0;

  /// Returns when no job is running or still to run. Those that have not begun may be dropped.
  virtual void wait() noexcept = 0;

 private:
  friend class Team;
  std::atomic<bool> lent_{false};
};

}  // namespace scree
