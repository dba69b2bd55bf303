#include "bench/study/pinning.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "bench/study/machine.hpp"
#include "scree/world.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace scree::tools::bench {

#ifdef __linux__

namespace {

/// As they were before any thread was pinned.
const std::vector<int>& cores_to_pin_to() {
  static const std::vector<int> cores = allowed_cores().in_order_of_use;
  return cores;
}

}  // namespace

std::string prepare_to_pin() {
  // oneTBB counts the cores once, and must not see only the one that this thread will have.
  const World with_every_core;
  return cores_to_pin_to().empty() ? "--pin: the system does not say which cores this process may use" : "";
}

void pin_threads() {
  const std::vector<int>& cores = cores_to_pin_to();
  std::vector<pid_t> threads;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", ignored))
    threads.push_back(std::stoi(entry.path().filename().string()));
  std::ranges::sort(threads);
  for (std::size_t i = 0; i < threads.size() && !cores.empty(); ++i) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cores[i % cores.size()], &one);
    sched_setaffinity(threads[i], sizeof one, &one);
  }
}

#else

std::string prepare_to_pin() { return "--pin: threads can be pinned only on Linux"; }
void pin_threads() {}

#endif

}  // namespace scree::tools::bench
