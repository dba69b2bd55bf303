// Plans and runs a scaling study.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/study/projecting.hpp"
#include "bench/study/results.hpp"
#include "output/output_file.hpp"

namespace scree::tools::bench {

struct Study {
  std::vector<std::string> scenes;  ///< built-in scenes, groups or files
  std::vector<int> threads{1};
  std::vector<std::size_t> bodies;    ///< empty for each scene's own size
  std::optional<std::int64_t> steps;  ///< in place of each scene's own
  int repeats = 1;
  Isa isa = Isa::Auto;
  std::vector<FileRole> outputs;  ///< none may be a file that a scene is read from
  bool pins = false;              ///< whether each thread keeps to one core
  ProjectionRequest projection;
};

struct StudyListener {
  std::function<void(const std::string& warning)> warn = [](const std::string&) {};
  /// Called before each run.
  std::function<void(std::size_t done, std::size_t total, const std::string& scene)> progress =
      [](std::size_t, std::size_t, const std::string&) {};
};

/// Strong scaling runs every size on every number of threads. Weak scaling gives the most threads the largest size,
/// and fewer threads their share of it, so it never needs more memory than was asked for.
/// Throws `Error` for a bad scene or size before anything is timed.
Results run_study(const Study& study, const Machine& machine, const StudyListener& listener = {});

}  // namespace scree::tools::bench
