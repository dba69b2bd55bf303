// A world inside someone else's program: on its threads, in its memory, and among other worlds.
#include <gtest/gtest.h>
#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <sstream>
#include <thread>
#include <utility>

#include "parallel/test_executors.hpp"
#include "scree/checkpoint.hpp"
#include "scree/snapshot.hpp"
#include "scree/tbb_executor.hpp"
#include "support/failing_new.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// Enough balls for several tiles, so that a step looks for helpers.
World heap_of_balls(const WorldSettings& settings) {
  World world(settings);
  add_floor(world);
  const ShapeId ball = world.add_shape(Sphere{});
  for (const Position& point : lattice(20, 3, 0.99)) world.add_body({.shape = ball, .position = point});
  return world;
}

std::uint64_t hash_after(World& world, int steps) {
  run(world, steps);
  return world.state_hash();
}

std::uint64_t hash_alone(int steps) {
  World world = heap_of_balls({.threads = 1});
  return hash_after(world, steps);
}

/// oneTBB has four threads, however few cores there are.
class Guest : public testing::Test {
 protected:
  tbb::global_control limit{tbb::global_control::max_allowed_parallelism, 4};
  tbb::task_arena arena{4};
  TbbExecutor in_arena{arena};
};

TEST_F(Guest, HelpersComeFromTheHostsArena) {
  World world = heap_of_balls({.executor = &in_arena});
  EXPECT_EQ(world.settings().threads, 4);
  EXPECT_EQ(hash_after(world, 5), hash_alone(5));

  // The caller holds on to its first tile until a helper has taken another.
  std::atomic<int> helpers_arena{0};
  set_force_field(world, [&, caller = std::this_thread::get_id()](const FieldSample&) {
    if (std::this_thread::get_id() != caller) helpers_arena = tbb::this_task_arena::max_concurrency();
    while (helpers_arena == 0) std::this_thread::yield();
  });
  world.step(frame);
  EXPECT_EQ(helpers_arena, 4);
}

TEST_F(Guest, StepsWhileTheHostsArenaIsFull) {
  tbb::task_arena small(2, 0);
  std::atomic<int> blocked{0};
  std::atomic<bool> released{false};
  for (int i = 0; i < 2; ++i) {
    small.enqueue([&] {
      ++blocked;
      while (!released) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      --blocked;
    });
  }
  while (blocked != 2) std::this_thread::yield();
  {
    // Its tasks get their turn only after it is gone.
    TbbExecutor executor(small);
    World world = heap_of_balls({.executor = &executor});
    EXPECT_EQ(hash_after(world, 5), hash_alone(5));
  }
  released = true;
  while (blocked != 0) std::this_thread::yield();
}

TEST_F(Guest, ManyWorldsStepAtOnceInTheHostsTasksAndTakeUpNoneOfThem) {
  const std::uint64_t expected = hash_alone(5);
  for (Executor* executor : {static_cast<Executor*>(nullptr), static_cast<Executor*>(&in_arena)}) {
    arena.execute([&] {
      tbb::parallel_for(0, 12, [&](int) {
        static thread_local bool stepping = false;
        EXPECT_FALSE(std::exchange(stepping, true));
        World world = heap_of_balls({.threads = 3, .executor = executor});
        EXPECT_EQ(hash_after(world, 5), expected);
        stepping = false;
      });
    });
  }
}

// While the loop waits, oneTBB may hand its thread a helper's job of the same step.
TEST_F(Guest, CallbackMayRunTheHostsParallelLoops) {
  for (Executor* executor : {static_cast<Executor*>(nullptr), static_cast<Executor*>(&in_arena)}) {
    World world = heap_of_balls({.gravity = {}, .threads = 16, .executor = executor});
    const BodyId loner = add(world, Sphere{}, {.position = {0, 50, 0}});
    set_force_field(world, [](const FieldSample& sample) {
      tbb::parallel_for(std::size_t{0}, sample.bodies.size(),
                        [&](std::size_t i) { sample.forces[i].x = sample.masses[i]; });
    });
    arena.execute([&] { run(world, 12); });
    EXPECT_NEAR(world.velocity(loner).x, 12 * frame, 1e-5);
  }
}

/// Plain threads, for a host that can serve only one call at a time.
class StrictExecutor final : public Executor {
 public:
  [[nodiscard]] std::size_t concurrency() const override { return threads_.concurrency(); }
  [[nodiscard]] int starts() const { return starts_; }

  void start(std::size_t count, Job job) override {
    EXPECT_EQ(++calls_, 1);
    ++starts_;
    threads_.start(count, job);
  }

  void wait() noexcept override {
    threads_.wait();
    --calls_;
  }

 private:
  ThreadExecutor threads_{3};
  std::atomic<int> calls_{0};
  std::atomic<int> starts_{0};
};

TEST(SharedExecutor, ServesOneCallAtATimeAmongStepsAndBatchesOfQueries) {
  StrictExecutor executor;
  const World still = heap_of_balls({.executor = &executor});
  World moving = heap_of_balls({.executor = &executor});
  const std::vector<Ray> rays(600, {.origin = {100, 7, 0}, .direction = {0, -1, 0}});
  const auto cast = [&](const QueryFilter& filter) {
    std::vector<std::optional<Hit>> hits(rays.size());
    cast_ray(still, rays, hits, filter);
    for (const std::optional<Hit>& hit : hits) EXPECT_EQ(hit.value_or(Hit{}).distance, 7);
  };

  // This batch has the executor, and keeps it until a step and a second batch have come and gone.
  std::atomic_flag sent;
  cast({.accept = [&](BodyId) {
    if (sent.test_and_set()) return true;
    std::jthread stepper([&] { run(moving, 3); });
    std::jthread caster([&] { cast({}); });
    return true;
  }});
  EXPECT_EQ(executor.starts(), 1);
  EXPECT_EQ(hash_after(moving, 2), hash_alone(5));
  EXPECT_EQ(executor.starts(), 3);
}

TEST_F(Guest, IdleWorldsUseNoProcessor) {
  std::vector<World> worlds;
  for (int i = 0; i < 8; ++i) {
    run(worlds.emplace_back(heap_of_balls({.threads = 4, .executor = i % 2 == 0 ? &in_arena : nullptr})), 2);
  }
  // oneTBB's workers look for more work for a moment before they sleep. One that spun would never leave a quiet spell.
  const auto is_quiet = [] {
    const auto processor_time = [] {
      timespec used{};
      clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);  // On Windows, std::clock gives the time that has passed.
      return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
    };
    const auto before = processor_time();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return processor_time() - before < std::chrono::microseconds(500);
  };
  int spells = 1;
  while (spells < 50 && !is_quiet()) ++spells;
  EXPECT_LT(spells, 50);
}

/// Something of each kind that a world can hold.
void furnish(World& world) {
  const Mesh tent{{{-1, 0, -1}, {1, 0, -1}, {0, 0, 1}, {0, 1, 0}}, {{0, 1, 3}, {1, 2, 3}, {2, 0, 3}}, {ice}, {0, 0, 0}};
  add(world, HeightField{3, 3, std::vector<float>(9, 0.1F), 9, 9, {ice}},
      {.motion = Motion::Static, .position = {30, 0, 0}});
  add(world, tent, {.position = {30, 1, 3}});
  add(world, CustomConvex{[](const Vec3& direction) { return direction; }}, {.position = {30, 2, -3}});
  add(world, Cone{}, {.position = {34, 3, 0}, .velocity = {0, -200, 0}, .bullet = true});
  add(world, Box{{9, 9, 9}}, {.motion = Motion::Static, .filter = {.group = 1}, .sensor = true});
  world.add_body({.mass = 1.0F, .particle = true});
  BodyId previous;
  double x = 24;
  for (const Specimen& specimen : add_specimens(world)) {
    const BodyId body = world.add_body({.shape = specimen.shape, .position = {x += 2, 1, 6}});
    add_joint(world, {.first = previous, .second = body, .anchor = {x - 1, 1, 6}});
    if (previous != BodyId{}) world.set_pair_enabled(previous, body, false);
    previous = body;
  }
  set_force(world, previous, "a name too long for a string", {{1, 0, 0}});
  set_force_field(world, [](const FieldSample&) {});
  set_reports(world, {.contacts = true, .bodies = true});
  world.set_pair_material(0, 1, ice);
  world.set_tracing(true);
  Character walker{.position = {30, 1, 0}};
  attach_body(world, walker);
  move_characters(world, {&walker, 1}, frame);
  run(world, 20);
  EXPECT_TRUE(cast_ray(world, {.origin = {30, 9, 0}, .direction = {0, -1, 0}}));
}

TEST(HostMemory, HoldsEverythingThatLasts) {
  std::vector<std::byte> room(std::size_t{96} << 20);
  std::pmr::monotonic_buffer_resource region(room.data(), room.size(), std::pmr::null_memory_resource());
  std::pmr::synchronized_pool_resource memory(&region);
  CustomConvex ball{[](const Vec3& direction) { return direction; }};
  World first = heap_of_balls({.threads = 2});
  run(first, 1);  // oneTBB makes its own records once.
  // Anything that fell back on the default resource would now throw.
  std::pmr::memory_resource* const usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
  for (const int threads : {1, 2}) {
    const long before = global_blocks_held();
    World world = heap_of_balls({.threads = threads, .memory = &memory});
    furnish(world);
    const Snapshot snapshot(world);
    const Checkpoint resumed = [&] {
      std::stringstream bytes;
      write_checkpoint(bytes, world);
      return read_checkpoint(bytes, {.threads = 1,
                                     .memory = &memory,
                                     .field = [](const FieldSample&) {},
                                     .custom_shape = [&](ShapeId) { return ball; }});
    }();
    EXPECT_EQ(global_blocks_held(), before) << threads;
  }
  std::pmr::set_default_resource(usual);

  const long before = global_blocks_held();
  const World on_the_heap;
  EXPECT_GT(global_blocks_held(), before);
}

}  // namespace
}  // namespace scree
