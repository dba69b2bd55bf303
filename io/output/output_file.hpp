// A result file that appears whole or not at all.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "output/partial_file.hpp"

namespace scree::tools {

/// Writes to a `PartialFile`, so an earlier file stays as it was until `commit`. A device, a pipe, a descriptor such as
/// /dev/fd/3, or "-" (standard output) cannot be replaced, and is written directly.
class OutputFile {
 public:
  /// Throws `Error` if the path cannot be written, so open outputs before the long work starts.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Buffered. This and the calls below throw `std::system_error` when, say, the disk is full.
  void write(std::string_view text);
  /// Replaces the target with what has been written so far, and goes on writing there. If there is then no `commit`,
  /// the destructor cuts the file back to this point.
  void publish();
  /// Puts everything on the disk.
  void finish();
  /// Finishes, if that is still to do, and replaces the target.
  void commit();

  [[nodiscard]] bool is_standard_output() const { return is_standard_output_; }
  /// False if it is written directly.
  [[nodiscard]] bool replaces_a_file() const { return partial_.has_value(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void flush();

  std::filesystem::path path_;
  std::optional<PartialFile> partial_;
  std::uintmax_t size_ = 0;
  std::optional<std::uintmax_t> published_size_;
  std::FILE* stream_ = nullptr;
  bool is_standard_output_ = false;
};

/// Throws `Error`, for an output that cannot be opened.
[[noreturn]] void refuse_output(const std::filesystem::path& path, const std::string& cause);
/// Throws `std::system_error`, with the cause that `errno` holds.
[[noreturn]] void fail_writing(const std::filesystem::path& path);

/// A file that a command reads or writes, and what the user knows it as: "the scene" or "--state".
struct FileRole {
  std::string role;
  std::filesystem::path path;  ///< empty if it was not asked for
};

/// The absolute path that a file has or will have, with every link followed.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Throws `Error` if an output is the same file as an input or as another output, under any name.
void check_distinct(const std::vector<FileRole>& inputs, const std::vector<FileRole>& outputs);

}  // namespace scree::tools
