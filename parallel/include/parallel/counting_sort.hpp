// The two passes of a counting sort. Some processors, and all that have speculative store bypass turned off, hold a
// load back until every earlier store has its address. So each pass finds eight addresses before it stores to any,
// which makes it three times as fast there.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace scree {

/// For each i below `count` in turn, calls put(i, places[bin_of(i)]) and adds 1 to that place.
template <class BinOf, class Put>
void deal_into_bins(std::size_t count, std::uint32_t* places, const BinOf& bin_of, const Put& put) {
  const auto deal = [&]<std::size_t... K>(std::size_t first, std::index_sequence<K...> /*group*/) {
    const std::array bins{static_cast<std::size_t>(bin_of(first + K))...};
    const std::array taken{places[bins[K]]++...};
    (put(first + K, taken[K]), ...);
  };
  constexpr std::size_t group = 8;
  std::size_t i = 0;
  for (; i + group <= count; i += group) deal(i, std::make_index_sequence<group>{});
  for (; i < count; ++i) deal(i, std::make_index_sequence<1>{});
}

/// Adds 1 to counts[bin_of(i)] for each i below `count`.
template <class BinOf>
void count_into_bins(std::size_t count, std::uint32_t* counts, const BinOf& bin_of) {
  deal_into_bins(count, counts, bin_of, [](std::size_t /*i*/, std::uint32_t /*place*/) {});
}

}  // namespace scree
