// A counting sort groups the pairs by a. A body has few partners, so one comparison in lanes then tells each pair how
// many come before it, with none of a comparison sort's unpredictable branches.
#include "collision/broadphase/pair_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "parallel/counting_sort.hpp"
#include "simd/bytes.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr std::uint32_t window = 16;
// Ranking is quadratic in a body's partners; beyond this many they are sorted by digits.
constexpr std::uint32_t most_to_rank = 128;

std::uint32_t count_below(const std::uint32_t* values, std::uint32_t size, std::uint32_t limit) {
  std::uint32_t count = 0;
  for (; size > window; size -= window, values += window) count += std::popcount(sixteen_below(values, limit));
  return count + std::popcount(sixteen_below(values, limit) & ((1U << size) - 1));
}

void radix_sort_partners(std::uint32_t a, std::span<std::uint32_t> partners, BodyPair* out) {
  const auto bits = static_cast<int>(std::bit_width(*std::max_element(partners.begin(), partners.end())));
  for (int shift = 0; shift == 0 || shift < bits; shift += 8) {
    if (shift > 0) std::transform(out, out + partners.size(), partners.begin(), [](BodyPair pair) { return pair.b; });
    std::array<std::uint32_t, 256> places{};
    for (const std::uint32_t b : partners) ++places[b >> shift & 255];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint32_t{0});
    for (const std::uint32_t b : partners) out[places[b >> shift & 255]++] = {a, b};
  }
}

}  // namespace

void sort_pairs(std::span<const BodyPair> pairs, std::uint32_t begin, std::uint32_t end, BodyPair* out,
                WorkerScratch<std::uint32_t>& scratch, std::size_t worker) {
  const std::size_t bodies = end - begin;
  std::uint32_t* const starts = scratch.room(worker, bodies + 1 + 2 * pairs.size() + window);
  std::uint32_t* const partners = starts + bodies + 1;
  std::uint32_t* const ranks = partners + pairs.size() + window;
  if (pairs.size() <= window) {
    std::sort(out, std::copy(pairs.begin(), pairs.end(), out));
    return;
  }

  // Dealing takes each body's place from its start to its end, which is the next one's start.
  const auto owner_of = [=](std::size_t i) { return pairs[i].a - begin; };
  std::fill_n(starts, bodies + 1, 0);
  count_into_bins(pairs.size(), starts + 1, owner_of);
  std::exclusive_scan(starts + 1, starts + bodies + 1, starts + 1, std::uint32_t{0});
  deal_into_bins(pairs.size(), starts + 1, owner_of,
                 [=](std::size_t i, std::uint32_t place) { partners[place] = pairs[i].b; });

  bool crowded = false;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::uint32_t* const group = starts + owner_of(i);
    const std::uint32_t size = group[1] - group[0];
    ranks[i] = group[0];
    if (size > most_to_rank) [[unlikely]] {
      crowded = true;
    } else {
      ranks[i] += count_below(partners + group[0], size, pairs[i].b);
    }
  }
  for (std::size_t i = 0; i < pairs.size(); ++i) out[ranks[i]] = pairs[i];
  for (std::uint32_t body = 0; crowded && body < bodies; ++body) {
    const std::uint32_t size = starts[body + 1] - starts[body];
    if (size > most_to_rank) radix_sort_partners(begin + body, {partners + starts[body], size}, out + starts[body]);
  }
}

}  // namespace scree::SCREE_ISA
