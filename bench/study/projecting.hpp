// The runs and measurements behind `scree bench --project`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/scenes/workload.hpp"
#include "bench/study/results.hpp"

namespace scree::tools::bench {

struct ProjectionRequest {
  std::vector<int> cores;           ///< empty for no projection
  std::optional<double> budget;     ///< s
  std::optional<double> barrier;    ///< s
  bool has_bandwidth = false;       ///< whether memory bandwidth limits the projection
  std::optional<double> bandwidth;  ///< bytes/s; this machine's if not given
};

/// Measures what the request does not give.
ProjectionBasis measure_basis(const ProjectionRequest& request, const Machine& machine);

struct Projected {
  std::vector<Projection> projections;  ///< for the request's cores, ascending
  std::string conclusion;
};

/// Runs the workload on one thread, and replays each step.
Projected project(Workload workload, Isa isa, const ProjectionRequest& request, const CoreCosts& costs);

}  // namespace scree::tools::bench
