#include "input/sheet.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "input/input_file.hpp"
#include "input/lammps_dump.hpp"
#include "input/sheet_headings.hpp"
#include "input/suggest.hpp"
#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_rows_above_header = 100;
constexpr std::size_t most_warnings = 10;
constexpr std::string_view ask_for_mark = R"(; give the table "decimal": "." or "decimal": ",")";
constexpr auto ask_for_encoding = R"(save it as UTF-8, or give the table its "encoding", such as "windows-1252")";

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

std::vector<std::string_view> names_of(std::span<const SheetColumn> columns) {
  std::vector<std::string_view> names;
  for (const SheetColumn& column : columns) names.push_back(column.name);
  return names;
}

Sheet::Sheet(const std::filesystem::path& path, std::span<const SheetColumn> columns, SheetOptions options)
    : columns_(columns), sources_(columns.size()) {
  std::ifstream file = open_input(path);
  text_ = TextStream(file, {options.encoding, ask_for_encoding}).take_all();
  if (trimmed(text_).starts_with("ITEM: ")) {
    text_ = table_of_dump(text_, options.step);
    options.headings.try_emplace("type");  // Nearly every dump has it, so it is no cause for a warning.
  }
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
    for (std::size_t tried = 0; tried <= most_rows_above_header; ++tried) {
      try {
        if (!reader.next()) break;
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
      } catch (const Error& error) {  // A title need not be CSV.
        if (most_known == 0 && separator == separators.front()) complaint = error.what();
      }
    }
  }
  if (!best) throw Error(complaint);
  reader_ = *best;
}

/// Between spaces an empty cell leaves no trace, so a short row would shift its columns.
void Sheet::check_cell_count(std::size_t count) const {
  const char separator = reader_.separator();
  if (count == header_.size() || (count < header_.size() && separator != ' ')) return;
  reader_.fail("has " + number_text(count) + " cells, and the header has " + number_text(header_.size()) +
               (separator == ','   ? "; a cell with a comma in it needs quotes"
                : separator == ' ' ? "; with spaces between cells, one that is empty or has a space in it needs quotes"
                                   : ""));
}

void Sheet::read_header(const SheetOptions& options) {
  header_ = headings_of(reader_);
  const std::vector<Heading> headings = read_headings(header_, columns_, options);
  for (std::size_t cell = 0; cell < header_.size(); ++cell) {
    const auto& [column, unit, is_declared, vector] = headings[cell];
    if (column && has(*column)) {
      reader_.fail(in_quotes(header_[sources_[*column]->cell]) + " and " + in_quotes(header_[cell]) +
                   " are both the column " + in_quotes(columns_[*column].name));
    }
    if (column) {
      sources_[*column] = Source{cell};
      set_unit(*column, unit);
    } else if (!is_declared && !header_[cell].empty() && warnings_.size() < most_warnings) {
      warnings_.push_back("column " + in_quotes(header_[cell]) + " is unknown, and is left out" +
                          suggestion(header_[cell], names_of(columns_)));
    }
  }
}

void Sheet::set_unit(std::size_t column, std::string_view name) {
  if (name.empty() || name == "-" || !columns_[column].dimension) return;
  sources_[column]->unit = find_unit(name, *columns_[column].dimension);
  if (sources_[column]->unit) return;
  const bool is_by_case = find_unit(lower_case(name), *columns_[column].dimension).has_value();
  fail(column,
       in_quotes(name) + (is_by_case ? " may be milli or mega; write mm, mg or t" : " is not a known unit for it"));
}

/// A row of units may follow the header.
void Sheet::read_units_row() {
  start_ = reader_;
  bool has_units = reader_.next();
  const std::size_t skipped = reader_.separator() == ' ' && reader_.cell(0) == "#" ? 1 : 0;
  const auto unit_in = [&](std::size_t column) {
    std::string_view cell = has(column) ? reader_.cell(sources_[column]->cell + skipped) : "";
    if (cell.starts_with('#')) cell = trimmed(cell.substr(1));
    return cell.size() >= 2 && cell.find_first_of("([") == 0 ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
  };
  for (std::size_t column = 0; column < columns_.size() && has_units; ++column) {
    const SheetColumn& known = columns_[column];
    if (known.is_required && known.dimension)
      has_units = unit_in(column) == "-" || find_unit(unit_in(column), *known.dimension);
  }
  if (has_units) {
    if (reader_.separator() == ' ') check_cell_count(reader_.cells().size() - skipped);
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
  if (is_number(first.substr(0, first.find_first_of(" \t")))) return false;
  constexpr std::array<std::string_view, 7> totals{"total", "totals",  "grandtotal", "subtotal",
                                                   "sum",   "average", "mean"};
  if (std::ranges::count(totals, bare_name(first)) > 0) return true;
  if (first == "#" || first.starts_with("# ") || headings_of(reader_) == header_) return true;
  if (reader_.separator() == ' ') return first.starts_with('#') && std::ranges::none_of(cells, is_number);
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
      const std::vector<std::string> headings = headings_of(reader_);
      if (headings != header_ && std::ranges::is_permutation(headings, header_))
        reader_.fail("names the columns in another order than the header does");
      const bool is_expected = headings == header_ || reader_.cell(0).starts_with('#');
      if (!is_expected && warnings_.size() < most_warnings)
        warnings_.push_back(row_place(row()) + " looks like a note or a total, and is left out");
      continue;
    }
    check_cell_count(reader_.cells().size());
    if (reader_.cell(0).starts_with('#') && warnings_.size() < most_warnings)
      warnings_.push_back(row_place(row()) + R"( is read as a body; to make it a comment, put a space after the "#")");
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
