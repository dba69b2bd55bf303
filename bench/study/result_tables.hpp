// Results as tables, for the terminal and the HTML report alike.
#pragma once

#include <vector>

#include "bench/scenes/table.hpp"
#include "bench/study/results.hpp"

namespace scree::tools::bench {

/// Strong scaling, weak scaling, phases, cliffs and quality. Tables without rows are left out.
std::vector<Table> result_tables(const Results& results);

/// Sets side by side the measurements that have the same scene, bodies, threads and steps. Throws `Error` if there
/// are none.
std::vector<Table> comparison_tables(const Results& before, const Results& after);

}  // namespace scree::tools::bench
