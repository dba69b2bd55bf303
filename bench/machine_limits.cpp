#include "machine_limits.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#ifdef __x86_64__
#define SCREE_ON_WIDEST_LANES gnu::target("avx2")
#else
#define SCREE_ON_WIDEST_LANES
#endif

namespace scree::tools::bench {
namespace {

#ifdef __x86_64__
constexpr std::size_t lanes = 8;
bool has_lanes() { return __builtin_cpu_supports("avx2"); }
#else
constexpr std::size_t lanes = 4;
bool has_lanes() { return true; }
#endif

using Register = float __attribute__((vector_size(lanes * sizeof(float))));

/// One cache line.
struct alignas(64) Line {
  std::array<Register, 64 / sizeof(Register)> registers{};
};

/// A product and a sum each. Fourteen chains hide the latency of every port, and still fit in the
/// registers.
constexpr std::size_t chain_pairs = 7;
constexpr int rounds = 100'000;

/// No product feeds a sum, so none can be fused.
template <std::size_t... Chain>
[[gnu::noinline, SCREE_ON_WIDEST_LANES]] float multiply_and_add(float one, std::index_sequence<Chain...> /*chains*/) {
  const Register factor = Register{} + one;
  std::array<Register, chain_pairs> products{(factor * float{Chain + 2})...};
  std::array<Register, chain_pairs> sums = products;
  for (int round = 0; round < rounds; ++round) ((products[Chain] *= factor, sums[Chain] += factor), ...);
  const Register all = ((products[Chain] + sums[Chain]) + ...);
  float total = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) total += all[lane];
  return total;
}

[[gnu::noinline, SCREE_ON_WIDEST_LANES]] void add_one_to_all(std::span<Line> lines) {
  for (Line& line : lines) {
    for (Register& values : line.registers) values += 1.0F;
  }
}

void time_arithmetic(benchmark::State& state) {
  if (!has_lanes()) return state.SkipWithError("this CPU has no AVX2");
  float one = 1;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(&one);  // so that the compiler must read it, and cannot drop the products
    float total = multiply_and_add(one, std::make_index_sequence<chain_pairs>{});
    benchmark::DoNotOptimize(total);
  }
  state.counters["operations"] = {2.0 * chain_pairs * lanes * rounds, benchmark::Counter::kIsIterationInvariantRate};
}

void time_bandwidth(benchmark::State& state, std::size_t bytes) {
  if (!has_lanes()) return state.SkipWithError("this CPU has no AVX2");
  std::vector<Line> lines(bytes / sizeof(Line));
  for ([[maybe_unused]] auto iteration : state) {
    add_one_to_all(lines);
    benchmark::DoNotOptimize(lines.data());
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
  state.counters["working_set"] = {static_cast<double>(bytes), benchmark::Counter::kDefaults,
                                   benchmark::Counter::kIs1024};
}

/// Zero if the machine does not say.
std::size_t cache_bytes(int level) {
  for (const benchmark::CPUInfo::CacheInfo& cache : benchmark::CPUInfo::Get().caches) {
    if (cache.level == level) return static_cast<std::size_t>(cache.size);
  }
  return 0;
}

}  // namespace

void add_machine_cases(std::span<const int> thread_counts) {
  benchmark::RegisterBenchmark("machine/arithmetic", time_arithmetic)->UseRealTime();
  constexpr std::size_t least_dram_bytes = std::size_t{512} << 20;
  const std::size_t l2 = cache_bytes(2);
  const std::size_t l3 = cache_bytes(3);
  for (const int threads : thread_counts) {
    // Each thread has its own L2, and a share of the rest. A virtual machine has far less of L3 than it is told.
    const auto share = [&](std::size_t bytes) { return bytes / static_cast<std::size_t>(threads); };
    for (const auto& [level, bytes] : {std::pair{"L2", l2 / 2}, std::pair{"L3", std::min(4 * l2, share(l3 / 2))},
                                       std::pair{"DRAM", share(std::max(4 * l3, least_dram_bytes))}}) {
      if (bytes == 0) continue;
      const std::string name = std::string("machine/bandwidth/") + level;
      benchmark::RegisterBenchmark(name.c_str(), time_bandwidth, bytes)->Threads(threads)->UseRealTime();
    }
  }
}

}  // namespace scree::tools::bench
