#include "scree/snapshot.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "parallel/test_memory.hpp"
#include "state/fairground.hpp"

namespace scree {
namespace {

void restore(Fairground& fair, const Snapshot& snapshot) {
  snapshot.restore(fair.world);
  fair.characters.assign(snapshot.characters().begin(), snapshot.characters().end());
}

TEST(Snapshot, RollingBackAtEveryStepChangesNothing) {
  const std::vector<std::string> unbroken = Fairground(4).play(0, 240);
  Fairground fair(4);
  Snapshot snapshot;
  std::vector<std::string> seen;
  for (int step = 0; step < 240; ++step) {
    fair.edit(step);
    snapshot.save(fair.world, fair.characters);
    fair.play(1000 + step, 1002 + step);
    restore(fair, snapshot);
    seen.push_back(fair.advance());
  }
  EXPECT_EQ(first_difference(seen, unbroken), -1);
}

TEST(Snapshot, AnyWorldBecomesTheSavedOne) {
  std::optional<Fairground> original(std::in_place, 10);
  original->play(0, 50);
  const Snapshot snapshot(original->world, original->characters);
  const std::vector<std::string> future = original->play(50, 90);
  original.reset();

  Fairground other(2, 5, {.gravity = {1, 0, 0}, .length_scale = 3, .sleep = false, .threads = 3, .isa = Isa::Baseline});
  other.play(0, 5);
  set_reports(other.world, {});
  restore(other, snapshot);
  EXPECT_EQ(other.world.settings().threads, 3);
  EXPECT_EQ(other.world.settings().length_scale, 1);
  EXPECT_EQ(first_difference(other.play(50, 90), future), -1);
}

TEST(Snapshot, HandlesAndQueriesGoBackToo) {
  World world = sleepy_world();
  const BodyId early = add(world, Sphere{}, {.position = {0, 2, 0}});
  const Snapshot snapshot(world);
  const Ray ray{{0, 9, 0}, {0, -1, 0}};
  world.remove_body(early);
  const BodyId late = add(world, Box{}, {.position = {0, 5, 0}});
  const BodyId later = add(world, Box{}, {.position = {3, 5, 0}});
  EXPECT_EQ(cast_ray(world, ray)->body, late);

  snapshot.restore(world);
  EXPECT_TRUE(world.contains(early));
  EXPECT_FALSE(world.contains(late) || world.contains(later));
  EXPECT_EQ(cast_ray(world, ray)->body, early);
  EXPECT_FLOAT_EQ(cast_ray(world, ray)->distance, 6.5F);
}

TEST(Snapshot, KeepsTheLastStepsEvents) {
  World world = awake_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const BodyId cube = add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 10.0F});
  world.step(frame);
  const Snapshot snapshot(world);
  const Vec3 force = contact_load(world, cube).force;
  world.set_velocity(cube, {0, 9, 0});
  run(world, 3);
  EXPECT_EQ(contact_load(world, cube).force, Vec3{});
  snapshot.restore(world);
  EXPECT_EQ(contact_events(world).began.size(), 1U);
  EXPECT_EQ(contact_load(world, cube).force, force);
}

TEST(Snapshot, SharesGeometryAndReusesItsMemory) {
  TestMemory memory;
  World world({.sleep = false, .threads = 1, .memory = &memory});
  add(world, HeightField{.columns = 200, .rows = 200, .heights = std::vector<float>(40'000)},
      {.motion = Motion::Static});
  add_stack(world, 5);
  run(world, 60);
  const std::size_t before = memory.bytes_held();
  Snapshot snapshot(world);
  EXPECT_LT(memory.bytes_held() - before, 40'000 * sizeof(float));

  const auto roll_back = [&] {
    for (int i = 0; i < 20; ++i) {
      snapshot.save(world);
      run(world, 2);
      snapshot.restore(world);
      world.step(frame);
    }
  };
  roll_back();
  const long allocations = memory.allocations();
  roll_back();
  EXPECT_EQ(memory.allocations(), allocations);
}

TEST(Snapshot, ARestoreThatRunsOutOfMemoryChangesNothing) {
  Fairground large(4);
  large.play(0, 45);
  const Snapshot snapshot(large.world);
  const auto small_world = [](TestMemory& memory) {
    World world({.threads = 1, .memory = &memory});
    add_floor(world);
    add_stack(world, 2);
    world.step(frame);
    return world;
  };
  for (long allowed = 0;; ++allowed) {
    TestMemory memory;
    World world = small_world(memory);
    World untouched = small_world(memory);
    memory.fail_after(allowed);
    try {
      snapshot.restore(world);
      EXPECT_GT(allowed, 20);
      EXPECT_EQ(world.state_hash(), large.world.state_hash());
      return;
    } catch (const std::bad_alloc&) {
      EXPECT_FALSE(reports(world).contacts || reports(world).bodies);
      for (World* each : {&world, &untouched}) run(*each, 3);
      ASSERT_EQ(world.state_hash(), untouched.state_hash());
    }
  }
}

TEST(Snapshot, SeveralWorldsAreRestoredAtOnce) {
  Fairground fair(3);
  fair.play(0, 40);
  const Snapshot snapshot(fair.world, fair.characters);
  std::array<std::vector<std::string>, 3> futures;
  std::vector<std::thread> threads;
  threads.reserve(futures.size());
  for (auto& future : futures) {
    threads.emplace_back([&] {
      Fairground twin(Checkpoint{sleepy_world()});
      restore(twin, snapshot);
      future = twin.play(40, 60);
    });
  }
  const std::vector<std::string> expected = fair.play(40, 60);
  for (std::thread& thread : threads) thread.join();
  for (const auto& future : futures) EXPECT_EQ(first_difference(future, expected), -1);
}

TEST(Snapshot, AnEmptyOneIsRefused) {
  World world = sleepy_world();
  EXPECT_THAT([&] { Snapshot().restore(world); }, testing::ThrowsMessage<Error>(testing::HasSubstr("is empty")));
}

}  // namespace
}  // namespace scree
