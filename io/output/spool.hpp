// Scratch space on the disk, for what must be written in another order than it comes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "output/output_file.hpp"

namespace scree::tools {

template <class T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::string_view bytes_of(const T& value) {
  return bytes_of(std::span(&value, 1));
}

/// A temporary file of which nothing is left however the program ends.
class Spool {
 public:
  /// It lies beside `target`, or in the system's temporary folder if that is no file. These calls throw
  /// `std::system_error`, naming the target.
  explicit Spool(std::filesystem::path target);

  void append(std::string_view bytes);
  /// With a comma before it, unless it is the first. Returns its index.
  std::size_t append_item(std::string_view json);
  /// Writes out what is buffered, so that reading needs no more room.
  void flush();
  void read(std::uint64_t offset, std::span<std::byte> bytes);
  /// From `offset` to the end.
  void read_blocks(const std::function<void(std::string_view)>& take, std::uint64_t offset = 0);
  void copy_to(OutputFile& file);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::size_t items() const { return items_; }

 private:
  struct Closer {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::unique_ptr<std::FILE, Closer> stream_;
  std::uint64_t size_ = 0;
  std::size_t items_ = 0;
  bool is_reading_ = false;
};

}  // namespace scree::tools
