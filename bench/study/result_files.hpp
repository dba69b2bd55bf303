// Results as JSON and CSV.
#pragma once

#include <filesystem>
#include <string>

#include "bench/study/results.hpp"

namespace scree::tools::bench {

std::string results_json(const Results& results);

/// A row for each measurement.
std::string results_csv(const Results& results);

/// Reads what `results_json` wrote, and skips keys that it does not know. Throws `Error`, naming the file, the place
/// and the cause.
Results read_results(const std::filesystem::path& path);

}  // namespace scree::tools::bench
