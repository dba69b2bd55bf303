#pragma once

#include <cstddef>
#include <string>

#include "bench/scenes/workload.hpp"
#include "bench/study/results.hpp"
#include "run/step_times.hpp"

namespace scree::tools::bench {

/// Times the repeats of one measurement.
class Recorder {
 public:
  Recorder(std::string scene, std::size_t bodies, int threads)
      : sums_{.scene = std::move(scene), .bodies = bodies, .threads = threads} {}

  [[nodiscard]] std::size_t bodies() const { return sums_.bodies; }
  [[nodiscard]] int threads() const { return sums_.threads; }

  /// Runs one repeat, in a new world.
  void record(Workload workload, Isa isa, bool pins = false);

  /// After the last repeat: everything but the scaling figures.
  [[nodiscard]] Measurement summary() const;

 private:
  void time_steps(Simulation& simulation, bool pins);

  Measurement sums_;  ///< its counts are summed over all steps
  StepTimes times_;
  double cpu_wanted_ = 0;  ///< s
  double cpu_obtained_ = 0;
};

}  // namespace scree::tools::bench
