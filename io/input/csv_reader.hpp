// Splits text into rows and cells, as RFC 4180 describes and with any separator and line end.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/text_file.hpp"

namespace scree::tools {

class CsvReader {
 public:
  /// A space as the separator stands for any run of spaces and tabs. A copy goes on from the same place by itself.
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}
  explicit CsvReader(TextStream& stream) : stream_(&stream) {}

  /// Moves to the next row that is not blank, or returns false. With `needs_line_end`, a last row that has none, as
  /// when its writer was killed, is passed over.
  bool next(bool needs_line_end = false);

  /// Unquoted and trimmed, and without the empty ones at the end unless spaces separate them.
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// Empty past the end.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells_.size() ? std::string_view(cells_[column]) : "";
  }
  /// The row as it is written, without its line end.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// From 1, as a spreadsheet numbers it.
  [[nodiscard]] std::size_t row() const { return row_; }
  [[nodiscard]] char separator() const { return separator_; }
  /// Throws `Error` that reads "row 12: cause".
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void read_row(bool needs_line_end);
  bool has_more();
  void end_line();
  bool take_as_comment();

  TextStream* stream_ = nullptr;
  std::string_view rest_;
  char separator_ = ',';
  std::size_t row_ = 0;
  std::size_t feeds_ = 0;    ///< line feeds outside quotes so far
  std::size_t returns_ = 0;  ///< carriage returns likewise, which count the rows of a file with no line feeds
  std::string text_;
  std::vector<std::string> cells_;
};

}  // namespace scree::tools
