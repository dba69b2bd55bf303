#include "parallel/executor.hpp"

#include <algorithm>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace scree {
namespace {

std::size_t core_count() { return static_cast<std::size_t>(tbb::info::default_concurrency()); }

class OwnArenaExecutor final : public Executor {
 public:
  explicit OwnArenaExecutor(std::size_t threads) : threads_(threads) {}

  [[nodiscard]] std::size_t concurrency() const override { return threads_; }

  void start(std::size_t count, Job job) override {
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
    if (pool_) pool_->arena.execute([&] { pool_->group.wait(); });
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
