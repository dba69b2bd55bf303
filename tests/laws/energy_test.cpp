// Thin, spinning and rocking bodies neither gain energy nor lose what they should keep.
#include <numbers>

#include "scree/joints.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

/// The greatest energy over the first.
double energy_peak(World& world, double seconds) {
  const double first = energy_of(world);
  double peak = first;
  for (int step = 0; step < std::lround(seconds / frame); ++step) {
    world.step(frame);
    peak = worse(peak, energy_of(world));
  }
  return peak / first;
}

TEST(Energy, DroppedBarGainsNone) {
  for (const float half_width : {0.005F, 0.001F}) {
    for (const float restitution : {0.0F, 0.5F, 1.0F}) {
      World world = sleepy_world();
      add_floor(world);
      add(world, Box{{half_width, 0.5F, half_width}},
          {.position = {0, 2, 0},
           .orientation = {-0.48F, 0.61F, 0.63F, 0.08F},
           .material = {.restitution = restitution}});
      EXPECT_LT(energy_peak(world, 5), 1.02) << half_width << " m, restitution " << restitution;
    }
  }
}

TEST(Energy, TopplingRodsGainNone) {
  for (int i = 0; i < 12; ++i) {
    World world = sleepy_world();
    add_floor(world);
    add(world, Cylinder{0.01F, 1},
        {.position = {0, 1.1, 0},
         .orientation = axis_angle({0, 0, 1}, static_cast<float>(5 + 3 * i) * degree),
         .angular_velocity = {0, static_cast<float>(1 + i % 5), 0}});
    EXPECT_LT(energy_peak(world, 4), 1.02) << "rod " << i;
  }
}

TEST(Energy, ElasticBarKeepsIt) {
  World world = sleepy_world();
  add_floor(world);
  add(world, Box{{0.05F, 0.4F, 0.05F}},
      {.position = {0, 10, 0}, .orientation = {0.25F, -0.89F, -0.38F, 0.04F}, .material = elastic});
  const double first = energy_of(world);
  EXPECT_LT(energy_peak(world, 8), 1.02);
  EXPECT_GT(energy_of(world), 0.9 * first);
}

TEST(Energy, FreeBodyKeepsItAndItsAngularMomentumForAMillionSteps) {
  for (const float dt : {frame, frame / 16}) {
    World world = weightless_world();
    const std::array bodies{
        add(world, Box{{0.5F, 0.1F, 0.3F}}, {.angular_velocity = {1.8F, 0.3F, 2.4F}}),
        add(world, Box{{0.5F, 0.001F, 0.01F}}, {.position = {5, 0, 0}, .angular_velocity = {30, 3, 2}}),
        add(world, Cylinder{0.3F, 0.02F}, {.position = {10, 0, 0}, .angular_velocity = {5, 100, 0}})};
    const auto energy = [&](BodyId body) { return dot(spin_momentum(world, body), world.angular_velocity(body)); };
    std::vector<std::pair<float, Vec3>> firsts;
    for (const BodyId body : bodies) firsts.emplace_back(energy(body), spin_momentum(world, body));
    run(world, dt == frame ? 1'000'000 : 200'000, dt);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const auto& [first_energy, first_momentum] = firsts[i];
      EXPECT_NEAR(energy(bodies[i]) / first_energy, 1, 0.005) << "body " << i << ", dt " << dt;
      EXPECT_NEAR(length(spin_momentum(world, bodies[i])) / length(first_momentum), 1, 0.002) << "body " << i;
      EXPECT_TRUE(is_close(spin_momentum(world, bodies[i]), first_momentum, 0.005 * length(first_momentum)));
    }
  }
}

/// Lets a body rock from a tilt, and expects it to go on without rising higher.
void expect_rocks_on(World& world, BodyId body, int steps) {
  const double first = tilt_of(world, body);
  double greatest = 0;
  double latest = 0;
  for (int step = 0; step < steps; ++step) {
    world.step(frame);
    greatest = worse(greatest, tilt_of(world, body));
    if (step >= steps * 3 / 4) latest = worse(latest, tilt_of(world, body));
  }
  EXPECT_LT(greatest, 1.05 * first);
  EXPECT_GT(latest, 0.9 * first);
}

TEST(Energy, WeightedBallRocksOn) {
  for (const float radius : {0.02F, 0.1F, 2.0F}) {
    for (const float tilt : {3 * degree, 30 * degree}) {
      SCOPED_TRACE(testing::Message() << radius << " m, from " << tilt / degree);
      World world = sleepy_world();
      add_floor(world);
      const BodyId toy = add(world, Sphere{radius},
                             {.position = {0, radius, 0},
                              .orientation = axis_angle({0, 0, 1}, tilt),
                              .centre_of_mass = Vec3{0, -radius / 2, 0}});
      expect_rocks_on(world, toy, static_cast<int>(600 * std::sqrt(radius / 0.1)));
    }
  }
}

TEST(Energy, EllipsoidRocksOn) {
  World world = sleepy_world();
  add_floor(world);
  const float tilt = 10 * degree;
  const float height = std::hypot(0.3F * std::sin(tilt), 0.1F * std::cos(tilt));
  expect_rocks_on(world,
                  add(world, Ellipsoid{{0.3F, 0.1F, 0.3F}},
                      {.position = {0, height, 0}, .orientation = axis_angle({0, 0, 1}, tilt)}),
                  300);
}

TEST(Energy, LeaningCoinRollsOnWithoutSpeedingUp) {
  for (const auto& [radius, lean] :
       {std::pair{0.003F, 0.2F}, std::pair{0.01F, 0.2F}, std::pair{0.012F, 0.3F}, std::pair{0.3F, 0.5F}}) {
    World world = awake_world();
    add_floor(world);
    const float half = radius / 12;
    const float speed = 0.4F * std::sqrt(radius / 0.012F);
    const Quat tilt = axis_angle({1, 0, 0}, pi / 2 + lean);
    const BodyId coin = add(world, Cylinder{radius, half},
                            {.position = {0, radius * std::cos(lean) + half * std::sin(lean), 0},
                             .orientation = tilt,
                             .velocity = {speed, 0, 0},
                             .angular_velocity = rotate(tilt, {0, -speed / radius, 0})});
    const double first = energy_of(world);
    run(world, 1800);
    EXPECT_NEAR(energy_of(world) / first, 1, 0.01) << radius;
    EXPECT_GT(world.position(coin).y, 0.5 * radius);
  }
}

// With its centre still, a thin disc precesses at 2 √(g / r sin α), and keeps its tilt α.
TEST(Energy, EulersDiscKeepsItsTilt) {
  const float radius = 0.3F;
  const float half = radius / 100;
  const float tilt = 0.5F;
  const float rate = 2 * std::sqrt(g / (radius * std::sin(tilt)));
  World world = awake_world();
  add_floor(world);
  const Quat orientation = axis_angle({0, 0, 1}, tilt);
  const BodyId disc = add(world, Cylinder{radius, half},
                          {.position = {0, radius * std::sin(tilt) + half * std::cos(tilt), 0},
                           .orientation = orientation,
                           .angular_velocity = rotate(orientation, {rate * std::sin(tilt), 0, 0})});
  run(world, 300);
  EXPECT_NEAR(tilt_of(world, disc), tilt, 0.1 * tilt);
}

TEST(Energy, YokeSwingsOnAKnifeEdge) {
  World world = sleepy_world();
  add(world, Box{{0.02F, 0.02F, 1}},
      {.motion = Motion::Static,
       .position = {0, -0.02 * std::numbers::sqrt2, 0},
       .orientation = axis_angle({0, 0, 1}, pi / 4)});
  const ShapeId beam = world.add_shape(Box{{0.3F, 0.02F, 0.1F}});
  const ShapeId weight = world.add_shape(Box{{0.05F, 0.2F, 0.1F}});
  const Compound yoke{{{beam, {0, 0.02F, 0}}, {weight, {-0.25F, -0.2F, 0}}, {weight, {0.25F, -0.2F, 0}}}};
  expect_rocks_on(world, add(world, yoke, {.orientation = axis_angle({0, 0, 1}, 3 * degree)}), 600);
}

TEST(Energy, PlankRocksOnALog) {
  World world = sleepy_world();
  add(world, Cylinder{0.5F, 1}, {.motion = Motion::Static, .orientation = axis_angle({1, 0, 0}, pi / 2)});
  const Quat tilt = axis_angle({0, 0, 1}, 10 * degree);
  // It has rolled there from level.
  const Vec3 place = rotate(tilt, {0.5F * 10 * degree, 0.52F, 0});
  expect_rocks_on(world, add(world, Box{{0.5F, 0.02F, 0.2F}}, {.position = widen(place), .orientation = tilt}), 600);
}

TEST(Energy, JointedThingsBounceAsHighAsWholeOnes) {
  for (const float restitution : {0.5F, 1.0F}) {
    for (const float load : {1.0F, 100.0F}) {
      for (const int feet : {1, 4}) {
        World world = awake_world();
        add_floor(world);
        const BodyId top = add(world, Box{{1, 0.1F, 1}}, {.position = {0, 2.5, 0}, .mass = load});
        for (const Position& place : lattice(feet == 1 ? 1 : 2, 1, 1.0)) {
          const BodyId foot = add(world, Sphere{0.1F},
                                  {.position = {place.x, 2.1, place.z}, .mass = 1.0F, .material = {0, restitution}});
          add_joint(world, {.first = top, .second = foot, .anchor = {place.x, 2.3, place.z}, .kind = FixedJoint{}});
        }
        run(world, 45);
        double highest = 0;
        for (int step = 0; step < 40; ++step) {
          world.step(frame);
          highest = worse(highest, world.position(top).y - 0.5);
        }
        EXPECT_NEAR(highest, 2 * restitution * restitution, 0.04) << feet << " feet under " << load << " kg";
      }
    }
  }
}

TEST(Energy, UndampedSpringKeepsSwinging) {
  for (const float stiffness : {100.0F, 400.0F, 1600.0F}) {
    World world = weightless_world();
    const BodyId bob = add(world, Sphere{0.05F}, {.velocity = {1, 0, 0}, .mass = 1.0F});
    add_joint(world, {.second = bob, .kind = SliderJoint{{1, 0, 0}, {}, {}, {.stiffness = stiffness}}});
    run(world, 480);
    double widest = 0;
    for (int step = 0; step < 120; ++step) {
      world.step(frame);
      widest = worse(widest, world.position(bob).x);
    }
    EXPECT_NEAR(widest * std::sqrt(stiffness), 1, 0.03) << stiffness << " N/m";
  }
}

TEST(Energy, LightFootStopsAHeavyLoadThatItIsWeldedTo) {
  for (const float load : {1e2F, 1e4F, 1e5F}) {
    for (const float restitution : {0.0F, 0.5F}) {
      World world = awake_world();
      add_floor(world);
      const BodyId top = add(world, Sphere{0.2F}, {.position = {0, 1.5, 0}, .mass = load});
      const BodyId foot = add(world, Sphere{0.1F}, {.position = {0, 1, 0}, .mass = 1.0F, .material = {0, restitution}});
      add_joint(world, {.first = top, .second = foot, .anchor = {0, 1.2, 0}, .kind = FixedJoint{}});
      double deepest = 0;
      for (int step = 0; step < 60; ++step) {
        world.step(frame);
        deepest = worse(deepest, 0.1 - world.position(foot).y);
      }
      EXPECT_LT(deepest, 0.02) << load << " kg, restitution " << restitution;
    }
  }
}

TEST(Energy, DoorBouncesFromItsStopAtTheRestitutionsShareOfItsSpeed) {
  World world = weightless_world();
  add(world, Sphere{0.05F}, {.motion = Motion::Static, .position = {0.3, 0, -0.1}});
  const BodyId door =
      add(world, Box{{0.5F, 1, 0.02F}},
          {.position = {0.5, 0, 0}, .velocity = {0, 0, -0.5F}, .angular_velocity = {0, 1, 0}, .material = {0, 0.8F}});
  add_joint(world, {.second = door, .kind = HingeJoint{{0, 1, 0}}});
  run(world, 20);
  EXPECT_NEAR(world.angular_velocity(door).y, -0.8, 0.01);
}

TEST(Energy, TumblingBulletGainsNoneBetweenWalls) {
  World world = weightless_world();
  for (const float side : {-1.0F, 1.0F}) add(world, Plane{{side, 0, 0}, -2}, {.motion = Motion::Static});
  add(world, Box{{0.002F, 0.3F, 0.004F}},
      {.orientation = axis_angle({1, 2, 3}, 1),
       .velocity = {300, 20, 0},
       .angular_velocity = {10, 200, 30},
       .material = {.restitution = 1},
       .bullet = true});
  EXPECT_LT(energy_peak(world, 2), 1.02);
}

// No level of refinement makes the contact stiff enough. The foot's backstop is a quarter of its thickness down.
TEST(Energy, FootOfABillionthOfItsLoadDoesNotGoThroughTheFloor) {
  World world = awake_world();
  add_floor(world);
  const BodyId top = add(world, Sphere{0.2F}, {.position = {0, 0.7, 0}, .mass = 1e6F});
  const BodyId foot = add(world, Sphere{0.1F}, {.position = {0, 0.2, 0}, .mass = 1e-3F});
  add_joint(world, {.first = top, .second = foot, .anchor = {0, 0.4, 0}, .kind = FixedJoint{}});
  EXPECT_LT(energy_peak(world, 1), 1.001);
  EXPECT_GT(world.position(foot).y, 0.049);
}

TEST(Energy, SpinningTopGainsNone) {
  World world = awake_world();
  add_floor(world);
  const Quat tip_down = axis_angle({0, 0, 1}, pi - 0.1F);
  add(world, Cone{0.03F, 0.02F},
      {.position = {0, 0.02, 0}, .orientation = tip_down, .angular_velocity = rotate(tip_down, {0, -300, 0})});
  EXPECT_LT(energy_peak(world, 10), 1.002);
}

TEST(Energy, GrainInFlightFollowsTheSamePathAtAnyLevel) {
  World coarse = awake_world();
  World refined = awake_world();
  const auto throw_grain = [](World& world, float spin) {
    add_floor(world);
    return add(world, Box{{0.001F, 0.001F, 0.001F}},
               {.position = {0, 0.0018, 0}, .velocity = {0, 0.5F, 0}, .angular_velocity = {0, 0, spin}});
  };
  const BodyId still = throw_grain(coarse, 0);
  const BodyId spinning = throw_grain(refined, 500);
  coarse.step(frame);
  refined.step(frame);
  ASSERT_EQ(coarse.profile().bodies_by_level[0], 1U);
  ASSERT_EQ(refined.profile().bodies_by_level[0], 0U);
  EXPECT_NEAR(refined.position(spinning).y, coarse.position(still).y, 1e-6);
  EXPECT_NEAR(refined.velocity(spinning).y, 0.5 - g * frame, 1e-5);
}

TEST(Energy, ElasticBeadKeepsItsHeight) {
  World world = awake_world();
  add_floor(world);
  const BodyId bead = add(world, Sphere{0.001F}, {.position = {0, 0.051, 0}, .material = elastic});
  run(world, 1680);
  double highest = 0;
  for (int step = 0; step < 120; ++step) {
    world.step(frame);
    highest = worse(highest, world.position(bead).y);
  }
  EXPECT_NEAR(highest, 0.051, 0.0015);
}

TEST(Energy, SlowWideSwingDoesNotFallAsleep) {
  World world = sleepy_world();
  const BodyId bob = add(world, Sphere{0.25F}, {.position = {0.03, 0, 0}});
  add_joint(world, {.second = bob, .anchor = {0, 10, 0}, .kind = BallJoint{}});
  run(world, 1200);
  EXPECT_NEAR(world.position(bob).x, 0.03 * std::cos(20 * std::sqrt(g / 10)), 0.002);
}

TEST(Energy, CarOnLightWheelsStaysParkedAndSleeps) {
  for (const float wheel_mass : {1.0F, 3.0F, 15.0F}) {
    World world = sleepy_world();
    add_floor(world);
    const BodyId chassis = add(world, Box{{2, 0.25F, 0.8F}}, {.position = {0, 0.7, 0}, .mass = 1500.0F});
    for (const Position& place : {Position{-1.3, 0.3, -1}, {-1.3, 0.3, 1}, {1.3, 0.3, -1}, {1.3, 0.3, 1}}) {
      const BodyId wheel = add(world, Sphere{0.3F}, {.position = place, .mass = wheel_mass});
      add_joint(world, {.first = chassis, .second = wheel, .anchor = place, .kind = HingeJoint{{0, 0, 1}}});
    }
    EXPECT_LT(energy_peak(world, 5), 1.005) << wheel_mass << " kg";
    EXPECT_FALSE(world.is_awake(chassis)) << wheel_mass << " kg";
  }
}

}  // namespace
}  // namespace scree
