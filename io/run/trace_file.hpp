// The timeline of --trace, in Chrome's trace event format, which Perfetto opens.
#pragma once

#include <string>

#include "run/run_output.hpp"
#include "scree/profile.hpp"

namespace scree::tools {

/// Steps are laid end to end, without the time between them. Track 0 shows the steps, and each thread has one more.
class TraceFile : public FileOutput {
 public:
  using FileOutput::FileOutput;

  void begin(const OpenScene& scene) override;
  void after_step(const OpenScene& scene) override;
  void end(const RunReport& report) override;

 private:
  void add_span(const TaskTime& span, int track, const std::string& more);

  double elapsed_ = 0;  ///< s
};

}  // namespace scree::tools
