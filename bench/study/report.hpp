// Results as plots, and as one HTML page that needs no other file.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "bench/study/results.hpp"

namespace scree::tools::bench {

struct Plot {
  std::string_view name;  ///< for its file
  /// Gives SVG, or nothing if the results have too few points for this plot.
  std::string (*draw)(const Results& results);
};

extern const std::array<Plot, 5> plots;

std::string html_report(const Results& results);

}  // namespace scree::tools::bench
