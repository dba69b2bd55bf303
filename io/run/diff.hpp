// `scree diff`, apart from its command line.
#pragma once

#include <filesystem>
#include <string>

namespace scree::tools {

struct Comparison {
  bool same = false;
  std::string text;  ///< whole lines, for the user
};

/// Compares two snapshots or --state files, bit for bit, at the steps that both have. It holds one row of a file at a
/// time. Throws `Error`, naming the file, for one that cannot be read.
Comparison compare_states(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace scree::tools
