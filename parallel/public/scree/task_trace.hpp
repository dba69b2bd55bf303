// The work of one frame, as tasks with their times and what each waits for. See projection.hpp.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace scree {

struct TracedTask {
  double seconds = 0;       ///< on one thread
  std::uint32_t block = 0;  ///< each core owns an equal run of its stage's blocks, and takes their tasks first
  std::vector<std::uint32_t> waits_for;  ///< earlier tasks of the same stage
  double bytes = 0;                      ///< about how much memory it works on
  double shared_bytes = 0;               ///< the part of that which comes from the tasks that it waits for
};

/// Tasks that must all end before the next stage begins. A stage of one block is serial work.
struct TracedStage {
  std::string_view name;   ///< static text
  std::string_view phase;  ///< static text: a phase of the step, a kind of batch such as "queries", or "host"
  std::uint32_t blocks = 1;
  std::vector<TracedTask> tasks;
  /// Whether a block's memory stays with the core that owns it. If not, it may be in any core's cache.
  bool keeps_memory = true;
  bool starts_threads = false;  ///< whether the helper threads must first be called in
};

using TaskTrace = std::vector<TracedStage>;

}  // namespace scree
