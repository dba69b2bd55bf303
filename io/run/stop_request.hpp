#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace scree::tools {

/// While it exists, Ctrl-C, SIGTERM, a hang-up and a limit on CPU time ask the run to stop, and do not end the program.
/// A second Ctrl-C does end it. A signal that the caller ignores, as nohup does, stays ignored.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// The first signal that came, or 0.
  [[nodiscard]] static int signal();

 private:
  std::vector<std::pair<int, struct sigaction>> before_;
};

}  // namespace scree::tools
