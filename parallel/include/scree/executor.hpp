// How a host lends its own threads to a world.
#pragma once

#include <cstddef>

namespace scree {

/// A host's job system. The thread that calls into the world can always finish alone, so jobs need not run at the same
/// time, or before `wait`. One executor serves one call at a time.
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

  /// Arranges for job(0) … job(count - 1) to be called once each. They do not throw. They return only when the step
  /// is over, so `start` must not call them itself. One `wait` follows, even if `start` throws.
  virtual void start(std::size_t count, Job job) = 0;

  /// Returns when no job is running or still to run.
  virtual void wait() noexcept = 0;
};

}  // namespace scree
