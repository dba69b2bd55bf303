// Windows runs a console's handler on a thread of its own, so the handler may take locks, and the program runs on.
#include "output/signals.hpp"

#include <windows.h>

#include <csignal>
#include <cstdio>
#include <mutex>
#include <set>

namespace scree::tools {
namespace {

using Clock = std::chrono::steady_clock;

struct Handling {
  std::recursive_mutex lock;
  std::set<const Temporary*> temporaries;
  bool asks_to_stop = false;
  std::atomic<int> first_signal = 0;
  Clock::time_point first_time;
};

BOOL WINAPI handle_console_event(DWORD event);

/// Never destroyed, since an event may come while the program exits.
Handling& handling() {
  static Handling& state = *new Handling;
  [[maybe_unused]] static const BOOL is_installed = SetConsoleCtrlHandler(handle_console_event, TRUE);
  return state;
}

BOOL WINAPI handle_console_event(DWORD event) {
  const int signal = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? SIGINT : SIGTERM;
  const Clock::time_point now = Clock::now();
  Handling& state = handling();
  std::unique_lock held(state.lock);
  const bool is_first = state.first_signal == 0;
  if (!state.asks_to_stop || (signal == SIGINT && !is_first && now - StopRequest::echo_time > state.first_time)) {
    for (const Temporary* temporary : state.temporaries) temporary->remove();
    end_by_signal(signal);
  }
  if (is_first) {
    state.first_signal = signal;
    state.first_time = now;
  }
  held.unlock();
  // Once the console is closing, the process ends when this returns, or after a few seconds.
  if (signal == SIGTERM) Sleep(INFINITE);
  if (is_first) std::fwrite(StopRequest::notice.data(), 1, StopRequest::notice.size(), stderr);
  return TRUE;
}

}  // namespace

void Temporary::remove() const {
  std::error_code ignored;
  for (std::uint64_t number = 0; number < numbered; ++number)
    std::filesystem::remove(path / std::to_string(number), ignored);
  std::filesystem::remove(path, ignored);
}

void remove_on_signal(const Temporary& temporary) {
  const StopSignalsHeld held;
  handling().temporaries.insert(&temporary);
}

void forget(const Temporary& temporary) {
  const StopSignalsHeld held;
  handling().temporaries.erase(&temporary);
}

// ExitProcess would flush the C streams, one of which may be a pipe that has stalled.
void end_by_signal(int /*signal*/) { TerminateProcess(GetCurrentProcess(), CONTROL_C_EXIT); }

StopSignalsHeld::StopSignalsHeld() { handling().lock.lock(); }

StopSignalsHeld::~StopSignalsHeld() { handling().lock.unlock(); }

StopRequest::StopRequest() {
  const StopSignalsHeld held;
  handling().first_signal = 0;
  handling().asks_to_stop = true;
}

StopRequest::~StopRequest() {
  const StopSignalsHeld held;
  handling().asks_to_stop = false;
}

int StopRequest::signal() { return handling().first_signal; }

}  // namespace scree::tools
