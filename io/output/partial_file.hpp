// The hidden file in which an output waits until it is whole.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "output/signals.hpp"

namespace scree::tools {

/// The library's way of replacing a file, with tidying added: until `commit`, the destructor or a signal such as
/// Ctrl-C removes the partial file.
class PartialFile {
 public:
  /// Makes it, empty. Throws `Error` if it can be told that `target` cannot be replaced.
  explicit PartialFile(std::filesystem::path target, std::optional<std::uint32_t> random = {});
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  /// The path of one that another process has made.
  static std::filesystem::path path_for(const std::filesystem::path& target, std::uint32_t random);

  [[nodiscard]] const std::filesystem::path& path() const { return temporary_.path; }
  /// Only the first call does anything. If it fails the partial file is kept, and the error says where.
  void commit();

 private:
  std::filesystem::path target_;
  Temporary temporary_;
  bool is_waiting_ = true;
};

}  // namespace scree::tools
