// What a finished run says about itself, to people and to scripts.
#pragma once

#include <string>

#include "run/run_output.hpp"
#include "run/step_times.hpp"
#include "scree/world.hpp"

namespace scree::tools {

struct RunReport {
  const World& world;
  const StepTimes& times;
  float dt = 0;  ///< s
  int substeps = 0;
  double load_seconds = 0;
};

std::string summary_text(const RunReport& report);

/// The file of --stats.
class StatsFile : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void end(const RunReport& report) override;
};

}  // namespace scree::tools
