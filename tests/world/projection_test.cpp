// Made-up task graphs whose times on many cores can be worked out by hand, and traces of real worlds.
#include "scree/projection.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <stdexcept>

#include <gmock/gmock.h>

#include "support/worlds.hpp"

namespace scree {
namespace {

using testing::HasSubstr;

constexpr CoreCosts no_costs{.barrier = 0};

TracedStage stage_of(const std::vector<double>& seconds, std::string_view phase = "work") {
  TracedStage stage{.phase = phase, .blocks = static_cast<std::uint32_t>(seconds.size())};
  for (const double each : seconds) stage.tasks.push_back({each, static_cast<std::uint32_t>(stage.tasks.size())});
  return stage;
}

TracedStage equal_tasks(std::size_t count, double seconds) { return stage_of(std::vector<double>(count, seconds)); }

std::vector<Projection> projections_of(const TaskTrace& trace, int cores, const CoreCosts& costs = no_costs) {
  Projector projector({&cores, 1}, costs);
  projector.add(trace);
  return projector.projections();
}

ProjectedTime on_cores(const TaskTrace& trace, int cores, const CoreCosts& costs = no_costs) {
  return projections_of(trace, cores, costs).back().frame;
}

TEST(Projections, EqualTasksTakeAsManyRoundsAsTheyNeed) {
  for (const int tasks : {2, 20, 64, 100}) {
    for (const int cores : {1, 2, 7, 16, 64, 200}) {
      const int rounds = (tasks + cores - 1) / cores;
      const ProjectedTime time = on_cores({equal_tasks(tasks, 1)}, cores);
      EXPECT_DOUBLE_EQ(time.seconds, rounds);
      EXPECT_NEAR(time.lost.too_few_tasks, rounds - static_cast<double>(tasks) / cores, 1e-12);
    }
  }
}

TEST(Projections, SerialWorkFollowsAmdahlsLaw) {
  for (const int cores : {2, 8, 64}) {
    const ProjectedTime time = on_cores({stage_of({16}), equal_tasks(64, 2.25)}, cores);
    EXPECT_DOUBLE_EQ(time.speed_up(), 1 / (0.1 + 0.9 / cores));
    EXPECT_DOUBLE_EQ(time.lost.serial_work, 16 - 16.0 / cores);
  }
}

TEST(Projections, EachParallelStageEndsInABarrierButNotOnOneCore) {
  TaskTrace trace(10, equal_tasks(8, 1));
  trace[0].starts_threads = true;
  const CoreCosts costs{.barrier = 0.25, .start = 0.5, .pair_barrier = 0.125};
  EXPECT_DOUBLE_EQ(on_cores(trace, 1, costs).seconds, 80);
  EXPECT_DOUBLE_EQ(on_cores(trace, 2, costs).seconds, 40 + 1.25 + 0.5);
  EXPECT_DOUBLE_EQ(on_cores(trace, 8, costs).seconds, 10 + 2.5 + 1.5);
  EXPECT_DOUBLE_EQ(on_cores(trace, 8, costs).lost.waiting, 4);
}

// The second core ends its own share at 3 s. It steals the last task, which is short, and only then the long one.
TEST(Projections, AnIdleCoreStealsFromTheBackAndPaysToMoveTheData) {
  TracedStage stage = stage_of({10, 9, 1, 1, 1, 1});
  EXPECT_DOUBLE_EQ(on_cores({stage}, 2).seconds, 3 + 1 + 9);
  for (TracedTask& task : stage.tasks) task.bytes = 1000;
  const CoreCosts costs{.barrier = 0, .byte = 1e-4};
  EXPECT_NEAR(on_cores({stage}, 2, costs).seconds, 13 + 2 * 0.2, 1e-12);

  TracedStage scattered = equal_tasks(4, 1);
  scattered.keeps_memory = false;
  for (TracedTask& task : scattered.tasks) task.bytes = 1000;
  EXPECT_NEAR(on_cores({scattered}, 4, costs).lost.moving_data, 0.75 * 0.1, 1e-12);
}

// The second core is free after 2 s, and the first comes to its last task after 3 s.
TEST(Projections, ACoreDoesNotStealATaskThatItsOwnerComesToFirst) {
  const TracedStage stage = stage_of({3, 1, 1, 1});
  EXPECT_DOUBLE_EQ(on_cores({stage}, 2, {.barrier = 0, .signal = 1}).seconds, 2 + 0.5 + 1);
  EXPECT_DOUBLE_EQ(on_cores({stage}, 2, {.barrier = 0, .signal = 4}).seconds, 3 + 1);
}

TEST(Projections, AChainTakesItsWholeLengthAndASignalAtEachChangeOfCore) {
  TracedStage chain = equal_tasks(8, 1);
  for (std::uint32_t task = 1; task < 8; ++task) chain.tasks[task].waits_for = {task - 1};
  EXPECT_DOUBLE_EQ(on_cores({chain}, 4).seconds, 8);
  EXPECT_DOUBLE_EQ(on_cores({chain}, 4).lost.waiting, 6);
  EXPECT_DOUBLE_EQ(on_cores({chain}, 4, {.barrier = 0, .signal = 0.25}).seconds, 8 + 3 * 0.25);
}

TEST(Projections, AWavefrontTakesOneRoundForEachDiagonal) {
  constexpr std::uint32_t rows = 6;
  constexpr std::uint32_t columns = 11;
  TracedStage grid{.blocks = rows};
  for (std::uint32_t task = 0; task < rows * columns; ++task) {
    grid.tasks.push_back({1, task % rows});
    if (task >= rows) grid.tasks.back().waits_for.push_back(task - rows);
    if (task % rows != 0) grid.tasks.back().waits_for.push_back(task - 1);
  }
  EXPECT_DOUBLE_EQ(on_cores({grid}, rows).seconds, rows + columns - 1);
}

// No schedule beats the work or the longest chain, and one that never idles needlessly is within their sum (Graham).
TEST(Projections, RandomGraphsKeepWithinGrahamsBounds) {
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    TracedStage stage{.blocks = 16};
    std::vector<double> ends;
    double work = 0;
    for (std::uint32_t task = 0; task < 80; ++task) {
      TracedTask& added = stage.tasks.emplace_back(TracedTask{1.0 + static_cast<double>(random() % 9), task % 16});
      double start = 0;
      for (std::uint32_t waits = task == 0 ? 0 : random() % 3; waits > 0; --waits)
        start = std::max(start, ends[added.waits_for.emplace_back(random() % task)]);
      ends.push_back(start + added.seconds);
      work += added.seconds;
    }
    const double chain = std::ranges::max(ends);
    for (const Projection& each : projections_of({stage}, 16)) {
      EXPECT_GE(each.frame.seconds, std::max(work / each.cores, chain)) << seed;
      EXPECT_LE(each.frame.seconds, work / each.cores + chain * (1 - 1.0 / each.cores) + 1e-9) << seed;
      EXPECT_NEAR(each.frame.seconds, work / each.cores + each.frame.lost.total(), 1e-9) << seed;
    }
  }
}

TEST(Projections, BandwidthCapsAStage) {
  TracedStage stage = equal_tasks(64, 1);
  for (TracedTask& task : stage.tasks) task.bytes = 1e9;
  const CoreCosts costs{.barrier = 0, .bandwidth = 8e9};
  EXPECT_DOUBLE_EQ(on_cores({stage}, 4, costs).speed_up(), 4);
  EXPECT_DOUBLE_EQ(on_cores({stage}, 32, costs).speed_up(), 8);
  EXPECT_THAT(conclusion(projections_of({stage}, 32, costs)), HasSubstr("mostly through memory bandwidth"));
}

TEST(Projections, FramesGiveAMeanAPercentileAndTheWorst) {
  const int cores = 2;
  Projector projector({&cores, 1}, no_costs);
  EXPECT_THAT(projector.projections(), testing::IsEmpty());
  for (int i = 0; i < 100; ++i) projector.add({equal_tasks(2, i == 40 ? 92 : i == 7 ? 10 : 1)});
  const Projection two = projector.projections().back();
  EXPECT_DOUBLE_EQ(two.frame.seconds, 2);
  EXPECT_DOUBLE_EQ(two.p99_seconds, 10);
  EXPECT_DOUBLE_EQ(two.worst_seconds, 92);
  EXPECT_EQ(two.worst_frame, 40U);
}

TEST(Projections, TheConclusionNamesTheCoresThePhaseAndTheCause) {
  const std::vector<Projection> eight_tasks =
      projections_of({stage_of({1e-4}, "setup"), stage_of(std::vector<double>(8, 1e-2), "solver")}, 64);
  const std::string words = conclusion(eight_tasks, 0.025);
  EXPECT_THAT(words, HasSubstr("More cores stop paying beyond 8, which are 7.9 times as fast as one"));
  EXPECT_THAT(words, HasSubstr("\"solver\", which wastes 87% of the frame, mostly through too few tasks"));
  EXPECT_THAT(words, HasSubstr("A budget of 25.0 ms needs 4 cores"));
  EXPECT_THAT(conclusion(eight_tasks, 0.005), HasSubstr("No number of cores up to 64 meets a budget of 5.0 ms"));
  EXPECT_THAT(conclusion(projections_of({equal_tasks(64, 1)}, 16)), HasSubstr("More cores still pay at 16"));
  EXPECT_THAT(conclusion(projections_of({stage_of({1})}, 16)),
              testing::AllOf(HasSubstr("More than one core does not pay"), HasSubstr("serial work")));
}

TEST(Projections, BadInputIsRefusedAndNothingIsAdded) {
  const auto refused = [](const char* text) { return testing::ThrowsMessage<Error>(HasSubstr(text)); };
  EXPECT_THAT([] { projections_of({}, 0); }, refused("cores: "));
  EXPECT_THAT([] { projections_of({}, 2, {.barrier = -1}); }, refused("costs.barrier: "));
  const int cores = 2;
  Projector projector({&cores, 1}, no_costs);
  TaskTrace trace(2, equal_tasks(3, 1));
  trace[1].tasks[2].waits_for = {2};
  EXPECT_THAT([&] { projector.add(trace); }, refused("frame[1].tasks[2].waits_for: "));
  trace[1].tasks[2] = {1, 3};
  EXPECT_THAT([&] { projector.add(trace); }, refused("frame[1].tasks[2].block: "));
  EXPECT_THAT(projector.projections(), testing::IsEmpty());
}

World pile_of_cubes(int threads) {
  World world({.sleep = false, .threads = threads});
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{});
  for (int i = 0; i < 1200; ++i) {
    const int layer = i / 400;
    const int row = i / 20 % 20;
    world.add_body({.shape = cube, .position = {i % 20 + 0.4 * layer, 0.5 + layer, row + 0.4 * layer}});
  }
  return world;
}

TEST(Traces, AHostsFrameHasItsStepCharactersAndQueriesAndTheSameBits) {
  World traced = pile_of_cubes(2);
  World plain = pile_of_cubes(2);
  const auto play = [](World& world) {
    std::vector<Character> characters(40);
    for (std::size_t i = 0; i < characters.size(); ++i) characters[i].position = {-5, 2, 3.0 * static_cast<double>(i)};
    const std::vector<Ray> rays(3000, {{5, 10, 5}, {0, -1, 0}});
    std::vector<std::optional<Hit>> hits(rays.size());
    world.step(frame);
    move_characters(world, characters, frame);
    cast_ray(world, rays, hits);
  };
  TaskTrace trace;
  for (int step = 0; step < 3; ++step) {
    trace = trace_tasks(traced, [&] { play(traced); });
    play(plain);
  }
  EXPECT_EQ(traced.state_hash(), plain.state_hash());

  std::set<std::string_view> parallel;
  bool solver_waits = false;
  for (const TracedStage& stage : trace) {
    EXPECT_FALSE(stage.phase.empty());
    if (stage.blocks > 1) parallel.insert(stage.phase);
    solver_waits |= stage.phase == "solver" && !stage.tasks.back().waits_for.empty();
  }
  EXPECT_THAT(parallel, testing::IsSupersetOf({"bounds", "narrow_phase", "solver", "characters", "queries"}));
  EXPECT_TRUE(solver_waits);
  EXPECT_EQ(trace.back().phase, "host");
  EXPECT_GT(on_cores(trace, 4).speed_up(), 1);
}

TEST(Traces, ATracedFrameMayThrowOrReplaceTheWorld) {
  World world = pile_of_cubes(2);
  EXPECT_THROW((void)trace_tasks(world, [] { throw std::logic_error("from the host"); }), std::logic_error);
  EXPECT_THROW((void)trace_tasks(world, [&] { (void)trace_tasks(world, [] {}); }), Error);
  EXPECT_FALSE(trace_tasks(world, [&] { world = pile_of_cubes(2); }).empty());
  EXPECT_GT(trace_tasks(world, [&] { world.step(frame); }).size(), 10U);
}

}  // namespace
}  // namespace scree
