#include "input/text_file.hpp"

#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include <algorithm>

#include "output/text.hpp"
#include "scree/error.hpp"

namespace scree::tools {

void TextStream::decode_block() {
  constexpr std::int32_t block_size = 1 << 14;
  std::string bytes(block_size, '\0');
  const auto size = static_cast<std::int32_t>(bytes_.read(bytes.data(), block_size).gcount());
  if (bytes_.bad()) throw Error("cannot be read past line " + number_text(start_.first));
  const char* next = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  if (!converter_) {
    std::int32_t mark_size = 0;
    if (const char* marked = ucnv_detectUnicodeSignature(next, size, &mark_size, &status)) options_.encoding = marked;
    next += mark_size;
    converter_.reset(ucnv_open(options_.encoding.c_str(), &status), ucnv_close);
    if (!converter_) throw Error("the encoding " + in_quotes(options_.encoding) + " is unknown; " + options_.remedy);
    if (options_.is_strict)
      ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  }
  // ICU converts by way of UTF-16. A byte gives at most two of its units, and a unit at most three bytes of UTF-8.
  std::u16string units(2 * size + 8, u'\0');
  char16_t* end = units.data();
  ucnv_toUnicode(converter_.get(), &end, end + units.size(), &next, bytes.data() + size, nullptr, bytes_.eof() ? 1 : 0,
                 &status);
  auto length = static_cast<std::int32_t>(end - units.data());
  block_.resize(3 * static_cast<std::size_t>(length));
  UErrorCode has_room = U_ZERO_ERROR;
  u_strToUTF8WithSub(block_.data(), 3 * length, &length, units.data(), length, 0xFFFD, nullptr, &has_room);
  block_.resize(length);

  const std::size_t zero = options_.is_strict ? block_.find('\0') : std::string::npos;
  if (U_SUCCESS(status) && zero == std::string::npos) return;
  std::string cause = "this is not " + options_.encoding + (status == U_TRUNCATED_CHAR_FOUND ? ", or was cut off" : "");
  if (zero != std::string::npos) cause = "a zero byte, as in UTF-16LE with no byte-order mark";
  block_.resize(std::min(zero, block_.size()) + 1);  // up to the fault, as if that had been taken
  setg(block_.data(), block_.data() + block_.size(), block_.data() + block_.size());
  throw Error(where() + ": " + cause + "; " + options_.remedy);
}

std::pair<std::size_t, std::size_t> TextStream::place_after(std::size_t size) const {
  const char line_end = block_.find('\n') == std::string::npos ? '\r' : '\n';
  const std::string_view text = std::string_view(block_).substr(0, size);
  const std::size_t lines = std::ranges::count(text, line_end);
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const std::size_t columns = std::ranges::count_if(text.substr(text.rfind(line_end) + 1), starts_character);
  return {start_.first + lines, (lines == 0 ? start_.second : 0) + columns};
}

TextStream::int_type TextStream::underflow() {
  start_ = place_after(block_.size());
  for (block_.clear(); block_.empty() && bytes_;) decode_block();
  setg(block_.data(), block_.data(), block_.data() + block_.size());
  return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_[0]);
}

std::string_view TextStream::take_block() {
  sgetc();
  const std::string_view rest(gptr(), egptr());
  setg(eback(), egptr(), egptr());
  return rest;
}

std::string TextStream::take_all() {
  std::string text;
  while (sgetc() != traits_type::eof()) {
    if (text.append(take_block()).size() > largest_text_file) throw Error("is larger than 1 GB");
  }
  return text;
}

std::string TextStream::where() const {
  const std::size_t last = gptr() == eback() ? 0 : 1;  // a line end belongs to the line that it ends
  const auto [line, column] = place_after(gptr() - eback() - last);
  return "line " + number_text(line) + ", column " + number_text(column + last);
}

}  // namespace scree::tools
