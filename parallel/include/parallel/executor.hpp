#pragma once

#include <cstddef>
#include <memory>

#include "parallel/function_ref.hpp"

namespace scree {

/// Lends threads to a Team. It need not run jobs at the same time, or before `wait`.
class Executor {
 public:
  using Job = FunctionRef<void(std::size_t index)>;

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// How many threads to plan for, the caller included.
  [[nodiscard]] virtual std::size_t concurrency() const = 0;

  /// Arranges for job(0) … job(count - 1) to be called once each. They do not throw. They return only when the step
  /// is over, so `start` must not call them itself. One `wait` follows, even if `start` throws.
  virtual void start(std::size_t count, Job job) = 0;

  /// Returns when no job is running or still to run.
  virtual void wait() noexcept = 0;
};

/// Runs jobs in a oneTBB arena of its own, made at the first `start`. Zero threads means one for each core.
std::unique_ptr<Executor> make_tbb_executor(int threads);

}  // namespace scree
