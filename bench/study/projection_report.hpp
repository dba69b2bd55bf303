// How projections are shown. Each of these is empty if the results have none.
#pragma once

#include <string>
#include <vector>

#include "bench/scenes/table.hpp"
#include "bench/study/results.hpp"

namespace scree::tools::bench {

/// A paragraph for each scene and size.
std::vector<std::string> conclusions(const Results& results);
Table projection_table(const Results& results);
Table projected_phase_table(const Results& results);
/// As SVG, beside the measured speed-ups.
std::string projection_plot(const Results& results);

}  // namespace scree::tools::bench
