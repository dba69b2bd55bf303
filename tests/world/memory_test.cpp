// What the world allocates, and what it does when it cannot.
#include <atomic>
#include <cstdlib>
#include <new>
#include <optional>

#include "parallel/test_memory.hpp"
#include "world/sandbox.hpp"

namespace scree {
namespace {

std::atomic<long> global_allocations{0};

void expect_steps_allocate_nothing(World& world, const TestMemory& memory) {
  const long from_resource = memory.allocations();
  const long from_new = global_allocations;
  run(world, 100);
  const long new_calls = global_allocations - from_new;
  EXPECT_EQ(memory.allocations() - from_resource, 0);
  EXPECT_EQ(new_calls, 0);
  EXPECT_GT(from_resource, 0);
  EXPECT_GT(from_new, 0);
  EXPECT_GT(world.profile().contacts, 500U);
}

TEST(Allocation, SteadyStepAllocatesNothing) {
  for (const int threads : {1, 2}) {
    for (const bool sleep : {false, true}) {
      SCOPED_TRACE(testing::Message() << threads << " threads, sleep " << sleep);
      TestMemory memory;
      World world({.sleep = sleep, .threads = threads, .memory = &memory});
      // Kinematic bodies keep the pile stirring, while the stack beside it may sleep.
      Sandbox(world, 12, 1).pour(4);
      add_stack(world, 5, {30, 0, 0});
      run(world, 240);
      expect_steps_allocate_nothing(world, memory);
    }
  }
}

TEST(Allocation, AddingAndRemovingBodiesDoesNotGrowTheWorldForEver) {
  TestMemory memory;
  World world({.threads = 1, .memory = &memory});
  add_floor(world);
  const auto churn = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      auto bodies = add_stack(world, 3, {0, 1, 0});
      const ShapeId cube = world.shape(bodies[0]);
      bodies.push_back(world.add_body({.shape = cube, .motion = Motion::Static, .position = {0, 0.5, 0}}));
      run(world, 50);
      world.remove_bodies(bodies);
      world.remove_shape(cube);
    }
  };
  churn(100);
  const std::size_t held = memory.bytes_held();
  churn(400);
  EXPECT_LE(memory.bytes_held(), held);
}

/// Builds, steps and edits a world. A call that runs out of memory must change nothing, and is then made again.
/// Returns whether any did.
bool survive(TestMemory& memory, int threads) {
  std::optional<World> made;
  std::optional<Sandbox> sandbox;
  std::vector<BodyId> stack;
  bool failed = false;
  while (!sandbox) {
    try {
      World& fresh = made.emplace(WorldSettings{.threads = threads, .memory = &memory});
      stack = add_stack(fresh, 3, {30, 0, 0});
      sandbox.emplace(fresh, 9, 1);
    } catch (const std::bad_alloc&) {
      failed = true;
    }
  }
  World& world = *made;
  const auto insist = [&](const char* name, const std::function<void()>& call) {
    const std::uint64_t before = failed ? 0 : world.state_hash();
    try {
      call();
    } catch (const std::bad_alloc&) {
      failed = true;
      EXPECT_EQ(world.state_hash(), before) << name << " threw, and changed the world";
      sandbox->expect_as_modelled();
      call();
    }
  };
  const auto step = [&](int steps) {
    for (int i = 0; i < steps; ++i) insist("step", [&] { world.step(frame); });
  };

  step(50);
  EXPECT_EQ(count_awake(world, stack), 0U);
  insist("add_bodies", [&] { sandbox->pour(4); });
  step(10);
  insist("set_pose", [&] { world.set_pose(stack.front(), {40, 0.5, 0}, {}); });
  for (int round = 0; round < 10; ++round) {
    for (int edit = 0; edit < 10; ++edit) insist("an edit", [&] { sandbox->edit(); });
    step(4);
  }
  sandbox->expect_as_modelled();
  EXPECT_NEAR(world.position(stack.back()).y, 1.5, 0.05);
  return failed;
}

TEST(Allocation, WorldSurvivesTheFailureOfAnyAllocation) {
  for (const int threads : {1, 2}) {
    TestMemory plenty;
    survive(plenty, threads);
    const long stride = 1 + plenty.allocations() / (threads == 1 ? 150 : 30);
    long failures = 0;
    for (long k = 0; k < plenty.allocations() && !HasFailure(); k += stride) {
      SCOPED_TRACE(testing::Message() << "allocation " << k << " fails, on " << threads << " threads");
      TestMemory memory;
      memory.fail_after(k);
      failures += survive(memory, threads) ? 1 : 0;
      EXPECT_EQ(memory.bytes_held(), 0U);
    }
    EXPECT_GT(failures, 10);
  }
}

}  // namespace
}  // namespace scree

// The array forms call these. Inlined, they would look to GCC like malloc paired with delete.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++scree::global_allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  if (void* pointer = std::aligned_alloc(unit, (std::max(bytes, unit) + unit - 1) / unit * unit)) return pointer;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  return operator new (bytes, std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__});
}
// A sanitizer has its own version of this form, whose memory would end up in the replaced delete.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}
[[gnu::noinline]] void operator delete(void* pointer) noexcept { std::free(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::size_t) noexcept { std::free(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::align_val_t) noexcept { std::free(pointer); }
[[gnu::noinline]] void operator delete(void* pointer, std::size_t, std::align_val_t) noexcept { std::free(pointer); }
