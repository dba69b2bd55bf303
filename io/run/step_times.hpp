// Sums up the times of a run's steps.
#pragma once

#include <cstdint>
#include <vector>

#include "run/percentile.hpp"
#include "scree/profile.hpp"

namespace scree::tools {

/// Results are in seconds, and zero before the first step.
class StepTimes {
 public:
  /// `seconds` is the wall time of the step call.
  void add(double seconds, const StepProfile& profile);

  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] double mean() const { return per_step(total_); }
  [[nodiscard]] double serial_mean() const { return per_step(serial_); }
  /// The least time that 99% of the steps kept within.
  [[nodiscard]] double p99() const { return slowest_.value(); }
  /// In the order of the step.
  [[nodiscard]] std::vector<PhaseTime> phase_means() const;

 private:
  [[nodiscard]] double per_step(double sum) const { return steps_ == 0 ? 0 : sum / static_cast<double>(steps_); }

  Percentile99 slowest_;
  std::vector<PhaseTime> phases_;
  std::int64_t steps_ = 0;
  double total_ = 0;
  double serial_ = 0;
};

}  // namespace scree::tools
