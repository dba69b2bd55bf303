#include "bench/scenes/table.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "output/text.hpp"

namespace scree::tools::bench {
namespace {

using Row = std::vector<std::string>;

std::size_t width_of(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

/// The headings and then the rows, with every cell padded to the width of its column.
std::vector<Row> padded_rows(const Table& table) {
  std::vector<Row> rows(1);
  for (const Table::Column& column : table.columns) rows[0].push_back(column.heading);
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::size_t width = 0;
    for (Row& row : rows) {
      row[column] = printable(row[column]);
      width = std::max(width, width_of(row[column]));
    }
    for (Row& row : rows) {
      std::string& cell = row[column];
      cell.insert(table.columns[column].is_text ? cell.size() : 0, width - width_of(cell), ' ');
    }
  }
  return rows;
}

std::string joined(const Row& row, std::string_view separator) {
  std::string line;
  for (const std::string& cell : row) line.append(&cell == row.data() ? "" : separator).append(cell);
  return line;
}

}  // namespace

std::string printable(std::string_view text) {
  auto clean = nlohmann::json::parse(json_string(text)).get<std::string>();
  std::replace_if(
      clean.begin(), clean.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return clean;
}

std::string wrapped(std::string text, std::string_view indent) {
  constexpr std::size_t width = 100;
  for (std::size_t line = 0; text.size() - line > width;) {
    std::size_t space = text.rfind(' ', line + width);
    if (space == std::string::npos || space < line) space = text.find(' ', line);
    if (space == std::string::npos) break;
    text.replace(space, 1, "\n" + std::string(indent));
    line = space + 1 + indent.size();
  }
  return std::string(indent) + text;
}

std::string plain_text(const Table& table) {
  std::string text = table.title + "\n";
  for (const Row& row : padded_rows(table)) {
    const std::string line = "  " + joined(row, "  ");
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return table.note.empty() ? text : text + wrapped(printable(table.note), "  ") + "\n";
}

std::string markdown(const Table& table) {
  std::vector<Row> rows = padded_rows(table);
  Row rule;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    rule.push_back(std::string(width_of(rows[0][column]) - 1, '-') + (table.columns[column].is_text ? "-" : ":"));
  }
  rows.insert(rows.begin() + 1, rule);
  std::string text = table.title + "\n\n";
  for (const Row& row : rows) text += "| " + joined(row, " | ") + " |\n";
  return table.note.empty() ? text : text + "\n" + table.note + "\n";
}

std::string html(const Table& table) {
  const auto cell = [&](const std::string& tag, std::size_t column, std::string_view text) {
    return "<" + tag + (table.columns[column].is_text ? " class=\"text\">" : ">") + markup_text(text) + "</" + tag +
           ">";
  };
  std::string text = "<h2>" + markup_text(table.title) + "</h2>\n<div class=\"wide\"><table>\n<tr>";
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    text += cell("th", column, table.columns[column].heading);
  }
  for (const Row& row : table.rows) {
    text += "</tr>\n<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) text += cell("td", column, row[column]);
  }
  text += "</tr>\n</table></div>\n";
  return table.note.empty() ? text : text + "<p class=\"note\">" + markup_text(table.note) + "</p>\n";
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += "&#" + number_text(int{character}) + ";";
    }
  }
  return escaped;
}

std::string figure_text(double value) {
  if (!std::isfinite(value)) return "-";
  if (value >= 999.5 && value < 1e18) return count_text(static_cast<std::uint64_t>(std::llround(value)));
  int decimals = 0;
  while (value != 0 && std::abs(value) * std::pow(10.0, decimals) < 99.95 && decimals < 9) ++decimals;
  return fixed_text(value, decimals);
}

std::string short_text(double value) {
  std::string text = figure_text(value);
  if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string percent_text(double share) { return std::isfinite(share) ? fixed_text(100 * share, 1) + "%" : "-"; }

std::string threads_text(int threads) { return number_text(threads) + (threads == 1 ? " thread" : " threads"); }

std::string ratio_text(double ratio) { return std::isfinite(ratio) ? figure_text(ratio) + "x" : "-"; }

}  // namespace scree::tools::bench
