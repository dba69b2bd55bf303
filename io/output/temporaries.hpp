// Removes unfinished files when a signal ends the program.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>

namespace scree::tools {

/// A file, or a directory whose files are named 0, 1, 2, ...
struct Temporary {
  const char* path = nullptr;
  int directory = -1;                       ///< its descriptor, if it is a directory
  std::atomic<std::uint64_t> numbered = 0;  ///< how many names have been given out in it

  /// Safe in a signal handler.
  void remove() const;
};

/// Until it is forgotten, the temporary must stay where it is. A signal that is ignored, as under nohup, or that has a
/// handler of its own is left so.
void remove_on_signal(const Temporary& temporary);
void forget(const Temporary& temporary);

/// Ends the program by this signal. Safe in a signal handler.
extern "C" void remove_temporaries_and_stop(int signal);

/// Makes a signal wait while a file exists that the handler does not know of yet.
class StopSignalsHeld {
 public:
  StopSignalsHeld();
  StopSignalsHeld(const StopSignalsHeld&) = delete;
  StopSignalsHeld& operator=(const StopSignalsHeld&) = delete;
  ~StopSignalsHeld();

 private:
  sigset_t before_{};
};

}  // namespace scree::tools
