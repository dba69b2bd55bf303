// Runs one scene on several engines at once, in turns, so that a drift in the machine's speed touches all alike.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine.hpp"

namespace scree::tools::bench {

/// One engine on one number of threads.
struct Entrant {
  const EngineKind* engine = nullptr;
  int threads = 1;
  std::vector<double> step_ms;    ///< the mean of each repeat
  std::vector<Finding> findings;  ///< of the first repeat that failed, else of the last
};

struct Race {
  std::string scene;
  std::size_t bodies = 0;
  std::vector<Entrant> entrants;
};

/// Scree alone takes any settling steps, and every engine starts from its poses. Engines that are not set up for the
/// workload sit out. Scree's findings are held to Jolt's, where they ask for that.
Race run_race(std::string scene, Workload workload, std::span<const EngineKind> engines,
              std::span<const int> thread_counts, int repeats);

}  // namespace scree::tools::bench
