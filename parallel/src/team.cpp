#include "parallel/team.hpp"

#include <new>
#include <utility>

#include "parallel/backoff.hpp"
#include "parallel/float_mode.hpp"
#include "parallel/shares.hpp"

namespace scree {
namespace {

/// A trace with a gap in it is better than a step that stops half way.
template <class Work>
void if_memory_allows(const Work& work) try {
  work();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
}

// A user's callback may wait in the host's job system, which may hand the thread a helper's job meanwhile. That job
// would wait for the end of a run that is waiting for the callback.
thread_local bool is_at_work = false;

template <class Time>
double seconds_between(Time start, Time end) {
  return std::chrono::duration<double>(end - start).count();
}

constexpr std::size_t most_workers = 4096;
constexpr int block_bits = 20;
constexpr std::uint32_t most_blocks = (1U << block_bits) - 1;
constexpr std::uint32_t last_stage_number = (1U << (64 - 2 * block_bits)) - 1;
constexpr std::uint64_t dismissal = ~std::uint64_t{0};

// How many blocks have been claimed from each end of one worker's share. Counts from an earlier stage read as zero, so
// the leader opens a stage with one write, however many workers there are.
struct Claims {
  std::uint32_t stage_number;
  std::uint32_t front;
  std::uint32_t back;

  static Claims unpack(std::uint64_t word) {
    return {static_cast<std::uint32_t>(word >> (2 * block_bits)),
            static_cast<std::uint32_t>(word >> block_bits) & most_blocks,
            static_cast<std::uint32_t>(word) & most_blocks};
  }
  [[nodiscard]] std::uint64_t pack() const {
    return std::uint64_t{stage_number} << (2 * block_bits) | std::uint64_t{front} << block_bits | back;
  }
};

}  // namespace

struct Team::Stage {
  std::uint32_t number;
  std::uint32_t count;

  static Stage unpack(std::uint64_t word) {
    return {static_cast<std::uint32_t>(word >> 32), static_cast<std::uint32_t>(word)};
  }
  [[nodiscard]] std::uint64_t pack() const { return std::uint64_t{number} << 32 | count; }
};

Team::Team(int threads, Memory* memory) : Team(make_tbb_executor(threads, memory), nullptr, memory) {}

Team::Team(Executor& executor, Memory* memory) : Team(nullptr, &executor, memory) {}

Team::Team(std::shared_ptr<Executor> owned, Executor* borrowed, Memory* memory)
    : own_executor_(std::move(owned)),
      executor_(borrowed != nullptr ? *borrowed : *own_executor_),
      workers_(std::clamp<std::size_t>(executor_.concurrency(), 1, most_workers), memory),
      traces_(memory),
      tasks_(memory) {
  traces_.reserve(size());
  while (traces_.size() < size()) traces_.emplace_back(memory);
}

void Team::run(FunctionRef<void()> leader) {
  if (running_) {
    leader();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return;
  }
  const StandardFloatMode mode;
  tasks_.clear();
  for (Buffer<TaskRecord>& trace : traces_) trace.clear();
  parallel_seconds_ = 0;
  run_start_ = Clock::now();
  if (is_recorded()) recorder_->start_run();

  const bool was_at_work = std::exchange(is_at_work, true);
  running_ = true;
  try {
    leader();
  } catch (...) {
    failure_ = std::current_exception();
  }
  running_ = false;
  is_at_work = was_at_work;
  dismiss_helpers();
  if (std::exchange(has_executor_, false)) executor_.lent_.store(false, std::memory_order_release);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (is_recorded()) recorder_->end_run();
  for (const Buffer<TaskRecord>& trace : traces_) if_memory_allows([&] { tasks_.append(trace); });
}

void Team::run_stage(std::string_view name, std::size_t count, Body body, bool keeps_memory) {
  if (count == 0) return;
  if (!running_) return run([&] { run_stage(name, count, body, keeps_memory); });
  if (is_recorded()) return record_stage(name, count, body, keeps_memory);
  if (count == 1 && !tracing_) return body(0, 0);

  const Clock::time_point start = Clock::now();
  if (count == 1 || size() == 1 || !borrow_executor()) {
    for (std::size_t block = 0; block < count; ++block) body(block, 0);
    if (tracing_) record(name, 0, start);
  } else {
    for (std::size_t first = 0; first < count; first += most_blocks) {
      lead_stage(name, first, static_cast<std::uint32_t>(std::min<std::size_t>(count - first, most_blocks)), body);
    }
  }
  if (count > 1) parallel_seconds_ += seconds_between(start, Clock::now());
}

void Team::record_stage(std::string_view name, std::size_t count, Body body, bool keeps_memory) const {
  const auto blocks = static_cast<std::uint32_t>(count);
  if (recorder_->is_in_stage()) {
    for (std::size_t block = 0; block < count; ++block) body(block, 0);
  } else if (count == 1) {
    recorder_->time_serial(name, [&] { body(0, 0); });
  } else {
    recorder_->time_stage(name, blocks, keeps_memory, [&](TracedStage&) {
      for (std::uint32_t block = 0; block < blocks; ++block) recorder_->time_task(block, [&] { body(block, 0); });
    });
  }
}

bool Team::borrow_executor() {
  has_executor_ = has_executor_ || !executor_.lent_.exchange(true, std::memory_order_acquire);
  return has_executor_;
}

void Team::start_helpers() {
  for (Worker& worker : workers_) worker.claims.store(0, std::memory_order_relaxed);
  stage_.store(0, std::memory_order_relaxed);
  stage_number_ = 0;
  helpers_started_ = true;
  try {
    executor_.start(size() - 1,
                    {[](void* team, std::size_t index) { static_cast<Team*>(team)->help(index + 1); }, this});
  } catch (...) {
    // The leader may be half way through moving the bodies, and can finish alone. The exception waits for the end of
    // the innermost run.
    failure_ = std::current_exception();
  }
}

void Team::dismiss_helpers() noexcept {
  if (!std::exchange(helpers_started_, false)) return;
  stage_.store(dismissal, std::memory_order_release);
  executor_.wait();
}

void Team::help(std::size_t worker) noexcept {
  if (std::exchange(is_at_work, true)) return;
  const StandardFloatMode mode;
  std::uint64_t seen = 0;
  while (true) {
    Backoff backoff;
    while (stage_.load(std::memory_order_relaxed) == seen) backoff.pause();
    seen = stage_.load(std::memory_order_acquire);
    if (seen == dismissal) break;
    take_part(Stage::unpack(seen), worker);
  }
  is_at_work = false;
}

void Team::lead_stage(std::string_view name, std::size_t first, std::uint32_t count, const Body& body) {
  if (stage_number_ == last_stage_number) dismiss_helpers();
  if (!helpers_started_) start_helpers();

  const Stage stage{++stage_number_, count};
  blocks_given_ += count;
  name_ = name;
  first_block_ = first;
  body_ = body;
  stage_.store(stage.pack(), std::memory_order_release);

  take_part(stage, 0);
  Backoff backoff;
  while (blocks_done_.load(std::memory_order_acquire) != blocks_given_) backoff.pause();

  if (failed_.load(std::memory_order_relaxed)) {
    failed_.store(false, std::memory_order_relaxed);
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void Team::take_part(Stage stage, std::size_t worker) noexcept {
  const auto is_over = [&] {
    return worker == 0 ? blocks_done_.load(std::memory_order_relaxed) == blocks_given_
                       : stage_.load(std::memory_order_relaxed) != stage.pack();
  };
  const Shares shares(stage.count, size());
  if (worker >= shares.count()) return;
  for (std::uint32_t visit = 0; visit < shares.count(); ++visit) {
    drain_share(stage, shares.visited_by(static_cast<std::uint32_t>(worker), visit), worker);
    if (is_over()) return;
  }
}

void Team::drain_share(Stage stage, std::size_t owner, std::size_t worker) noexcept {
  // The owner takes from the front and others steal from the back, so most blocks stay in the same cache stage after
  // stage.
  const auto next = [&] { return claim(stage, owner, owner == worker); };
  std::optional<std::uint32_t> block = next();
  if (!block) return;

  const Clock::time_point start = tracing_ ? Clock::now() : Clock::time_point{};
  std::uint64_t done = 0;
  for (; block; block = next(), ++done) attempt([&] { (*body_)(first_block_ + *block, worker); });
  if (tracing_) record(name_, worker, start);
  blocks_done_.fetch_add(done, std::memory_order_release);
}

std::optional<std::uint32_t> Team::claim(Stage stage, std::size_t owner, bool from_front) noexcept {
  const Shares shares(stage.count, size());
  const std::uint32_t begin = shares.begin(static_cast<std::uint32_t>(owner));
  const std::uint32_t length = shares.end(static_cast<std::uint32_t>(owner)) - begin;

  // A worker that slept past the end of `stage` finds each of its shares used up or renumbered.
  std::atomic<std::uint64_t>& word = workers_[owner].claims;
  std::uint64_t found = word.load(std::memory_order_relaxed);
  while (true) {
    Claims claims = Claims::unpack(found);
    if (claims.stage_number < stage.number) claims = {stage.number, 0, 0};
    if (claims.stage_number > stage.number || claims.front + claims.back == length) return std::nullopt;
    const std::uint32_t block = from_front ? begin + claims.front++ : begin + length - ++claims.back;
    if (word.compare_exchange_weak(found, claims.pack(), std::memory_order_relaxed)) return block;
  }
}

template <class Work>
void Team::attempt(const Work& work) noexcept {
  if (failed_.load(std::memory_order_relaxed)) return;
  try {
    work();
  } catch (...) {
    if (!failed_.exchange(true, std::memory_order_relaxed)) failure_ = std::current_exception();
  }
}

void Team::record(std::string_view name, std::size_t worker, Clock::time_point start) {
  if_memory_allows([&] {
    traces_[worker].push_back(
        {name, static_cast<int>(worker), seconds_between(run_start_, start), seconds_between(start, Clock::now())});
  });
}

}  // namespace scree
