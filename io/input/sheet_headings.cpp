#include "input/sheet_headings.hpp"

#include <algorithm>
#include <cstring>

#include "input/input_file.hpp"
#include "output/text.hpp"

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
      return {.column = column,
              .vector = name.back() <= '9' ? std::optional(column - (name.back() - '0')) : std::nullopt};
  }
  return {};
}

/// Whether a heading is the R of a colour, and so no radius.
bool is_red(std::span<const std::string> header, std::size_t cell) {
  const auto is_at = [&](std::size_t i, std::string_view name) {
    return i < header.size() && bare_name(header[i].substr(0, header[i].find_first_of("(["))) == name;
  };
  return is_at(cell, "r") &&
         ((is_at(cell + 1, "g") && is_at(cell + 2, "b")) || (is_at(cell - 1, "g") && is_at(cell - 2, "b")));
}

}  // namespace

std::string bare_name(std::string_view text) {
  std::string name = lower_case(text);
  for (auto at = name.find("\u00A0"); at < name.size(); at = name.find("\u00A0", at)) name.replace(at, 2, "  ");
  std::erase_if(name, [](char letter) { return std::strchr(" \t\r\n_-.:*#'()[]/", letter) != nullptr; });
  return name;
}

std::vector<std::string> headings_of(const CsvReader& row) {
  if (row.separator() != ' ') return row.cells();
  std::vector<std::string> headings;
  bool is_in_brackets = false;
  for (const std::string& cell : row.cells()) {
    is_in_brackets |= !headings.empty() && cell.find_first_of("([") == 0;
    if (is_in_brackets) headings.back() += " " + cell;
    if (!is_in_brackets && (!headings.empty() || cell != "#")) headings.push_back(cell);
    is_in_brackets &= cell.find_first_of(")]") == std::string::npos;
  }
  return headings;
}

Heading read_heading(std::string_view cell, std::span<const SheetColumn> columns, const SheetOptions& options) {
  if (cell.size() > longest_heading || bare_name(cell).empty()) return {};
  const std::string narrow = narrowed(cell);
  const std::string_view text = narrow;
  const std::size_t bracket = std::min(text.find_first_of("(["), text.size());
  const std::string_view in_brackets =
      bracket < text.size() ? trimmed(text.substr(bracket + 1, text.find_last_of(")]") - bracket - 1)) : "";
  if (Heading heading = named(text.substr(0, bracket), columns, options); heading.column || heading.is_declared) {
    heading.unit = in_brackets;
    return heading;
  }

  Heading whole = named(text, columns, options);
  // Without brackets, only a unit that suits the column counts as one: "x error" is some other column.
  constexpr std::string_view breaks = " _/,\r\n";
  for (std::size_t end = text.find_first_of(breaks); end < text.size(); end = text.find_first_of(breaks, end + 1)) {
    Heading heading = whole.column ? whole : named(text.substr(0, end), columns, options);
    if (!heading.column || !columns[*heading.column].dimension) continue;
    heading.unit = bracket < text.size() ? in_brackets : trimmed(text.substr(end + 1));
    if (heading.unit.starts_with("in ")) heading.unit.erase(0, 3);
    if (find_unit(heading.unit, *columns[*heading.column].dimension) && (whole.is_declared || !whole.column))
      return heading;
  }
  if (whole.is_declared && !parse_number(in_brackets)) whole.unit = in_brackets;  // and not an index, as in "c_q[2]"
  return whole;
}

std::vector<Heading> read_headings(std::span<const std::string> header, std::span<const SheetColumn> columns,
                                   const SheetOptions& options) {
  std::vector<Heading> headings;
  for (const std::string& cell : header) headings.push_back(read_heading(cell, columns, options));
  for (std::size_t cell = 0; cell < header.size(); ++cell) {
    Heading& heading = headings[cell];
    // Short of all three of v0, v1 and v2, the numbers may count from 1, or mean a starting value.
    const bool is_stray = heading.vector && !columns[*heading.vector].is_required &&
                          std::ranges::count(headings, heading.vector, &Heading::vector) < 3;
    if ((is_red(header, cell) && !heading.is_declared) || is_stray) heading.column.reset();
  }
  return headings;
}

}  // namespace scree::tools
