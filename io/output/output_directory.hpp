// A directory of result files that appear together.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "output/temporaries.hpp"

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

  /// A file with no name, for writing and reading back.
  [[nodiscard]] std::fstream open_scratch();
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  [[nodiscard]] std::filesystem::path next_hidden_path();

  std::filesystem::path path_;
  bool is_new_ = false;
  std::string hidden_;
  Temporary temporary_;
  std::fstream waiting_;  ///< a line for each file: its number and its name
};

}  // namespace scree::tools
