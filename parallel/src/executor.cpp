#include "parallel/executor.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "parallel/cpu_quota.hpp"

#if !defined(_WIN32) && __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace scree {
namespace {

std::size_t core_count() {
  return static_cast<std::size_t>(cores_within(tbb::info::default_concurrency(), cpu_quota()));
}

/// oneTBB does not survive a fork: the child has none of its threads, and any lock that one held stays locked. So it
/// belongs to the first process that asks.
bool owns_tbb() {
#if !defined(_WIN32) && __has_include(<unistd.h>)
  static constinit std::atomic<pid_t> owner = 0;
  const pid_t self = getpid();
  pid_t first = owner;
  return (first == 0 && owner.compare_exchange_strong(first, self)) || first == self;
#else
  return true;
#endif
}

class OwnArenaExecutor final : public Executor {
 public:
  explicit OwnArenaExecutor(std::size_t threads) : threads_(threads) {}
  ~OwnArenaExecutor() override {
    if (pool_ && !owns_tbb()) std::construct_at(&pool_);  // forgets it, since destroying it would take oneTBB's locks
  }

  [[nodiscard]] std::size_t concurrency() const override { return threads_; }

  void start(std::size_t count, Job job) override {
    if (!owns_tbb()) return;  // The caller can finish alone.
    if (!pool_) {
      // oneTBB prints a warning if an arena asks for more threads than the process may have. Jobs that find no thread
      // run at `wait`, and have nothing left to do.
      const std::size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
      pool_.emplace(static_cast<int>(std::min(threads_, allowed)));
    }
    pool_->arena.execute([&] {
      for (std::size_t index = 0; index < count; ++index) pool_->group.run([job, index] { job(index); });
    });
  }

  // Inside our arena the waiting thread cannot pick up one of the host's tasks.
  void wait() noexcept override {
    if (pool_ && owns_tbb()) pool_->arena.execute([&] { pool_->group.wait(); });
  }

 private:
  struct Pool {
    explicit Pool(int threads) : arena(threads) { arena.initialize(); }
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    // A task group throws from its destructor only if it was never waited for.
    ~Pool() noexcept {}  // NOLINT(modernize-use-equals-default)

    tbb::task_arena arena;
    // Cancelling the host's task must not cancel ours.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::task_group group{context};
  };

  std::size_t threads_;
  std::optional<Pool> pool_;
};

}  // namespace

std::shared_ptr<Executor> make_tbb_executor(int threads, std::pmr::memory_resource* memory) {
  return std::allocate_shared<OwnArenaExecutor>(std::pmr::polymorphic_allocator<>(memory),
                                                threads > 0 ? static_cast<std::size_t>(threads) : core_count());
}

}  // namespace scree
