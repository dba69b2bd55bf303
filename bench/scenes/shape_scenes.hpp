// The scenes that measure hulls, cylinders and compounds. Those that take a count grow sideways to about that many
// dynamic bodies.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

Workload hulls();
Workload junkyard();
Workload washer();
Workload barrels(std::size_t bodies);
Workload jacks(std::size_t bodies);
Workload trees(std::size_t bodies);

}  // namespace scree::tools::bench
