// What Ctrl-C and other signals do to a program. posix/ and windows/ each implement it. On Windows, Ctrl-C and
// Ctrl-Break count as SIGINT, and closing the console as SIGTERM.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace scree::tools {

/// A file, or a directory whose files are named 0, 1, 2, ...
struct Temporary {
  std::filesystem::path path;
  std::atomic<std::uint64_t> numbered = 0;  ///< how many names have been given out in it

  /// Safe in a signal handler.
  void remove() const;
};

/// Until it is forgotten, the temporary must stay as it is. A signal that is ignored, as under nohup, or that has a
/// handler of its own is left so.
void remove_on_signal(const Temporary& temporary);
void forget(const Temporary& temporary);

/// Ends the program in the way that tells a shell to stop its script. It returns in the first process of a container.
void end_by_signal(int signal);

/// Makes a signal wait while a file exists that the handler does not know of yet, or could not remove.
class StopSignalsHeld {
 public:
  StopSignalsHeld();
  StopSignalsHeld(const StopSignalsHeld&) = delete;
  StopSignalsHeld& operator=(const StopSignalsHeld&) = delete;
  ~StopSignalsHeld();
};

/// While it exists, Ctrl-C, SIGTERM, a hang-up and a limit on CPU time ask the run to stop, and do not end the program.
/// A second Ctrl-C does end it. A signal that the caller ignores, as nohup does, stays ignored. Only one may exist.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// The first signal that came, or 0.
  [[nodiscard]] static int signal();

  /// `timeout` and other wrappers deliver one signal twice, faster than anyone presses a key.
  static constexpr std::chrono::milliseconds echo_time{250};
  static constexpr std::string_view notice = "\nscree: saving after this step; Ctrl-C again quits without saving\n";
};

}  // namespace scree::tools
