#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include "parallel/team.hpp"
#include "scree/projection.hpp"

namespace scree {
namespace {

using Timer = std::chrono::steady_clock;

double seconds_since(Timer::time_point start) { return std::chrono::duration<double>(Timer::now() - start).count(); }

double median_of(std::vector<double>& values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Times stages of two blocks, and keeps only those in which each thread took its own.
class TwoThreads {
 public:
  /// The median of what such a stage takes beyond its longer block, and of that block. With `is_own_run`, the helper
  /// thread is called in for each stage.
  struct Times {
    double overhead = 0;
    double block = 0;
  };

  /// Calls work(block, stage).
  template <class Work>
  std::optional<Times> time(bool is_own_run, const Work& work) {
    std::vector<double> overheads;
    std::vector<double> blocks;
    const auto stages = [&] {
      const Timer::time_point first = Timer::now();
      for (std::size_t stage = 0; overheads.size() < enough && seconds_since(first) < most_seconds; ++stage) {
        const Timer::time_point start = Timer::now();
        team_.for_each("measure costs", 2, [&](std::size_t block, std::size_t worker) {
          const Timer::time_point begun = Timer::now();
          work(block, stage);
          blocks_[block] = {seconds_since(begun), worker};
        });
        const double seconds = seconds_since(start);
        if (blocks_[0].worker != 0 || blocks_[1].worker != 1) continue;
        blocks.push_back(std::max(blocks_[0].seconds, blocks_[1].seconds));
        overheads.push_back(seconds - blocks.back());
      }
    };
    is_own_run ? stages() : team_.run(stages);
    if (overheads.size() < enough / 4) return std::nullopt;
    return Times{median_of(overheads), median_of(blocks)};
  }

 private:
  static constexpr std::size_t enough = 400;
  static constexpr double most_seconds = 0.25;

  struct alignas(2 * cache_line) Block {
    double seconds = 0;
    std::size_t worker = 0;
  };

  Team team_{2, std::pmr::get_default_resource()};
  std::array<Block, 2> blocks_{};
};

auto spinning_for(double seconds) {
  return [seconds](std::size_t, std::size_t) {
    for (const Timer::time_point start = Timer::now(); seconds_since(start) < seconds;) {
    }
  };
}

/// The extra time to change a byte that the other thread changed last. Two threads that happen to share a physical core
/// pay none, so this takes the median of several rounds, with a pause in which the system can place them afresh.
std::optional<double> measure_moving(TwoThreads& threads) {
  // About what a tile's batches take, and within any core's own cache.
  constexpr std::size_t bytes = std::size_t{128} << 10U;
  constexpr std::size_t words = bytes / sizeof(std::uint64_t);
  std::vector<std::uint64_t> memory(2 * words);
  const auto changing_halves = [&](std::size_t turn) {
    return [&memory, turn](std::size_t block, std::size_t stage) {
      std::uint64_t* const half = &memory[(block + turn * stage) % 2 * words];
      for (std::size_t word = 0; word < words; word += cache_line / sizeof(std::uint64_t)) ++half[word];
    };
  };
  std::vector<double> costs;
  for (int round = 0; round < 7; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const auto kept = threads.time(false, changing_halves(0));
    const auto swapped = threads.time(false, changing_halves(1));
    if (!kept || !swapped) break;
    costs.push_back(std::max(swapped->block - kept->block, 0.0) / bytes);
  }
  return costs.empty() ? std::nullopt : std::optional(median_of(costs));
}

}  // namespace

std::optional<CoreCosts> measure_core_costs() {
  TwoThreads threads;
  const auto within_run = threads.time(false, spinning_for(2e-6));
  if (!within_run) return std::nullopt;
  const auto moving = measure_moving(threads);
  const auto own_run = threads.time(true, spinning_for(50e-6));
  if (!moving || !own_run) return std::nullopt;
  // A barrier between two cores is one signal each way.
  return CoreCosts{.barrier = std::max(within_run->overhead, CoreCosts{}.barrier),
                   .signal = within_run->overhead / 2,
                   .byte = *moving,
                   .start = std::max(own_run->overhead - within_run->overhead, 0.0),
                   .pair_barrier = within_run->overhead};
}

}  // namespace scree
