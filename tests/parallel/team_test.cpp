#include "parallel/team.hpp"

#include <cfenv>
#include <limits>
#include <numeric>
#include <utility>

#include <gtest/gtest.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include "parallel/cpu_quota.hpp"
#include "parallel/test_executors.hpp"
#include "parallel/test_memory.hpp"

namespace scree {
namespace {

// Checks after each of many stages that exactly its blocks have run.
void expect_stages_in_order(Team& team) {
  constexpr std::size_t most_blocks = 70;
  std::vector<std::size_t> visits(most_blocks);
  std::vector<std::size_t> by_worker(team.size());
  std::size_t blocks_given = 0;
  team.run([&] {
    for (std::size_t stage = 0; stage < 300; ++stage) {
      const std::size_t count = stage * 37 % most_blocks;
      std::vector<std::size_t> expected = visits;
      for (std::size_t block = 0; block < count; ++block) ++expected[block];
      team.for_each("count", count, [&](std::size_t block, std::size_t worker) {
        ++visits.at(block);
        ++by_worker.at(worker);
        if (block == stage % 7) std::this_thread::yield();
      });
      blocks_given += count;
      ASSERT_EQ(visits, expected);
    }
  });
  EXPECT_EQ(std::accumulate(by_worker.begin(), by_worker.end(), std::size_t{0}), blocks_given);
}

// Holds every block until all workers have one.
void on_every_worker(Team& team, FunctionRef<void(std::size_t worker)> work) {
  std::atomic<std::size_t> arrived{0};
  team.for_each("meet", team.size(), [&](std::size_t, std::size_t worker) {
    ++arrived;
    while (arrived < team.size()) std::this_thread::yield();
    work(worker);
  });
}

TEST(Team, RunsEveryBlockOnceOnPlainThreads) {
  TestMemory memory;
  for (const std::size_t threads : {1, 2, 3, 7, 32}) {
    ThreadExecutor executor(threads);
    Team team(executor, &memory);
    for (int run = 0; run < 2; ++run) expect_stages_in_order(team);
  }
}

TEST(Team, LeaderFinishesAloneWhenNoHelperComes) {
  TestMemory memory;
  LateExecutor executor(8);
  Team team(executor, &memory);
  expect_stages_in_order(team);
  EXPECT_EQ(executor.starts(), 1);
}

TEST(TbbTeam, TakesMoreThreadsThanCoresInSilence) {
  TestMemory memory;
  testing::internal::CaptureStderr();
  for (const int threads : {0, 1, 2, 7, 300}) {
    Team team(threads, &memory);
    EXPECT_EQ(team.size(), static_cast<std::size_t>(
                               threads == 0 ? cores_within(tbb::info::default_concurrency(), cpu_quota()) : threads));
    expect_stages_in_order(team);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(TbbTeam, RunsInsideTheHostsTasksAndTakesUpNoneOfThem) {
  TestMemory memory;
  static thread_local bool stepping = false;
  tbb::parallel_for(0, 6, [&](int) {
    EXPECT_FALSE(std::exchange(stepping, true));
    Team team(4, &memory);
    expect_stages_in_order(team);
    stepping = false;
  });
}

TEST(Team, StartsNoHelperForSingleBlocks) {
  TestMemory memory;
  LateExecutor executor(4);
  Team team(executor, &memory);
  int calls = 0;
  team.run([&] {
    team.for_each("none", 0, [&](std::size_t, std::size_t) { calls += 10; });
    team.for_each("one", 1, [&](std::size_t, std::size_t) { ++calls; });
  });
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(executor.starts(), 0);
  EXPECT_EQ(team.parallel_seconds(), 0);
}

TEST(Team, RangesCoverMillionsOfIndicesOnce) {
  TestMemory memory;
  ThreadExecutor executor(3);
  Team team(executor, &memory);
  std::vector<std::uint8_t> visits(2'200'001);
  team.for_ranges("visit", visits.size(), 2, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = begin; i < end; ++i) ++visits.at(i);
  });
  EXPECT_EQ(static_cast<std::size_t>(std::count(visits.begin(), visits.end(), 1)), visits.size());
}

TEST(Team, RethrowsFromAnyWorkerAndStaysUsable) {
  TestMemory memory;
  ThreadExecutor executor(3);
  Team team(executor, &memory);
  for (std::size_t thrower = 0; thrower < team.size(); ++thrower) {
    const auto fail = [&] {
      on_every_worker(team, [&](std::size_t worker) {
        if (worker == thrower) throw std::bad_alloc();
      });
    };
    EXPECT_THROW(team.run(fail), std::bad_alloc);
    team.run([&] {
      EXPECT_THROW(fail(), std::bad_alloc);
      expect_stages_in_order(team);
    });
  }
}

TEST(Team, RoundsToNearestOnEveryWorkerAndRestoresTheMode) {
  TestMemory memory;
  ThreadExecutor executor(3);
  Team team(executor, &memory);
  std::fesetround(FE_UPWARD);
  on_every_worker(team, [](std::size_t) {
    volatile float tiny = std::numeric_limits<float>::min();
    EXPECT_EQ(1 + tiny, 1);
    EXPECT_GT(tiny / 2, 0);
  });
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

TEST(Team, TracesEachWorkerAndThenAllocatesNothing) {
  TestMemory memory;
  ThreadExecutor executor(3);
  Team team(executor, &memory);
  const auto step = [&] { on_every_worker(team, [](std::size_t) {}); };
  team.set_tracing(true);
  team.run(step);
  const long allocations = memory.allocations();
  team.run(step);
  ASSERT_EQ(team.tasks().size(), 3U);
  for (int thread = 0; thread < 3; ++thread) {
    const TaskRecord& task = team.tasks()[static_cast<std::size_t>(thread)];
    EXPECT_EQ(task.name, "meet");
    EXPECT_EQ(task.thread, thread);
    EXPECT_GE(task.start, 0);
    EXPECT_LE(task.seconds, team.parallel_seconds());
  }
  team.set_tracing(false);
  team.run(step);
  EXPECT_TRUE(team.tasks().empty());
  EXPECT_EQ(memory.allocations(), allocations);
}

}  // namespace
}  // namespace scree
