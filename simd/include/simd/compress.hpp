// Appends some of eight numbers to a list, with no branch on which they are.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

/// Writes values[lane] for each set bit, lowest first, and returns how many. `to` must have room for all eight.
inline std::size_t compress(const PerLane<std::uint32_t>& values, std::uint32_t lanes, std::uint32_t* to) {
#if defined(__AVX2__)
  // For each set of lanes, their numbers in four bits apiece.
  static constexpr auto orders = [] {
    std::array<std::uint32_t, std::size_t{1} << lane_count> all{};
    for (std::uint32_t set = 1; set < all.size(); ++set)
      all[set] = all[set & (set - 1)] << 4U | static_cast<std::uint32_t>(std::countr_zero(set));
    return all;
  }();
  const __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32(static_cast<int>(orders[lanes])),
                                          _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
  const __m256i all = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values.data()));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_permutevar8x32_epi32(all, order));
  return static_cast<std::size_t>(std::popcount(lanes));
#else
  std::size_t count = 0;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    to[count] = values[lane];
    count += lanes >> lane & 1U;
  }
  return count;
#endif
}

}  // namespace scree::SCREE_ISA
