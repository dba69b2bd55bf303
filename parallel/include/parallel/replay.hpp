// How long a recorded stage would take on many cores, by the rules of `Team` and `Pipeline`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scree/task_trace.hpp"

namespace scree {

class StageReplay {
 public:
  struct Costs {
    double signal = 0;  ///< s for one core to learn what another has done
    double byte = 0;    ///< s to bring a byte from another core's cache
  };

  struct Result {
    double seconds = 0;         ///< until the last task ends
    double moving_seconds = 0;  ///< that all cores together spent on bringing data
  };

  /// The stage must outlive this. Its tasks must wait only for earlier ones, and name blocks that it has.
  explicit StageReplay(const TracedStage& stage);

  [[nodiscard]] bool has_waits() const { return !followers_.empty(); }
  [[nodiscard]] Result on(std::size_t cores, const Costs& costs) const;

 private:
  class Cores;

  const TracedStage& stage_;
  std::vector<std::uint32_t> first_follower_;  ///< by task, and one more
  std::vector<std::uint32_t> followers_;
};

}  // namespace scree
