#include "run/level_counts.hpp"

#include <algorithm>

namespace scree::tools {

LevelCounts count_levels(const StepProfile& profile, Processes& processes) {
  std::array<double, deepest_level + 2> sums{};
  std::ranges::copy(profile.bodies_by_level, sums.begin());
  sums.back() = static_cast<double>(profile.islands_held_back);
  processes.sum(sums);

  LevelCounts counts{.islands_held_back = static_cast<std::uint64_t>(sums.back()),
                     .deepest_overlap = processes.largest_magnitude(profile.deepest_overlap)};
  for (std::size_t level = 0; level < counts.bodies.size(); ++level)
    counts.bodies[level] = static_cast<std::uint64_t>(sums[level]);
  return counts;
}

void LevelTotals::add(const LevelCounts& step) {
  for (std::size_t level = 0; level < body_steps.size(); ++level) body_steps[level] += step.bodies[level];
  most_islands_held_back = std::max(most_islands_held_back, step.islands_held_back);
  steps_held_back += step.islands_held_back != 0 ? 1 : 0;
  deepest_overlap = std::max(deepest_overlap, step.deepest_overlap);
}

}  // namespace scree::tools
