#include "input/sheet.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "input/input_file.hpp"
#include "input/sheet_headings.hpp"
#include "input/suggest.hpp"
#include "input/text_file.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_rows_above_header = 100;
constexpr std::size_t most_warnings = 10;
constexpr std::string_view ask_for_mark = R"(; give the table "decimal": "." or "decimal": ",")";

std::string row_place(std::size_t row) { return "row " + number_text(row); }

/// Removes a first line such as "sep=;", which a spreadsheet obeys and does not show.
std::optional<char> take_separator_line(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end).substr(text.starts_with('"') ? 1 : 0);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  return line[4];
}

bool is_number(std::string_view text) { return read_written_number(text, '.') || read_written_number(text, ','); }

/// What the cells show of the decimal mark.
struct MarkEvidence {
  std::string point;     ///< the first cell that can only have a decimal point
  std::string comma;     ///< likewise
  std::string doubtful;  ///< the first that reads either way, as "1,234" does
  bool has_groups = false;

  void add(std::string_view cell, std::size_t row, char separator) {
    if (cell.find_first_of(".,") == std::string_view::npos) return;
    const auto by_point = read_written_number(cell, '.');
    auto by_comma = read_written_number(cell, ',');
    // A locale with decimal commas separates its cells by something else.
    if ((separator == ',' || separator == ' ') && by_point && !by_point->is_grouped) by_comma.reset();
    if (!by_point && !by_comma) return;
    std::string& first = by_point && by_comma ? doubtful : by_point ? point : comma;
    if (first.empty()) first = row_place(row) + " has " + in_quotes(cell);
    if (!by_point || !by_comma) has_groups |= (by_point ? by_point : by_comma)->is_grouped;
  }

  [[nodiscard]] char mark() const {
    if (!point.empty() && !comma.empty())
      throw Error(point + ", with a decimal point, and " + comma +
                  ", with a decimal comma; use one of them throughout");
    if (point.empty() && comma.empty() && !doubtful.empty())
      throw Error(doubtful + ", whose mark may set off decimals or thousands" + std::string(ask_for_mark));
    return comma.empty() ? '.' : ',';
  }
};

}  // namespace

Sheet::Sheet(const std::filesystem::path& path, std::span<const SheetColumn> columns, const SheetOptions& options)
    : columns_(columns), text_(read_text(path)), sources_(columns.size()) {
  find_header(options);
  read_header(options);
  read_units_row();
  check_rows(options.decimal_mark);
}

/// The header is the first row that, by some separator, has every required column.
void Sheet::find_header(const SheetOptions& options) {
  std::string_view text = text_;
  const std::optional<char> declared = take_separator_line(text);
  std::string separators = declared ? std::string(1, *declared) : ",;\t| ";
  std::string complaint = "no row near the top names the columns; it needs";
  for (const SheetColumn& column : columns_) complaint += column.is_required ? " " + in_quotes(column.name) : "";
  std::size_t most_known = 0;
  std::optional<CsvReader> best;
  for (const char separator : separators) {
    // Spaces would split a title such as "Grains at x y z" into a header.
    if (separator == ' ' && best) break;
    CsvReader reader(text, separator);
    try {
      for (std::size_t tried = 0; tried <= most_rows_above_header && reader.next(); ++tried) {
        std::vector<bool> has(columns_.size());
        for (const std::string& cell : reader.cells()) {
          if (const auto column = read_heading(cell, columns_, options).column) has[*column] = true;
        }
        std::size_t missing = 0;
        while (missing < has.size() && (has[missing] || !columns_[missing].is_required)) ++missing;
        if (missing == has.size()) {
          if (!best || reader.row() < best->row()) best = reader;
          break;
        }
        if (const auto known = static_cast<std::size_t>(std::ranges::count(has, true));
            known > std::max<std::size_t>(most_known, 1)) {
          most_known = known;
          complaint = row_place(reader.row()) + ": the header has no column " + in_quotes(columns_[missing].name) +
                      R"(; rename one, or say which it is in "columns")";
        }
      }
    } catch (const Error& error) {
      if (most_known == 0 && separator == separators.front()) complaint = error.what();
    }
  }
  if (!best) throw Error(complaint);
  reader_ = *best;
}

void Sheet::read_header(const SheetOptions& options) {
  header_ = reader_.cells();
  if (reader_.separator() == ' ' && header_[0] == "#") header_.erase(header_.begin());
  std::vector<std::string_view> names;
  names.reserve(columns_.size());
  for (const SheetColumn& column : columns_) names.push_back(column.name);
  for (std::size_t cell = 0; cell < header_.size(); ++cell) {
    const auto [column, unit, is_declared] = read_heading(header_[cell], columns_, options);
    if (column && has(*column)) {
      throw Error(row_place(row()) + ": " + in_quotes(header_[sources_[*column]->cell]) + " and " +
                  in_quotes(header_[cell]) + " are both the column " + in_quotes(columns_[*column].name));
    }
    if (column) {
      sources_[*column] = Source{cell};
      set_unit(*column, unit);
    } else if (!is_declared && !header_[cell].empty() && warnings_.size() < most_warnings) {
      warnings_.push_back("column " + in_quotes(header_[cell]) + " is unknown, and is left out" +
                          suggestion(header_[cell], names));
    }
  }
}

void Sheet::set_unit(std::size_t column, std::string_view name) {
  if (name.empty() || name == "-" || !columns_[column].dimension) return;
  sources_[column]->unit = find_unit(name, *columns_[column].dimension);
  if (!sources_[column]->unit) fail(column, in_quotes(name) + " is not a known unit for it");
}

/// A row of units may follow the header.
void Sheet::read_units_row() {
  start_ = reader_;
  const auto unit_in = [&](std::size_t column) {
    const std::string_view cell = text(column);
    return cell.size() >= 2 && cell.find_first_of("([") == 0 ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
  };
  bool has_units = reader_.next();
  for (std::size_t column = 0; column < columns_.size() && has_units; ++column) {
    const SheetColumn& known = columns_[column];
    if (known.is_required && known.dimension)
      has_units = unit_in(column) == "-" || find_unit(unit_in(column), *known.dimension);
  }
  if (has_units) {
    for (std::size_t column = 0; column < columns_.size(); ++column) set_unit(column, unit_in(column));
    start_ = reader_;
  }
  reader_ = start_;
}

/// Whether the row is a note or a total, and no body.
bool Sheet::is_remark() const {
  const std::vector<std::string>& cells = reader_.cells();
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  const std::string& first = *std::ranges::find_if(cells, is_filled);
  if (is_number(first)) return false;
  constexpr std::array<std::string_view, 7> totals{"total", "totals",  "grandtotal", "subtotal",
                                                   "sum",   "average", "mean"};
  if (std::ranges::count(totals, bare_name(first)) > 0) return true;
  if (cells == header_ || first.starts_with("# ")) return true;
  // "#12" may be a name and "#N/A" is a failed formula, so a row that has every required cell is meant as data.
  bool is_whole = true;
  for (std::size_t column = 0; column < columns_.size(); ++column)
    is_whole &= !columns_[column].is_required || !text(column).empty();
  return !is_whole && (first.starts_with('#') || std::ranges::none_of(cells, is_number));
}

void Sheet::check_rows(std::optional<char> decimal_mark) {
  MarkEvidence evidence;
  while (reader_.next()) {
    if (is_remark()) {
      const bool is_expected = reader_.cells() == header_ || reader_.cell(0).starts_with('#');
      if (!is_expected && warnings_.size() < most_warnings)
        warnings_.push_back(row_place(row()) + " looks like a note or a total, and is left out");
      continue;
    }
    if (reader_.cells().size() > header_.size()) {
      throw Error(row_place(row()) + ": has " + number_text(reader_.cells().size()) + " cells, and the header has " +
                  number_text(header_.size()) +
                  (reader_.separator() == ',' ? "; a cell with a comma in it needs quotes" : ""));
    }
    for (std::size_t column = 0; column < columns_.size() && !decimal_mark; ++column) {
      if (columns_[column].dimension) evidence.add(text(column), row(), reader_.separator());
    }
  }
  reader_ = start_;
  decimal_mark_ = decimal_mark ? *decimal_mark : evidence.mark();
  allows_groups_ = decimal_mark || evidence.has_groups;
}

bool Sheet::next() {
  while (reader_.next()) {
    if (!is_remark()) return true;
  }
  reader_ = start_;
  return false;
}

std::string_view Sheet::text(std::size_t column) const {
  return has(column) ? reader_.cell(sources_[column]->cell) : "";
}

std::optional<double> Sheet::number(std::size_t column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) {
    if (columns_[column].is_required) fail(column, "is empty");
    return std::nullopt;
  }
  const auto written = read_written_number(cell, decimal_mark_);
  if (!written) {
    fail(column, in_quotes(cell) + " is not a number" +
                     (!is_number(cell)       ? ""
                      : decimal_mark_ == '.' ? " with a decimal point"
                                             : " with a decimal comma"));
  }
  // One "1.234" among decimal commas is more likely a slip than a thousand.
  if (written->is_grouped && !allows_groups_)
    fail(column, "the mark in " + in_quotes(cell) + " may set off decimals or thousands" + std::string(ask_for_mark));
  const std::optional<Unit> unit = written->unit.empty() ? sources_[column]->unit.value_or(Unit{})
                                                         : find_unit(written->unit, *columns_[column].dimension);
  if (!unit) fail(column, in_quotes(cell) + " is not a number, or its unit is not known for this column");
  const double value = written->value * unit->times / unit->over;
  if (std::abs(value) > std::numeric_limits<float>::max()) fail(column, in_quotes(cell) + " is too large");
  return value;
}

void Sheet::fail(std::size_t column, const std::string& cause) const {
  const std::string_view heading =
      has(column) ? std::string_view(header_[sources_[column]->cell]) : columns_[column].name;
  throw Error(row_place(row()) + ", column " + in_quotes(heading) + ": " + cause);
}

}  // namespace scree::tools
