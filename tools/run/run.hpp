// `scree run`, apart from its command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "scene/scene.hpp"

namespace scree::tools {

struct RunOptions {
  std::filesystem::path scene;
  // These three replace the scene's own.
  std::optional<std::int64_t> steps;
  std::optional<float> dt;  ///< s
  std::optional<int> substeps;
  Execution execution;

  // An empty path asks for no such output.
  std::filesystem::path state;
  std::filesystem::path events;
  std::filesystem::path contacts;
  std::filesystem::path stats;
  std::filesystem::path trace;
  std::int64_t every = 0;  ///< also write the state and the contacts at multiples of this step, if it is not 0
  bool quiet = false;
};

/// Throws `Error` for bad input, and another exception for any other failure. Earlier outputs then stay as they were.
void run(const RunOptions& options);

}  // namespace scree::tools
