#include "input/text_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "input/input_file.hpp"
#include "scree/error.hpp"

namespace scree::tools {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

std::string read_bytes(const std::filesystem::path& path) {
  std::ifstream stream = open_input(path);
  const auto check_size = [](std::uintmax_t size) {
    if (size > largest_text_file) throw Error("is larger than 1 GB");
  };
  std::error_code has_no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size) check_size(size);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    check_size(bytes.size());
  }
  if (stream.bad()) throw Error("cannot be read");
  return bytes;
}

void append_utf8(std::string& text, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((trailing == 0 ? 0 : 0xFF80U >> trailing) | code >> (6 * trailing));
  for (int left = trailing - 1; left >= 0; --left) text += static_cast<char>(0x80 | (code >> (6 * left) & 0x3F));
}

bool is_utf8(std::string_view bytes) {
  int awaited = 0;
  for (const char byte : bytes) {
    const int ones = std::countl_one(static_cast<unsigned char>(byte));
    if ((awaited > 0) != (ones == 1) || ones > 4) return false;
    awaited = awaited > 0 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  if (bytes.size() % 2 != 0) throw Error("is UTF-16 text that ends in the middle of a character");
  const auto unit = [&](std::size_t at) -> char32_t {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(bytes[at + i]); };
    return is_big_endian ? byte(0) << 8 | byte(1) : byte(1) << 8 | byte(0);
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 2 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code >> 11 == 0x1B ? U'\uFFFD' : code);
  }
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  // From 0x80 to 0x9F. Every other byte is its own code.
  constexpr std::u16string_view special = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(special.size() == 32);
  std::string text;
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    append_utf8(text, code >> 5 == 4 ? special[code & 31] : code);
  }
  return text;
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  std::string text = read_bytes(path);
  if (text.starts_with("PK\x03\x04") || text.starts_with("\xD0\xCF\x11\xE0"))
    throw Error("is a workbook or an archive, not text; save the sheet as CSV");
  if (text.starts_with("\xFF\xFE\0\0"sv) || text.starts_with("\0\0\xFE\xFF"sv))
    throw Error("is UTF-32 text; save it as UTF-8");

  // Without a mark, UTF-16 shows by the zero bytes of its digits and separators.
  const std::size_t zero = text.find('\0');
  if (zero != std::string::npos) {
    const bool is_big_endian = text.starts_with("\xFE\xFF") || (!text.starts_with("\xFF\xFE") && zero % 2 == 0);
    const std::string_view start = std::string_view(text).substr(0, 4096);
    const bool is_wide = static_cast<std::size_t>(std::ranges::count(start, '\0')) >= start.size() / 8;
    if (is_wide) text = from_utf16(text, is_big_endian);
    if (text.find('\0') != std::string::npos) throw Error("is not text: it holds zero bytes");
  } else if (!is_utf8(text)) {
    text = from_windows_1252(std::string_view(text).substr(text.starts_with(utf8_mark) ? utf8_mark.size() : 0));
  }
  while (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  return text;
}

}  // namespace scree::tools
