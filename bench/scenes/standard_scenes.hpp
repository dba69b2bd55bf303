// The six scenes on which engines are compared. Those that take a count grow sideways to about that many dynamic
// bodies, so that the work for each body stays the same.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

Workload pyramids(std::size_t bodies);
Workload wall();
Workload spheres(std::size_t bodies);
Workload rubble(std::size_t bodies);
Workload gas(std::size_t bodies);
Workload drum();

}  // namespace scree::tools::bench
