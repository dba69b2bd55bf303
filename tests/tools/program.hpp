// Drives the built program as a user's script would.
#pragma once

#include "tools/process.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {

#ifdef _WIN32
inline const std::string null_device = "NUL";
#else
inline const std::string null_device = "/dev/null";
#endif

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

class Program : public ScratchTest {
 protected:
  void SetUp() override {
    ScratchTest::SetUp();
    write("drop.json", R"({"steps": 5, "dt": 0.1, "bodies": [
      {"name": "=a,b", "motion": "static", "shape": {"type": "plane"}},
      {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, 100, 0]}]})");
  }

  Child start(const std::string& arguments) { return start_program(directory, SCREE_PROGRAM, arguments); }

#ifndef _WIN32
  /// With a limit on the size of files, in a shell's units of 512 bytes.
  int scree_within(std::uintmax_t blocks, const std::string& arguments) {
    const std::string limit = "ulimit -f " + std::to_string(blocks) + "; ";
    return wait_for(start_shell(directory, limit + "exec '" SCREE_PROGRAM "' >out 2>errors " + arguments));
  }
#endif

  int scree(const std::string& arguments) { return wait_for(start(arguments)); }

  std::string usage_error(const std::string& arguments) {
    EXPECT_EQ(scree(arguments), 2) << arguments;
    EXPECT_EQ(read("out"), "");
    return read("errors");
  }

  /// The hidden files and directories in which outputs wait.
  [[nodiscard]] std::set<std::string> temporaries() const {
    std::set<std::string> names = file_names();
    std::erase_if(names, [](const std::string& name) { return !name.starts_with(".scree-"); });
    return names;
  }

  const std::string run_mixed_scene = "run '" + version_1_scene.string() + "' --steps 40 ";
};

}  // namespace scree::tools
