// Rollback among streaming scenery, and thousands of bodies that sleep and wake at once.
#include <gtest/gtest.h>

#include <functional>
#include <sstream>

#include "parallel/test_memory.hpp"
#include "scene/random.hpp"
#include "support/seeds.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using tools::Random;

constexpr double half_width = 60;

Position somewhere(Random& random, double height) {
  return random.in_box({half_width, 0, half_width}) + Position{0, height, 0};
}

BodyId add_prop(World& world, Random& random) {
  return add(world, Box{{0.2F, 0.3F, 0.2F}},
             {.motion = Motion::Static,
              .position = somewhere(random, 0.3),
              .material = {.id = static_cast<std::uint32_t>(random.below(3))},
              .filter = {.category = random.below(9) == 0 ? 2U : 1U}});
}

World village(const WorldSettings& settings, int props, int stacks) {
  World world(settings);
  Random random(1);
  set_reports(world, {.contacts = true, .bodies = true});
  add_floor(world);
  for (int i = 0; i < props; ++i) add_prop(world, random);
  for (int i = 0; i < stacks; ++i) {
    const Vector3<int> place{i / 20 * 2, 0, i % 20 * 2};
    add_stack(world, 2, vector_cast<double>(place) + Position{half_width + 3, 0, 0});
  }
  run(world, 50);
  return world;
}

/// What it does follows from the seed and the world alone.
void make_call(World& world, std::uint64_t seed) {
  Random random(seed);
  const std::vector<BodyId> all = world.bodies();
  const auto any = [&] { return all[1 + random.below(all.size() - 1)]; };
  const auto mover = [&] {
    for (BodyId body = any();; body = any()) {
      if (world.motion(body) == Motion::Dynamic) return body;
    }
  };
  const auto remove = [&](BodyId body) {
    const ShapeId shape = world.shape(body);
    const bool is_prop = world.motion(body) == Motion::Static && world.shape_properties(shape).volume < 0.5F;
    world.remove_body(body);
    if (is_prop) world.remove_shape(shape);
  };
  const BodyId one = any();
  const BodyId moving = mover();
  const std::vector<std::function<void()>> calls{
      [&] { run(world, 1); },
      [&] { run(world, 3); },
      [&] { run(world, 40); },
      [&] {
        for (int i = 0; i < 30; ++i) {
          if (const BodyId body = any(); world.contains(body)) remove(body);
        }
      },
      [&] {
        for (int i = 0; i < 30; ++i) add_prop(world, random);
      },
      [&] { add_stack(world, 2, somewhere(random, 0.7)); },
      [&] { world.set_pose(one, somewhere(random, 0.6), {}); },
      [&] {
        world.apply_impulse(moving, vector_cast<float>(random.in_box({900, 900, 900})));
      },
      [&] { world.set_motion(one, random.below(2) == 0 ? Motion::Static : Motion::Kinematic); },
      [&] { world.set_user_data(one, seed); },
      [&] { world.set_material(moving, {.friction = 0.4F, .id = 1}); },
      [&] { world.set_pair_material(0, 1, Material{.friction = static_cast<float>(random.uniform())}); },
      [&] { world.set_sensor(one, !world.is_sensor(one)); },
      [&] { world.set_pair_enabled(all[0], one, !world.is_pair_enabled(all[0], one)); },
      [&] {
        set_force(world, moving, "wind", {.force = {10, 0, 0}});
      },
      [&] { add_joint(world, {.second = moving, .anchor = world.position(moving), .kind = BallJoint{}}); },
      [&] {
        world.set_gravity({0, static_cast<float>(-random.uniform(9, 10)), 0});
      },
      [&] { set_reports(world, {.contacts = random.below(3) != 0, .bodies = random.below(3) != 0}); },
      [&] { world.add_body({.mass = 1.0F, .particle = true}); },
  };
  const std::size_t choice = random.below(calls.size());
  const bool suits = !world.is_particle(one) && !world.is_particle(moving);
  calls[suits ? choice : 0]();
}

/// A checkpoint, the events, and the answers of queries.
std::string everything_in(const World& world) {
  std::ostringstream out;
  write_checkpoint(out, world);
  const auto list = [&](std::span<const BodyId> bodies) {
    for (const BodyId body : bodies) out << body.index << ' ';
    out << ';';
  };
  if (reports(world).bodies) {
    for (const auto bodies : {body_events(world).moved, body_events(world).slept, body_events(world).woken})
      list(bodies);
  }
  if (reports(world).contacts) {
    out << contact_events(world).began.size() << ' ' << std::hexfloat << contact_load(world, world.bodies()[0]).force.y;
  }
  Random random(2);
  for (int i = 0; i < 30; ++i) {
    const Position centre = somewhere(random, 0) * 1.2;
    list(overlap_box(world, {centre - Position{15, 9, 15}, centre + Position{15, 9, 15}}, {.sensors = true}));
  }
  return out.str();
}

TEST(LargeWorld, RollbackMatchesAWorldThatReplaysTheCalls) {
  const auto [first, last] = chosen_seeds(0, 3);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    using Calls = std::vector<std::uint64_t>;
    const auto start = [] { return village({.threads = 1}, 1200, 100); };
    Random random(seed);
    std::array worlds{std::pair(start(), Calls()), std::pair(start(), Calls())};
    std::array<std::pair<Snapshot, Calls>, 8> ring;
    for (int turn = 1; turn <= 400; ++turn) {
      auto& [world, calls] = worlds[random.below(4) == 0 ? 1 : 0];
      auto& [snapshot, saved_calls] = ring[random.below(ring.size())];
      if (const std::uint64_t kind = random.below(12); kind < 8) {
        calls.push_back(random.bits());
        make_call(world, calls.back());
      } else if (kind < 11 || snapshot.empty()) {
        if (kind == 8) snapshot = Snapshot();
        snapshot.save(world);
        saved_calls = calls;
      } else {
        snapshot.restore(world);
        calls = saved_calls;
      }
      if (turn % 7 == 0) static_cast<void>(cast_ray(world, {{0, 9, 0}, {0, -1, 0}}));
      if (turn % 50 != 0) continue;
      World replay = start();
      for (const std::uint64_t call : calls) make_call(replay, call);
      ASSERT_TRUE(everything_in(world) == everything_in(replay)) << "seed " << seed << ", turn " << turn;
    }
  }
}

TEST(LargeWorld, ARingOfSnapshotsSharesItsSceneryAndSleepers) {
  TestMemory memory;
  World world = village({.threads = 1, .memory = &memory}, 20'000, 1000);
  add(world, Sphere{}, {.position = {0, 0.5, 90}, .velocity = {1, 0, 0}});
  run(world, 9);
  ASSERT_EQ(world.profile().awake_bodies, 1U);
  const std::size_t before = memory.bytes_held();
  std::array<Snapshot, 8> ring;
  ring[0].save(world);
  const std::size_t with_one = memory.bytes_held();
  Random random(3);
  for (std::size_t turn = 1; turn < 100; ++turn) {
    add_prop(world, random);
    world.step(frame);
    ring[turn % ring.size()].save(world);
    if (turn % 10 == 0) ring[(turn + 3) % ring.size()].restore(world);
  }
  EXPECT_LT(memory.bytes_held() - with_one, (with_one - before) / 10);
}

/// Rafts of cubes that all but touch, each of them one island.
std::vector<std::vector<BodyId>> add_rafts(World& world, std::span<const int> sides) {
  const ShapeId cube = world.add_shape(Box{});
  std::vector<std::vector<BodyId>> rafts(sides.size());
  // The rafts take turns, with static bodies among them, so that none lies together in the arrays.
  for (int i = 0; i < sides[0] * sides[0]; ++i) {
    for (std::size_t raft = 0; raft < sides.size(); ++raft) {
      const int side = sides[raft];
      const Vector3<int> cell{i % side, 0, i / side};
      const Position place = vector_cast<double>(cell) * 1.005 + Position{100.0 * static_cast<double>(raft), 0.5, 0};
      if (cell.z < side) rafts[raft].push_back(world.add_body({.shape = cube, .position = place}));
    }
    if (i % 3 == 0) world.add_body({.shape = cube, .motion = Motion::Static, .position = {2.0 * i, 0.5, -9}});
  }
  return rafts;
}

TEST(LargeWorld, ThousandsSleepAndWakeWholeWithTheSameBitsOnAnyThreads) {
  std::vector<std::string> results;
  for (const int threads : {1, 3}) {
    TestMemory memory;
    World world({.threads = threads, .memory = &memory});
    add_floor(world);
    const auto rafts = add_rafts(world, std::array{60, 50, 5});
    const BodyId roller = add(world, Sphere{}, {.position = {0, 0.5, -20}, .velocity = {1, 0, 0}});
    const auto expect_awake = [&](const std::array<bool, 3>& awake) {
      for (std::size_t raft = 0; raft < rafts.size(); ++raft) {
        EXPECT_EQ(count_awake(world, rafts[raft]), awake[raft] ? rafts[raft].size() : 0) << "raft " << raft;
        for (const BodyId body : rafts[raft]) {
          const std::optional<Hit> hit = cast_ray(world, {world.position(body) - Position{0, 0.49, 0}, {0, 1, 0}});
          ASSERT_TRUE(hit && hit->body == body);
        }
      }
      EXPECT_TRUE(world.is_awake(roller));
    };
    run(world, 48);
    expect_awake({false, false, false});
    // Without memory, it must come to the same bits by another way.
    if (threads == 1) memory.fail_after(0);
    world.wake(rafts[1][7]);
    memory.fail_after(-1);
    expect_awake({false, true, false});
    add(world, Sphere{0.1F}, {.position = {9, 1.11, 9}, .velocity = {0, -1, 0}});
    run(world, 2);
    expect_awake({true, true, false});
    world.set_gravity({0, -9, 0});
    run(world, 2);
    expect_awake({true, true, true});
    results.push_back(everything_in(world));
  }
  EXPECT_TRUE(results[0] == results[1]);
}

}  // namespace
}  // namespace scree
