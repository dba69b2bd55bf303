// The one place where bytes become text. An `Error` gives the line and column, and does not name the file.
#pragma once

#include <istream>
#include <memory>
#include <string>

struct UConverter;

namespace scree::tools {

inline constexpr std::size_t largest_text_file = 1'000'000'000;

struct TextOptions {
  std::string encoding = "UTF-8";           ///< of bytes that have no byte-order mark
  std::string remedy = "save it as UTF-8";  ///< ends the error about other bytes
  bool is_strict = true;                    ///< if not, such bytes become U+FFFD, and zero bytes pass
};

/// Gives UTF-8 with no byte-order mark, and holds one block of it at a time.
class TextStream : public std::streambuf {
 public:
  explicit TextStream(std::istream& bytes, TextOptions options = {}) : bytes_(bytes), options_(std::move(options)) {}

  /// What is left of the block in hand, or else the next. Empty at the end.
  std::string_view take_block();
  std::string take_all();
  [[nodiscard]] bool has_ended() const { return converter_ && block_.empty(); }
  /// "line 3, column 7", of the last character that was taken.
  [[nodiscard]] std::string where() const;

 private:
  int_type underflow() override;
  void decode_block();
  /// The line and column after the first `size` bytes of the block.
  [[nodiscard]] std::pair<std::size_t, std::size_t> place_after(std::size_t size) const;

  std::istream& bytes_;
  TextOptions options_;
  std::shared_ptr<UConverter> converter_;
  std::string block_;
  std::pair<std::size_t, std::size_t> start_{1, 0};  ///< the line and column just before the block
};

}  // namespace scree::tools
