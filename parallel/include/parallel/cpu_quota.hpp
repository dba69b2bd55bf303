// The limit on CPU time that a container or a systemd slice sets. It is all in this header, so that the programs can
// share it with a shared library, and it takes no memory from `new`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>

namespace scree {

/// In cores: the least that one control group, or any above it, allows. A container often sees only the top one.
inline std::optional<double> quota_of_group(const char* mount, std::string_view group, bool is_version_1) {
  // Zeros for a missing file, and for "max".
  const auto numbers_in = [&](const char* name) {
    std::array<char, 4096> text{};
    std::snprintf(text.data(), text.size(), "%s%s%.*s/%s", mount, is_version_1 ? "/cpu" : "",
                  static_cast<int>(group.size()), group.data(), name);
    std::FILE* file = std::fopen(text.data(), "r");
    if (file == nullptr) return std::array{0LL, 0LL};
    text[std::fread(text.data(), 1, text.size() - 1, file)] = '\0';
    std::fclose(file);
    char* rest = nullptr;
    return std::array{std::strtoll(text.data(), &rest, 10), std::strtoll(rest, nullptr, 10)};
  };
  std::optional<double> least;
  for (;; group = group.substr(0, group.rfind('/'))) {
    const auto [quota, period] = is_version_1
                                     ? std::array{numbers_in("cpu.cfs_quota_us")[0], numbers_in("cpu.cfs_period_us")[0]}
                                     : numbers_in("cpu.max");
    if (quota > 0 && period > 0) {
      const double cores = static_cast<double>(quota) / static_cast<double>(period);
      least = std::min(least.value_or(cores), cores);
    }
    if (!group.starts_with('/')) return least;
  }
}

/// In cores, for this process. Only Linux has these files.
inline std::optional<double> cpu_quota(const char* groups_file = "/proc/self/cgroup",
                                       const char* mount = "/sys/fs/cgroup") {
  std::optional<double> quota;
  std::FILE* groups = std::fopen(groups_file, "r");
  if (groups == nullptr) return quota;
  // A line is "0::/a/b" in version 2 of control groups, and "4:cpu,cpuacct:/a/b" in version 1.
  for (std::array<char, 4096> text{}; !quota && std::fgets(text.data(), text.size(), groups) != nullptr;) {
    const std::string_view line = std::string_view(text.data()).substr(0, std::strcspn(text.data(), "\n"));
    const std::string_view head = line.substr(0, line.find('/'));
    const auto has = [&](std::string_view part) { return head.find(part) != std::string_view::npos; };
    const bool is_version_1 = has("cpu:") || has("cpu,");
    if (is_version_1 || head == "0::") quota = quota_of_group(mount, line.substr(head.size()), is_version_1);
  }
  std::fclose(groups);
  return quota;
}

/// How many threads can spin at once on this many cores. A fractional quota is rounded down, since a helper would spend
/// the fraction on spinning.
inline int cores_within(int cores, std::optional<double> quota) {
  return quota && *quota < cores ? std::max(1, static_cast<int>(*quota)) : cores;
}

}  // namespace scree
