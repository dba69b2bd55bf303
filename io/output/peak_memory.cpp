#include "output/peak_memory.hpp"

#include <sys/resource.h>

#include <fstream>
#include <string>

namespace scree::tools {

std::uint64_t peak_memory() {
  // On Linux, getrusage also counts what the parent held when it started us.
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
#ifdef __APPLE__
  constexpr std::uint64_t unit = 1;
#else
  constexpr std::uint64_t unit = 1024;
#endif
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * unit;
}

}  // namespace scree::tools
