#include "parallel/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "parallel/counting_sort.hpp"

namespace scree {
namespace {

constexpr int widest_digit = 11;
constexpr std::size_t most_values = std::size_t{1} << widest_digit;
constexpr std::size_t shortest_block = 1024;
constexpr std::size_t most_sort_blocks = 128;
constexpr std::size_t counts_a_scan = 4096;
constexpr std::size_t insertion_limit = 32;

struct Field {
  int low_bit;
  int width;

  [[nodiscard]] std::uint64_t of(std::uint64_t key) const {
    return (key >> low_bit) & (~std::uint64_t{0} >> (64 - width));
  }
};

void insertion_sort(std::span<std::uint64_t> keys, Field field) {
  for (std::size_t i = 1; i < keys.size(); ++i) {
    const std::uint64_t key = keys[i];
    std::size_t place = i;
    for (; place > 0 && field.of(keys[place - 1]) > field.of(key); --place) keys[place] = keys[place - 1];
    keys[place] = key;
  }
}

/// A pass costs as much for each digit value as for each key, so few keys get narrow digits.
int widest_digit_for(std::size_t keys) { return std::min(widest_digit, static_cast<int>(std::bit_width(keys))); }

/// A row for each block of keys, and one for the totals. Narrower digits need no more.
std::size_t counts_for(std::size_t keys) {
  const std::size_t values = std::size_t{1} << widest_digit_for(keys);
  return std::min(keys / 4, most_sort_blocks * values) + 2 * values;
}

void sort_by_digit(Team& team, std::span<const std::uint64_t> keys, Field digit, std::uint64_t* to,
                   std::uint32_t* rows) {
  const std::size_t values = std::size_t{1} << digit.width;
  const std::size_t grain = std::max({shortest_block, 4 * values, keys.size() / most_sort_blocks + 1});
  const std::size_t blocks = (keys.size() + grain - 1) / grain;
  const auto row = [=](std::size_t block) { return rows + block * values; };
  std::uint32_t* totals = row(blocks);
  const std::uint64_t* from = keys.data();

  team.for_ranges(
      "count digits", keys.size(), grain,
      [=](std::size_t begin, std::size_t end, std::size_t) {
        const Field field = digit;
        std::uint32_t* counts = row(begin / grain);
        std::fill_n(counts, values, 0);
        count_into_bins(end - begin, counts,
                        [field, block = from + begin](std::size_t i) { return field.of(block[i]); });
      },
      sizeof(std::uint64_t));

  const std::size_t scan_grain = std::bit_ceil(std::max(counts_a_scan / blocks, cache_line));
  team.for_ranges(
      "scan digits", values, scan_grain,
      [=](std::size_t begin, std::size_t end, std::size_t) {
        std::fill(totals + begin, totals + end, 0);
        for (std::size_t block = 0; block < blocks; ++block) {
          std::uint32_t* counts = row(block);
          for (std::size_t value = begin; value < end; ++value) {
            const std::uint32_t count = std::exchange(counts[value], totals[value]);
            totals[value] += count;
          }
        }
      },
      blocks * sizeof(std::uint32_t));

  team.for_ranges(
      "move keys", keys.size(), grain,
      [=](std::size_t begin, std::size_t end, std::size_t) {
        const Field field = digit;
        const std::uint32_t* in_earlier_blocks = row(begin / grain);
        std::array<std::uint32_t, most_values> places;
        std::exclusive_scan(totals, totals + values, places.begin(), std::uint32_t{0});
        for (std::size_t value = 0; value < values; ++value) places[value] += in_earlier_blocks[value];
        const std::uint64_t* const block = from + begin;
        deal_into_bins(
            end - begin, places.data(), [=](std::size_t i) { return field.of(block[i]); },
            [=](std::size_t i, std::uint32_t place) { to[place] = block[i]; });
      },
      2 * sizeof(std::uint64_t));
}

/// Each pass moves the keys to the other array. Returns the one that they end in.
std::span<std::uint64_t> sort_by_digits(Team& team, std::span<std::uint64_t> keys, int low_bit, int high_bit,
                                        std::span<std::uint64_t> other, std::span<std::uint32_t> counts) {
  const int widest = widest_digit_for(keys.size());
  team.run([&] {
    for (int passes = (high_bit - low_bit + widest - 1) / widest; passes > 0; --passes) {
      const int width = (high_bit - low_bit) / passes;
      sort_by_digit(team, keys, {low_bit, width}, other.data(), counts.data());
      std::swap(keys, other);
      low_bit += width;
    }
  });
  return keys;
}

/// Returns false, with nothing done, if the job is large enough to need scratch memory.
bool sort_in_place(std::span<std::uint64_t> keys, int low_bit, int high_bit) {
  if (high_bit <= low_bit) return true;
  if (keys.size() > insertion_limit) return false;
  insertion_sort(keys, {low_bit, high_bit - low_bit});
  return true;
}

}  // namespace

void radix_sort(Team& team, Buffer<std::uint64_t>& keys, int low_bit, int high_bit, SortScratch& scratch) {
  if (sort_in_place(keys, low_bit, high_bit)) return;
  scratch.keys.clear();
  scratch.keys.resize(keys.size());
  scratch.counts.clear();
  scratch.counts.resize(counts_for(keys.size()));
  if (sort_by_digits(team, keys, low_bit, high_bit, scratch.keys, scratch.counts).data() != keys.data())
    keys.swap(scratch.keys);
}

std::span<std::uint64_t> radix_sort(Team& team, std::span<std::uint64_t> keys, int low_bit, int high_bit,
                                    Arena& arena) {
  if (sort_in_place(keys, low_bit, high_bit)) return keys;
  const std::span<std::uint64_t> other = arena.allocate_large<std::uint64_t>(keys.size());
  return sort_by_digits(team, keys, low_bit, high_bit, other,
                        arena.allocate_large<std::uint32_t>(counts_for(keys.size())));
}

}  // namespace scree
