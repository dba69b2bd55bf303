// The timeline of --trace, in Chrome's trace event format, which Perfetto opens.
#pragma once

#include <cstdint>
#include <string>

#include "output/output_file.hpp"
#include "scree/profile.hpp"

namespace scree::tools {

/// Steps are laid end to end, without the time between them. Track 0 shows the steps, and each thread has one more.
class TraceWriter {
 public:
  TraceWriter(OutputFile& file, int threads);

  void add_step(std::int64_t step, const StepProfile& profile);
  void close();

 private:
  void add_span(const TaskTime& span, int track, const std::string& more);

  OutputFile& file_;
  double elapsed_ = 0;  ///< s
};

}  // namespace scree::tools
