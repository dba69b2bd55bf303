#include "collision/broadphase/sweep_and_prune.hpp"

#include <algorithm>

#include "broadphase/box_scenes.hpp"
#include "parallel/test_executors.hpp"
#include "parallel/test_memory.hpp"
#include "support/kernel_test.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace box_scenes;
using Pairs = std::vector<BodyPair>;

Pairs brute_force(const Boxes& boxes) {
  Pairs pairs;
  const std::uint32_t size = boxes.size();
  for (std::uint32_t a = 0; a < size; ++a) {
    const Bounds p = boxes[a];
    for (std::uint32_t b = a + 1; b < size; ++b) {
      // Sums and not branches, which would be most of this test's time.
      const Bounds& q = boxes[b];
      const int ordered =
          int{p.low.x <= q.high.x} + int{q.low.x <= p.high.x} + int{p.low.y <= q.high.y} + int{q.low.y <= p.high.y};
      if (ordered == 4 && overlap(p, q)) pairs.push_back({a, b});
    }
  }
  return pairs;
}

struct Rig {
  explicit Rig(std::size_t threads) : executor(threads) {}

  Pairs step(const Boxes& boxes, bool same_bodies = true) {
    const Tiling tiles(boxes.size(), 200);
    while (by_tile.size() < tiles.count()) by_tile.emplace_back(std::pmr::new_delete_resource());
    team.run([&] {
      const auto unknown = [](std::uint32_t /*body*/) { return Collider{}; };
      sweep_and_prune(boxes.all(), unknown, tiles, same_bodies, sweep, team);
      team.for_each("pairs", tiles.count(), [&](std::size_t tile, std::size_t worker) {
        // What is there already must stay.
        by_tile[tile].assign(1, {7, 7});
        append_pairs(sweep, boxes.all(), static_cast<std::uint32_t>(tile), worker, by_tile[tile]);
      });
    });
    pool.keep_spare();
    Pairs pairs;
    for (std::size_t tile = 0; tile < tiles.count(); ++tile) {
      EXPECT_TRUE((by_tile[tile][0] == BodyPair{7, 7}));
      pairs.insert(pairs.end(), by_tile[tile].begin() + 1, by_tile[tile].end());
    }
    return pairs;
  }

  [[nodiscard]] std::size_t candidate_count() const {
    std::size_t count = 0;
    for (std::uint32_t tile = 0; tile < sweep.tiles.count(); ++tile) count += sweep.candidates.size(tile);
    return count;
  }

  TestMemory memory;
  ThreadExecutor executor;
  Team team{executor, &memory};
  SlabPool pool{&memory};
  SweepAndPrune sweep{pool, &memory};
  std::vector<Buffer<BodyPair>> by_tile;
};

// Moves one box in `period` by up to `amount` times its size.
void shake(Boxes& boxes, Random& random, std::uint32_t period, float amount) {
  for (Bounds& box : boxes.all()) {
    const float size = box.high.x - box.low.x;
    if (random.below(period) == 0 && std::isfinite(size)) box = moved(box, random.within(amount * size));
  }
}

KERNEL_TEST(SweepAndPrune, MatchesBruteForceOnEverySceneMovingAndAtRest) {
  Random random(1);
  std::size_t threads = 0;
  for (const Scene& scene : all_scenes()) {
    SCOPED_TRACE(scene.name);
    Rig rig(threads++ % 3 + 1);
    rig.sweep.tree_pairs = 1'000'000;  // so that the sweep never gives up
    Boxes boxes = scene.make(scene.name == "every magnitude" ? 600 : 1500, random);
    const Pairs at_rest = brute_force(boxes);
    for (int step = 0; step < 3; ++step) ASSERT_TRUE(rig.step(boxes) == at_rest) << step;
    for (const std::uint32_t period : {50, 50, 1}) {
      shake(boxes, random, period, 1);
      ASSERT_TRUE(rig.step(boxes) == brute_force(boxes)) << period;
      EXPECT_TRUE(period == 1 || scene.name == "points" || rig.sweep.any_escaped);
    }
  }
}

KERNEL_TEST(SweepAndPrune, TheTreeMatchesBruteForceOnEveryScene) {
  Random random(9);
  Rig rig(2);
  for (const Scene& scene : all_scenes()) {
    const Boxes boxes = scene.make(400, random);
    rig.sweep.tree_steps_left = 1;
    ASSERT_TRUE(rig.step(boxes) == brute_force(boxes)) << scene.name;
  }
}

KERNEL_TEST(SweepAndPrune, MatchesBruteForceAtEverySmallCount) {
  Random random(2);
  Rig rig(1);
  const std::vector<Scene> scenes = all_scenes();
  for (std::uint32_t count = 0; count < 280; ++count) {
    Boxes boxes = scenes[count % scenes.size()].make(count, random);
    for (int step = 0; step < 4; ++step) {
      ASSERT_TRUE(rig.step(boxes, step > 0) == brute_force(boxes)) << count << " boxes, step " << step;
      shake(boxes, random, 30, 1);
    }
  }
}

KERNEL_TEST(SweepAndPrune, GivesTheSamePairsOnAnyNumberOfThreads) {
  Random random(3);
  const Boxes boxes = all_scenes()[0].make(10000, random);
  const Pairs expected = brute_force(boxes);
  for (const std::size_t threads : {1, 2, 7, 32}) {
    Rig rig(threads);
    for (int step = 0; step < 3; ++step) ASSERT_TRUE(rig.step(boxes) == expected) << threads;
  }
}

KERNEL_TEST(SweepAndPrune, FollowsASettlingPileWithFewFreshSweeps) {
  Random random(4);
  Rig rig(2);
  Boxes boxes = all_scenes()[0].make(1000, random);
  int fresh_sweeps = 0;
  for (int step = 0; step < 60; ++step) {
    shake(boxes, random, 1, 0.005F);
    shake(boxes, random, 200, 0.5F);
    ASSERT_TRUE(rig.step(boxes) == brute_force(boxes)) << step;
    fresh_sweeps += rig.sweep.age == 1 ? 1 : 0;
  }
  EXPECT_GT(fresh_sweeps, 2);
  EXPECT_LT(fresh_sweeps, 15);
}

KERNEL_TEST(SweepAndPrune, EscapedBoxesMayJumpGrowVanishAndReturn) {
  Random random(5);
  Rig rig(2);
  Boxes boxes = all_scenes()[0].make(1000, random);
  boxes[9].low.x = nan;
  const Vec3 far{infinity, infinity, infinity};
  for (const Bounds& box : {boxes[5], boxes[5], cube_at({}, 1), cube_at({}, 100), Bounds{-far, far},
                            cube_at({nan, 0, 0}, 1), cube_at({1e6F, 0, 0}, 1), boxes[5]}) {
    boxes[5] = boxes[700] = box;
    ASSERT_TRUE(rig.step(boxes) == brute_force(boxes));
    std::swap(boxes[9], boxes[10]);
  }
  EXPECT_GT(rig.sweep.age, 5U);
}

KERNEL_TEST(SweepAndPrune, BoxesInOnePlaceMakeEveryPair) {
  Boxes boxes;
  boxes.resize(600);
  std::fill_n(&boxes[0], boxes.size(), cube_at({1, 2, 3}, 1));
  EXPECT_EQ(Rig(2).step(boxes).size(), 600U * 599 / 2);
}

// The work done is counted and not timed: a cliff shows as boxes in the grid of last resort, crowded pillars, or
// candidates that come to nothing.
KERNEL_TEST(SweepAndPrune, WorkStaysInProportionOnEveryScene) {
  constexpr std::uint32_t count = 20000;
  Random random(6);
  for (const Scene& scene : all_scenes()) {
    if (scene.name == "every magnitude") continue;
    SCOPED_TRACE(scene.name);
    Rig rig(1);
    const std::size_t pairs = rig.step(scene.make(count, random)).size();
    EXPECT_LT(rig.candidate_count(), 3 * pairs + count);
    std::size_t entries = 0;
    for (std::size_t level = 0; level < rig.sweep.grids.depth; ++level) {
      const PillarGrid& grid = rig.sweep.grids.grids[level];
      entries += grid.keys.size();
      EXPECT_LT(grid.keys.size(), grid.layout.takes_all ? 20 : count / 3 * grid.pillars.size() + 1);
    }
    EXPECT_LT(entries, 2 * count);
  }
}

KERNEL_TEST(SweepAndPrune, SteadyStepsAllocateNothing) {
  for (const float amount : {0.0F, 0.3F}) {
    Random random(7);
    Rig rig(3);
    const Boxes start = all_scenes()[0].make(5000, random);
    long allocations = 0;
    for (int step = 0; step < 40; ++step) {
      if (step == 15) allocations = rig.memory.allocations();
      Boxes boxes = start;
      shake(boxes, random, 1, amount);
      rig.step(boxes);
    }
    EXPECT_EQ(rig.memory.allocations(), allocations) << amount;
  }
}

KERNEL_TEST(SweepAndPrune, IsRightAfterAnyAllocationFails) {
  Random random(8);
  std::vector<Boxes> frames(3, all_scenes()[8].make(600, random));
  shake(frames[2], random, 20, 1);
  const std::vector<Pairs> expected{brute_force(frames[0]), brute_force(frames[1]), brute_force(frames[2])};
  bool failed = true;
  long successes = 0;
  for (; failed; ++successes) {
    failed = false;
    Rig rig(2);
    rig.memory.fail_after(successes);
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      Pairs pairs;
      try {
        pairs = rig.step(frames[frame]);
      } catch (const std::bad_alloc&) {
        failed = true;
        pairs = rig.step(frames[frame]);
      }
      ASSERT_TRUE(pairs == expected[frame]) << successes;
    }
  }
  EXPECT_GT(successes, 20);
}

}  // namespace
}  // namespace scree::SCREE_ISA
