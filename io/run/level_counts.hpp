// What refinement did, in a step and over a run.
#pragma once

#include <array>
#include <cstdint>

#include "run/processes.hpp"

namespace scree::tools {

/// The figures of one step's `StepProfile`, over all processes.
struct LevelCounts {
  std::array<std::uint64_t, deepest_level + 1> bodies{};
  std::uint64_t islands_held_back = 0;
  float deepest_overlap = 0;  ///< as a share of a body's thickness
};

LevelCounts count_levels(const StepProfile& profile, Processes& processes);

/// Over the steps of a run.
struct LevelTotals {
  void add(const LevelCounts& step);

  std::array<std::uint64_t, deepest_level + 1> body_steps{};
  std::uint64_t most_islands_held_back = 0;
  std::uint64_t steps_held_back = 0;  ///< in which any island was
  float deepest_overlap = 0;
};

}  // namespace scree::tools
