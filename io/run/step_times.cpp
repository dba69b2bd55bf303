#include "run/step_times.hpp"

#include <algorithm>

namespace scree::tools {

void StepTimes::add(double seconds, const StepProfile& profile) {
  ++steps_;
  total_ += seconds;
  serial_ += profile.serial_seconds;
  slowest_.add(seconds);
  for (const PhaseTime& phase : profile.phases) {
    const auto sum =
        std::find_if(phases_.begin(), phases_.end(), [&](const PhaseTime& p) { return p.name == phase.name; });
    if (sum == phases_.end()) {
      phases_.push_back(phase);
    } else {
      sum->seconds += phase.seconds;
    }
  }
}

std::vector<PhaseTime> StepTimes::phase_means() const {
  std::vector<PhaseTime> means = phases_;
  for (PhaseTime& phase : means) phase.seconds = per_step(phase.seconds);
  return means;
}

}  // namespace scree::tools
