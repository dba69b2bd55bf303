#include <algorithm>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "parallel/radix_sort.hpp"
#include "parallel/test_executors.hpp"
#include "parallel/test_memory.hpp"
#include "parallel/union_find.hpp"

namespace scree {
namespace {

TEST(RadixSort, MatchesAStableSortOfTheChosenBits) {
  TestMemory memory;
  std::mt19937_64 random(1);
  for (const std::size_t threads : {1, 5}) {
    ThreadExecutor executor(threads);
    Team team(executor, &memory);
    SortScratch scratch(&memory);
    SlabPool pool(&memory);
    for (const std::size_t count : {0, 1, 32, 33, 1000, 4097, 20000}) {
      for (const auto& range : {std::pair{0, 64}, {5, 5}, {63, 64}, {20, 31}, {7, 30}}) {
        std::vector<std::uint64_t> expected(count);
        for (std::uint64_t& key : expected) key = random();
        Buffer<std::uint64_t> keys(&memory);
        keys.append(expected);
        std::vector<std::uint64_t> same_keys = expected;

        std::uint64_t mask = 0;
        for (int bit = range.first; bit < range.second; ++bit) mask |= std::uint64_t{1} << bit;
        std::stable_sort(expected.begin(), expected.end(), [&](auto a, auto b) { return (a & mask) < (b & mask); });
        radix_sort(team, keys, range.first, range.second, scratch);
        ASSERT_TRUE(std::equal(keys.begin(), keys.end(), expected.begin(), expected.end()))
            << count << " keys from bit " << range.first;
        Arena arena(pool);
        ASSERT_TRUE(std::ranges::equal(radix_sort(team, same_keys, range.first, range.second, arena), expected));
      }
    }
  }
}

TEST(UnionFind, RootIsTheSmallestMemberOnAnyNumberOfThreads) {
  constexpr std::uint32_t count = 20000;
  TestMemory memory;
  std::mt19937 random(2);
  UnionFind sets(&memory);
  for (const std::size_t threads : {1, 2, 7}) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> links(count * (threads + 2) / 8);
    for (auto& link : links) link = {random() % count, random() % count};

    std::vector<std::uint32_t> smallest(count);
    std::iota(smallest.begin(), smallest.end(), 0);
    for (bool changed = true; std::exchange(changed, false);) {
      for (const auto& [a, b] : links) {
        changed = changed || smallest[a] != smallest[b];
        smallest[a] = smallest[b] = std::min(smallest[a], smallest[b]);
      }
    }

    ThreadExecutor executor(threads);
    Team team(executor, &memory);
    sets.reset(team, count);
    team.for_each("unite", links.size(),
                  [&](std::size_t i, std::size_t) { sets.unite(links[i].first, links[i].second); });
    for (std::uint32_t i = 0; i < count; ++i) ASSERT_EQ(sets.find(i), smallest[i]);
  }
}

}  // namespace
}  // namespace scree
