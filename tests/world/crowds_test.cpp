// Scenes of thousands of bodies, which the solver has to cut into many tiles.
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// Runs bodies that were placed at rest, and expects them to stay.
void expect_all_stay(World& world, int steps, double sag, double drift, int substeps = World::default_substeps) {
  const auto bodies = world.bodies();
  const auto start = states_of(world, bodies);
  for (int step = 0; step < steps; ++step) world.step(frame, substeps);
  double worst_sag = 0;
  double worst_drift = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Position moved = world.position(bodies[i]) - start[i].position;
    worst_sag = worse(worst_sag, std::abs(moved.y));
    worst_drift = worse(worst_drift, std::hypot(moved.x, moved.z));
  }
  EXPECT_LT(worst_sag, sag);
  EXPECT_LT(worst_drift, drift);
  EXPECT_LT(top_speed(world, bodies), 0.01);
}

TEST(Crowds, StacksOfTenStandAcrossTiles) {
  World world = awake_world();
  add_floor(world);
  for (const Position& point : lattice(15, 1, 1.2)) add_stack(world, 10, {point.x, 0, point.z});
  expect_all_stay(world, 300, 0.02, 0.005);
}

// A stack of ten may sag 2 cm and drift 5 mm. Sag grows with the square of the height.
TEST(Crowds, StacksOfTwentyStandAcrossTiles) {
  World world = awake_world();
  add_floor(world);
  for (const Position& point : lattice(11, 1, 1.2)) add_stack(world, 20, {point.x, 0, point.z});
  expect_all_stay(world, 300, 0.08, 0.01);
}

TEST(Crowds, PyramidStandsAcrossTiles) {
  World world = awake_world();
  add_floor(world);
  const ShapeId cube = world.add_shape(Box{});
  constexpr int layers = 18;
  for (int layer = 0; layer < layers; ++layer) {
    for (const Position& point : lattice(layers - layer, 1, 1.1)) {
      world.add_body({.shape = cube, .position = {point.x, layer + 0.5, point.z}});
    }
  }
  // It spreads as it sags, so the 5 mm allowed to ten layers grows with the square of the height too.
  expect_all_stay(world, 180, 0.04, 0.016);
}

TEST(Crowds, LightPalletUnderCratesComesToRest) {
  for (const auto& [side, pallet_mass] : {std::pair{2, 20.0F}, {3, 45.0F}, {4, 80.0F}, {4, 300.0F}}) {
    SCOPED_TRACE(testing::Message() << side * side << " crates of 100 kg on " << pallet_mass << " kg");
    World world = awake_world();
    add_floor(world);
    add(world, Box{{2.2F, 0.1F, 2.2F}}, {.position = {0, 0.1, 0}, .mass = pallet_mass});
    for (const Position& point : lattice(side, 1, 1.1)) {
      add(world, Box{}, {.position = {point.x, 0.7, point.z}, .mass = 100.0F});
    }
    expect_all_stay(world, 300, 0.02, 0.005);
  }
}

/// A dynamic tray whose top is at y = 0, and 2,304 cubes and spheres on it that weigh 1,750 t together.
std::vector<BodyId> add_loaded_tray(World& world, float tray_mass) {
  add(world, Box{{30, 0.5F, 30}}, {.position = {0, -0.5, 0}, .mass = tray_mass});
  const std::array shapes{world.add_shape(Box{}), world.add_shape(Sphere{})};
  std::vector<BodyId> load;
  for (const Position& point : lattice(48, 1, 1.2)) {
    load.push_back(world.add_body({.shape = shapes[load.size() % 2], .position = {point.x, 0.5, point.z}}));
  }
  return load;
}

constexpr std::array tray_masses{4e6F, 1e5F};

/// A tray that is 17 times lighter than its load needs more substeps, as any heavy body on a light one does.
void expect_tray_settles(World& world, float tray_mass) {
  expect_all_stay(world, 120, 0.02, 0.01, tray_mass < 1e6F ? 16 : World::default_substeps);
}

TEST(Crowds, LoadedTrayRestsOnStaticGround) {
  for (const float mass : tray_masses) {
    SCOPED_TRACE(mass);
    World world = awake_world();
    add(world, Plane{.offset = -1}, {.motion = Motion::Static});
    add_loaded_tray(world, mass);
    expect_tray_settles(world, mass);
  }
}

TEST(Crowds, LoadedTrayRestsOnAnotherDynamicBody) {
  for (const float mass : tray_masses) {
    SCOPED_TRACE(mass);
    World world = awake_world();
    add(world, Plane{.offset = -2}, {.motion = Motion::Static});
    add(world, Box{{25, 0.5F, 25}}, {.position = {0, -1.5, 0}, .mass = mass});
    add_loaded_tray(world, mass);
    expect_tray_settles(world, mass);
  }
}

TEST(Crowds, TrayInFreeFlightSharesMomentumWithItsLoad) {
  for (const float mass : tray_masses) {
    SCOPED_TRACE(mass);
    World world = weightless_world();
    tools::Random random(1);
    const auto load = add_loaded_tray(world, mass);
    for (const BodyId body : load) {
      world.set_velocity(body, vector_cast<float>(Position{0.2, -1, 0} + random.in_box({0.05, 0.05, 0.05})));
    }
    const Totals before = totals(world);
    run(world, 40);
    const Totals after = totals(world);
    const double momentum = length(before.momentum);
    EXPECT_TRUE(is_close(after.momentum, before.momentum, 1e-4 * momentum));
    EXPECT_TRUE(is_close(after.angular_momentum, before.angular_momentum, 0.01 * momentum));
    EXPECT_LT(after.kinetic_energy, before.kinetic_energy);
    const double common_speed = before.momentum.y / (mass + 1.755e6);
    // The ringing sends the tray off faster than that, but never by as much as an elastic impact would.
    const double tray_speed = world.velocity(world.bodies().front()).y;
    EXPECT_LT(tray_speed, common_speed + 0.06);
    EXPECT_GT(tray_speed, 1.6 * common_speed);
  }
}

TEST(Crowds, ImplodingCloudKeepsItsMomentum) {
  World world = weightless_world();
  const auto specimens = add_specimens(world);
  tools::Random random(2);
  for (const Position& point : lattice(12, 12, 1.5)) {
    const Position centred = point - Position{0, 9, 0};
    world.add_body({.shape = specimens[random.below(specimen_count)].shape,
                    .position = centred,
                    .orientation = random.orientation(),
                    .velocity = vector_cast<float>(Position{1, 0, 0} - centred * 0.5)});
  }
  const Totals before = totals(world);
  run(world, 90);
  const Totals after = totals(world);
  EXPECT_TRUE(is_close(after.momentum, before.momentum, 1e-4 * length(before.momentum)));
  EXPECT_LT(after.kinetic_energy, before.kinetic_energy / 2);
}

}  // namespace
}  // namespace scree
