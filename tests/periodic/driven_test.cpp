// A box that shears, strains or holds a pressure, and the stress in it.
#include <gtest/gtest.h>

#include "periodic/boxes.hpp"

namespace scree {
namespace {

constexpr double bead_volume = 4.0 / 3 * pi * mm * mm * mm;

/// `across`³ beads of 2 mm, at a solid fraction.
World beads_at(double fraction, PeriodicBox box, Gas gas) {
  const double side = std::cbrt(bead_volume / fraction) * gas.across;
  box.max = {side, side, side};
  World world = periodic(World({.gravity = {}, .threads = 1}), box);
  gas.jitter = (side / gas.across - 2.0 * mm) / 2;
  world.add_bodies(gas_in(world, std::array{world.add_shape(Sphere{mm})}, gas));
  return world;
}

double solid_fraction(const World& world) {
  return static_cast<double>(world.body_count()) * bead_volume / volume_of(world);
}

TEST(DrivenBox, ABodyThatCrossesTheSlidingFaceTakesTheVelocityOfItsImage) {
  World world = periodic(weightless_world(), {.max = {4, 2, 2}, .shear_rate = 0.25F});
  const BodyId ball = add(world, Sphere{0.1F}, {.position = {2, 1, 1}, .velocity = {0, 1, 0}});
  run(world, 16, 0.125F);
  // After 2 s it is in the copy above, which has slid 1 m at 0.5 m/s.
  EXPECT_NEAR(periodic_box(world)->shear_offset, 1, 1e-12);
  EXPECT_TRUE(is_close(world.position(ball), {1, 1, 1}, 1e-9));
  EXPECT_EQ(world.velocity(ball), (Vec3{-0.5F, 1, 0}));
}

TEST(DrivenBox, EveryShapeCollidesAcrossTheSlidingFaceAsInOpenSpace) {
  // With the longer step, the bodies are refined.
  for (const float dt : {5e-4F, 8e-3F}) {
    for (std::size_t shape = 0; shape < grain_shape_count; ++shape) {
      for (const Motion motion : {Motion::Dynamic, Motion::Kinematic}) {
        SCOPED_TRACE(testing::Message() << shape << " with dt " << dt << " and motion " << static_cast<int>(motion));
        const auto outcome = [&](const std::optional<PeriodicBox>& box) {
          World world = weightless_world();
          set_periodic_box(world, box);
          const ShapeId id = add_grain_shapes(world, mm)[shape];
          const Material material{.friction = 0.4F, .restitution = 0.5F};
          tools::Random random(shape);
          const BodyId lower = world.add_body({.shape = id,
                                               .position = {10.0 * mm, 19.0 * mm, 0},
                                               .orientation = random.orientation(),
                                               .material = material});
          world.add_body({.shape = id,
                          .motion = motion,
                          .position = {9.0 * mm, 21.0 * mm, 0},
                          .orientation = random.orientation(),
                          .velocity = {0.03F, -0.05F, 0},
                          .material = material});
          run(world, static_cast<int>(std::lround(0.024F / dt)), dt);
          return world.velocity(lower);
        };
        const Vec3 open = outcome(std::nullopt);
        ASSERT_GT(length(open), 0.005F);
        EXPECT_TRUE(is_close(outcome(PeriodicBox{.max = {0.02, 0.02, 0.02}, .shear_rate = 20, .shear_offset = 0.007}),
                             open, 1e-3));
      }
    }
  }
}

TEST(DrivenBox, AUniformFlowFollowsAStrainedBoxExactly) {
  World world = periodic(weightless_world(), {.max = {1, 1, 1}, .shear_rate = 0.1F, .strain_rate = {-0.2F, 0.3F, 0}});
  const std::vector<BodyId> bodies = world.add_bodies(gas_in(world, std::array{world.add_shape(Sphere{0.01F})}, {}));
  run(world, 1000, 1e-3F);
  const PeriodicBox box = periodic_box(world).value();
  EXPECT_TRUE(is_close(box.max - box.min, {std::exp(-0.2), std::exp(0.3), 1}, 1e-4));
  for (const BodyId body : bodies)
    EXPECT_TRUE(is_close(world.velocity(body), periodic_flow(world, world.position(body)), 1e-5));
}

TEST(DrivenBox, AHardSphereGasHasThePressureOfCarnahanAndStarling) {
  constexpr double fraction = 0.3;
  World world = beads_at(fraction, {}, {.across = 5, .speed = 0.1F, .material = elastic});
  set_reports(world, {.contacts = true});
  run(world, 100, 5e-4F);
  double total = 0;
  double kinetic = 0;
  for (int step = 0; step < 1000; ++step) {
    world.step(5e-4F);
    total += pressure_of(periodic_stress(world)->total());
    kinetic += pressure_of(periodic_stress(world)->kinetic);
  }
  const double expected = (1 + fraction + fraction * fraction - std::pow(fraction, 3)) / std::pow(1 - fraction, 3);
  EXPECT_NEAR(total / kinetic, expected, 0.04 * expected);
}

TEST(DrivenBox, TheWorkOfTheShearStressHeatsAnElasticGas) {
  constexpr float rate = 10;
  constexpr float dt = 2.5e-4F;
  World world = beads_at(0.3, {.shear_rate = rate}, {.across = 5, .speed = 0.05F, .material = elastic});
  const auto heat = [&] { return 1.5 * pressure_of(periodic_stress(world)->kinetic) * volume_of(world); };
  world.step(dt);
  const double before = heat();
  double work = 0;
  for (int step = 0; step < 1000; ++step) {
    world.step(dt);
    work -= periodic_stress(world)->total().xy * rate * volume_of(world) * dt;
  }
  ASSERT_GT(work, before / 2);
  EXPECT_NEAR(heat() - before, work, 0.05 * work);
}

TEST(DrivenBox, ACubicLatticeHeldAtThreePressuresBearsThemOnItsContacts) {
  const Vec3 pressure{100, 200, 400};
  for (const float dt : {1e-4F, frame}) {
    World world = periodic(weightless_world(), {.max = Position{1, 1, 1} * (4.05 * 2 * mm), .pressure = pressure});
    set_reports(world, {.contacts = true});
    world.add_bodies(gas_in(world, std::array{world.add_shape(Sphere{mm})}, {.across = 4}));
    run(world, dt == frame ? 80 : 1500, dt);
    const Symmetric3<double> stress = periodic_stress(world)->total();
    EXPECT_TRUE(is_close(Position{stress.xx, stress.yy, stress.zz}, widen(pressure), 2)) << dt;
    EXPECT_NEAR(solid_fraction(world), pi / 6, 0.03);
    ASSERT_EQ(contact_points(world).size(), 3 * world.body_count());
    for (const ContactPoint& point : contact_points(world)) {
      const float expected = std::abs(dot(point.normal, pressure)) * 4 * mm * mm;
      ASSERT_NEAR(point.normal_force, expected, 0.06 * expected) << dt;
    }
  }
}

// Agnolin and Roux, "Internal states of model isotropic granular packings. I" (2007), give 0.637 without friction.
TEST(DrivenBox, FrictionlessBeadsHeldAtAPressureReachRandomClosePacking) {
  World world =
      beads_at(0.35, {.pressure = {1e3, 1e3, 1e3}, .isotropic = true}, {.across = 6, .speed = 0.1F, .material = ice});
  run(world, 2500, 1e-4F);
  EXPECT_NEAR(pressure_of(periodic_stress(world)->total()), 1e3, 10);
  EXPECT_NEAR(solid_fraction(world), 0.637, 0.015);
}

// Simulations of spheres with a friction near 0.5 give μ of 0.4 to 0.5 and a solid fraction of 0.55 to 0.59 at I = 0.1.
// The sizes are mixed, or the beads would form layers.
TEST(DrivenBox, ShearAtAHeldPressureGivesTheFrictionOfADenseFlow) {
  constexpr float pressure = 1000;
  constexpr float dt = 2e-4F;
  const float rate = 0.1F * std::sqrt(pressure / glass) / (2 * mm);
  const double side = 6 * 2.2 * mm;
  World world =
      periodic(weightless_world(), {.max = {side, side, side}, .shear_rate = rate, .pressure = {0, pressure, 0}});
  std::vector<ShapeId> sizes;
  for (const float radius : {0.8F, 0.9F, 1.0F, 1.1F, 1.2F}) sizes.push_back(world.add_shape(Sphere{radius * mm}));
  double solid = 0;
  for (const BodyId bead :
       world.add_bodies(gas_in(world, sizes, {.across = 6, .speed = 0.1F, .material = {.friction = 0.5F}})))
    solid += world.mass_properties(bead).mass / glass;
  run(world, 700, dt);
  Position mean;
  constexpr int steps = 800;
  for (int step = 0; step < steps; ++step) {
    world.step(dt);
    const Symmetric3<double> stress = periodic_stress(world)->total();
    mean += Position{stress.yy, -stress.xy, solid / volume_of(world)} / double{steps};
  }
  EXPECT_NEAR(mean.x, pressure, 0.05 * pressure);
  EXPECT_NEAR(mean.y / mean.x, 0.45, 0.05);
  EXPECT_NEAR(mean.z, 0.57, 0.02);
}

TEST(DrivenBox, AStrainedLatticeOfElasticBeadsHasTheStressOfHertz) {
  constexpr float modulus = 5e6F;
  constexpr double strain = 0.01;
  World world = periodic(weightless_world(), {.max = Position{1, 1, 1} * (8.0 * mm), .strain_rate = {0, -0.1F, 0}});
  world.add_bodies(gas_in(world, std::array{world.add_shape(Sphere{mm})}, {.material = {.youngs_modulus = modulus}}));
  run(world, 1000, 1e-4F);
  const double force = 4.0 / 3 * modulus / (2 * (1 - 0.3 * 0.3)) * std::sqrt(mm / 2) * std::pow(2 * mm * strain, 1.5);
  EXPECT_NEAR(periodic_stress(world)->total().yy, force / (4 * mm * mm), 0.03 * force / (4 * mm * mm));
}

TEST(DrivenBox, AChangeOfRateKeepsEachVelocityRelativeToTheFlow) {
  World world = periodic(sleepy_world(), cube_of(2));
  const BodyId ball = add(world, Sphere{0.1F}, {.position = {1, 1.5, 1}, .velocity = {0, 0, 3}});
  set_periodic_box(world, PeriodicBox{.max = {2, 2, 2}, .shear_rate = 4});
  EXPECT_EQ(world.velocity(ball), (Vec3{2, 0, 3}));
  set_periodic_box(world, std::nullopt);
  EXPECT_EQ(world.velocity(ball), (Vec3{0, 0, 3}));
}

TEST(DrivenBox, RefusesJointsAndAStepThatWouldLeaveNoRoom) {
  const PeriodicBox shrinking{.max = {1, 1, 1}, .strain_rate = {-1, 0, 0}};
  World world = periodic(weightless_world(), shrinking);
  const BodyId ball = add(world, Sphere{0.25F}, {.position = {0.5, 0.5, 0.5}});
  EXPECT_TRUE(refuses(world, "bodies", [&] { add_joint(world, {.second = ball}); }));
  EXPECT_TRUE(refuses(world, "dt", [&] { world.step(0.6F); }));
  run(world, 6, 0.1F);
  EXPECT_TRUE(refuses(world, "periodic", [&] { world.step(0.1F); }));
  set_periodic_box(world, cube_of(1));
  add_joint(world, {.second = ball});
  EXPECT_TRUE(refuses(world, "box", [&] { set_periodic_box(world, shrinking); }));
}

}  // namespace
}  // namespace scree
