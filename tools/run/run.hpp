// `scree run`, apart from its command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "scene/scene_world.hpp"

namespace scree::tools {

struct RunOptions {
  std::filesystem::path scene;
  // These three replace the scene's own.
  std::optional<std::int64_t> steps;
  std::optional<float> dt;  ///< s
  std::optional<int> substeps;
  Execution execution;

  std::map<std::string, std::filesystem::path> outputs;  ///< by their flags, which output_kinds.cpp lists
  std::int64_t every = 0;  ///< outputs write their frames at multiples of this step, if it is not 0
  bool quiet = false;
};

/// Throws `Error` for bad input, and another exception for any other failure. Earlier outputs then stay as they were.
void run(const RunOptions& options);

}  // namespace scree::tools
