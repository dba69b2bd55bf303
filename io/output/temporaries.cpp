#include "output/temporaries.hpp"

#include <unistd.h>

#include <array>
#include <charconv>

namespace scree::tools {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGABRT, SIGXCPU, SIGXFSZ};

// A signal handler can reach only globals, and may take no lock.
std::array<std::atomic<const Temporary*>, 16> temporaries;

void replace(const Temporary* from, const Temporary* to) {
  for (auto& slot : temporaries) {
    const Temporary* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void Temporary::remove() const {
  if (directory < 0) {
    unlink(path);
    return;
  }
  for (std::uint64_t number = 0; number < numbered; ++number) {
    std::array<char, 24> name{};
    std::to_chars(name.data(), name.data() + name.size(), number);
    unlinkat(directory, name.data(), 0);
  }
  rmdir(path);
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

extern "C" void remove_temporaries_and_stop(int signal) {
  for (const auto& slot : temporaries) {
    if (const Temporary* temporary = slot.load()) temporary->remove();
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

StopSignalsHeld::StopSignalsHeld() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : stop_signals) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &before_);
}

StopSignalsHeld::~StopSignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace scree::tools
