// A world of much scenery and few movers: streaming, rollback, and many bodies that sleep and wake at once.
#pragma once

#include <span>

namespace scree::tools::bench {

/// Registers large_world/stream and large_world/rollback on one thread, and large_world/sleep on each of these counts.
void add_large_world_cases(std::span<const int> thread_counts);

}  // namespace scree::tools::bench
