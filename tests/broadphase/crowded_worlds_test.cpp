// Worlds in which very many boxes overlap. Memory stands for work, since each pair that is listed takes some.
#include <gtest/gtest.h>

#include <map>

#include "model/bodies/keyed_materials.hpp"
#include "parallel/test_memory.hpp"
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using tools::Random;

/// Copies of a floor with a ball on it, all in one place. The last half of the balls start in the air.
std::vector<BodyId> add_environments(World& world, int count) {
  const ShapeId floor = world.add_shape(Box{{2, 0.5F, 2}});
  const ShapeId ball = world.add_shape(Sphere{0.5F});
  std::vector<BodyId> balls;
  for (int copy = 0; copy < count; ++copy) {
    const CollisionFilter filter{.mask = 0, .group = copy + 1};
    const double top = 0.1 * (copy % 3);
    world.add_body({.shape = floor, .motion = Motion::Static, .position = {0, top - 0.5, 0}, .filter = filter});
    balls.push_back(
        world.add_body({.shape = ball, .position = {0, top + (copy < count / 2 ? 0.5 : 8), 0}, .filter = filter}));
  }
  return balls;
}

TEST(CrowdedWorlds, EachEnvironmentMeetsOnlyItsOwnFloorAndWakesNoOther) {
  constexpr int count = 2000;
  TestMemory memory;
  World world({.threads = 1, .memory = &memory});
  const std::vector<BodyId> balls = add_environments(world, count);
  run(world, 85);
  for (int copy = 0; copy < count; ++copy) {
    ASSERT_NEAR(world.position(balls[copy]).y, 0.1 * (copy % 3) + 0.5, 0.01) << copy;
    ASSERT_EQ(world.is_awake(balls[copy]), copy >= count / 2) << copy;
  }

  TestMemory fewer;
  World smaller({.threads = 1, .memory = &fewer});
  add_environments(smaller, count / 4);
  run(smaller, 85);
  EXPECT_LT(memory.bytes_held(), 5 * fewer.bytes_held());
}

TEST(CrowdedWorlds, HowPairsAreFoundChangesNoBit) {
  const auto make = [] { return World({.sleep = false, .threads = 1}); };
  World world = make();
  add_bin(world, 7, 10);
  const auto specimens = add_specimens(world);
  Random random(1);
  for (const Position& place : lattice(9, 7, 1.5)) {
    world.add_body({.shape = specimens[random.below(specimen_count)].shape,
                    .motion = random.below(20) == 0 ? Motion::Kinematic : Motion::Dynamic,
                    .position = place,
                    .velocity = vector_cast<float>(random.in_box({40, 40, 40})),
                    .filter = {.group = static_cast<std::int32_t>(random.below(3)) - 1}});
  }
  // The crowd makes this world take to the tree for some steps, though it is gone by then. A copy knows nothing of it.
  const std::vector crowd(600, BodyDefinition{specimens[0].shape, Motion::Kinematic, {100, 0, 0}});
  const std::vector<BodyId> added = world.add_bodies(crowd);
  world.step(frame);
  world.remove_bodies(added);
  World copy = make();
  Snapshot(world).restore(copy);
  for (int step = 0; step < 12; ++step) {
    world.step(frame);
    copy.step(frame);
    ASSERT_EQ(world.profile().pairs, copy.profile().pairs) << step;
    ASSERT_EQ(world.state_hash(), copy.state_hash()) << step;
  }
}

TEST(CrowdedWorlds, BallsMeetThePlanesThatBruteForceFindsAndListNoOthers) {
  Random random(2);
  TestMemory memory;
  World world({.gravity = {}, .sleep = false, .threads = 1, .memory = &memory});
  std::vector<Plane> planes(1500);
  const Position middle{1000, -50, 0};
  for (Plane& plane : planes) {
    plane = {vector_cast<float>(normalized(random.in_ball())), static_cast<float>(random.uniform(-14, -9))};
    const Quat turn = random.orientation();
    add(world, Plane{rotate(inverse(turn), plane.normal), plane.offset},
        {.motion = Motion::Static, .position = middle, .orientation = turn});
  }
  const ShapeId ball = world.add_shape(Sphere{0.25F});
  std::size_t touching = 0;
  std::size_t near = 0;
  for (Position place : lattice(12, 12, 1)) {
    place.y -= 6;
    world.add_body({.shape = ball, .position = middle + place});
    for (const Plane& plane : planes) {
      const double gap = dot(vector_cast<double>(plane.normal), place) - plane.offset - 0.25;
      touching += gap < 0.0099 ? 1 : 0;  // The margin is a fiftieth of the diameter.
      near += gap < 0.0101 ? 1 : 0;
    }
  }
  const std::size_t before = memory.bytes_held();
  world.step(frame);
  EXPECT_GT(touching, 20U);
  EXPECT_GE(world.profile().pairs, touching);
  EXPECT_LE(world.profile().pairs, near);
  // One tile's pairs with every plane would take 3 MB.
  EXPECT_LT(memory.bytes_held() - before, 2'500'000U);
}

TEST(CrowdedWorlds, AFastBallIsPairedOnlyWithTheSceneryAlongItsPath) {
  World world = weightless_world();
  const ShapeId post = world.add_shape(Sphere{0.2F});
  for (const Position& place : lattice(40, 1, 1))
    world.add_body({.shape = post, .motion = Motion::Static, .position = place});
  // It flies between two diagonals of posts, and meets one more head on.
  add(world, Sphere{0.2F}, {.motion = Motion::Static, .position = {15.5, 0.5, 15}});
  const BodyId ball = add(world, Sphere{0.05F}, {.position = {-19.5, 0.5, -20}, .velocity = {2400, 0, 2400}});
  world.step(frame);
  EXPECT_LT(world.profile().pairs, 4U * 40);
  EXPECT_NEAR(world.position(ball).z, 15 - 0.25 / std::sqrt(2.0), 0.01);
}

TEST(MaterialPairs, TheTableAgreesWithAMap) {
  Random random(3);
  KeyedMaterials table(std::pmr::new_delete_resource());
  std::map<std::uint64_t, Material> expected;
  const auto any_key = [&] { return random.below(12) << 32U | random.below(12); };
  for (std::uint32_t edit = 0; edit < 5000; ++edit) {
    const std::uint64_t key = any_key();
    if (random.below(5) < (edit / 500 % 2 == 0 ? 1 : 4)) {
      table.erase(key);
      expected.erase(key);
    } else {
      table.set(key, expected[key] = {.id = edit});
    }
    const std::uint64_t probe = any_key();
    const Material* found = table.find(probe);
    ASSERT_EQ(found != nullptr, expected.contains(probe)) << edit;
    ASSERT_TRUE(found == nullptr || *found == expected[probe]) << edit;
  }
  const auto same = [](const KeyedMaterials::Item& a, const auto& b) {
    return a.key == b.first && a.material == b.second;
  };
  EXPECT_TRUE(std::ranges::equal(table.sorted(), expected, same));
}

TEST(MaterialPairs, AChangeWakesTheSleepersThatHaveThePairAfterARestoreToo) {
  World world = sleepy_world();
  add_floor(world, {.id = 1});
  const BodyId cube = add(world, Box{}, {.position = {0, 0.5, 0}, .material = {.id = 2}});
  for (int round = 0; round < 2; ++round) {
    run(world, 90);
    ASSERT_FALSE(world.is_awake(cube));
    const Snapshot asleep(world);
    for (int again = 0; again < 2; ++again) {
      asleep.restore(world);
      world.set_pair_material(1, 2, Material{.friction = 0.1F * static_cast<float>(round + 1)});
      EXPECT_TRUE(world.is_awake(cube));
    }
  }
}

}  // namespace
}  // namespace scree
