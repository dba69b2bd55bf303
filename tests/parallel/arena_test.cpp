#include "parallel/arena.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "parallel/team.hpp"
#include "parallel/test_executors.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

std::vector<std::size_t> random_sizes(std::size_t count, std::size_t largest, std::mt19937& random) {
  std::vector<std::size_t> sizes(count);
  for (std::size_t& size : sizes) size = 1 + random() % largest;
  return sizes;
}

TEST(Arena, ArraysFromManyThreadsAreAlignedAndApart) {
  TestMemory memory;
  std::mt19937 random(1);
  const std::vector<std::size_t> sizes = random_sizes(2000, 1000, random);
  {
    SlabPool pool(&memory);
    Arena even(pool);
    Arena odd(pool);
    ThreadExecutor executor(4);
    Team team(executor, &memory);
    std::vector<std::span<std::size_t>> arrays(sizes.size());
    const auto fill = [&](Arena& arena, std::size_t i) {
      arrays[i] = arena.allocate<std::size_t>(sizes[i]);
      std::fill(arrays[i].begin(), arrays[i].end(), i);
    };
    team.for_each("fill", sizes.size(), [&](std::size_t i, std::size_t) { fill(i % 2 == 0 ? even : odd, i); });
    even.swap(odd);
    even.reset();
    team.for_each("refill", sizes.size() / 2, [&](std::size_t i, std::size_t) { fill(even, 2 * i + 1); });

    for (std::size_t i = 0; i < sizes.size(); ++i) {
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(arrays[i].data()) % cache_line, 0U);
      ASSERT_EQ(static_cast<std::size_t>(std::count(arrays[i].begin(), arrays[i].end(), i)), sizes[i]);
    }
  }
  EXPECT_EQ(memory.bytes_held(), 0U);
}

TEST(Arena, SteadyStepsAllocateNothingInAnyOrderOfRequests) {
  std::mt19937 random(2);
  for (const std::size_t count : {3, 40, 600}) {
    TestMemory memory;
    SlabPool pool(&memory);
    Arena current(pool);
    Arena previous(pool);
    std::vector<std::size_t> sizes = random_sizes(count, 50000, random);
    long allocations = 0;
    for (int step = 0; step < 100; ++step) {
      if (step == 2) allocations = memory.allocations();
      std::shuffle(sizes.begin(), sizes.end(), random);
      current.swap(previous);
      current.reset();
      for (const std::size_t size : sizes) current.allocate<std::byte>(size);
      pool.keep_spare();
    }
    EXPECT_EQ(memory.allocations(), allocations) << count;
    const std::size_t live = 2 * std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
    EXPECT_LT(memory.bytes_held(), live * 3 / 2 + 500'000) << count;
  }
}

TEST(Arena, ReusesWhatAnotherGaveBackBeforeTheSpare) {
  TestMemory memory;
  SlabPool pool(&memory);
  Arena first(pool);
  Arena second(pool);
  const int* used = first.allocate<int>(100).data();
  pool.keep_spare();
  first.reset();
  EXPECT_EQ(second.allocate<int>(100).data(), used);
}

TEST(Arena, ListsThatReplaceEachOtherStayWholeAndShareTheirRoom) {
  TestMemory memory;
  std::mt19937 random(3);
  SlabPool pool(&memory);
  Arena present(pool);
  Arena next(pool);
  std::vector<std::span<std::size_t>> lists(60);
  std::set<std::uintptr_t> pages;
  std::size_t most_live = 0;
  for (int step = 0; step < 50; ++step) {
    const std::vector<std::size_t> sizes = random_sizes(lists.size(), 4000, random);
    for (std::size_t i = 0; i < lists.size(); ++i) {
      const std::span<std::size_t> old = std::exchange(lists[i], next.allocate<std::size_t>(sizes[i]));
      std::ranges::fill(lists[i], i);
      for (const std::size_t& value : lists[i]) pages.insert(reinterpret_cast<std::uintptr_t>(&value) / 4096);
      ASSERT_EQ(static_cast<std::size_t>(std::ranges::count(old, i)), old.size());
      present.give_back(old);
    }
    present.swap(next);
    next.reset();
    pool.keep_spare();
    most_live = std::max(most_live, sizeof(std::size_t) * std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
  }
  EXPECT_LT(pages.size() * 4096, most_live * 3 / 2);  // Without giving back, it would be about twice.
}

TEST(Arena, WorksAfterMemoryRunsOut) {
  TestMemory memory;
  SlabPool pool(&memory);
  Arena arena(pool);
  for (const long successes : {1, 0}) {
    memory.fail_after(successes);
    EXPECT_THROW(arena.allocate<int>(1000), std::bad_alloc);
  }
  EXPECT_EQ(arena.allocate<int>(1000).size(), 1000U);
}

}  // namespace
}  // namespace scree
