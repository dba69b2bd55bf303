#include "output/text.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace scree::tools {

std::string fixed_text(double value, int decimals) {
  std::array<char, 400> digits{};  // the largest double has 309 before the point
  char* const first = digits.data();
  return {first, std::to_chars(first, first + digits.size(), value, std::chars_format::fixed, decimals).ptr};
}

std::string rounded_text(double value, int digits) {
  std::array<char, 32> text{};
  char* const first = text.data();
  return {first, std::to_chars(first, first + text.size(), value, std::chars_format::general, digits).ptr};
}

std::string count_text(std::uint64_t count) {
  std::string text = number_text(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string hash_text(std::uint64_t hash) {
  std::string text(16, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4) *digit = "0123456789abcdef"[hash & 15];
  return text;
}

std::string_view trimmed(std::string_view text) {
  // The last are a byte-order mark where two files were joined, and the end-of-file mark of DOS.
  constexpr std::array<std::string_view, 12> spaces{" ",      "\t",     "\r",     "\n",     "\v",     "\f",
                                                    "\u00A0", "\u202F", "\u200B", "\u3000", "\uFEFF", "\x1A"};
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  for (std::size_t before = 0;
       !text.empty() && text.size() != before && !(is_plain(text.front()) && is_plain(text.back()));) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool looks_like_formula(std::string_view text) {
  // East Asian spreadsheets also obey the full-width signs.
  constexpr std::array<std::string_view, 8> signs{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  if (text.find_first_of("\t\r") == 0) return true;
  text = trimmed(text);
  return !text.empty() && std::ranges::any_of(signs, [&](std::string_view sign) { return text.starts_with(sign); });
}

std::string csv_field(std::string_view text) {
  // A spreadsheet in some locales also splits at semicolons and tabs.
  const bool needs_quotes = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  std::string field;
  if (needs_quotes) field += '"';
  if (looks_like_formula(text)) field += '\'';
  for (const char character : text) field.append(character == '"' ? 2 : 1, character);
  if (needs_quotes) field += '"';
  return field;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_number(double value) { return std::isfinite(value) ? number_text(value) : "null"; }

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  return json_string(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

}  // namespace scree::tools
