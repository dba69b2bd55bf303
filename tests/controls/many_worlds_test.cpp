// Stepping many worlds in one call.
#include "support/worlds.hpp"

namespace scree {
namespace {

struct Flock {
  /// The first has several tiles, and threads of its own.
  explicit Flock(int count) {
    worlds.reserve(count);
    for (int i = 0; i < count; ++i) {
      World& world = worlds.emplace_back(WorldSettings{.threads = i == 0 ? 2 : 1});
      add_floor(world);
      const ShapeId ball = world.add_shape(Sphere{0.5F});
      for (const Position& point : lattice(i == 0 ? 12 : 2, 4, 1))
        world.add_body({.shape = ball,
                        .position = point,
                        .velocity = {static_cast<float>(point.y) * static_cast<float>(i), 0, 0}});
      pointers.push_back(&world);
    }
  }

  std::vector<World> worlds;
  std::vector<World*> pointers;
};

TEST(ManyWorlds, GetTheBitsOfSteppingAlone) {
  Flock alone(9);
  for (World& world : alone.worlds) run(world, 8, frame, 3);
  for (const int threads : {0, 1, 3}) {
    const Flock flock(9);
    for (int step = 0; step < 8; ++step) step_worlds(flock.pointers, frame, {.substeps = 3, .threads = threads});
    for (std::size_t i = 0; i < 9; ++i) EXPECT_EQ(flock.worlds[i].state_hash(), alone.worlds[i].state_hash());
  }
  step_worlds({}, frame);
}

TEST(ManyWorlds, AreRefusedBeforeAnySteps) {
  Flock flock(3);
  World& first = flock.worlds[0];
  EXPECT_TRUE(refuses(first, "worlds[2]", [&] { step_worlds(std::array{&first, flock.pointers[1], &first}, frame); }));
  EXPECT_TRUE(refuses(first, "worlds[1]", [&] { step_worlds(std::array<World*, 2>{&first, nullptr}, frame); }));
  EXPECT_TRUE(refuses(first, "dt", [&] { step_worlds(flock.pointers, 0); }));
  EXPECT_TRUE(refuses(first, "threads", [&] { step_worlds(flock.pointers, frame, {.threads = -1}); }));
  std::array<std::exception_ptr, 2> too_few;
  EXPECT_TRUE(refuses(first, "failures", [&] { step_worlds(flock.pointers, frame, {}, too_few); }));
}

TEST(ManyWorlds, OneThatThrowsDoesNotStopTheOthers) {
  Flock flock(5);
  Flock alone(5);
  set_force_field(flock.worlds[1], [](const FieldSample&) { throw std::domain_error("first"); });
  set_force_field(flock.worlds[3], [](const FieldSample&) { throw std::range_error("second"); });
  EXPECT_THROW(step_worlds(flock.pointers, frame), std::domain_error);
  std::array<std::exception_ptr, 5> failures;
  step_worlds(flock.pointers, frame, {}, failures);
  for (std::size_t i = 0; i < 5; ++i) {
    EXPECT_EQ(failures[i] != nullptr, i % 2 == 1);
    run(alone.worlds[i], i % 2 == 1 ? 0 : 2);
    EXPECT_EQ(flock.worlds[i].state_hash(), alone.worlds[i].state_hash());
  }
}

}  // namespace
}  // namespace scree
