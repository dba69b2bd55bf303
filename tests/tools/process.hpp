// Starts other programs, and signals them. posix/ and windows/ each implement it.
#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>

namespace scree::tools {

/// A process's id.
using Child = int;

#ifndef _WIN32
Child start_shell(const std::filesystem::path& directory, const std::string& command);
#endif
/// Its output goes to the files "out" and "errors". An argument may be in single quotes.
Child start_program(const std::filesystem::path& directory, const std::string& program, const std::string& arguments);

/// The exit status, or minus the signal that ended it.
int wait_for(Child child);
/// The same, if it has ended.
std::optional<int> status_of(Child child);

/// On Windows, SIGINT is Ctrl-C, and SIGTERM is the closing of the console.
void send_signal(Child child, int signal);
/// Returns once it stands still.
void halt(Child child);
void carry_on(Child child);
/// Ends it with no chance to tidy up, and waits for that.
void kill_outright(Child child);

/// The reading end of a pipe, which another program can open by its name.
class Pipe {
 public:
  explicit Pipe(const std::filesystem::path& directory);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Takes one, if there is one.
  [[nodiscard]] bool take_byte() const;

 private:
  std::string name_;
  std::intptr_t handle_ = -1;
};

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
