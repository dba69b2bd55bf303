#include "run/csv_records.hpp"

#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {

void CsvRecords::read_record() {
  text_.clear();
  commas_.clear();
  line_ = next_line_;
  is_whole_ = false;
  bool is_quoted = false;
  for (int byte = bytes_.sbumpc(); byte != std::streambuf::traits_type::eof(); byte = bytes_.sbumpc()) {
    if (byte == '\n') ++next_line_;
    is_whole_ = byte == '\n' && !is_quoted;
    if (is_whole_) break;
    if (byte == '"') is_quoted = !is_quoted;
    if (byte == ',' && !is_quoted) commas_.push_back(text_.size());
    if (text_.size() == longest_record) fail("is longer than " + count_text(longest_record) + " bytes");
    text_ += static_cast<char>(byte);
  }
  if (text_.ends_with('\r')) text_.pop_back();
}

bool CsvRecords::next() {
  do {
    read_record();
  } while (text_.empty() && is_whole_);
  commas_.push_back(text_.size());
  fields_.clear();
  std::size_t start = 0;
  for (const std::size_t comma : commas_) {
    fields_.push_back(std::string_view(text_).substr(start, comma - start));
    start = comma + 1;
  }
  return !text_.empty();
}

void CsvRecords::fail(const std::string& cause) const { throw Error("line " + number_text(line_) + ": " + cause); }

void CsvRecords::fail_number(std::string_view text, std::string_view column) const {
  fail(std::string(column) + ": cannot be " + in_quotes(text));
}

}  // namespace scree::tools
