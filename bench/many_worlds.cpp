// worlds/1000/WAY: a host steps a thousand small worlds in one parallel loop, as a server or a trainer would.
#include <benchmark/benchmark.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include <vector>

#include "bench/study/counting_memory.hpp"
#include "scree/stepping.hpp"
#include "scree/tbb_executor.hpp"
#include "scree/world.hpp"

namespace scree::tools::bench {
namespace {

constexpr std::size_t world_count = 1000;

/// Where a world would find helpers, if it had the work for them.
enum class Helpers : std::uint8_t { None, OwnArena, HostArena };

/// A pyramid of 55 cubes, which never sleeps.
World small_world(const WorldSettings& settings) {
  constexpr int rows = 10;
  World world(settings);
  world.add_body({.shape = world.add_shape(Plane{}), .motion = Motion::Static});
  const ShapeId cube = world.add_shape(Box{});
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < rows - row; ++i)
      world.add_body({.shape = cube, .position = {1.05 * (i + row / 2.0), row + 0.5, 0}});
  }
  return world;
}

void time_worlds(benchmark::State& state, Helpers helpers, bool in_one_call = false) {
  tbb::task_arena arena(static_cast<int>(state.range(0)));
  TbbExecutor executor(arena);
  CountingMemory memory;
  std::vector<World> worlds;
  while (worlds.size() < world_count) {
    worlds.push_back(small_world({.sleep = false,
                                  .threads = helpers == Helpers::None ? 1 : 0,
                                  .memory = &memory,
                                  .executor = helpers == Helpers::HostArena ? &executor : nullptr}));
  }
  std::vector<World*> pointers(world_count);
  for (std::size_t i = 0; i < world_count; ++i) pointers[i] = &worlds[i];
  const auto step_all = [&] {
    if (in_one_call) return step_worlds(pointers, 1.0F / 60, {.threads = static_cast<int>(state.range(0))});
    arena.execute(
        [&] { tbb::parallel_for(std::size_t{0}, world_count, [&](std::size_t i) { worlds[i].step(1.0F / 60); }); });
  };
  for (int settling = 0; settling < 10; ++settling) step_all();
  for ([[maybe_unused]] auto iteration : state) step_all();

  if (worlds.front().state_hash() != worlds.back().state_hash()) state.SkipWithError("equal worlds came to differ");
  state.counters["world_steps"] = {world_count, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["bytes_per_world"] = static_cast<double>(memory.peak_bytes()) / world_count;
}

void on_one_core_and_all(benchmark::internal::Benchmark* cases) {
  cases->ArgName("threads")->Arg(1)->Iterations(100)->UseRealTime()->Unit(benchmark::kMillisecond);
  if (const int cores = tbb::info::default_concurrency(); cores > 1) cases->Arg(cores);
}

BENCHMARK_CAPTURE(time_worlds, , Helpers::None)->Name("worlds/1000/one_thread_each")->Apply(on_one_core_and_all);
BENCHMARK_CAPTURE(time_worlds, , Helpers::OwnArena)->Name("worlds/1000/defaults")->Apply(on_one_core_and_all);
BENCHMARK_CAPTURE(time_worlds, , Helpers::HostArena)->Name("worlds/1000/host_arena")->Apply(on_one_core_and_all);
BENCHMARK_CAPTURE(time_worlds, , Helpers::None, true)->Name("worlds/1000/step_worlds")->Apply(on_one_core_and_all);

}  // namespace
}  // namespace scree::tools::bench
