#include "bench/study/projecting.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <thread>

#include "run/stopwatch.hpp"

namespace scree::tools::bench {
namespace {

/// Bytes a second that all the cores together read and write back, in arrays too large for the caches.
double measure_bandwidth(const Machine& machine) {
  constexpr std::size_t megabyte = std::size_t{1} << 20U;
  const auto cores = static_cast<std::size_t>(machine.usable_cores());
  const std::size_t wanted = std::max(256 * megabyte, cores * 32 * megabyte);
  const std::size_t bytes = std::min<std::uint64_t>(wanted, machine.memory_bytes.value_or(4 * wanted) / 4) / cores;
  std::vector<std::vector<std::uint64_t>> arrays(cores);
  double shortest = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 4; ++round) {
    const double seconds = seconds_of([&] {
      std::vector<std::jthread> threads;
      threads.reserve(cores);
      for (std::vector<std::uint64_t>& array : arrays) {
        threads.emplace_back([&array, bytes] {
          array.resize(bytes / sizeof(std::uint64_t));
          for (std::uint64_t& word : array) ++word;
        });
      }
    });
    shortest = std::min(shortest, seconds);
  }
  return static_cast<double>(bytes * cores) / shortest;
}

}  // namespace

ProjectionBasis measure_basis(const ProjectionRequest& request, const Machine& machine) {
  constexpr CoreCosts typical{.signal = 0.2e-6, .byte = 2e-11, .start = 2e-6};
  const std::optional<CoreCosts> measured = measure_core_costs();
  ProjectionBasis basis{measured.value_or(typical), measured.has_value(),
                        request.bandwidth ? *request.bandwidth : measure_bandwidth(machine)};
  if (request.barrier) basis.costs.pair_barrier = basis.costs.barrier = *request.barrier;
  if (request.has_bandwidth) basis.costs.bandwidth = basis.bandwidth;
  return basis;
}

Projected project(Workload workload, Isa isa, const ProjectionRequest& request, const CoreCosts& costs) {
  const std::int64_t steps = workload.scene.steps;
  Simulation simulation(std::move(workload), {.threads = 1, .isa = isa});
  Projector projector(request.cores, costs);
  for (std::int64_t step = 0; step < steps; ++step) projector.add(simulation.traced_step());
  Projected projected{projector.projections()};
  projected.conclusion = conclusion(projected.projections, request.budget);
  std::erase_if(projected.projections,
                [&](const Projection& each) { return std::ranges::count(request.cores, each.cores) == 0; });
  return projected;
}

}  // namespace scree::tools::bench
