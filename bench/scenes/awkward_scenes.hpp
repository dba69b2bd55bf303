// Cliffs of shape and speed: bodies that are slender, have many parts, spin, lie on a fine mesh or are very fast.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

Workload rods(std::size_t bodies);
Workload straw(std::size_t bodies);
Workload clumps(std::size_t bodies);
Workload fine_mesh(std::size_t bodies);
Workload takeoff(std::size_t bodies);

}  // namespace scree::tools::bench
