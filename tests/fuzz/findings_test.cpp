// Keeps the fuzz targets working, and the faults that they found fixed, in builds that have no libFuzzer.
#include <gtest/gtest.h>

#include "fuzz/targets.hpp"
#include "scene/random.hpp"
#include "scree/error.hpp"

namespace scree::fuzz {
namespace {

/// Any other exception fails the test.
bool accepts(const Target& target, std::string_view input) try {
  target.run(input);
  return true;
} catch (const Error& error) {
  EXPECT_STRNE(error.what(), "");
  return false;
}

TEST(Fuzz, SeedsAreAcceptedAndDamagedOnesDoNoHarm) {
  tools::Random random(1);
  for (const Target& target : targets()) {
    SCOPED_TRACE(target.name);
    int refused = 0;
    for (const std::string& seed : target.seeds()) {
      EXPECT_NO_THROW(target.run(seed)) << seed.substr(0, 200);
      for (int trial = 0; trial < 20; ++trial) {
        std::string damaged = seed.substr(0, trial % 4 == 0 ? random.below(seed.size()) + 1 : seed.size());
        damaged[random.below(damaged.size())] = static_cast<char>(random.bits());
        refused += accepts(target, damaged) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

// Each file is named for what it once did.
TEST(Fuzz, FindingsStayFixed) {
  std::size_t count = 0;
  for (const Target& target : targets()) {
    for (const std::string& finding : files_in("tests/fuzz/findings", "." + std::string(target.name))) {
      accepts(target, finding);
      ++count;
    }
  }
  EXPECT_GT(count, 0U);
}

}  // namespace
}  // namespace scree::fuzz
