// A table as a spreadsheet saves it. The separator, the header row, the units and the decimal mark are found from the
// text, and where that leaves a doubt the `Error` names the row and the cause. It does not name the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/csv_reader.hpp"
#include "input/written_number.hpp"

namespace scree::tools {

/// A column that the reader knows.
struct SheetColumn {
  std::string_view name;
  std::optional<Dimension> dimension;  ///< none for text
  std::string_view other_names;        ///< each between bars, in lower case, with only letters and digits
  bool is_required = false;
};

std::vector<std::string_view> names_of(std::span<const SheetColumn> columns);

struct SheetOptions {
  std::string encoding = "UTF-8";
  std::optional<char> decimal_mark;
  std::optional<double> step;  ///< the one to read, where the file has several
  /// The column that a heading stands for, or none to leave it out.
  std::map<std::string, std::optional<std::size_t>> headings;
};

class Sheet {
 public:
  /// Reads the file and checks the form of every row. Columns are then known by their position in `columns`.
  Sheet(const std::filesystem::path& path, std::span<const SheetColumn> columns, SheetOptions options);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;
  ~Sheet() = default;

  /// Moves to the next row of data. After the last it returns false, and goes back to before the first.
  bool next();

  [[nodiscard]] bool has(std::size_t column) const { return sources_[column].has_value(); }
  [[nodiscard]] std::size_t row() const { return reader_.row(); }
  /// Empty if the table has no such column.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  /// In SI units. Nothing for an empty cell.
  [[nodiscard]] std::optional<double> number(std::size_t column) const;
  /// Throws `Error` about this cell of the row in hand.
  [[noreturn]] void fail(std::size_t column, const std::string& cause) const;

  /// About the columns and rows that were left out.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// Where a column is in the file.
  struct Source {
    std::size_t cell = 0;
    std::optional<Unit> unit;
  };

  void find_header(const SheetOptions& options);
  void read_header(const SheetOptions& options);
  void check_cell_count(std::size_t count) const;
  void read_units_row();
  void set_unit(std::size_t column, std::string_view name);
  [[nodiscard]] bool is_remark() const;
  void check_rows(std::optional<char> decimal_mark);

  std::span<const SheetColumn> columns_;
  std::string text_;
  CsvReader reader_{"", ','};
  CsvReader start_{"", ','};  ///< just before the first row of data
  std::vector<std::string> header_;
  std::vector<std::optional<Source>> sources_;
  char decimal_mark_ = '.';
  bool allows_groups_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace scree::tools
