#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "base/math/wide.hpp"
#include "simd/compress.hpp"
#include "simd/trigonometry.hpp"
#include "support/kernel_test.hpp"

namespace scree::SCREE_ISA {
namespace {

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

KERNEL_TEST(Lanes, DivisionAndSquareRootAreCorrectlyRounded) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> positive(1e-3F, 1e3F);
  for (int trial = 0; trial < 1000; ++trial) {
    const Lanes a = Lanes::generate([&](std::size_t) { return positive(random); });
    const Lanes b = Lanes::generate([&](std::size_t) { return positive(random); });
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      ASSERT_EQ((a / b)[lane], a[lane] / b[lane]);
      ASSERT_EQ(sqrt(a)[lane], std::sqrt(a[lane]));
    }
  }
}

KERNEL_TEST(Lanes, MinAndMaxGiveTheSecondOperandForNanAndZeros) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  for (const auto pick : {min, max}) {
    EXPECT_EQ(pick(nan, 1.0F)[0], 1.0F);
    EXPECT_TRUE(std::isnan(pick(1.0F, nan)[0]));
    EXPECT_EQ(bits_of(pick(0.0F, -0.0F)[0]), bits_of(-0.0F));
    EXPECT_EQ(bits_of(pick(-0.0F, 0.0F)[0]), bits_of(0.0F));
  }
}

KERNEL_TEST(Lanes, MaskBitsFollowLaneOrder) {
  const Lanes index = Lanes::generate([](std::size_t lane) { return static_cast<float>(lane); });
  EXPECT_EQ(bits(index < 3.0F), 0b00000111U);
  EXPECT_EQ(bits((index >= 5.0F) | equal(index, 1.0F)), 0b11100010U);
  EXPECT_EQ(bits(!(index < 7.0F)), 0b10000000U);
}

KERNEL_TEST(Lanes, EveryMaskComesBackFromItsBits) {
  for (std::uint32_t lanes = 0; lanes <= first_lanes(lane_count); ++lanes)
    ASSERT_EQ(bits(mask_from_bits(lanes)), lanes);
}

KERNEL_TEST(Gather, ChangesAndPairsKeepEachRecordInItsLane) {
  PerLane<std::array<float, 8>> records;
  for (std::size_t i = 0; i < 8 * lane_count; ++i) records[i / 8][i % 8] = static_cast<float>(i * i);
  const auto first = [&](std::size_t lane) { return records[lane].data(); };
  const auto second = [&](std::size_t lane) { return records[lane].data() + 4; };
  const Quad changes = gather_changes(first, second);
  for (std::size_t i = 0; i < 4 * lane_count; ++i)
    EXPECT_EQ(changes[i % 4][i / 4], second(i / 4)[i % 4] - first(i / 4)[i % 4]);

  PerLane<std::array<float, 8>> copies{};
  scatter_pair([&](std::size_t lane) { return copies[lane].data(); }, gather(first), gather(second));
  EXPECT_EQ(copies, records);
}

KERNEL_TEST(Gather, TransposesRecordsAndScatterPutsThemBack) {
  PerLane<std::array<float, 4>> records;
  for (std::size_t i = 0; i < 4 * lane_count; ++i) records[i / 4][i % 4] = static_cast<float>(i);
  const Quad quad = gather([&](std::size_t lane) { return records[lane].data(); });
  for (std::size_t i = 0; i < 4 * lane_count; ++i) EXPECT_EQ(quad[i % 4][i / 4], static_cast<float>(i));

  PerLane<std::array<float, 4>> copies{};
  scatter([&](std::size_t lane) { return copies[lane].data(); }, quad);
  EXPECT_EQ(copies, records);
}

KERNEL_TEST(Gather, DifferencesKeepMillimetresFarFromTheOrigin) {
  const std::array<double, 4> from{1e9, -1e9, 0, 0};
  PerLane<std::array<double, 4>> to;
  for (std::size_t lane = 0; lane < lane_count; ++lane)
    to[lane] = {1e9 + 0.001, -1e9 - 0.5, static_cast<double>(lane), 7};
  const Quad difference =
      gather_differences([&](std::size_t) { return from.data(); }, [&](std::size_t lane) { return to[lane].data(); });
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    EXPECT_NEAR(difference[0][lane], 0.001, 2e-7);
    EXPECT_EQ(difference[1][lane], -0.5F);
    EXPECT_EQ(difference[2][lane], static_cast<float>(lane));
  }
}

KERNEL_TEST(Trigonometry, MatchesTheCLibrary) {
  for (int i = -3000; i <= 3000; ++i) {
    const float angle = 0.01F * static_cast<float>(i);
    const SineCosine result = sine_cosine(angle);
    const double tolerance = 3e-7 * std::max(1.0F, std::abs(angle) / 3);
    ASSERT_NEAR(result.sine[0], std::sin(double{angle}), tolerance) << angle;
    ASSERT_NEAR(result.cosine[0], std::cos(double{angle}), tolerance) << angle;
  }
}

KERNEL_TEST(Lanes, CompressKeepsTheChosenValuesInOrder) {
  const PerLane<std::uint32_t> values{7, ~0U, 0, 3, 1U << 31U, 12, 5, 9};
  for (std::uint32_t lanes = 0; lanes <= first_lanes(lane_count); ++lanes) {
    PerLane<std::uint32_t> kept{};
    ASSERT_EQ(compress(values, lanes, kept.data()), static_cast<std::size_t>(std::popcount(lanes)));
    std::size_t next = 0;
    for_each_lane(lanes, [&](std::size_t lane) { EXPECT_EQ(kept[next++], values[lane]) << lanes; });
  }
}

KERNEL_TEST(Tangents, CompleteARightHandedFrame) {
  std::mt19937 random(2);
  std::normal_distribution<float> gauss;
  const auto draw = [&] { return Lanes::generate([&](std::size_t) { return gauss(random); }); };
  for (int trial = 0; trial < 200; ++trial) {
    const WideVec3 normal = normalized(WideVec3{draw(), draw(), draw()});
    const Tangents tangents = tangents_of(normal);
    ASSERT_TRUE(all(length(cross(tangents.first, tangents.second) - normal) < 2e-6F));
    ASSERT_TRUE(all(abs(length(tangents.first) - 1.0F) < 2e-6F));
  }
}

}  // namespace
}  // namespace scree::SCREE_ISA
