#include "input/sheet_headings.hpp"

#include <algorithm>

#include "input/input_file.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t longest_heading = 200;

Heading named(std::string_view text, std::span<const SheetColumn> columns, const SheetOptions& options) {
  const std::string name = bare_name(text);
  for (const auto& [heading, column] : options.headings) {
    if (bare_name(narrowed(heading)) == name) return {.column = column, .is_declared = true};
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (bare_name(columns[column].name) == name ||
        columns[column].other_names.find("|" + name + "|") != std::string::npos)
      return {column};
  }
  return {};
}

}  // namespace

std::string bare_name(std::string_view text) {
  std::string name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\u00A0")) {
      ++i;
    } else if (std::string_view(" \t\r\n_-.:*#'()[]/").find(text[i]) == std::string_view::npos) {
      name += text[i];
    }
  }
  return lower_case(name);
}

Heading read_heading(std::string_view cell, std::span<const SheetColumn> columns, const SheetOptions& options) {
  if (cell.size() > longest_heading || bare_name(cell).empty()) return {};
  const std::string narrow = narrowed(cell);
  const std::string_view text = narrow;
  const std::size_t bracket = std::min(text.find_first_of("(["), text.size());
  const std::size_t close = text.find_last_of(")]");
  if (Heading heading = named(text.substr(0, bracket), columns, options); heading.column || heading.is_declared) {
    if (bracket < text.size()) heading.unit = trimmed(text.substr(bracket + 1, close - bracket - 1));
    return heading;
  }

  Heading whole = named(text, columns, options);
  // Without brackets, only a unit that suits the column counts as one: "x error" is some other column.
  for (std::size_t end = text.find_first_of(" _/,\r\n"); end < text.size();
       end = text.find_first_of(" _/,\r\n", end + 1)) {
    Heading heading = whole.column ? whole : named(text.substr(0, end), columns, options);
    if (!heading.column || !columns[*heading.column].dimension) continue;
    heading.unit =
        trimmed(bracket < text.size() ? text.substr(bracket + 1, close - bracket - 1) : text.substr(end + 1));
    if (heading.unit.starts_with("in ")) heading.unit.erase(0, 3);
    if (find_unit(heading.unit, *columns[*heading.column].dimension) && (whole.is_declared || !whole.column))
      return heading;
  }
  if (whole.is_declared && bracket < text.size()) whole.unit = trimmed(text.substr(bracket + 1, close - bracket - 1));
  return whole;
}

}  // namespace scree::tools
