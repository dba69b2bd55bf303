// The computer that a benchmark runs on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace scree::tools::bench {

/// The counts are of what this process may use. Outside Linux, only `logical_cores` is known.
struct Machine {
  std::string cpu;
  int logical_cores = 1;
  std::optional<int> physical_cores;
  std::optional<double> quota_cores;  ///< a container's limit on CPU time
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> cache_bytes;  ///< of the last level; not kept in result files

  /// How many threads can run at full speed.
  [[nodiscard]] int usable_cores() const;
  /// "AMD EPYC 7763, 64 physical cores (128 logical), 256 GB".
  [[nodiscard]] std::string description() const;
  /// Empty if that many threads can each have a core.
  [[nodiscard]] std::string oversubscription_warning(int threads) const;
};

Machine this_machine();

/// The logical cores that this thread may use. There are none outside Linux.
struct AllowedCores {
  std::vector<int> in_order_of_use;  ///< one of each physical core comes first
  std::optional<int> physical;
};

AllowedCores allowed_cores();

}  // namespace scree::tools::bench
