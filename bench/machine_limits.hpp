// What the machine can do at best, as a yardstick for the solver.
#pragma once

#include <span>

namespace scree::tools::bench {

/// Registers machine/arithmetic, on one thread, and machine/bandwidth/LEVEL on each of these numbers of threads.
void add_machine_cases(std::span<const int> thread_counts);

}  // namespace scree::tools::bench
