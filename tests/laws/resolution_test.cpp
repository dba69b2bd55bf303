// Scenes that need a far shorter step than 1/60 s come out right at default settings.
#include "scene/random.hpp"
#include "scree/joints.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Resolution, TenTonnesRestOnAKilogram) {
  World world = awake_world();
  add_floor(world);
  add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1.0F});
  const BodyId load = add(world, Box{}, {.position = {0, 1.5, 0}, .mass = 1e4F});
  double deepest = 0;
  double highest = 0;
  for (int step = 0; step < 300; ++step) {
    world.step(frame);
    deepest = worse(deepest, 1.5 - world.position(load).y);
    highest = worse(highest, world.position(load).y - 1.5);
  }
  EXPECT_LT(deepest, 0.02);
  EXPECT_LT(highest, 0.002);
}

TEST(Resolution, DeckOfCardsKeepsItsHeightAndOrder) {
  constexpr float thickness = 0.0003F;
  World world = sleepy_world();
  add_floor(world);
  std::vector<BodyId> cards;
  for (int i = 0; i < 20; ++i) {
    cards.push_back(add(world, Box{{0.044F, thickness / 2, 0.032F}},
                        {.position = {0.001 * std::sin(2.1 * i), thickness * (i + 0.5), 0.001 * std::cos(1.3 * i)},
                         .orientation = axis_angle({0, 1, 0}, 0.03F * std::sin(0.7F * static_cast<float>(i)))}));
  }
  run(world, 60);
  for (int i = 0; i < 20; ++i) EXPECT_NEAR(world.position(cards[i]).y, thickness * (i + 0.5), thickness / 2) << i;
}

TEST(Resolution, SandSettlesToARandomPacking) {
  constexpr float radius = 0.0025F;
  constexpr float half_width = 0.0175F;
  World world = sleepy_world();
  add_floor(world);
  for (const Vec3& normal : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}})
    add(world, Plane{normal, -half_width}, {.motion = Motion::Static, .material = ice});
  const ShapeId grain = world.add_shape(Sphere{radius});
  tools::Random random(1);
  std::vector<BodyId> grains;
  for (const Position& point : lattice(5, 20, 0.007))
    grains.push_back(world.add_body({.shape = grain, .position = point + random.in_ball() * 0.00099}));
  run(world, 60);
  double mean_height = 0;
  for (const BodyId body : grains) mean_height += world.position(body).y / static_cast<double>(grains.size());
  const double volume = static_cast<double>(grains.size()) * 4 / 3 * pi * radius * radius * radius;
  // From random loose packing in a narrow box, to random close packing.
  EXPECT_NEAR(volume / (4 * half_width * half_width * 2 * mean_height), 0.57, 0.07);
}

TEST(Resolution, GripperLiftsItsPartWithoutClosingThroughIt) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId palm = add(world, Box{{0.06F, 0.01F, 0.02F}}, {.position = {0, 0.1, 0}, .mass = 1.0F});
  add_joint(world, {.second = palm, .kind = SliderJoint{{0, 1, 0}, {0, 0.2F}, {0.1F, 500}}});
  std::vector<BodyId> fingers;
  for (const float side : {-1.0F, 1.0F}) {
    fingers.push_back(
        add(world, Box{{0.005F, 0.03F, 0.015F}}, {.position = {0.025 * side, 0.04, 0}, .mass = 0.1F, .material = {1}}));
    add_joint(world,
              {.first = palm, .second = fingers.back(), .kind = SliderJoint{{-side, 0, 0}, {0, 0.02F}, {0.1F, 70}}});
  }
  const BodyId part =
      add(world, Box{{0.02F, 0.02F, 0.02F}}, {.position = {0, 0.02, 0}, .mass = 0.05F, .material = {1}});
  run(world, 180);
  EXPECT_NEAR(world.position(part).y, 0.22, 0.005);
  EXPECT_NEAR(world.position(fingers[1]).x - world.position(fingers[0]).x, 0.05, 0.002);
}

// It needs 4 m/s², and friction gives 5.9.
TEST(Resolution, BoxKeepsItsRadiusOnATurntable) {
  World world = sleepy_world();
  add(world, Cylinder{2, 0.1F}, {.motion = Motion::Kinematic, .position = {0, -0.1, 0}, .angular_velocity = {0, 2, 0}});
  const BodyId rider = add(world, Box{{0.1F, 0.05F, 0.1F}},
                           {.position = {1, 0.05, 0}, .velocity = {0, 0, -2}, .angular_velocity = {0, 2, 0}});
  run(world, 1800);
  EXPECT_NEAR(std::hypot(world.position(rider).x, world.position(rider).z), 1, 0.02);
}

TEST(Resolution, FlipperSendsABallOffAlongItsNormalAtTheMomentOfImpact) {
  constexpr float rate = 30;
  const Quat start = axis_angle({0, 0, 1}, -0.4F);
  World world({.gravity = {}, .threads = 1});
  const BodyId flipper = add(world, Box{{0.04F, 0.005F, 0.01F}},
                             {.position = widen(rotate(start, {0.04F, 0, 0})),
                              .orientation = start,
                              .velocity = rotate(start, {0, 0.04F * rate, 0}),
                              .angular_velocity = {0, 0, rate},
                              .mass = 0.1F});
  add_joint(world, {.second = flipper, .kind = HingeJoint{{0, 0, 1}}});
  const BodyId ball =
      add(world, Sphere{0.0135F}, {.position = {0.06, 0.0185, 0}, .mass = 0.08F, .material = {0, 0.5F}});
  run(world, 6);
  const Vec3 velocity = world.velocity(ball);
  EXPECT_NEAR(std::atan2(velocity.x, velocity.y), 0, 3 * degree);
  // An impact at 0.06 m, where the flipper's effective mass is its moment about the hinge over that squared.
  const double mass = 0.1 * (0.08 * 0.08 / 3 + 0.01 * 0.01 / 12) / (0.06 * 0.06);
  EXPECT_NEAR(velocity.y, 1.5 * rate * 0.06 * mass / (mass + 0.08), 0.06);
}

TEST(Resolution, SlenderColumnsDoNotBuckle) {
  for (const auto& [count, side] : {std::pair(50, 1.0F), std::pair(24, 1.0F), std::pair(30, 0.2F)}) {
    World world = awake_world();
    add_floor(world);
    const ShapeId cube = world.add_shape(Box{Vec3{side, side, side} / 2});
    BodyId top;
    for (int i = 0; i < count; ++i)
      top = world.add_body({.shape = cube, .position = Position{0.001 * (7 * i % 5 - 2), i + 0.5, 0} * double{side}});
    run(world, 720);
    EXPECT_TRUE(is_close(world.position(top), {0, (count - 0.5) * side, 0}, 0.1 * side))
        << count << " of " << side << " m";
  }
}

TEST(Resolution, WallOfBricksStands) {
  constexpr int courses = 40;
  World world = awake_world();
  add_floor(world);
  const ShapeId brick = world.add_shape(Box{{0.11F, 0.035F, 0.05F}});
  BodyId top;
  for (int course = 0; course < courses; ++course) {
    for (int i = 0; i < 3 - course % 2; ++i) {
      const Position place{0.225 * (i + 0.5 * (course % 2)), 0.07 * (course + 0.5),
                           0.0005 * ((7 * course + i) % 5 - 2)};
      top = world.add_body({.shape = brick, .position = place, .density = 1900});
    }
  }
  const Position start = world.position(top);
  run(world, 300);
  EXPECT_TRUE(is_close(world.position(top), start, 0.02));
}

// It stands on its own, however long it is. Its soft contacts alone would let it lean by most of a block in this time.
TEST(Resolution, LongWallOfBlocksStands) {
  World world = awake_world();
  add_floor(world);
  const ShapeId block = world.add_shape(Box{});
  BodyId top;
  for (int course = 0; course < 30; ++course) {
    for (int i = 0; i < 50 - course % 2; ++i) {
      const Position place{1.01 * (i + 0.5 * (course % 2)), course + 0.5, 0.005 * ((7 * course + i * i) % 5 - 2)};
      top = world.add_body({.shape = block, .position = place});
    }
  }
  const Position start = world.position(top);
  run(world, 1000);
  EXPECT_TRUE(is_close(world.position(top), start, 0.07));
}

TEST(Resolution, TowerOfSlabsOnLooseColumnsStands) {
  World world = sleepy_world();
  add_floor(world);
  const ShapeId column = world.add_shape(Box{{0.4F, 1.5F, 0.4F}});
  const ShapeId slab = world.add_shape(Box{{8, 0.15F, 8}});
  BodyId roof;
  for (int floor = 0; floor < 40; ++floor) {
    for (const Position& point : lattice(4, 1, 5))
      world.add_body({.shape = column, .position = {point.x, 3.3 * floor + 1.5, point.z}, .density = 2400});
    roof = world.add_body({.shape = slab, .position = {0, 3.3 * floor + 3.15, 0}, .density = 2400});
  }
  const Position start = world.position(roof);
  run(world, 600);
  EXPECT_TRUE(is_close(world.position(roof), start, 0.3));
}

TEST(Resolution, FastSpinnersDoNotPassIntoEachOther) {
  for (int phase = 0; phase < 8; ++phase) {
    World world = weightless_world();
    const Quat turn = axis_angle({1, 2, 3}, static_cast<float>(phase));
    const BodyId first = add(world, Box{{0.01F, 0.01F, 0.01F}}, {.orientation = turn, .angular_velocity = {0, 0, 240}});
    const BodyId second = add(world, Box{{0.01F, 0.01F, 0.01F}},
                              {.position = {0.037, 0, 0}, .velocity = {-1.8F, 0, 0}, .angular_velocity = {0, 220, 0}});
    world.step(frame);
    EXPECT_GT(world.position(second).x - world.position(first).x, 0.0195) << "phase " << phase;
  }
}

TEST(Resolution, BeadsBearALidThatPressesWithTenKilopascals) {
  constexpr float radius = 0.00175F;
  constexpr float half_width = 0.011F;
  World world = sleepy_world();
  add_floor(world);
  for (const Vec3& normal : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}})
    add(world, Plane{normal, -half_width}, {.motion = Motion::Static, .material = ice});
  const ShapeId bead = world.add_shape(Sphere{radius});
  tools::Random random(2);
  const std::vector<Position> places = lattice(4, 10, 0.005);
  for (const Position& point : places)
    world.add_body(
        {.shape = bead, .position = point + random.in_ball() * 0.00074, .density = 2500, .material = {0.4F}});
  constexpr float area = 4 * half_width * half_width;
  const BodyId lid = add(world, Box{{0.0108F, 0.005F, 0.0108F}},
                         {.position = {0, 0.056, 0},
                          .mass = 1e4F * area / g,
                          .material = ice,
                          .locks = {{true, false, true}, {true, true, true}}});
  run(world, 24);
  const double volume = static_cast<double>(places.size()) * 4 / 3 * pi * radius * radius * radius;
  // A bed that is four beads deep packs more loosely than a wide one.
  EXPECT_NEAR(volume / (area * (world.position(lid).y - 0.005)), 0.53, 0.09);
}

TEST(Resolution, InterlockedRingsHangAtTheirLength) {
  World world = sleepy_world();
  const ShapeId side = world.add_shape(Capsule{0.005F, 0.022F});
  const ShapeId end = world.add_shape(Capsule{0.005F, 0.012F});
  const Quat across = axis_angle({0, 0, 1}, pi / 2);
  const ShapeId ring = world.add_shape(Compound{{{side, {-0.012F, 0, 0}},
                                                 {side, {0.012F, 0, 0}},
                                                 {end, {0, -0.022F, 0}, across},
                                                 {end, {0, 0.022F, 0}, across}}});
  BodyId last;
  for (int i = 0; i <= 10; ++i) {
    last = world.add_body({.shape = ring,
                           .motion = i == 0 ? Motion::Static : Motion::Dynamic,
                           .position = {0, -0.034 * i, 0},
                           .orientation = axis_angle({0, 1, 0}, i % 2 == 0 ? 0 : pi / 2),
                           .density = 7800});
  }
  run(world, 240);
  EXPECT_NEAR(world.position(last).y, -0.34, 0.017);
}

TEST(Resolution, ToothedGearsReachTheMotorsSpeed) {
  World world = sleepy_world();
  Hull tooth;
  for (const auto& [x, y] : {std::pair(0.08F, 0.0125F), std::pair(0.1F, 0.011F), std::pair(0.112F, 0.005F)}) {
    for (const float z : {-0.01F, 0.01F}) tooth.points.insert(tooth.points.end(), {{x, -y, z}, {x, y, z}});
  }
  Compound wheel{{{world.add_shape(Cylinder{0.085F, 0.01F}), {}, axis_angle({1, 0, 0}, pi / 2)}}};
  const ShapeId tooth_shape = world.add_shape(tooth);
  for (int i = 0; i < 12; ++i)
    wheel.children.push_back({tooth_shape, {}, axis_angle({0, 0, 1}, static_cast<float>(i) * pi / 6)});
  const auto add_gear = [&, shape = world.add_shape(wheel)](double x, float phase, const JointMotor& motor) {
    const BodyId gear = world.add_body({.shape = shape,
                                        .position = {x, 0, 0},
                                        .orientation = axis_angle({0, 0, 1}, phase),
                                        .density = 7800,
                                        .material = {0.1F}});
    add_joint(world, {.second = gear, .anchor = {x, 0, 0}, .kind = HingeJoint{.axis = {0, 0, 1}, .motor = motor}});
    return gear;
  };
  add_gear(0, 0, {20, 5});
  const BodyId braked = add_gear(0.203, pi / 12, {0, 1});
  run(world, 60);
  double turned = 0;
  for (int step = 0; step < 60; ++step) {
    const Quat before = world.orientation(braked);
    world.step(frame);
    turned += angle_between(before, world.orientation(braked));
  }
  EXPECT_NEAR(turned, 20, 2);
}

// The gap sets the overlap, so no shorter step could lessen it.
TEST(Resolution, BodyThatAKinematicOneSqueezesIsNotRefinedToTheCap) {
  for (const float half : {0.1F, 0.005F}) {
    World world = awake_world();
    add_floor(world);
    const BodyId cube = add_stack(world, 1, {}, 2 * half)[0];
    const BodyId lid = add(world, Box{{10 * half, half, 10 * half}},
                           {.motion = Motion::Kinematic, .position = {0, 3 * half, 0}, .velocity = {0, -half / 2, 0}});
    run(world, 30);
    world.set_velocity(lid, {});
    run(world, 30);
    const auto levels = world.profile().bodies_by_level;
    EXPECT_EQ(levels[0] + levels[1], 1U) << half;
    EXPECT_NEAR(world.position(cube).y, (world.position(lid).y - half) / 2, half / 50) << half;
  }
}

TEST(Resolution, HeavyBodiesElsewhereDoNotChangeHowASqueezedOneIsRefined) {
  for (const int others : {1, 600}) {
    World world = awake_world();
    add_floor(world);
    add_stack(world, 1, {}, 0.01F);
    const BodyId lid = add(world, Box{{0.05F, 0.005F, 0.05F}},
                           {.motion = Motion::Kinematic, .position = {0, 0.015, 0}, .velocity = {0, -0.0025F, 0}});
    for (int i = 1; i <= others; ++i) add(world, Box{}, {.position = {2.0 * i, 0.5, 0}, .mass = 1e4F});
    run(world, 30);
    world.set_velocity(lid, {});
    run(world, 30);
    const auto levels = world.profile().bodies_by_level;
    EXPECT_EQ(levels[0] + levels[1], others + 1U) << others;
  }
}

TEST(Resolution, PadThatIsWeldedToARamPressesAsTheRamWould) {
  World world = awake_world();
  add_floor(world);
  const BodyId cube = add_stack(world, 1, {}, 0.01F)[0];
  const BodyId pad = add(world, Box{{0.02F, 0.005F, 0.02F}}, {.position = {0, 0.015, 0}});
  const BodyId ram =
      add(world, Sphere{0.005F}, {.motion = Motion::Kinematic, .position = {0, 0.03, 0}, .velocity = {0, -0.0025F, 0}});
  add_joint(world, {.first = ram, .second = pad, .kind = FixedJoint{}});
  run(world, 30);
  world.set_velocity(ram, {});
  run(world, 30);
  const auto levels = world.profile().bodies_by_level;
  EXPECT_EQ(levels[3] + levels[4], 0U);
  EXPECT_NEAR(world.position(pad).y, world.position(ram).y - 0.015, 1e-5);
  EXPECT_NEAR(world.position(cube).y, 0.005 - 0.00125 / 2, 0.00125 / 2);
}

TEST(Resolution, BallUnderAStoppedPressLiesStill) {
  for (const float radius : {0.005F, 0.01F, 0.015F, 0.03F}) {
    World world = awake_world();
    add_floor(world);
    const BodyId ball = add(world, Sphere{radius}, {.position = {0, radius, 0}});
    const BodyId lid =
        add(world, Box{{2 * radius, radius, 2 * radius}},
            {.motion = Motion::Kinematic, .position = {0, 3 * radius, 0}, .velocity = {0, -0.08F * radius, 0}});
    run(world, 30);
    world.set_velocity(lid, {});
    for (int step = 0; step < 240; ++step) {
      world.step(frame);
      ASSERT_NEAR(world.position(ball).y, 0.98 * radius, radius / 50) << radius << " at step " << step;
    }
  }
}

}  // namespace
}  // namespace scree
