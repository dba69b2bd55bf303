// The text files of LAMMPS's and LIGGGHTS's `dump atom` and `dump custom`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace scree::tools {

/// The frame of this step, or else the last, as a table with spaces between its cells. Each row keeps its line number.
std::string table_of_dump(std::string_view dump, std::optional<double> step);

}  // namespace scree::tools
