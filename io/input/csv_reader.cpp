#include "input/csv_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <span>
#include <utility>

#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

constexpr std::size_t longest_row = 16 << 20;
constexpr std::size_t most_columns = 16'384;

/// libcsv's parser, and the one row that it is given.
struct RowParser : csv_parser {
  explicit RowParser(std::vector<std::string>& row_cells) : cells(row_cells) { csv_init(this, 0); }
  RowParser(const RowParser&) = delete;
  ~RowParser() { csv_free(this); }

  static void end_row(int /*line_end*/, void* self) { static_cast<RowParser*>(self)->has_ended = true; }
  static void add_cell(void* bytes, std::size_t size, void* self) {
    RowParser& row = *static_cast<RowParser*>(self);
    if (bytes == nullptr && csv_get_delim(&row) == ' ') return;  // between two spaces
    std::string_view cell = trimmed({static_cast<const char*>(bytes), size});
    // This is how exporters keep a spreadsheet from reformatting a cell.
    if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"'))
      cell = trimmed(cell.substr(2, cell.size() - 3));
    if (row.cells.size() <= most_columns) row.cells.emplace_back(cell);
  }

  [[nodiscard]] bool open_cell_has_quote() const { return std::count(entry_buf, entry_buf + entry_pos, '"') > 0; }

  std::vector<std::string>& cells;
  bool has_ended = false;
};

}  // namespace

bool CsvReader::has_more() {
  if (rest_.empty() && stream_ != nullptr) rest_ = stream_->take_block();
  return !rest_.empty();
}

bool CsvReader::next(bool needs_line_end) {
  for (cells_.clear(); cells_.empty() && has_more();) {
    read_row(needs_line_end);
    const auto last = std::find_if(cells_.rbegin(), cells_.rend(), [](const auto& cell) { return !cell.empty(); });
    if (separator_ != ' ' || last == cells_.rend()) cells_.erase(last.base(), cells_.end());
  }
  return !cells_.empty();
}

void CsvReader::read_row(bool needs_line_end) {
  row_ = 1 + (feeds_ > 0 ? feeds_ : returns_);
  text_.clear();
  RowParser parser(cells_);
  csv_set_delim(&parser, separator_);
  // An inch mark may stand in a bare cell. Past a line end the rules are strict, or a stray quote would swallow rows.
  constexpr unsigned char options = CSV_REPALL_NL | CSV_EMPTY_IS_NULL | CSV_STRICT_FINI;
  csv_set_opts(&parser, options);
  for (bool is_first_line = true; !parser.has_ended && has_more();) {
    const auto line_end = std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; });
    const std::size_t size = std::min<std::size_t>(line_end - rest_.begin() + 1, rest_.size());
    if (text_.size() + size > longest_row) fail("is longer than " + count_text(longest_row) + " bytes");
    const std::size_t start = text_.size();
    text_ += rest_.substr(0, size);
    rest_.remove_prefix(size);
    if (separator_ == ' ') std::ranges::replace(std::span(text_).subspan(start), '\t', ' ');
    if (csv_parse(&parser, &text_[start], size, RowParser::add_cell, RowParser::end_row, &parser) != size)
      fail("a quotation mark is never closed");
    if (parser.has_ended || (text_.back() != '\n' && text_.back() != '\r')) continue;
    if (std::exchange(is_first_line, false)) {
      if (take_as_comment()) return end_line();
      if (std::ranges::count(text_, '"') % 2 == 0 && parser.open_cell_has_quote()) {
        end_line();
        fail("text follows a closing quotation mark");
      }
    }
    csv_set_opts(&parser, options | CSV_STRICT);
  }
  if (parser.has_ended) {
    end_line();
  } else if (needs_line_end) {
    cells_.clear();
  } else if ((csv_set_opts(&parser, options | CSV_STRICT) != 0 ||
              csv_fini(&parser, RowParser::add_cell, nullptr, &parser) != 0) &&
             !take_as_comment()) {
    fail("a quotation mark is never closed");
  }
  if (cells_.size() > most_columns) fail("has more than " + count_text(most_columns) + " cells");
}

void CsvReader::end_line() {
  ++(text_.back() == '\n' ? feeds_ : returns_);
  text_.pop_back();
}

/// A quotation mark in a comment need not be closed.
bool CsvReader::take_as_comment() {
  const std::string_view line = trimmed(text_);
  if (!line.starts_with('#')) return false;
  cells_.assign(1, "# " + std::string(line.substr(1)));
  return true;
}

void CsvReader::fail(const std::string& cause) const { throw Error("row " + number_text(row_) + ": " + cause); }

}  // namespace scree::tools
