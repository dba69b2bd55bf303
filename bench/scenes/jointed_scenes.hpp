// The scenes that measure joints. They grow to about this many dynamic bodies.
#pragma once

#include <cstddef>

#include "bench/scenes/workload.hpp"

namespace scree::tools::bench {

Workload ragdolls(std::size_t bodies);
Workload net(std::size_t bodies);

}  // namespace scree::tools::bench
