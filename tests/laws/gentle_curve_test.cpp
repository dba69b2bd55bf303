// Bodies with a flat or straight side, on curved ones that are far larger.
#include "support/worlds.hpp"

namespace scree {
namespace {

enum class Ground : std::uint8_t { Sphere, Capsule, Cylinder, Lens, Spindle };
constexpr std::array all_grounds{Ground::Sphere, Ground::Capsule, Ground::Cylinder, Ground::Lens, Ground::Spindle};

/// Its top is at the origin, and has this radius of curvature along x.
void add_ground(World& world, Ground ground, float radius) {
  const BodyDefinition log{
      .motion = Motion::Static, .position = {0, -radius, 0}, .orientation = axis_angle({1, 0, 0}, pi / 2)};
  if (ground == Ground::Sphere) {
    add(world, Sphere{radius}, log);
  } else if (ground == Ground::Capsule) {
    add(world, Capsule{radius, radius}, log);
  } else if (ground == Ground::Cylinder) {
    add(world, Cylinder{radius, radius}, log);
  } else {
    add(world, Ellipsoid{{radius / 4, radius / 16, radius / (ground == Ground::Lens ? 4.0F : 8.0F)}},
        {.motion = Motion::Static, .position = {0, -radius / 16, 0}});
  }
}

/// Each is `size` wide, and lies with its origin a quarter of that above its lowest side.
std::array<Specimen, 6> add_flat_bottomed(World& world, float size) {
  const float half = size / 2;
  const float height = size / 4;
  Hull prism;
  for (int i = 0; i < 5; ++i) {
    const float angle = 72 * degree * static_cast<float>(i);
    for (const float y : {-height, height}) prism.points.push_back({half * std::cos(angle), y, half * std::sin(angle)});
  }
  const Quat on_side = axis_angle({0, 0, 1}, pi / 2);
  const Compound turned{{{world.add_shape(Box{{height, half, half}}), {}, on_side}}};
  return {{{"box", world.add_shape(Box{{half, height, half}}), height},
           {"hull", world.add_shape(prism), height},
           {"cylinder", world.add_shape(Cylinder{half, height}), height},
           {"cone", world.add_shape(Cone{half, height}), height},
           {"compound", world.add_shape(turned), height},
           {"capsule", world.add_shape(Capsule{height, half}), height, on_side}}};
}

TEST(GentleCurves, BodiesComeToRestAtTheirHeightAndSleep) {
  for (const Ground ground : all_grounds) {
    for (const float size : {0.01F, 0.1F, 1.0F}) {
      for (const float ratio : {100.0F, 400.0F, 3000.0F}) {
        for (std::size_t kind = 0; kind < 6; ++kind) {
          World world = sleepy_world();
          add_ground(world, ground, ratio * size);
          const Specimen specimen = add_flat_bottomed(world, size)[kind];
          SCOPED_TRACE(testing::Message() << specimen.name << " of " << size << " m on ground "
                                          << static_cast<int>(ground) << " of radius " << ratio * size);
          const BodyId body = world.add_body({.shape = specimen.shape,
                                              .position = {0.1 * size, specimen.half_height + 0.02 * size, 0},
                                              .orientation = axis_angle({0, 0, 1}, 0.02F) * specimen.lying});
          run(world, 240);
          EXPECT_FALSE(world.is_awake(body));
          const Position place = world.position(body);
          EXPECT_NEAR(place.x, 0.1 * size, 0.02 * size);
          EXPECT_NEAR(place.y, specimen.half_height - place.x * place.x / (2 * ratio * size), 0.002 * size);
        }
      }
    }
  }
}

TEST(GentleCurves, StacksSleep) {
  for (const Ground ground : all_grounds) {
    for (const float radius : {5.0F, 50.0F, 500.0F}) {
      for (std::size_t kind = 0; kind < 3; ++kind) {
        World world = sleepy_world();
        add_ground(world, ground, radius);
        const Specimen specimen = add_flat_bottomed(world, 0.1F)[kind];
        SCOPED_TRACE(testing::Message() << specimen.name << " on ground " << static_cast<int>(ground) << " of radius "
                                        << radius);
        BodyId top;
        for (int i = 0; i < 5; ++i)
          top = world.add_body({.shape = specimen.shape, .position = {0.003 * i, 0.026 + 0.051 * i, 0}});
        run(world, 120);
        EXPECT_FALSE(world.is_awake(top));
        EXPECT_NEAR(world.position(top).y, 0.225, 1e-3);
      }
    }
  }
}

TEST(GentleCurves, StacksSleepSoonOnAVastGroundHoweverTheyLean) {
  for (const Ground ground : {Ground::Sphere, Ground::Capsule, Ground::Cylinder}) {
    for (int trial = 0; trial < 24; ++trial) {
      World world = sleepy_world();
      add_ground(world, ground, 700);
      const Specimen specimen = add_flat_bottomed(world, 0.1F)[trial % 2];
      BodyId top;
      for (int i = 0; i < 5; ++i)
        top =
            world.add_body({.shape = specimen.shape, .position = {(0.002 + 0.0001 * trial) * i, 0.026 + 0.051 * i, 0}});
      run(world, 60);
      EXPECT_FALSE(world.is_awake(top)) << "ground " << static_cast<int>(ground) << ", trial " << trial;
    }
  }
}

TEST(GentleCurves, CrateRestsSquareToAPlanetsSlope) {
  for (const float radius : {20.0F, 200.0F}) {
    World world = sleepy_world();
    add(world, Sphere{radius}, {.motion = Motion::Static});
    const Quat slope = axis_angle(normalized(Vec3{1, 0, 2}), 15 * degree);
    const Position start = widen(rotate(slope, {0, radius + 0.026F, 0}));
    const BodyId crate = add(world, Box{{0.05F, 0.025F, 0.05F}}, {.position = start, .orientation = slope});
    run(world, 120);
    EXPECT_FALSE(world.is_awake(crate));
    EXPECT_NEAR(length(world.position(crate)), radius + 0.025, 2e-4);
    EXPECT_LT(length(world.position(crate) - start), 2e-3);
    EXPECT_NEAR(tilt_of(world, crate), 15 * degree, 1e-3);
  }
}

// The ball is as good as flat across the slat, but not along it.
TEST(GentleCurves, SlatRocksAlongItsLengthAndLiesStillAcrossIt) {
  constexpr float radius = 2;
  constexpr float first = 3 * degree;
  World world = sleepy_world();
  add_ground(world, Ground::Sphere, radius);
  const Quat tilt = axis_angle({0, 0, 1}, first);
  const Position place = widen(rotate(tilt, {radius * first, radius + 0.005F, 0})) - Position{0, radius, 0};
  const BodyId slat = add(world, Box{{0.5F, 0.005F, 0.015F}},
                          {.position = place, .orientation = tilt * axis_angle({1, 0, 0}, 0.2F * degree)});
  double latest = 0;
  for (int step = 0; step < 240; ++step) {
    world.step(frame);
    ASSERT_LT(tilt_of(world, slat), 1.05 * first);
    if (step < 180) continue;
    latest = worse(latest, tilt_of(world, slat));
    ASSERT_LT(std::abs(world.angular_velocity(slat).x), 0.01);
  }
  EXPECT_GT(latest, 0.5 * first);
}

TEST(GentleCurves, PostTopplesIfItsCentreIsHigherThanTheRadius) {
  World world = sleepy_world();
  add(world, Capsule{0.1F, 2},
      {.motion = Motion::Static, .position = {0, -0.1, 0}, .orientation = axis_angle({1, 0, 0}, pi / 2)});
  const BodyId post = add(world, Box{{0.004F, 0.2F, 0.004F}}, {.position = {0.001, 0.2, 0}});
  run(world, 120);
  EXPECT_LT(world.position(post).y, -0.5);
}

TEST(GentleCurves, CrateFallsOffTheEndOfATankOnlyWhenItsCentreIsPastIt) {
  for (const double past : {-0.02, 0.02}) {
    World world = sleepy_world();
    add_ground(world, Ground::Cylinder, 20);
    const BodyId crate = add(world, Box{{0.05F, 0.025F, 0.05F}}, {.position = {0.01, 0.026, 20 + past}});
    run(world, 120);
    EXPECT_EQ(world.is_awake(crate), past > 0);
    EXPECT_EQ(world.position(crate).y<0.0248, past> 0);
  }
}

TEST(GentleCurves, LargeBallRollsFreelyOnASmallPlate) {
  World world = awake_world();
  add_floor(world);
  add(world, Box{{0.2F, 0.05F, 0.2F}}, {.position = {0, 0.05, 0}, .mass = 100.0F});
  const BodyId ball =
      add(world, Sphere{20},
          {.position = {-0.1, 20.1, 0}, .velocity = {0.1F, 0, 0}, .angular_velocity = {0, 0, -0.005F}, .mass = 100.0F});
  run(world, 120);
  EXPECT_NEAR(world.position(ball).x, 0.1, 0.005);
}

}  // namespace
}  // namespace scree
