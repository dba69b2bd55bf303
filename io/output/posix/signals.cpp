#include "output/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <utility>
#include <vector>

namespace scree::tools {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGABRT, SIGXCPU, SIGXFSZ};

// A signal handler can reach only globals, and may take no lock.
std::array<std::atomic<const Temporary*>, 16> temporaries;
std::atomic<int> first_signal = 0;
std::atomic<Clock::time_point> first_time = Clock::time_point::max();

std::vector<std::pair<int, struct sigaction>> actions_before_request;
thread_local int holds = 0;
thread_local sigset_t mask_before_holds;

void replace(const Temporary* from, const Temporary* to) {
  for (auto& slot : temporaries) {
    const Temporary* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

extern "C" void remove_temporaries_and_stop(int signal) {
  for (const auto& slot : temporaries) {
    if (const Temporary* temporary = slot.load()) temporary->remove();
  }
  end_by_signal(signal);
}

extern "C" void note_signal(int signal) {
  const int cause = errno;
  const Clock::time_point now = Clock::now();
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    first_time = now;
    if (signal == SIGINT) [[maybe_unused]]
      const auto written = write(STDERR_FILENO, StopRequest::notice.data(), StopRequest::notice.size());
  } else if (signal == SIGINT && now - StopRequest::echo_time > first_time.load()) {
    remove_temporaries_and_stop(signal);
  }
  errno = cause;
}

}  // namespace

void Temporary::remove() const {
  if (unlink(path.c_str()) == 0) return;
  if (const int directory = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); directory >= 0) {
    for (std::uint64_t number = 0; number < numbered; ++number) {
      std::array<char, 24> name{};
      std::to_chars(name.data(), name.data() + name.size(), number);
      unlinkat(directory, name.data(), 0);
    }
    close(directory);
  }
  rmdir(path.c_str());
}

void remove_on_signal(const Temporary& temporary) {
  replace(nullptr, &temporary);
  for (const int signal : stop_signals) {
    struct sigaction present {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) std::signal(signal, remove_temporaries_and_stop);
  }
}

void forget(const Temporary& temporary) { replace(&temporary, nullptr); }

void end_by_signal(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

StopSignalsHeld::StopSignalsHeld() {
  if (holds++ > 0) return;
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : stop_signals) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &mask_before_holds);
}

StopSignalsHeld::~StopSignalsHeld() {
  if (--holds == 0) pthread_sigmask(SIG_SETMASK, &mask_before_holds, nullptr);
}

StopRequest::StopRequest() {
  first_signal = 0;
  first_time = Clock::time_point::max();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGPIPE}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    actions_before_request.emplace_back(signal, action);
    // Ctrl-C also ends whatever reads our output through a pipe, and that must not end us before we have saved.
    action.sa_handler = signal == SIGPIPE ? SIG_IGN : note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

StopRequest::~StopRequest() {
  for (const auto& [signal, action] : actions_before_request) sigaction(signal, &action, nullptr);
  actions_before_request.clear();
}

int StopRequest::signal() { return first_signal; }

}  // namespace scree::tools
