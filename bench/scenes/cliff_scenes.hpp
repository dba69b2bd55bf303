// Scenes in which engines tend to fall off a cliff. Each differs from a plain scene in one way.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

Workload layer(std::size_t bodies);
Workload column(std::size_t bodies);
Workload mixed_sizes(std::size_t bodies);
Workload flung(std::size_t bodies);
Workload turned_spheres(std::size_t bodies);
Workload turned_pyramids(std::size_t bodies);
Workload statics(std::size_t bodies);
Workload tray(std::size_t bodies);
Workload static_tray(std::size_t bodies);
Workload churn(std::size_t bodies);
Workload asleep(std::size_t bodies);
Workload awake(std::size_t bodies);
Workload small_world();

}  // namespace scree::tools::bench
