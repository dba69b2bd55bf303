#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>

namespace scree::tools {

inline pid_t start_shell(const std::filesystem::path& directory, const std::string& command) {
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("fork failed");  // To kill(), -1 would mean every process.
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // Nothing outlives a test that is cut short.
    std::signal(SIGINT, SIG_DFL);      // A test run in the background inherits it ignored.
    if (chdir(directory.c_str()) == 0) execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  return child;
}

/// The exit status, or minus the signal that ended it.
inline int wait_for(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// Only a failing test waits for long.
template <class Condition>
bool eventually(const Condition& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace scree::tools
