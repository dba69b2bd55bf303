// The host's two settings for refinement, and what a step tells it back.
#include <gmock/gmock.h>

#include <limits>
#include <numeric>
#include <sstream>

#include "parallel/test_memory.hpp"
#include "scree/checkpoint.hpp"
#include "scree/draw.hpp"
#include "scree/snapshot.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using testing::ThrowsMessage;

World floored_world(int max_refinement = 4, float accuracy = 0.01F, int threads = 1) {
  World world({.sleep = false, .threads = threads, .max_refinement = max_refinement, .accuracy = accuracy});
  add_floor(world);
  return world;
}

BodyId add_lone_cube(World& world, double x, double z = 0) { return add(world, Box{}, {.position = {x, 0.5, z}}); }

/// A load on a cube of 1 kg. Returns the load.
BodyId add_press(World& world, float mass, double x = 0) {
  add(world, Box{}, {.position = {x, 0.5, 0}, .mass = 1.0F});
  return add(world, Box{}, {.position = {x, 1.5, 0}, .mass = mass});
}

double sag_of(const World& world, BodyId load) { return 1.5 - world.position(load).y; }

std::size_t refined_bodies(const StepProfile& profile) {
  return std::accumulate(profile.bodies_by_level.begin() + 1, profile.bodies_by_level.end(), std::size_t{0});
}

auto outcome_of(const World& world) {
  const StepProfile profile = world.profile();
  return std::tuple(world.state_hash(), profile.bodies_by_level, profile.deepest_overlap, profile.islands_held_back);
}

TEST(RefinementControl, BadSettingsAreRefusedAndChangeNothing) {
  World world = floored_world(2, 0.5F);
  for (const int level : {-1, deepest_level + 1}) {
    EXPECT_THAT([&] { floored_world(level); }, ThrowsMessage<Error>(StartsWith("max_refinement: ")));
    EXPECT_THAT([&] { world.set_max_refinement(level); }, ThrowsMessage<Error>(StartsWith("max_refinement: ")));
  }
  for (const float share : {0.0F, -1.0F, 1e-7F, 1.5F, std::numeric_limits<float>::quiet_NaN()}) {
    EXPECT_THAT([&] { floored_world(4, share); }, ThrowsMessage<Error>(StartsWith("accuracy: ")));
    EXPECT_THAT([&] { world.set_accuracy(share); }, ThrowsMessage<Error>(StartsWith("accuracy: ")));
  }
  EXPECT_EQ(world.settings().max_refinement, 2);
  EXPECT_EQ(world.settings().accuracy, 0.5F);
}

TEST(RefinementControl, AnEasyWorldIsAllAtLevelZero) {
  World world = floored_world();
  add_stack(world, 3);
  add(world, Box{}, {.motion = Motion::Kinematic, .position = {0, 20, 0}, .velocity = {1, 0, 0}});
  run(world, 30);
  EXPECT_THAT(world.profile().bodies_by_level, ElementsAre(3, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(world.profile().islands_held_back, 0U);
}

TEST(RefinementControl, ACapOfZeroNeverRefinesAndCountsTheIslands) {
  World capped = floored_world(0);
  World content = floored_world(4, 1);  // No sag is too much for this one.
  for (World* world : {&capped, &content}) {
    for (const double x : {0, 5}) add_press(*world, 300, x);
    add_lone_cube(*world, 10);
    run(*world, 60);
    EXPECT_THAT(world->profile().bodies_by_level, ElementsAre(5, 0, 0, 0, 0, 0, 0));
  }
  EXPECT_EQ(capped.state_hash(), content.state_hash());
  EXPECT_EQ(capped.profile().islands_held_back, 2U);
  EXPECT_EQ(content.profile().islands_held_back, 0U);
}

TEST(RefinementControl, AnIslandIsHeldBackOnceHoweverManyPartsItTakes) {
  World world = floored_world(2, 1e-5F);
  add_press(world, 1000);
  add(world, Box{}, {.position = {0, 100, 0}});
  run(world, 10);
  EXPECT_THAT(world.profile().bodies_by_level, ElementsAre(1, 0, 2, 0, 0, 0, 0));
  EXPECT_EQ(world.profile().islands_held_back, 1U);
}

TEST(RefinementControl, TheCapTakesEffectAtTheNextStep) {
  World world = floored_world(0);
  const BodyId load = add_press(world, 300);
  run(world, 30);
  EXPECT_GT(sag_of(world, load), 0.02);
  world.set_max_refinement(deepest_level);
  world.step(frame);
  EXPECT_EQ(refined_bodies(world.profile()), 2U);
  run(world, 210);  // The overlap that the softer contacts left takes seconds to go.
  EXPECT_LT(sag_of(world, load), 0.02);
  EXPECT_EQ(world.profile().islands_held_back, 0U);
  world.set_max_refinement(0);
  world.step(frame);
  EXPECT_EQ(refined_bodies(world.profile()), 0U);
}

TEST(RefinementControl, AFinerAccuracyGivesLessSag) {
  double coarser_sag = 1;
  for (const float accuracy : {0.2F, 0.01F, 0.0005F}) {
    World world = floored_world();
    world.set_accuracy(accuracy);
    const BodyId load = add_press(world, 300);
    run(world, 60);
    // Two contacts lie under the load.
    EXPECT_LT(sag_of(world, load), 2 * accuracy);
    EXPECT_LT(sag_of(world, load), coarser_sag / 2);
    EXPECT_LT(world.profile().deepest_overlap, accuracy);
    coarser_sag = sag_of(world, load);
  }
}

TEST(RefinementControl, TheDeepestOverlapIsAShareOfThickness) {
  for (const int cap : {0, 4}) {
    World world = floored_world(cap);
    const BodyId slab = add(world, Box{{0.5F, 0.25F, 0.5F}}, {.position = {0, 0.25, 0}, .mass = 1.0F});
    const BodyId load = add(world, Box{}, {.position = {0, 1, 0}, .mass = 200.0F});
    run(world, 300);  // until the load's overlap is all that is left
    const double below = 0.25 - world.position(slab).y;
    const double above = 1 - world.position(load).y - below;
    const double share = std::max(below, above) / 0.5;
    EXPECT_NEAR(world.profile().deepest_overlap, share, share / 10) << cap;
  }
}

TEST(RefinementControl, TheFiguresAreTheSameOnAnyThreads) {
  const auto play = [](int threads) {
    World world = floored_world(1, 0.002F, threads);
    for (const Position& place : lattice(25, 1, 2)) add_lone_cube(world, place.x, place.z + 40);
    for (const int press : {1, 2, 3, 4}) add_press(world, static_cast<float>(press * press) * 100, 3.0 * press);
    run(world, 8);
    EXPECT_EQ(refined_bodies(world.profile()), 8U);
    EXPECT_GT(world.profile().islands_held_back, 0U);
    return outcome_of(world);
  };
  EXPECT_EQ(play(1), play(3));
}

TEST(RefinementControl, SnapshotsAndCheckpointsKeepTheSettingsAndTheBits) {
  World world = floored_world(2, 0.0003F);
  add_press(world, 3000);
  add_press(world, 10, 5);
  run(world, 10);
  ASSERT_EQ(refined_bodies(world.profile()), 4U);
  World restored = sleepy_world();
  Snapshot(world).restore(restored);
  std::stringstream stream;
  write_checkpoint(stream, world);
  World loaded = read_checkpoint(stream, {.threads = 2}).world;

  run(world, 20);
  for (World* copy : {&restored, &loaded}) {
    EXPECT_EQ(copy->settings().max_refinement, 2);
    EXPECT_EQ(copy->settings().accuracy, 0.0003F);
    run(*copy, 20);
    EXPECT_EQ(outcome_of(*copy), outcome_of(world));
  }
}

TEST(RefinementControl, CountingAllocatesNothingInASteadyStep) {
  for (const int cap : {0, 1}) {
    TestMemory memory;
    World world({.sleep = false, .threads = 1, .memory = &memory, .max_refinement = cap, .accuracy = 1e-4F});
    add_floor(world);
    add_press(world, 100);
    run(world, 60);
    const long before = memory.allocations();
    run(world, 30);
    EXPECT_EQ(memory.allocations(), before) << cap;
    EXPECT_EQ(world.profile().islands_held_back, 1U) << cap;
  }
}

TEST(RefinementControl, BodiesAreColouredByLevel) {
  World world = floored_world();
  std::vector bodies{add_lone_cube(world, -5), add_press(world, 300), add_press(world, 5000, 5)};
  run(world, 30);
  std::vector<Colour> colours(bodies.size());
  colour_bodies(world, {ColourBy::Level}, bodies, colours);
  EXPECT_NE(colours[1], colours[0]);
  EXPECT_NE(colours[2], colours[0]);
  EXPECT_NE(colours[2], colours[1]);

  world.remove_body(bodies[1]);
  bodies[1] = add_lone_cube(world, 10);  // It takes the index of a refined body.
  colour_bodies(world, {ColourBy::Level}, bodies, colours);
  EXPECT_EQ(colours[1], colours[0]);
}

}  // namespace
}  // namespace scree
