// `scree run`, apart from its command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "run/processes.hpp"

namespace scree::tools {

struct RunOptions {
  std::filesystem::path scene;
  // These five replace the scene's own.
  std::optional<std::int64_t> steps;
  std::optional<float> dt;  ///< s
  std::optional<int> substeps;
  std::optional<int> max_refinement;
  std::optional<float> accuracy;  ///< as a share of a body's thickness
  Execution execution;

  std::map<std::string, std::filesystem::path> outputs;  ///< by their flags, which output_kinds.cpp lists
  std::int64_t every = 0;  ///< outputs write their frames at multiples of this step, if it is not 0
  bool append = false;     ///< CSV files keep the rows that they have up to the starting step

  std::filesystem::path save;         ///< empty for no snapshot
  std::int64_t checkpoint_every = 0;  ///< also save at multiples of this step, if it is not 0
  /// Whether to record contacts that no output needs. If not given, a run that saves does.
  std::optional<bool> keep_contacts;
  bool quiet = false;
};

/// Returns 0, or the signal that made it save and stop early. Throws `Error` for bad input, and another exception for
/// any other failure. After a failure in mid-run, outputs stay as they were before the run or at its last checkpoint.
/// After the last step, each succeeds or fails on its own.
int run(const RunOptions& options, Processes& processes = Processes::alone());

}  // namespace scree::tools
