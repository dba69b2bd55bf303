#include "input/input_file.hpp"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>

#include "scree/error.hpp"

namespace scree::tools {

std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw Error("is a directory, not a file");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw Error("cannot be read: " + std::generic_category().message(errno));
  if (stream.peek() == std::ifstream::traits_type::eof()) throw Error(stream.bad() ? "cannot be read" : "is empty");
  return stream;
}

void refuse_wide_text(std::string_view start) {
  const bool has_mark = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  const auto zero = [&](std::size_t i) { return start[i] == '\0'; };
  const bool alternates = start.size() >= 4 && zero(0) != zero(1) && zero(0) == zero(2) && zero(1) == zero(3);
  if (has_mark || alternates) throw Error("is UTF-16 or UTF-32 text; save it as UTF-8");
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

}  // namespace scree::tools
