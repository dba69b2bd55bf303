#include <gtest/gtest.h>

#include <stdexcept>

#include "support/worlds.hpp"

namespace scree {
namespace {

using enum Integrator;
constexpr std::array integrators{SemiImplicitEuler, ExplicitEuler, Verlet};

World world_with(Integrator integrator, const Vec3& gravity = {}) {
  return World({.gravity = gravity, .sleep = false, .threads = 1, .integrator = integrator});
}

/// Pulls with 1 m/s² at 1 m from the origin, by the inverse square.
void sun(const FieldSample& sample) {
  for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
    const Position& p = sample.states[i].position;
    sample.forces[i] = vector_cast<float>(p * (-sample.masses[i] / std::pow(length(p), 3)));
  }
}

/// Springs of 1 rad/s: one to the origin, and one that twists a body with a moment of 1 kg·m² about z.
void springs(const FieldSample& sample) {
  for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
    const BodyState& state = sample.states[i];
    sample.forces[i] = vector_cast<float>(state.position) * -sample.masses[i];
    sample.torques[i].z = -2 * std::atan2(state.orientation.z, state.orientation.w);
  }
}

/// The errors after 2 s of an orbit, a spring and a twisted spring.
std::array<double, 3> errors_with(Integrator integrator, int steps) {
  const float dt = 2.0F / static_cast<float>(steps);
  World orbit = world_with(integrator);
  set_force_field(orbit, sun);
  const BodyId planet = orbit.add_body({.position = {1, 0, 0}, .velocity = {0, 1, 0}, .mass = 3, .particle = true});
  run(orbit, steps, dt);

  World sprung = world_with(integrator);
  set_force_field(sprung, springs);
  const BodyId body =
      add(sprung, Box{},
          {.position = {1, 0, 0}, .orientation = axis_angle({0, 0, 1}, 1), .inertia = InertiaTensor{1.5F, 2, 1}});
  run(sprung, steps, dt);
  return {length(orbit.position(planet) - Position{std::cos(2), std::sin(2), 0}),
          std::abs(sprung.position(body).x - std::cos(2)),
          angle_between(sprung.orientation(body), axis_angle({0, 0, 1}, std::cos(2.0F)))};
}

TEST(Integrators, EachConvergesAtItsOrder) {
  for (const Integrator integrator : integrators) {
    const std::array<double, 3> coarse = errors_with(integrator, 10);
    const std::array<double, 3> fine = errors_with(integrator, 20);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_NEAR(std::log2(coarse[i] / fine[i]), integrator == Verlet ? 2 : 1, 0.1)
          << static_cast<int>(integrator) << ", problem " << i;
    }
  }
}

TEST(Integrators, OnlyExplicitEulerDriftsInEnergy) {
  constexpr float h = 0.025F;
  constexpr int steps = 1000;
  for (const Integrator integrator : integrators) {
    World world = world_with(integrator);
    set_force_field(world, springs);
    const BodyId body = world.add_body({.position = {1, 0, 0}, .mass = 1, .particle = true});
    double energy = 0;
    double worst = 0;
    for (int step = 0; step < steps; ++step) {
      world.step(4 * h);
      energy = std::pow(world.position(body).x, 2) + std::pow(world.velocity(body).x, 2);
      worst = std::max(worst, std::abs(energy - 1));
    }
    // Each method's exact behaviour on a harmonic oscillator.
    if (integrator == ExplicitEuler) {
      EXPECT_NEAR(energy / std::pow(1 + double{h} * h, 4 * steps), 1, 1e-3);
    } else {
      EXPECT_NEAR(worst / (integrator == Verlet ? h * h / 4 : h / 2), 1, 0.06);
    }
  }
}

TEST(Integrators, FallAndSpinUpFollowEachOnesSum) {
  for (const auto& [integrator, bias] :
       {std::pair(SemiImplicitEuler, 1), std::pair(ExplicitEuler, -1), std::pair(Verlet, 0)}) {
    World world = world_with(integrator, {0, -g, 0});
    const BodyId plain = add(world, Sphere{});
    run(world, 60);
    const double seconds_squared = 1 + bias / 240.0;
    EXPECT_NEAR(world.position(plain).y, -g / 2 * seconds_squared, 1e-4);

    const BodyId driven = add(world, Sphere{}, {.position = {5, 0, 0}, .inertia = InertiaTensor{1, 1, 1}});
    set_force(world, driven, "motor", {.torque = {0, 0, 1}});
    run(world, 60);
    EXPECT_NEAR(world.position(driven).y, -g / 2 * seconds_squared, 1e-4);
    EXPECT_LT(angle_between(world.orientation(driven), axis_angle({0, 0, 1}, static_cast<float>(seconds_squared / 2))),
              1e-5);
  }
}

TEST(Integrators, SkaterSpinsFasterWithHerArmsIn) {
  for (const Integrator integrator : integrators) {
    World world = world_with(integrator);
    const BodyId skater =
        add(world, Capsule{}, {.angular_velocity = {0, 2, 0}, .mass = 50, .inertia = InertiaTensor{9, 3, 8}});
    run(world, 10);
    world.set_mass_properties(skater, {50, {}, {8, 1, 8}});
    run(world, 60);
    EXPECT_TRUE(is_close(world.angular_velocity(skater), {0, 6, 0}, 1e-4));
  }
}

TEST(Integrators, AllRestAndBounceAlike) {
  for (const Integrator integrator : integrators) {
    World world = world_with(integrator, {0, -g, 0});
    add_floor(world);
    const std::vector<BodyId> stack = add_stack(world, 5);
    const std::array balls{add(world, Sphere{}, {.position = {5, 5, 0}, .material = elastic}),
                           add(world, Sphere{0.02F}, {.position = {9, 5, 0}, .material = elastic})};
    run(world, 1100);
    std::array<double, 2> highest{};
    for (int step = 0; step < 125; ++step) {
      world.step(frame);
      for (std::size_t i = 0; i < 2; ++i) highest[i] = std::max(highest[i], world.position(balls[i]).y);
    }
    SCOPED_TRACE(static_cast<int>(integrator));
    EXPECT_NEAR(world.position(stack.back()).y, 4.5, 0.01);
    EXPECT_LT(length(world.velocity(stack.back())), 1e-3);
    for (const double height : highest) EXPECT_NEAR(height, 4.94, 0.09);
  }
}

TEST(ForceField, ActsOnBodiesInContactToo) {
  World world = world_with(Verlet, {0, -g, 0});
  add_floor(world, ice);
  const BodyId puck =
      add(world, Box{{0.5F, 0.1F, 0.5F}}, {.position = {1, 0.1, 0}, .inertia = InertiaTensor{50, 1, 50}});
  const BodyId piston = add(world, Box{}, {.motion = Motion::Kinematic, .position = {0, 9, 0}, .velocity = {1, 0, 0}});
  set_force_field(world, [&](const FieldSample& sample) {
    for (std::size_t i = 0; i < sample.bodies.size(); ++i) {
      EXPECT_EQ(sample.bodies[i], puck);
      sample.forces[i].x = static_cast<float>(-sample.states[i].position.x) * sample.masses[i];
      sample.torques[i].y = 0.5F;
    }
  });
  run(world, 120);
  EXPECT_NEAR(world.position(puck).x, std::cos(2), 5e-3);
  EXPECT_NEAR(world.angular_velocity(puck).y, 1, 1e-3);
  EXPECT_NEAR(world.position(piston).x, 2, 1e-5);
}

TEST(ForceField, OneThatThrowsMovesNothing) {
  World world = world_with(Verlet, {0, -g, 0});
  const BodyId body = add(world, Sphere{}, {.mass = 1});
  set_force(world, body, "lift", {{0, g + 6, 0}});
  set_force_field(world, [](const FieldSample& sample) {
    if (sample.time > frame / 2) throw std::runtime_error("off the map");
  });
  const std::uint64_t before = world.state_hash();
  EXPECT_THROW(world.step(frame), std::runtime_error);
  EXPECT_EQ(world.state_hash(), before);
  set_force_field(world, {});
  world.step(frame);
  EXPECT_NEAR(world.velocity(body).y, 0.1, 1e-6);
}

TEST(ForceField, EverythingTogetherGivesTheSameBitsEverywhere) {
  const auto swirl = [](int threads, Isa isa) {
    World world({.threads = threads, .isa = isa, .integrator = Verlet, .split_impulse = SplitImpulse{}});
    add_floor(world);
    const auto specimens = add_specimens(world);
    for (const Position& point : lattice(12, 4, 0.95)) {
      const std::size_t i = world.body_count();
      const BodyId body = world.add_body({.shape = specimens[i % 5].shape, .position = point, .particle = i % 10 == 0});
      if (i % 7 == 0) set_force(world, body, "drive", {{900, 0, 0}, {}, true});
      if (i % 3 == 0) world.add_body({.position = point, .mass = 1, .particle = true});
    }
    set_force_field(world, [](const FieldSample& sample) {
      for (std::size_t i = 0; i < sample.bodies.size(); ++i)
        sample.forces[i] = cross({0, sample.masses[i], 0}, vector_cast<float>(sample.states[i].position));
    });
    run(world, 12);
    return world.state_hash();
  };
  const std::uint64_t hash = swirl(1, Isa::Auto);
  EXPECT_EQ(swirl(7, Isa::Auto), hash);
  EXPECT_EQ(swirl(2, Isa::Baseline), hash);
}

}  // namespace
}  // namespace scree
