// What the world allocates, and what it does when it cannot.
#include <new>

#include "parallel/test_memory.hpp"
#include "support/failing_new.hpp"
#include "world/sandbox.hpp"

namespace scree {
namespace {

/// Every shape on a tray that rides on a belt, beside a bouncing ball and a stack that may sleep. The number of
/// contacts is steady, unlike in a stirred pile, which keeps setting new records for some buffer or other.
void add_steady_scene(World& world) {
  const Vec3 velocity{0.5F, 0, 0};
  add_floor(world);
  add(world, Box{{25, 0.5F, 25}}, {.motion = Motion::Kinematic, .position = {0, 0.5, 0}, .velocity = velocity});
  add(world, Box{{20, 0.5F, 20}}, {.position = {0, 1.5, 0}, .velocity = velocity});
  const auto specimens = add_specimens(world);
  for (const Position& point : lattice(24, 1, 1.6)) {
    const Specimen& specimen = specimens[world.body_count() % specimen_count];
    world.add_body({.shape = specimen.shape,
                    .position = {point.x, 2 + specimen.half_height, point.z},
                    .orientation = specimen.lying,
                    .velocity = velocity,
                    .material = {.rolling_friction = 0.05F}});
  }
  add(world, Sphere{}, {.position = {0, 1, 40}, .material = elastic});
  add_stack(world, 5, {0, 0, -40});
}

void expect_steps_allocate_nothing(World& world, const TestMemory& memory) {
  const long from_resource = memory.allocations();
  const long from_new = global_allocations();
  run(world, 100);
  const long new_calls = global_allocations() - from_new;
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
      add_steady_scene(world);
      run(world, 200);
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

TEST(Allocation, WorldThatCannotBeBuiltLeaksNothing) {
  bool built = false;
  long k = 0;
  for (; !built; ++k) {
    TestMemory memory;
    memory.fail_after(k);
    try {
      World world({.threads = 2, .memory = &memory});
      Sandbox(world, 3, 1).pour(1);
      built = true;
    } catch (const std::bad_alloc&) {
      built = false;
    }
    ASSERT_EQ(memory.bytes_held(), 0U) << "allocation " << k << " failed";
  }
  EXPECT_GT(k, 5);
}

/// Steps and edits a world while the `k`-th allocation of every call fails. A call that throws must change nothing, and
/// is made again. Buffers that did grow are kept, so the failure moves on through the call. Returns how many threw.
int survive(TestMemory& memory, int threads, long k) {
  World world({.threads = threads, .memory = &memory});
  const auto stack = add_stack(world, 3, {30, 0, 0});
  Sandbox sandbox(world, 9, 1);
  int failures = 0;
  const auto insist = [&](const char* name, const std::function<void()>& call) {
    const std::uint64_t before = world.state_hash();
    for (long attempt = 0; !testing::Test::HasFailure(); ++attempt) {
      memory.fail_after(k + (attempt + 31) / 32);
      try {
        call();
        break;
      } catch (const std::bad_alloc&) {
        ++failures;
        EXPECT_EQ(world.state_hash(), before) << name << " threw, and changed the world";
        sandbox.expect_as_modelled();
      }
    }
    memory.fail_after(-1);
  };
  const auto step = [&](int steps) {
    for (int i = 0; i < steps; ++i) insist("step", [&] { world.step(frame); });
  };

  step(50);
  run(world, 10);  // Falling asleep may have been put off for want of memory.
  EXPECT_EQ(count_awake(world, stack), 0U);
  insist("add_bodies", [&] { sandbox.pour(4); });
  step(10);
  insist("set_pose", [&] { world.set_pose(stack.front(), {40, 0.5, 0}, {}); });
  for (int round = 0; round < 10; ++round) {
    for (int edit = 0; edit < 10; ++edit) insist("an edit", [&] { sandbox.edit(); });
    step(8);
  }
  sandbox.expect_as_modelled();
  EXPECT_NEAR(world.position(stack.back()).y, 1.5, 0.05);
  return failures;
}

TEST(Allocation, WorldSurvivesFailuresThroughoutEveryCall) {
  for (const int threads : {1, 2}) {
    for (const long k : {0, 1, 2, 3, 7, 20}) {
      SCOPED_TRACE(testing::Message() << "allocation " << k << " fails, on " << threads << " threads");
      TestMemory memory;
      EXPECT_GT(survive(memory, threads, k), k == 0 ? 100 : 0);
      ASSERT_EQ(memory.bytes_held(), 0U);
    }
  }
}

}  // namespace
}  // namespace scree
