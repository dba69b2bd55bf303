// Cylinders, cones, ellipsoids and users' own convex shapes, in a world.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scenery/grounds.hpp"

namespace scree {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(CurvedShapes, MassesFollowTheTextbook) {
  World world = awake_world();
  const ShapeProperties cylinder = world.shape_properties(world.add_shape(Cylinder{2, 3}));
  EXPECT_NEAR(cylinder.volume, pi * 4 * 6, 1e-4);
  EXPECT_NEAR(cylinder.unit_inertia.yy, 4.0 / 2, 1e-5);
  EXPECT_NEAR(cylinder.unit_inertia.xx, (3 * 4 + 36) / 12.0, 1e-5);

  const ShapeProperties cone = world.shape_properties(world.add_shape(Cone{2, 3}));
  EXPECT_NEAR(cone.volume, pi * 4 * 6 / 3, 1e-4);
  EXPECT_NEAR(cone.centroid.y, -3 + 6.0 / 4, 1e-6);
  EXPECT_NEAR(cone.unit_inertia.yy, 0.3 * 4, 1e-5);
  EXPECT_NEAR(cone.unit_inertia.zz, 3.0 / 20 * 4 + 3.0 / 80 * 36, 1e-5);

  const ShapeProperties ellipsoid = world.shape_properties(world.add_shape(Ellipsoid{{1, 2, 3}}));
  EXPECT_NEAR(ellipsoid.volume, 4 * pi / 3 * 6, 1e-4);
  EXPECT_NEAR(ellipsoid.unit_inertia.xx, (4 + 9) / 5.0, 1e-5);

  const ShapeProperties ball = world.shape_properties(world.add_shape(CustomConvex{[](const Vec3& d) {
    return d * 2.0F + Vec3{5, 0, 0};
  }}));
  EXPECT_NEAR(ball.volume / (4 * pi / 3 * 8), 1, 0.015);
  EXPECT_NEAR(ball.centroid.x, 5, 0.01);
  EXPECT_NEAR(ball.unit_inertia.xx / (0.4 * 4), 1, 0.015);
}

TEST(CurvedShapes, EveryKindComesToRestOnEveryKindOfGround) {
  const std::vector<std::function<BodyId(World&)>> grounds{
      [](World& world) { return add_floor(world); },
      [](World& world) {
        return add(world, Box{{40, 1, 40}}, {.motion = Motion::Static, .position = {0, -1, 0}});
      },
      [](World& world) {
        return add(world, Hull{box_mesh({40, 1, 40}).vertices}, {.motion = Motion::Static, .position = {0, -1, 0}});
      },
      [](World& world) {
        return add(world, Cylinder{40, 1}, {.motion = Motion::Static, .position = {0, -1, 0}});
      },
      [](World& world) {
        return add(world, box_mesh({40, 0.01F, 40}), {.motion = Motion::Static, .position = {0, -0.01, 0}});
      },
      [](World& world) { return add(world, soup_of(height_field(160, 12, 0.17F)), {.motion = Motion::Static}); }};
  for (std::size_t ground = 0; ground < grounds.size(); ++ground) {
    World world = awake_world();
    grounds[ground](world);
    const std::vector<Specimen> specimens = add_every_specimen(world);
    std::vector<BodyId> bodies;
    const auto place = [&](std::size_t i) {
      return Position{2.0 * static_cast<double>(i) - 10, specimens[i].half_height, 0.03};
    };
    for (std::size_t i = 0; i < specimens.size(); ++i) {
      bodies.push_back(world.add_body({.shape = specimens[i].shape,
                                       .position = place(i) + Position{0, 0.2, 0},
                                       .orientation = specimens[i].lying}));
    }
    run(world, 600);
    for (std::size_t i = 0; i < specimens.size(); ++i) {
      SCOPED_TRACE(testing::Message() << specimens[i].name << " on ground " << ground);
      EXPECT_NEAR(world.position(bodies[i]).y, specimens[i].half_height, 1e-3);
      EXPECT_LT(length(world.position(bodies[i]) - place(i)), 0.01);
      EXPECT_LT(length(world.velocity(bodies[i])), 1e-3);
      EXPECT_LT(length(world.angular_velocity(bodies[i])), 3e-3);
    }
  }
}

TEST(CurvedShapes, TowerOfCylindersUnderAConeStandsAndSleeps) {
  World world = sleepy_world();
  add_floor(world);
  const std::array drums{world.add_shape(Cylinder{0.5F, 0.25F}), world.add_shape(custom_cylinder(0.5F, 0.25F))};
  for (int i = 0; i < 6; ++i)
    world.add_body({.shape = drums[i / 2 % 2],
                    .position = {0.04 * (i % 2), 0.25 + 0.5 * i, 0},
                    .orientation = axis_angle({0, 1, 0}, static_cast<float>(i))});
  const BodyId cone = add(world, Cone{}, {.position = {0, 3.5, 0}});
  run(world, 240);
  EXPECT_LT(length(world.position(cone) - Position{0, 3.5, 0}), 0.01);
  EXPECT_FALSE(world.is_awake(cone));
}

TEST(CurvedShapes, CylinderRollsDownASlopeAtTwoThirds) {
  for (const bool custom : {false, true}) {
    World world = awake_world();
    const Slope slope(world, 15 * degree);
    const BodyDefinition lying{.position = vector_cast<double>(slope.normal) * 0.5,
                               .orientation = normalized(Quat{1, 0, 0, 1})};
    const BodyId roller =
        custom ? add(world, custom_cylinder(0.5F, 0.4F), lying) : add(world, Cylinder{0.5F, 0.4F}, lying);
    run(world, 120);
    const double speed = 2.0 / 3 * g * std::sin(15 * degree) * 2;
    EXPECT_NEAR(dot(world.velocity(roller), slope.downhill), speed, 0.015 * speed);
    EXPECT_NEAR(world.position(roller).z, 0, 0.01);
  }
}

TEST(CurvedShapes, CylinderTipsOnlyWhenItsCentrePassesItsRim) {
  // Half as wide as it is tall, it tips beyond 26.6°.
  for (const float angle : {24.0F, 29.0F}) {
    World world = awake_world();
    const Slope slope(world, angle * degree, {.friction = 2});
    const BodyId can = add(world, Cylinder{0.25F, 0.5F},
                           {.position = vector_cast<double>(slope.normal) * 0.5,
                            .orientation = slope.tilt * axis_angle({0, 1, 0}, 0.7F),
                            .material = {.friction = 2}});
    run(world, 120);
    EXPECT_EQ(dot(rotate(world.orientation(can), {0, 1, 0}), slope.normal) > 0.999F, angle < 26.6F) << angle;
  }
}

TEST(CurvedShapes, ConeOnItsSideAndEllipsoidFindTheirRestingHeights) {
  World world = awake_world();
  add_floor(world, {.rolling_friction = 0.02F});
  const BodyId cone = add(world, Cone{0.3F, 0.6F}, {.position = {0, 1, 0}, .orientation = axis_angle({0, 0, 1}, 1.7F)});
  const BodyId egg = add(world, Ellipsoid{{0.6F, 0.25F, 0.4F}},
                         {.position = {5, 1, 0}, .orientation = axis_angle({1, 0, 1}, 1.1F), .damping = {0, 1}});
  run(world, 900);
  EXPECT_NEAR(world.position(cone).y, 0.3 * 0.6 / std::sqrt(0.09 + 4 * 0.36), 1e-3);
  EXPECT_NEAR(world.position(egg).y, 0.25, 3e-3);
  EXPECT_LT(length(world.velocity(cone)) + length(world.velocity(egg)), 2e-3);
}

TEST(CurvedShapes, ARollerOrARockerGainsNoEnergyOnAnyGround) {
  // The top of each ground is at y = 0.
  const std::vector<std::function<BodyId(World&)>> grounds{
      [](World& world) { return add_floor(world); },
      [](World& world) {
        return add(world, Box{{900, 1, 900}}, {.motion = Motion::Static, .position = {300, -1, 200}});
      },
      [](World& world) {
        return add(world, Cylinder{40, 1}, {.motion = Motion::Static, .position = {0, -1, 0}});
      }};
  for (const auto& add_ground : grounds) {
    World world = awake_world();
    add_ground(world);
    const BodyId wheel = add(world, Cylinder{0.3F, 0.05F},
                             {.position = {0, 0.3, 0},
                              .orientation = normalized(Quat{1, 0, 0, 1}),
                              .velocity = {0.6F, 0, 0},
                              .angular_velocity = {0, 0, -2}});
    const double start = std::hypot(0.6 * std::sin(0.3), 0.25 * std::cos(0.3));
    const BodyId egg = add(world, Ellipsoid{{0.6F, 0.25F, 0.4F}},
                           {.position = {0, start, 5}, .orientation = axis_angle({0, 0, 1}, 0.3F)});
    for (int step = 0; step < 900; ++step) {
      run(world, 1);
      ASSERT_LT(length(world.velocity(wheel)), 0.6 * 1.005);
      ASSERT_LT(world.position(egg).y, start + 1e-4);
    }
    EXPECT_GT(world.velocity(wheel).x, 0.6 * 0.98);
  }
}

TEST(CurvedShapes, ACylinderThatRocksAcrossAnotherDoesNotSinkIn) {
  for (const float skew : {0.15F, 0.3F, 0.5F}) {
    WorldSettings settings;
    settings.max_refinement = 0;  // as in a large pile
    World world(settings);
    const Quat lying = normalized(Quat{1, 0, 0, 1});
    add(world, Cylinder{0.4F, 0.55F}, {.motion = Motion::Static, .orientation = lying});
    const BodyId upper = add(world, Cylinder{0.4F, 0.55F},
                             {.position = {0, 0.8, 0},
                              .orientation = axis_angle({0, 1, 0}, skew) * lying,
                              .velocity = {0, -1, 0},
                              .angular_velocity = {6, 0, 0}});
    run(world, 1);
    // The least distance from the lower one's axis to the middle of the upper one's, where the two lie side by side.
    double least = 1;
    for (int i = -50; i <= 50; ++i) {
      const Vec3 along = rotate(world.orientation(upper), {0, 0.01F * static_cast<float>(i), 0});
      const Position point = world.position(upper) + vector_cast<double>(along);
      least = std::min(least, std::hypot(point.x, point.y));
    }
    EXPECT_GT(least, 0.8 - 0.008) << skew;
  }
}

TEST(CurvedShapes, BadOnesAreRefusedByName) {
  World world = awake_world();
  EXPECT_THAT(refusal([&] { world.add_shape(Cylinder{0, 1}); }), StartsWith("radius:"));
  EXPECT_THAT(refusal([&] { world.add_shape(Cone{1, -1}); }), StartsWith("half_height:"));
  EXPECT_THAT(refusal([&] { world.add_shape(Ellipsoid{{1, NAN, 1}}); }), StartsWith("radii"));
  EXPECT_THAT(refusal([&] { world.add_shape(CustomConvex{}); }), StartsWith("farthest_point:"));
  EXPECT_THAT(refusal([&] { world.add_shape(CustomConvex{[](const Vec3& d) { return -d; }}); }),
              HasSubstr("is not the farthest"));
  EXPECT_THAT(refusal([&] { world.add_shape(CustomConvex{[](const Vec3& d) {
                              return Vec3{d.x, 0, d.z};
                            }}); }),
              StartsWith("farthest_point:"));
}

}  // namespace
}  // namespace scree
