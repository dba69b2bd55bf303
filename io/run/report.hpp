// What a finished run says about itself, to people and to scripts.
#pragma once

#include <string>

#include "run/run_output.hpp"
#include "run/step_times.hpp"

namespace scree::tools {

struct RunReport {
  const OpenScene& scene;
  double load_seconds = 0;
  StepTimes times;
  LevelTotals levels;
  std::uint64_t set_aside = 0;  ///< bodies whose state stopped being finite
  std::uint64_t bodies = 0;
  std::uint64_t state_hash = 0;
  /// Further members of --stats, each with its value as JSON.
  std::vector<std::pair<std::string_view, std::string>> more_stats;
};

std::string summary_text(const RunReport& report);

/// The file of --stats.
class StatsFile : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void end(const RunReport& report) override;
};

}  // namespace scree::tools
