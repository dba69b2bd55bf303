// Tells which column a heading names, however it is spelt.
#pragma once

#include "input/sheet.hpp"

namespace scree::tools {

struct Heading {
  std::optional<std::size_t> column;
  std::string unit;          ///< as in "x (mm)", "x [mm]", "x / mm", "x in mm" or "x_mm"
  bool is_declared = false;  ///< in `SheetOptions::headings`
};

Heading read_heading(std::string_view cell, std::span<const SheetColumn> columns, const SheetOptions& options);

/// In lower case, without spaces and punctuation.
std::string bare_name(std::string_view text);

}  // namespace scree::tools
