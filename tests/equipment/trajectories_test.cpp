// Kinematic bodies on trajectories, and the millimetre beads that they move.
#include <gmock/gmock.h>

#include "controls/copies.hpp"
#include "equipment/beads.hpp"

namespace scree {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

BodyId add_tray(World& world) {
  return add(world, Box{{0.02F, 0.001F, 0.02F}}, {.motion = Motion::Kinematic, .position = {0, -0.001, 0}});
}

/// `strength` is the peak acceleration over g. It starts at rest, at its lowest.
Trajectory shaking(float frequency, float strength) {
  const float pulsation = 2 * pi * frequency;
  return {
      .frequency = frequency, .amplitude = {0, strength * g / (pulsation * pulsation), 0}, .phase = {0, -pi / 2, 0}};
}

/// The gap under a point that never bounces, on the plate of `shaking`, at the end of each step.
std::vector<double> exact_gaps(const Trajectory& law, int steps) {
  constexpr int ticks = 20000;
  const double tick = double{frame} / ticks;
  std::vector<double> gaps;
  double height = 0;
  double speed = 0;
  for (int i = 1; i <= steps * ticks; ++i) {
    const double plate = law.amplitude.y * (1 - std::cos(full_turn * law.frequency * i * tick));
    speed = std::max(speed - g * tick, (plate - height) / tick);
    height += speed * tick;
    if (i % ticks == 0) gaps.push_back(height - plate);
  }
  return gaps;
}

TEST(Trajectories, APlateThrowsABeadOnlyWhenItsAccelerationPassesGravity) {
  for (const float frequency : {50.0F, 60.0F, 120.0F}) {
    for (const float strength : {0.9F, 1.5F, 2.5F}) {
      World world = sleepy_world();
      const BodyId tray = add_tray(world);
      const BodyId bead = add_bead(world, {0, bead_radius, 0});
      run(world, 40);
      ASSERT_FALSE(world.is_awake(bead));
      const Trajectory law = shaking(frequency, strength);
      set_trajectory(world, tray, law);
      for (const double exact : exact_gaps(law, 12)) {
        world.step(frame);
        const double gap = world.position(bead).y - bead_radius - (world.position(tray).y + 0.001);
        EXPECT_NEAR(gap, exact, 0.03 * law.amplitude.y) << frequency << " Hz, " << strength << " g";
      }
    }
  }
}

double least_distance(const World& world, std::span<const BodyId> beads) {
  double least = 1;
  for (std::size_t i = 0; i < beads.size(); ++i) {
    for (const BodyId other : beads.first(i))
      least = std::min(least, length(world.position(beads[i]) - world.position(other)));
  }
  return least;
}

/// `waver` is in seconds: how much older than its position the velocity of a body in flight is.
void shake_a_bed(Integrator integrator, double waver) {
  World world({.threads = 1, .integrator = integrator});
  set_reports(world, {.contacts = true});
  constexpr float half = 2.4F * 2 * bead_radius;
  Compound box{{{world.add_shape(Box{{half, 0.001F, half}}), {0, -0.001F, 0}}}};
  for (const float side : {-half - 0.001F, half + 0.001F}) {
    box.children.push_back({world.add_shape(Box{{0.001F, 0.03F, 2 * half}}), {side, 0.025F, 0}});
    box.children.push_back({world.add_shape(Box{{2 * half, 0.03F, 0.001F}}), {0, 0.025F, side}});
  }
  const BodyId shaker = add(world, box, {.motion = Motion::Kinematic});
  const std::vector<BodyId> beads = scatter_beads(world, 4, 3, {.friction = 0.3F, .restitution = 0.5F});
  set_trajectory(world, shaker, shaking(60, 4));
  double impulse = 0;
  constexpr int steps = 20;
  for (int step = 0; step < steps; ++step) {
    world.step(frame);
    impulse -= contact_load(world, shaker).force.y * double{frame};
  }
  double momentum = 0;
  for (const BodyId bead : beads) {
    momentum += bead_mass * world.velocity(bead).y;
    EXPECT_GT(world.position(bead).y - world.position(shaker).y, 0.97 * bead_radius);
  }
  EXPECT_GT(least_distance(world, beads), 0.97 * bead_size);
  const double weight = bead_mass * g * static_cast<double>(beads.size());
  EXPECT_NEAR((impulse - momentum) / (steps * frame * weight), 1, 1e-3 + waver / (steps * frame));
}

TEST(Trajectories, ABedOnAShakerWeighsWhatItDidAndStaysInItsBox) {
  shake_a_bed(Integrator::Verlet, 0);
  shake_a_bed(Integrator::SemiImplicitEuler, frame / World::default_substeps / 2);
}

void expect_beads_stay_apart(const std::function<void(World&, BodyId drum)>& spin) {
  World world = sleepy_world();
  Compound walls;
  for (const Vec3 out : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    const ShapeId wall = world.add_shape(Box{Vec3{0.014F, 0.014F, 0.014F} - out * 0.012F});
    for (const float side : {-0.012F, 0.012F}) walls.children.push_back({wall, out * side});
  }
  const BodyId drum = add(world, walls, {.motion = Motion::Kinematic, .position = {0, 0.005, 0}});
  const std::vector<BodyId> beads = scatter_beads(world, 4, 3, {.friction = 0.3F, .restitution = 0.5F});
  spin(world, drum);
  for (int step = 0; step < 24; ++step) {
    world.step(frame);
    EXPECT_GT(least_distance(world, beads), 0.95 * bead_size) << step;
  }
}

TEST(Trajectories, BeadsInAFastDrumStayApart) {
  expect_beads_stay_apart([](World& world, BodyId drum) {
    set_trajectory(world, drum, {.axis = {0, 0, 1}, .point = {0, 0.005, 0}, .angular_speed = 40});
  });
}

TEST(Trajectories, SoDoThoseInADrumThatHasOnlyAnAngularVelocity) {
  expect_beads_stay_apart([](World& world, BodyId drum) { world.set_angular_velocity(drum, {0, 0, 40}); });
}

TEST(Trajectories, AFanRefinesNoBeadThatItDoesNotTouch) {
  World world = awake_world();
  add_floor(world);
  add(world, Box{{0.5F, 0.005F, 0.05F}},
      {.motion = Motion::Kinematic, .position = {0, 0.2, 0}, .angular_velocity = {0, 100, 0}});
  add(world, Sphere{0.02F}, {.position = {0.3, 0.02, 0}});
  run(world, 30);
  EXPECT_EQ(world.profile().bodies_by_level[0], 1U);
}

TEST(Trajectories, AScrewStaysOnItsAxisAndCarriesWhatIsOnIt) {
  World world = sleepy_world();
  const Position start{100.3, 2, -7};
  const Position point{100, 0, -7};
  const BodyId arm = add(world, Box{{0.1F, 0.01F, 0.1F}},
                         {.motion = Motion::Kinematic, .position = start, .centre_of_mass = {{0.05F, 0, 0}}});
  const BodyId rider = add(world, Box{{0.005F, 0.005F, 0.005F}}, {.position = start + Position{0, 0.015, 0}});
  set_trajectory(world, arm, {.velocity = {0, 0.015625F, 0}, .axis = {0, 3, 0}, .point = point, .angular_speed = 2});
  run(world, 120);
  EXPECT_LT(length(world.position(rider) - world.position(arm)), 0.06);
  world.remove_body(rider);
  constexpr int steps = 20000;
  run(world, steps - 120);
  const double time = steps * double{frame};
  const Position exact = point + Position{0.3 * std::cos(2 * time), 2 + time / 64, -0.3 * std::sin(2 * time)};
  EXPECT_LT(length(world.position(arm) - exact), 1e-9);
  EXPECT_LT(length(vector_cast<double>(rotate(world.orientation(arm), Vec3{0.3F, 0, 0})) -
                   (exact - point - Position{0, exact.y, 0})),
            1e-6);
  EXPECT_NEAR(length(world.velocity(arm)), std::hypot(2 * 0.35, 1.0 / 64), 1e-6);
}

TEST(Trajectories, KeyframesAreFollowedThoughAWholeStrokeFitsInOneStep) {
  World world({.gravity = {}, .threads = 1});
  const BodyId ram = add(world, Box{{0.005F, 0.005F, 0.005F}}, {.motion = Motion::Kinematic});
  const BodyId bead = add_bead(world, {0.005 + bead_radius + 0.002, 0, 0});
  world.put_to_sleep(bead);
  const std::array<Keyframe, 3> stroke{{{0.004, {}}, {0.008, {0.004, 0, 0}}, {0.012, {}}}};
  set_trajectory(world, ram, {}, stroke);
  world.step(frame);
  EXPECT_EQ(world.position(ram), Position{});
  EXPECT_NEAR(world.velocity(bead).x, 1, 0.02);
}

TEST(Trajectories, KeyframesRepeatAndTurnSteadily) {
  World world = sleepy_world();
  const BodyId flap = add_tray(world);
  const std::array<Keyframe, 3> swing{{{0, {1, 0, 0}}, {1, {1, 2, 0}, axis_angle({0, 0, 1}, 2)}, {1.5, {1, 0, 0}}}};
  set_trajectory(world, flap, {.repeat = true}, swing);
  run(world, 13, 0.25F);
  EXPECT_LT(length(world.position(flap) - Position{1, 0.5, 0}), 1e-12);
  EXPECT_NEAR(world.orientation(flap).z, std::sin(0.25), 1e-6);
  EXPECT_NEAR(world.angular_velocity(flap).z, 2, 1e-5);
  world.set_velocity(flap, {1, 0, 0});
  EXPECT_FALSE(has_trajectory(world, flap));
  EXPECT_EQ(world.angular_velocity(flap), Vec3{});
}

TEST(Trajectories, AShakenPivotReachesABodyThatIsJointedFarBelowIt) {
  World world({.gravity = {}, .threads = 1});
  const BodyId tray = add_tray(world);
  const BodyId bob = add(world, Sphere{0.01F}, {.position = {0, -1, 0}});
  add_joint(world, {.first = tray, .second = bob, .anchor = {0, -1, 0}, .kind = FixedJoint{}});
  set_trajectory(world, tray, {.frequency = 60, .amplitude = {0, 0.001F, 0}});
  run(world, 5);
  EXPECT_NEAR(world.velocity(bob).y, full_turn * 60 * 0.001, 0.02);
}

TEST(Trajectories, GoOnToTheBitFromCopiesAndOnOtherThreads) {
  const auto build = [](int threads) {
    World world({.threads = threads});
    const BodyId tray = add_tray(world);
    scatter_beads(world, 3, 2);
    const std::array<Keyframe, 2> lift{{{0.05, {0, 0, 0}}, {0.2, {0.001, 0, 0}, axis_angle({1, 0, 0}, 0.1F)}}};
    set_trajectory(world, tray, shaking(50, 2), lift);
    const BodyId lid = add(world, Box{{0.01F, 0.001F, 0.01F}}, {.position = {0, 0.009, 0}});
    hold_force(world, lid, {{0, -0.002F, 0}, 0.05F});
    return world;
  };
  World world = build(1);
  World other = build(3);
  for (int step = 0; step < 6; ++step) {
    std::array copies = copies_of(world);
    for (World* each : {&world, &other, &copies[0], &copies[1]}) {
      run(*each, 2);
      EXPECT_EQ(each->state_hash(), world.state_hash()) << step;
      EXPECT_TRUE(holds_force(*each, each->bodies().back()));
    }
  }
}

// There are enough trays for the later ones to find their beads in a tree.
TEST(Trajectories, EachOfManyTraysRefinesOnlyTheBeadInItsReach) {
  World world = awake_world();
  const ShapeId tray = world.add_shape(Box{{0.02F, 0.001F, 0.02F}});
  const ShapeId bead = world.add_shape(Sphere{0.01F});
  const std::vector<Position> places = lattice(55, 1, 1);
  for (const Position& place : places) {
    set_trajectory(world, world.add_body({.shape = tray, .motion = Motion::Kinematic, .position = place}),
                   shaking(5, 2));
    for (const double height : {0.012, 0.4})
      world.add_body({.shape = bead, .position = place + Position{0, height, 0}});
  }
  world.step(frame);
  EXPECT_EQ(world.profile().bodies_by_level[0], places.size());
}

TEST(Trajectories, WhatCannotBeFollowedIsRefused) {
  World world = sleepy_world();
  const BodyId tray = add_tray(world);
  const auto refusal = [&](BodyId body, const Trajectory& law, const std::vector<Keyframe>& keyframes = {}) {
    const std::uint64_t before = world.state_hash();
    try {
      set_trajectory(world, body, law, keyframes);
    } catch (const Error& error) {
      EXPECT_EQ(world.state_hash(), before);
      return std::string(error.what());
    }
    return std::string();
  };
  using testing::StartsWith;
  EXPECT_THAT(refusal(add_floor(world), {}), StartsWith("body: must be kinematic"));
  EXPECT_THAT(refusal(tray, {.axis = {}}), StartsWith("axis: "));
  EXPECT_THAT(refusal(tray, {.amplitude = {1, 0, 0}}), StartsWith("frequency: "));
  EXPECT_THAT(refusal(tray, {}, {{1}, {1}}), StartsWith("keyframes[1].time: "));
  EXPECT_THAT(refusal(tray, {.repeat = true}, {{1, {1, 0, 0}}}), StartsWith("repeat: "));
  set_trajectory(world, tray, shaking(20000, 2));
  EXPECT_THROW(world.step(frame), Error);
  world.step(0.001F);
}

}  // namespace
}  // namespace scree
