#include "robustness/every_feature.hpp"

#include <sstream>

#include <gtest/gtest.h>

#include "parallel/test_executors.hpp"

namespace scree {
namespace {

TEST(EveryFeature, GivesTheSameBitsOnOtherThreadsAndAfterACheckpoint) {
  std::stringstream checkpoint;
  std::stringstream other;
  ThreadExecutor threads(3);
  const std::uint64_t expected = play_every_feature({.threads = 1}, checkpoint);
  EXPECT_EQ(play_every_feature({.isa = Isa::Baseline, .executor = &threads}, other), expected);
  EXPECT_EQ(resume_every_feature({.threads = 2}, checkpoint), expected);
}

}  // namespace
}  // namespace scree
