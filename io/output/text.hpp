// Numbers and users' text as they are written into CSV, JSON and messages. Nothing here depends on the locale.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace scree::tools {

/// Appends the shortest text that reads back to the same bits.
template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

template <class Number>
std::string number_text(Number value) {
  std::string text;
  append_number(text, value);
  return text;
}

/// With this many digits after the point.
std::string fixed_text(double value, int decimals);

/// With at most this many significant digits.
std::string rounded_text(double value, int digits);

/// With commas between the thousands: "50,000".
std::string count_text(std::uint64_t count);

/// Sixteen hexadecimal digits.
std::string hash_text(std::uint64_t hash);

/// Without white space at either end, the no-break kinds included.
std::string_view trimmed(std::string_view text);

/// Whether a spreadsheet might run a cell with this text. Some trim it first.
bool looks_like_formula(std::string_view text);

/// One CSV field, quoted where RFC 4180 asks for it. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe.
std::string csv_field(std::string_view text);

/// A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// A JSON number, or null for a value that is not finite.
std::string json_number(double value);

/// For a message: in quotes, with control characters escaped, and cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace scree::tools
