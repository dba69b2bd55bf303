#include "bench/study/machine.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <thread>

#include "bench/scenes/table.hpp"
#include "output/text.hpp"
#include "parallel/cpu_quota.hpp"

#ifdef __linux__
#include <sched.h>
#include <unistd.h>
#endif

namespace scree::tools::bench {
namespace {

#ifdef __linux__
void read_cpu_name(Machine& machine) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (!line.starts_with("model name") || colon == std::string::npos) continue;
    machine.cpu = line.substr(colon + 2);
    return;
  }
}

void read_limits(Machine& machine) {
  machine.quota_cores = cpu_quota();
  const long pages = sysconf(_SC_PHYS_PAGES);
  if (pages > 0) machine.memory_bytes = static_cast<std::uint64_t>(pages) * sysconf(_SC_PAGESIZE);
  std::uint64_t kilobytes = 0;
  if (std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kilobytes)
    machine.cache_bytes = 1024 * kilobytes;
}
#endif

std::string cores_text(int count, const std::string& kind) {
  return number_text(count) + " " + kind + (count == 1 ? " core" : " cores");
}

}  // namespace

int Machine::usable_cores() const { return cores_within(physical_cores.value_or(logical_cores), quota_cores); }

std::string Machine::description() const {
  std::string text = cpu + ", ";
  text += physical_cores ? cores_text(*physical_cores, "physical") + " (" + number_text(logical_cores) + " logical)"
                         : cores_text(logical_cores, "logical");
  if (quota_cores) text += ", CPU quota " + short_text(*quota_cores);
  if (memory_bytes) text += ", " + short_text(static_cast<double>(*memory_bytes) / 1e9) + " GB";
  return text;
}

std::string Machine::oversubscription_warning(int threads) const {
  if (threads <= usable_cores()) return {};
  return number_text(threads) + " threads exceed the " +
         cores_text(usable_cores(), physical_cores ? "physical" : "logical") +
         " that this process can use, so those times do not show how the engine scales";
}

AllowedCores allowed_cores() {
  AllowedCores cores;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cores;
  std::set<std::string> seen;  // the logical cores of one physical core have the same list of siblings
  std::vector<int> seconds;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::ifstream file("/sys/devices/system/cpu/cpu" + number_text(cpu) + "/topology/thread_siblings_list");
    std::string siblings;
    file >> siblings;
    (seen.insert(siblings).second ? cores.in_order_of_use : seconds).push_back(cpu);
  }
  if (!seen.contains("")) cores.physical = static_cast<int>(seen.size());
  cores.in_order_of_use.insert(cores.in_order_of_use.end(), seconds.begin(), seconds.end());
#endif
  return cores;
}

Machine this_machine() {
  Machine machine{.cpu = "unknown CPU"};
  machine.logical_cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
#ifdef __linux__
  read_cpu_name(machine);
  const AllowedCores cores = allowed_cores();
  if (!cores.in_order_of_use.empty()) machine.logical_cores = static_cast<int>(cores.in_order_of_use.size());
  machine.physical_cores = cores.physical;
  read_limits(machine);
#endif
  return machine;
}

}  // namespace scree::tools::bench
