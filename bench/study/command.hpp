// `scree bench`, once its flags have been read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "bench/study/study.hpp"
#include "input/flag_values.hpp"

namespace scree::tools::bench {

inline constexpr std::uint64_t most_repeats = 1000;

/// The value of a flag such as "--bodies 1e3,1e4": whole numbers from 1 to `most`.
template <class Integer>
std::vector<Integer> counts_flag(std::string_view flag, std::string_view text, std::uint64_t most) {
  std::vector<Integer> counts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    counts.push_back(static_cast<Integer>(whole_flag(flag, text.substr(start, end - start), 1, most)));
    start = end + 1;
  }
  return counts;
}

/// A path is empty if that output was not asked for.
struct BenchOptions {
  Study study{.threads = {}, .repeats = 3};  ///< empty lists get their defaults
  std::filesystem::path json;
  std::filesystem::path csv;
  std::filesystem::path html;
  std::filesystem::path svg_directory;
};

/// Prints the tables and writes the files. Throws `Error` for bad input, before anything is timed or overwritten.
void run_bench(const BenchOptions& options);

/// Prints how two result files differ.
void run_comparison(const std::filesystem::path& before, const std::filesystem::path& after);

}  // namespace scree::tools::bench
