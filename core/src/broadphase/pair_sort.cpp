#include "broadphase/pair_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace scree {
namespace {

constexpr int widest_digit = 11;
constexpr std::size_t comparison_limit = 24;

template <std::uint32_t BodyPair::*Field>
void sort_by(std::span<BodyPair>& pairs, BodyPair*& spare) {
  std::uint32_t least = pairs[0].*Field;
  std::uint32_t greatest = least;
  for (const BodyPair& pair : pairs) {
    least = std::min(least, pair.*Field);
    greatest = std::max(greatest, pair.*Field);
  }

  const auto bits = static_cast<int>(std::bit_width(greatest - least));
  const int widest = std::min(widest_digit, static_cast<int>(std::bit_width(pairs.size())) + 2);
  const int passes = (bits + widest - 1) / widest;
  for (int pass = 0; pass < passes; ++pass) {
    const int width = (bits + passes - 1) / passes;
    const std::uint32_t values = 1U << width;
    const auto digit = [=](const BodyPair& pair) { return (pair.*Field - least) >> (pass * width) & (values - 1); };
    std::array<std::uint32_t, std::size_t{1} << widest_digit> places;
    std::fill_n(places.begin(), values, 0);
    for (const BodyPair& pair : pairs) ++places[digit(pair)];
    std::exclusive_scan(places.begin(), places.begin() + values, places.begin(), std::uint32_t{0});
    BodyPair* const sorted = std::exchange(spare, pairs.data());
    for (const BodyPair& pair : pairs) sorted[places[digit(pair)]++] = pair;
    pairs = {sorted, pairs.size()};
  }
}

}  // namespace

std::span<BodyPair> sort_pairs(std::span<BodyPair> pairs, BodyPair* spare) {
  if (pairs.size() <= comparison_limit) {
    std::sort(pairs.begin(), pairs.end());
  } else {
    sort_by<&BodyPair::b>(pairs, spare);
    sort_by<&BodyPair::a>(pairs, spare);
  }
  return pairs;
}

}  // namespace scree
