// Drives the built program through a shell, as a user's script would.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tools/scratch.hpp"

namespace scree::tools {

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

/// Waits for up to a minute.
template <class Condition>
bool eventually(const Condition& holds) {
  for (int attempt = 0; attempt < 60'000; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

class Program : public ScratchTest {
 protected:
  void SetUp() override {
    ScratchTest::SetUp();
    write("drop.json", R"({"steps": 5, "dt": 0.1, "bodies": [
      {"name": "=a,b", "motion": "static", "shape": {"type": "plane"}},
      {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, 100, 0]}]})");
  }

  pid_t start(const std::string& arguments, const std::string& preparation = "") {
    const std::string command = preparation + "exec '" SCREE_PROGRAM "' >out 2>errors " + arguments;
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGINT, SIG_DFL);  // a test run in the background inherits it ignored
      if (chdir(directory.c_str()) == 0) execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      _exit(127);
    }
    return child;
  }

  /// The exit status, or minus the signal that ended it.
  static int wait_for(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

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
