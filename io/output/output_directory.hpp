// A directory of result files that appear together.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "output/signals.hpp"
#include "output/spool.hpp"

namespace scree::tools {

/// New files wait in a hidden directory inside it until `commit`. A destructor or a signal such as Ctrl-C removes those
/// that are still waiting. It takes no memory for them, however many there are.
class OutputDirectory {
 public:
  /// Makes the directory if it is missing. Throws `Error` if it cannot be written.
  explicit OutputDirectory(std::filesystem::path path);
  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory();

  /// This and the calls below throw `std::system_error` when, say, the disk is full. The name has no line break.
  void add(const std::string& name, const std::function<void(std::ostream&)>& write);
  /// Writes out what is buffered, so that `commit` needs no more room.
  void finish();
  /// Moves the waiting files into place, in the order in which they were added. More may be added afterwards.
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  bool is_new_ = false;
  Temporary hidden_;
  std::optional<Spool> waiting_;  ///< a line for each file: its number and its name
};

}  // namespace scree::tools
