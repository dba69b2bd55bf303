// Keeps each of the process's threads on a core of its own. Linux only.
#pragma once

#include <string>

namespace scree::tools::bench {

/// Call this once, first. It returns a warning if threads cannot be pinned here.
std::string prepare_to_pin();

/// Pins the threads that exist now, in the order in which they were made. Each physical core is used before any is
/// shared.
void pin_threads();

}  // namespace scree::tools::bench
