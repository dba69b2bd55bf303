// Many elastic beads together.
#include <algorithm>
#include <random>
#include <sstream>

#include "elastic/beads.hpp"
#include "scree/stepping.hpp"

namespace scree {
namespace {

struct Bed {
  BodyId floor;
  std::vector<BodyId> beads;
};

/// Beads of 3 to 4 mm, loosely stacked in a square bin.
Bed pour(World& world, const Material& material, int side, int layers) {
  constexpr double spacing = 0.0042;
  Bed bed{add_floor(world, material)};
  for (const Vec3& normal : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
    add(world, Plane{normal},
        {.motion = Motion::Static, .position = widen(normal) * (-side * spacing / 2), .material = material});
  }
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random() % 1024) / 1024; };
  for (Position position : lattice(side, layers, spacing)) {
    const double radius = 0.0015 + 0.0005 * uniform();
    position += Position{uniform() - 0.5, 0, uniform() - 0.5} * (spacing - 2 * radius);
    bed.beads.push_back(add_bead(world, static_cast<float>(radius), position, material));
  }
  return bed;
}

World copy_of(const World& world, int threads = 1, Isa isa = Isa::Auto) {
  std::stringstream stream;
  write_checkpoint(stream, world);
  return read_checkpoint(stream, {.threads = threads, .isa = isa}).world;
}

double deepest_of(World& world) {
  set_reports(world, {.contacts = true});
  world.step(frame);
  float deepest = 0;
  for (const ContactPoint& point : contact_points(world)) deepest = std::max(deepest, -point.separation);
  return deepest;
}

// How a bed shares its weight depends on how it was poured. So one bed is made, and then made three times as heavy.
TEST(ElasticBeds, TheFloorLoadConvergesAsTheStepShrinks) {
  World poured = awake_world();
  const Bed bed = pour(poured, soft, 3, 12);
  run(poured, 500, 1e-3F);
  std::vector<double> loads;
  for (const float dt : {frame, 5e-4F, 2e-4F, 5e-5F}) {
    World world = copy_of(poured);
    const int steps = static_cast<int>(std::round(0.2F / dt));
    for (int step = 1; step <= steps; ++step) {
      world.set_gravity({0, -g * std::min(1 + 3 * static_cast<float>(step) / static_cast<float>(steps), 3.0F), 0});
      if (step == steps) set_reports(world, {.contacts = true});
      world.step(dt);
    }
    loads.push_back(-contact_load(world, bed.floor).force.y);
  }
  const auto error = [&](std::size_t i) { return std::abs(loads[i] / loads.back() - 1); };
  EXPECT_LT(error(2), error(0));
  EXPECT_LT(error(2), error(1));
  EXPECT_LT(error(2), 0.01);
}

TEST(ElasticBeds, ADeepBedOfGlassOverlapsNoMoreThanARigidOneAndSleeps) {
  std::vector<double> deepest;
  for (const float modulus : {0.0F, 5e6F, 48e9F}) {
    World world = sleepy_world();
    const Bed bed = pour(
        world, {.friction = 0.4F, .restitution = 0.5F, .rolling_friction = 0.02F, .youngs_modulus = modulus}, 3, 20);
    run(world, modulus > 0 ? 120 : 40);
    EXPECT_TRUE(modulus == 0 || count_awake(world, bed.beads) == 0) << modulus;
    deepest.push_back(deepest_of(world));
  }
  EXPECT_LT(deepest[2], deepest[0]);
  EXPECT_LT(deepest[2], 0.01 * 0.003);
}

TEST(ElasticBeds, ALargeCloudDoesNotSinkIntoItselfAsItLands) {
  for (const float modulus : {0.0F, 5e6F}) {
    World world = awake_world();
    pour(world, {.friction = 0.4F, .restitution = 0.5F, .youngs_modulus = modulus}, 8, 20);
    for (int step = 0; step < 9; ++step) {
      world.step(frame);
      EXPECT_LT(review(world).deepest_overlap, 0.25 * 0.003) << modulus << " Pa, at step " << step;
    }
  }
}

TEST(ElasticBeds, TheBitsAreTheSameOnAnyThreadsAndAfterAResume) {
  Material damp = soft;
  damp.surface_energy = 0.2F;
  World world = awake_world();
  pour(world, damp, 15, 5);
  add(world, Box{{0.01F, 0.002F, 0.01F}}, {.position = {0, 0.024, 0}, .material = glass});
  run(world, 5);
  const Snapshot snapshot(world);
  World resumed = copy_of(world, 3, Isa::Baseline);
  run(world, 4);
  run(resumed, 4);
  EXPECT_EQ(resumed.state_hash(), world.state_hash());
  snapshot.restore(world);
  run(world, 4);
  EXPECT_EQ(resumed.state_hash(), world.state_hash());
}

TEST(ElasticBeds, RigidBodiesDoNotFeelElasticOnesInTheirBatches) {
  const auto simulate = [](const Material& neighbours) {
    World world = awake_world();
    add_floor(world);
    std::vector<BodyId> watched;
    for (const double x : {0.0, 10.0}) {
      const Material material = x == 0 ? Material{.restitution = 0.3F} : neighbours;
      for (int i = 0; i < 3; ++i) {
        const Position place{x + 0.05 * i, 0.5 + 1.1 * i, 0};
        watched.push_back(add(world, Box{}, {.position = place, .material = material}));
        watched.push_back(add(world, Sphere{}, {.position = place + Position{0, 0, 20}, .material = material}));
      }
    }
    run(world, 40);
    std::vector<Position> places(6);
    for (std::size_t i = 0; i < places.size(); ++i) places[i] = world.position(watched[i]);
    return places;
  };
  EXPECT_TRUE(simulate({.youngs_modulus = 1e7F, .surface_energy = 1}) == simulate({}));
}

}  // namespace
}  // namespace scree
