// Tells which column a heading names, however it is spelt.
#pragma once

#include "input/sheet.hpp"

namespace scree::tools {

struct Heading {
  std::optional<std::size_t> column;
  std::string unit;                   ///< as in "x (mm)", "x [mm]", "x / mm", "x in mm" or "x_mm"
  bool is_declared = false;           ///< in `SheetOptions::headings`
  std::optional<std::size_t> vector;  ///< the column of component 0, for a heading such as "velocity:2"
};

Heading read_heading(std::string_view cell, std::span<const SheetColumn> columns, const SheetOptions& options);
/// The same for a whole header, in which a heading's neighbours may show that it means something else.
std::vector<Heading> read_headings(std::span<const std::string> header, std::span<const SheetColumn> columns,
                                   const SheetOptions& options);

/// A row's cells as headings. Where spaces separate them, a unit in brackets goes with the name before it.
std::vector<std::string> headings_of(const CsvReader& row);

/// In lower case, without spaces and punctuation.
std::string bare_name(std::string_view text);

}  // namespace scree::tools
