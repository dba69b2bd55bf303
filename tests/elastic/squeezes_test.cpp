// Beds whose load follows from a given squeeze, or whose squeeze follows from a given pressure, at the default step.
#include <random>

#include "elastic/beads.hpp"
#include "scree/periodic.hpp"

namespace scree {
namespace {

constexpr float small_radius = 0.001F;

World weightless_world() { return World({.gravity = {}, .sleep = false, .threads = 1}); }

TEST(Squeezes, AStrainedLatticeHasTheStressOfHertzsLaw) {
  for (const float modulus : {5e6F, 1e8F}) {
    const Material material{.youngs_modulus = modulus};
    World world = weightless_world();
    set_periodic_box(
        world, PeriodicBox{.max = Position{6, 6, 6} * double{small_radius}, .strain_rate = Vec3{1, 1, 1} * -0.002F});
    for (const Position& place : lattice(3, 3, 2 * small_radius)) add_bead(world, small_radius, place, material);
    run(world, 60);
    const PeriodicBox box = periodic_box(world).value();
    const double spacing = (box.max.x - box.min.x) / 3;
    const double force = Theory(small_radius / 2, material, material).force(2 * small_radius - spacing);
    EXPECT_NEAR(periodic_stress(world).value().contact.xx * spacing * spacing / force, 1, 0.03) << modulus;
  }
}

TEST(Squeezes, APistonMeetsHertzsForceInAColumnWithOrWithoutGravity) {
  constexpr int count = 5;
  constexpr float squeeze = 2e-5F;
  const Material material{.youngs_modulus = 1e8F};
  for (const float gravity : {0.0F, -0.1F * g}) {
    World world({.gravity = {0, gravity, 0}, .sleep = false, .threads = 1});
    set_reports(world, {.contacts = true});
    add_floor(world, material);
    for (int i = 0; i < count; ++i) {
      const BodyId bead = add_bead(world, small_radius, {0, (2.0 * i + 1) * small_radius, 0}, material);
      world.set_locks(bead, {.linear = {true, false, true}});
    }
    const BodyId piston = add(world, Box{{0.005F, small_radius, 0.005F}},
                              {.motion = Motion::Kinematic,
                               .position = {0, (2 * count + 1) * small_radius, 0},
                               .velocity = {0, -squeeze / (20 * frame), 0},
                               .material = material});
    run(world, 20);
    world.set_velocity(piston, {});
    run(world, 10);
    const double under_a_newton = (count - 1) * Theory(small_radius / 2, material, material).overlap(1) +
                                  2 * Theory(small_radius, material, material).overlap(1);
    EXPECT_NEAR(contact_load(world, piston).force.y / std::pow(squeeze / under_a_newton, 1.5), 1, 0.02) << gravity;
  }
}

TEST(Squeezes, APackingIsNotBlownApartAsItJams) {
  constexpr float pressure = 1000;
  constexpr double spacing = 0.00235;
  World world = weightless_world();
  set_periodic_box(world, PeriodicBox{.max = Position{5, 5, 5} * spacing, .pressure = {pressure, pressure, pressure}});
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<float>(random() % 1024) / 512 - 1; };
  for (const Position& place : lattice(5, 5, spacing)) {
    const float radius = small_radius * (1 + 0.1F * uniform());
    add_bead(world, radius, place, {.friction = 0.3F}, Vec3{uniform(), uniform(), uniform()} * 0.1F);
  }
  double stress = 0;
  for (int step = 0; step < 900; ++step) {
    world.step(2e-4F);
    const Symmetric3<double> total = periodic_stress(world).value().total();
    stress = (total.xx + total.yy + total.zz) / 3;
    ASSERT_LT(stress, 16 * pressure) << "at step " << step;
  }
  EXPECT_NEAR(stress, pressure, 0.1 * pressure);
}

}  // namespace
}  // namespace scree
