// A table of text, and the forms in which it is shown.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scree::tools::bench {

struct Table {
  struct Column {
    std::string heading;
    bool is_text = false;  ///< text is set flush left, and numbers flush right
  };

  std::string title;
  std::string note;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

/// For a terminal: a paragraph broken at spaces, and a table.
std::string wrapped(std::string text, std::string_view indent = {});
std::string plain_text(const Table& table);
/// With padded cells, so that it reads well unrendered.
std::string markdown(const Table& table);
std::string html(const Table& table);

/// Valid UTF-8, with question marks for control characters.
std::string printable(std::string_view text);
/// Text for HTML or XML, in an element or a quoted attribute.
std::string markup_text(std::string_view text);

/// With three significant digits, or all those before the point: "0.0420", "12.3", "4,567". NaN gives "-".
std::string figure_text(double value);
/// The same without trailing zeros: "0.042".
std::string short_text(double value);
/// 0.123 gives "12.3%", and NaN "-".
std::string percent_text(double share);
/// "1 thread", "2 threads".
std::string threads_text(int threads);
/// 1.5 gives "1.50x", and NaN "-".
std::string ratio_text(double ratio);

}  // namespace scree::tools::bench
