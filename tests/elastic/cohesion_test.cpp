#include <algorithm>

#include "elastic/beads.hpp"

namespace scree {
namespace {

/// With the surface energy at which a contact of this effective radius holds just this force.
Material holding(Material material, double force, double radius) {
  material.surface_energy = static_cast<float>(force / (3 * std::numbers::pi * radius));
  return material;
}

enum class Support : std::uint8_t { Ceiling, FixedBead, HangingBead };

/// A bead that weighs this share of what its contact can hold.
BodyId hang_bead(World& world, const Material& base, float radius, Support support, double share) {
  const double force = bead_mass(radius) * g / share;
  const Material material = holding(base, force, support == Support::Ceiling ? radius : radius / 2);
  if (support == Support::Ceiling) {
    add(world, Plane{{0, -1, 0}}, {.motion = Motion::Static, .material = material});
  } else if (support == Support::FixedBead) {
    add(world, Sphere{radius}, {.motion = Motion::Static, .position = {0, radius, 0}, .material = material});
  } else {
    add(world, Plane{{0, -1, 0}},
        {.motion = Motion::Static, .position = {0, 2 * radius, 0}, .material = holding(base, 8 * force, radius)});
    const BodyId upper = add_bead(world, radius, {0, radius, 0}, material);
    run(world, 60);
    return add_bead(world, radius, world.position(upper) - Position{0, 2 * radius, 0}, material);
  }
  return add_bead(world, radius, {0, -radius, 0}, material);
}

TEST(Cohesion, AHangingBeadHoldsUpToThePullOffForce) {
  for (const Material& base : {Material{}, soft, glass}) {
    for (const float radius : {2e-4F, 0.002F, 0.05F}) {
      for (const Support support : {Support::Ceiling, Support::FixedBead, Support::HangingBead}) {
        for (const double share : {0.95, 1.05}) {
          World world = awake_world();
          const BodyId bead = hang_bead(world, base, radius, support, share);
          run(world, 90);
          EXPECT_EQ(world.position(bead).y > -1.02 * radius, share < 1)
              << base.youngs_modulus << " Pa, " << radius << " m, support " << static_cast<int>(support) << ", at "
              << world.position(bead).y / radius;
        }
      }
    }
  }
}

TEST(Cohesion, ThePullOffForceIsTheSameInShortSteps) {
  for (const Material& base : {Material{}, soft}) {
    for (const float dt : {5e-5F, 1e-3F}) {
      for (const double share : {0.95, 1.05}) {
        World world = awake_world();
        const BodyId bead = hang_bead(world, base, 0.002F, Support::Ceiling, share);
        run(world, static_cast<int>(0.06F / dt), dt);
        EXPECT_EQ(world.position(bead).y > -0.00204, share < 1) << base.youngs_modulus << " Pa, dt " << dt;
      }
    }
  }
}

TEST(Cohesion, AHangingBeadReportsItsPullSleepsAndFallsWhenItDries) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  const BodyId bead = hang_bead(world, {}, 0.002F, Support::Ceiling, 0.5);
  run(world, 60);
  EXPECT_FALSE(world.is_awake(bead));
  double force = 0;
  for (const ContactPoint& point : contact_points(world)) force += point.normal_force;
  EXPECT_NEAR(force / (bead_mass(0.002) * g), -1, 0.01);
  world.set_material(bead, {});
  run(world, 6);
  EXPECT_LT(world.position(bead).y, -0.04);
}

TEST(Cohesion, FrictionHoldsABlockOnAWallUpToTheCoefficientTimesThePull) {
  for (const double share : {0.9, 1.1}) {
    World world = awake_world();
    set_reports(world, {.contacts = true});
    const double weight = bead_mass(0.002) * g;
    const Material material = holding({.friction = 0.5F}, weight / (0.5 * share), 0.002);
    add(world, Plane{{1, 0, 0}}, {.motion = Motion::Static, .material = material});
    const BodyId bead = add(world, Sphere{0.002F},
                            {.position = {0.002F, 0, 0},
                             .density = bead_density,
                             .material = material,
                             .locks = {.angular = {true, true, true}}});
    run(world, 60);
    EXPECT_EQ(world.position(bead).y > -1e-3, share < 1);
    EXPECT_NEAR(contact_load(world, bead).force.y / weight, std::min(1 / share, 1.0), 0.01);
  }
}

TEST(Cohesion, ASurfaceWithNoneHoldsNothing) {
  World world = awake_world();
  add(world, Plane{{0, -1, 0}}, {.motion = Motion::Static});
  const BodyId bead = add_bead(world, 0.002F, {0, -0.002, 0}, {.surface_energy = 100});
  run(world, 6);
  EXPECT_LT(world.position(bead).y, -0.04);
}

TEST(Cohesion, NoCollisionGainsEnergy) {
  double phase = 0;
  for (Material material : {Material{}, soft}) {
    material.restitution = 1;
    material.surface_energy = 0.5F;
    for (const float dt : {2e-5F, 1e-4F, 1e-3F, frame}) {
      for (const float speed : {0.003F, 0.03F, 0.3F, 1.0F}) {
        World world = weightless_world();
        phase = std::fmod(phase + 0.618034, 1);
        const BodyId a = add_bead(world, 0.002F, {}, material);
        const BodyId b = add_bead(world, 0.002F, {0.00401 + phase * speed * dt, 0, 0}, material, {-speed, 0, 0});
        run(world, 4 + static_cast<int>(0.02F / dt), dt);
        // Those that have stuck vibrate with the energy of their bond.
        const bool is_apart = world.position(b).x - world.position(a).x > 0.00402;
        const double rebound = (world.velocity(b).x - world.velocity(a).x) / speed;
        EXPECT_TRUE(!is_apart || rebound < 1.001) << rebound << " at " << speed << " m/s, dt " << dt;
        EXPECT_TRUE(speed < 1 || rebound > 0.99) << rebound << " at dt " << dt;
      }
    }
  }
}

}  // namespace
}  // namespace scree
