#include "input/csv_reader.hpp"

#include <algorithm>
#include <array>

#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t most_columns = 16'384;

}  // namespace

std::string_view trimmed(std::string_view text) {
  // The last are a byte-order mark where two files were joined, and the end-of-file mark of DOS.
  constexpr std::array<std::string_view, 9> spaces{" ",      "\t",     "\r",     "\n",  "\u00A0",
                                                   "\u202F", "\u200B", "\uFEFF", "\x1A"};
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  for (std::size_t before = 0; text.size() != before && !(is_plain(text.front()) && is_plain(text.back()));) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
    if (text.empty()) break;
  }
  return text;
}

bool CsvReader::next() {
  for (cells_.clear(); cells_.empty() && !rest_.empty();) read_row();
  return !cells_.empty();
}

void CsvReader::read_row() {
  ++row_;
  for (bool is_last = false; !is_last;) {
    if (cells_.size() > most_columns)
      throw Error("row " + number_text(row_) + ": has more than " + count_text(most_columns) + " cells");
    cells_.push_back(read_cell());
    is_last = rest_.empty() || rest_.front() == '\r' || rest_.front() == '\n';
    // A CRLF that was written in text mode on Windows has two returns.
    rest_.remove_prefix(rest_.starts_with("\r\r\n") ? 3 : rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

std::string CsvReader::read_cell() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(separator_ == '\t' ? " " : " \t"), rest_.size()));
  std::string cell;
  if (rest_.starts_with("=\"")) rest_.remove_prefix(1);  // how exporters keep a spreadsheet from reformatting a cell
  for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) throw Error("row " + number_text(row_) + ": a quotation mark is never closed");
    cell.append(is_first ? "" : "\"").append(rest_.substr(1, close - 1));
    rest_.remove_prefix(close + 1);
  }
  const auto ends_cell = [&](char letter) {
    return letter == separator_ || letter == '\r' || letter == '\n' || (separator_ == ' ' && letter == '\t');
  };
  const auto size = static_cast<std::size_t>(std::ranges::find_if(rest_, ends_cell) - rest_.begin());
  cell += rest_.substr(0, size);
  rest_.remove_prefix(size);
  return std::string(trimmed(cell));
}

}  // namespace scree::tools
