#include "run/stop_request.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <string_view>

#include "output/temporaries.hpp"

namespace scree::tools {
namespace {

using Clock = std::chrono::steady_clock;

/// `timeout` and other wrappers deliver one signal twice, faster than anyone presses a key.
constexpr std::chrono::milliseconds echo_time(250);

std::atomic<int> first_signal = 0;
std::atomic<Clock::time_point> first_time = Clock::time_point::max();

extern "C" void note_signal(int signal) {
  const int cause = errno;
  const Clock::time_point now = Clock::now();
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    first_time = now;
    constexpr std::string_view notice = "\nscree: saving after this step; Ctrl-C again quits without saving\n";
    if (signal == SIGINT) [[maybe_unused]]
      const auto written = write(STDERR_FILENO, notice.data(), notice.size());
  } else if (signal == SIGINT && now - echo_time > first_time.load()) {
    remove_temporaries_and_stop(signal);
  }
  errno = cause;
}

}  // namespace

StopRequest::StopRequest() {
  first_signal = 0;
  first_time = Clock::time_point::max();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGPIPE}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    before_.emplace_back(signal, action);
    // Ctrl-C also ends whatever reads our output through a pipe, and that must not end us before we have saved.
    action.sa_handler = signal == SIGPIPE ? SIG_IGN : note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

StopRequest::~StopRequest() {
  for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
}

int StopRequest::signal() { return first_signal; }

}  // namespace scree::tools
