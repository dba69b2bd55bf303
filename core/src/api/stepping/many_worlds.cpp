// Stepping many worlds at once, each as one task.
#include <algorithm>
#include <functional>
#include <numeric>

#include "api/world/access.hpp"
#include "parallel/float_mode.hpp"
#include "scree/stepping.hpp"

namespace scree {
namespace {

void check_distinct(std::span<World* const> worlds) {
  const auto name = [](std::size_t i) { return "worlds[" + std::to_string(i) + "]"; };
  std::vector<std::size_t> order(worlds.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto world_at = [&](std::size_t i) { return worlds[i]; };
  std::ranges::stable_sort(order, {}, world_at);
  if (const auto null = std::ranges::find(order, nullptr, world_at); null != order.end())
    check::fail(name(*null), "must not be null");
  if (const auto twice = std::ranges::adjacent_find(order, {}, world_at); twice != order.end())
    check::fail(name(twice[1]), "is the same world as " + name(twice[0]));
}

Team team_for(const StepOptions& options, std::size_t worlds) {
  Memory* const memory = std::pmr::get_default_resource();
  if (options.executor != nullptr) return {*options.executor, memory};
  // Finding a container's quota reads files, which would take longer than the step of a small world.
  static const std::size_t cores = make_tbb_executor(0, std::pmr::new_delete_resource())->concurrency();
  // Threads that get no world are left for the worlds' own steps.
  const std::size_t threads = options.threads > 0 ? static_cast<std::size_t>(options.threads) : cores;
  return {static_cast<int>(std::clamp<std::size_t>(worlds, 1, threads)), memory};
}

}  // namespace

void step_worlds(std::span<World* const> worlds, float dt, const StepOptions& options,
                 std::span<std::exception_ptr> failures) {
  const FloatGuard guard;
  check_step(dt, options.substeps);
  check::between("threads", options.threads, 0, 4096);
  if (!failures.empty()) check_same_count("failures", failures.size(), worlds.size(), "worlds");
  check_distinct(worlds);

  std::vector<std::exception_ptr> unasked(failures.empty() ? worlds.size() : 0);
  if (failures.empty()) failures = unasked;
  team_for(options, worlds.size()).for_each("step worlds", worlds.size(), [&](std::size_t i, std::size_t) {
    try {
      failures[i] = nullptr;
      worlds[i]->step(dt, options.substeps);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : unasked) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace scree
