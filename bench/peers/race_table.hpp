#pragma once

#include <span>

#include "bench/scenes/table.hpp"
#include "race.hpp"

namespace scree::tools::bench {

/// A row for each scene and engine: its times, its quality and, for Scree, Jolt's time over its own and the target.
Table race_table(std::span<const Race> races, std::span<const EngineKind> engines, std::span<const int> thread_counts);

}  // namespace scree::tools::bench
