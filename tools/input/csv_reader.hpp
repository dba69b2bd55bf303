// Splits text into rows and cells, as RFC 4180 describes and with any separator and line end.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace scree::tools {

/// Without spaces at either end, the no-break kinds included.
std::string_view trimmed(std::string_view text);

/// A copy goes on from the same place by itself.
class CsvReader {
 public:
  /// A space as the separator stands for any run of spaces and tabs.
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row that is not blank, or returns false. Throws `Error` for a quote that is never closed.
  bool next();

  /// Unquoted and trimmed, and without the empty ones at the end.
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// Empty past the end.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells_.size() ? std::string_view(cells_[column]) : "";
  }
  /// From 1, as a spreadsheet numbers it.
  [[nodiscard]] std::size_t row() const { return row_; }
  [[nodiscard]] char separator() const { return separator_; }

 private:
  void read_row();
  std::string read_cell();

  std::string_view rest_;
  char separator_;
  std::size_t row_ = 0;
  std::vector<std::string> cells_;
};

}  // namespace scree::tools
