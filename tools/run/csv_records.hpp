// Reads back the CSV files that a run writes, a record at a time.
#pragma once

#include <charconv>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace scree::tools {

class CsvRecords {
 public:
  static constexpr std::size_t longest_record = 16 << 20;

  explicit CsvRecords(std::istream& stream) : bytes_(*stream.rdbuf()) {}

  /// Passes over empty lines, and returns false at the end. Throws `Error`, naming the line, if a record is too long.
  bool next();

  /// Without its line break.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// As they are written, quotes included.
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  /// False for a last record that has no line break, as when its writer was killed.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// Throws `Error` that reads "line 12: cause".
  [[noreturn]] void fail(const std::string& cause) const;

  /// A float or a double is the nearest to the text, and may be infinite or a NaN. `column` is for the error.
  template <class Number>
  [[nodiscard]] Number number(std::size_t field, std::string_view column) const {
    const std::string_view text = fields_[field];
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) fail_number(text, column);
    return value;
  }

 private:
  void read_record();
  [[noreturn]] void fail_number(std::string_view text, std::string_view column) const;

  std::streambuf& bytes_;
  std::string text_;
  std::vector<std::size_t> commas_;
  std::vector<std::string_view> fields_;
  std::uint64_t line_ = 0;
  std::uint64_t next_line_ = 1;
  bool is_whole_ = true;
};

}  // namespace scree::tools
