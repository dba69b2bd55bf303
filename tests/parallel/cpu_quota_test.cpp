#include "parallel/cpu_quota.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>

namespace scree {
namespace {

namespace fs = std::filesystem;

std::optional<double> quota_with(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::path(testing::TempDir()) / ("scree-cgroup-" + std::to_string(std::random_device()()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const std::optional<double> quota = cpu_quota((root / "self").string().c_str(), root.string().c_str());
  fs::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfAGroupAndThoseAboveIt) {
  EXPECT_EQ(quota_with({{"self", "0::/"}, {"cpu.max", "250000 100000"}}), 2.5);
  EXPECT_EQ(quota_with({{"self", "0::/pod/box"},
                        {"pod/box/cpu.max", "max 100000"},
                        {"pod/cpu.max", "300000 100000"},
                        {"cpu.max", "800000 100000"}}),
            3);
  EXPECT_EQ(quota_with({{"self", "5:cpuset:/\n4:cpu,cpuacct:/docker/unseen\n0::/"},
                        {"cpu/cpu.cfs_quota_us", "50000"},
                        {"cpu/cpu.cfs_period_us", "100000"}}),
            0.5);
}

TEST(CpuQuota, MayBeAbsent) {
  EXPECT_FALSE(quota_with({}));
  EXPECT_FALSE(quota_with({{"self", "0::/"}, {"cpu.max", "max 100000"}}));
  EXPECT_FALSE(quota_with({{"self", "1:cpu:/"}, {"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}));
}

TEST(CpuQuota, LeavesWholeCoresAndAtLeastOne) {
  EXPECT_EQ(cores_within(64, 2.5), 2);
  EXPECT_EQ(cores_within(64, 0.5), 1);
  EXPECT_EQ(cores_within(2, 8), 2);
  EXPECT_EQ(cores_within(64, std::nullopt), 64);
}

}  // namespace
}  // namespace scree
