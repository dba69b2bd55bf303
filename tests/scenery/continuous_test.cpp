#include <gtest/gtest.h>

#include "scenery/grounds.hpp"
#include "scree/joints.hpp"
#include "support/seeds.hpp"

namespace scree {
namespace {

/// Six walls without any thickness to speak of, around the cube |x|, |y|, |z| < half.
BodyId add_cage(World& world, int kind, float half, const BodyDefinition& definition) {
  if (kind == 0) return add(world, box_mesh({half, half, half}), definition);
  constexpr float thin = 0.0005F;
  Compound walls;
  for (const float side : {-half - thin, half + thin}) {
    walls.children.push_back({world.add_shape(Box{{thin, half, half}}), {side, 0, 0}});
    walls.children.push_back({world.add_shape(Box{{half, thin, half}}), {0, side, 0}});
    walls.children.push_back({world.add_shape(Box{{half, half, thin}}), {0, 0, side}});
  }
  return add(world, walls, definition);
}

TEST(Continuous, NothingLeavesAThinCage) {
  for (int kind = 0; kind < 4; ++kind) {
    World world = awake_world();
    const bool turns = kind >= 2;
    const BodyId cage = add_cage(world, kind % 2, 3,
                                 {.motion = turns ? Motion::Kinematic : Motion::Static,
                                  .velocity = {turns ? 2.0F : 0, 0, 0},
                                  .angular_velocity = {0, 0, turns ? 1.0F : 0}});
    const std::vector<Specimen> specimens = add_every_specimen(world);
    tools::Random random(static_cast<std::uint64_t>(kind));
    std::vector<BodyId> bodies;
    for (const Position& point : lattice(3, 2, 1.7)) {
      bodies.push_back(world.add_body({.shape = specimens[bodies.size() % specimens.size()].shape,
                                       .position = point - Position{0, 1.7, 0},
                                       .orientation = random.orientation(),
                                       .material = {.friction = 0.2F, .restitution = 0.8F},
                                       .bullet = bodies.size() % 5 == 0}));
    }
    for (int step = 0; step < 150; ++step) {
      const BodyId kicked = bodies[random.below(bodies.size())];
      world.set_velocity(kicked, vector_cast<float>(random.in_ball()) * 400.0F);
      world.set_angular_velocity(kicked, vector_cast<float>(random.in_ball()) * 40.0F);
      world.step(frame);
      for (std::size_t i = 0; i < bodies.size(); ++i) {
        const Vec3 offset = rotate(inverse(world.orientation(cage)),
                                   vector_cast<float>(world.position(bodies[i]) - world.position(cage)));
        ASSERT_LT(outermost(vector_cast<double>(offset)), 3)
            << specimens[i % specimens.size()].name << " left cage " << kind << " in step " << step;
      }
    }
  }
}

/// Where a point that bounces between -limit and limit is, after it would have reached x.
double folded(double x, double limit) {
  return limit - std::abs(std::abs(std::fmod(std::abs(x + limit), 4 * limit)) - 2 * limit);
}

TEST(Continuous, RicochetsFollowTheMirrorImage) {
  for (int kind = 0; kind < 2; ++kind) {
    World world = weightless_world();
    add_cage(world, kind, 1, {.motion = Motion::Static, .material = elastic});
    const Position velocity{310, -175, 93};
    const BodyId ball = add(world, Sphere{0.05F}, {.velocity = vector_cast<float>(velocity), .material = elastic});
    for (int step = 1; step <= 5; ++step) {
      world.step(frame);
      const Position straight = velocity * (double{frame} * step);
      EXPECT_LT(length(world.position(ball) -
                       Position{folded(straight.x, 0.95), folded(straight.y, 0.95), folded(straight.z, 0.95)}),
                0.03);
      EXPECT_NEAR(length(world.velocity(ball)), length(velocity), 0.01);
    }
  }
}

TEST(Continuous, BallComesStraightBackOutOfACorner) {
  for (const bool on_floor : {false, true}) {
    World world = awake_world();
    if (on_floor) add_floor(world, ice);
    add(world, Box{{0.001F, 5, 5}}, {.motion = Motion::Static, .position = {1.001, 0, 0}, .material = elastic});
    add(world, Box{{5, 5, 0.001F}}, {.motion = Motion::Static, .position = {0, 0, 1.001}, .material = elastic});
    const BodyId ball =
        add(world, Sphere{0.1F}, {.position = {0, 0.1, 0.5}, .velocity = {180, 0, 36}, .material = ice});
    world.step(frame);
    EXPECT_NEAR(world.velocity(ball).x, -180, 0.01);
    EXPECT_NEAR(world.velocity(ball).z, -36, 0.01);
    EXPECT_NEAR(world.position(ball).x, 1.8 - 3, 0.03);
    EXPECT_NEAR(world.position(ball).z, 1.8 - 1.1, 0.03);
  }
}

TEST(Continuous, NearMissIsNotDeflected) {
  World world = weightless_world();
  for (const Specimen& specimen : add_every_specimen(world)) {
    for (const float speed : {12.0F, 30.0F, 300.0F}) {
      for (int kind = 0; kind < 5; ++kind) {
        world.remove_bodies(world.bodies());
        // Each obstacle's highest point is at the origin.
        const BodyDefinition obstacle{.motion = kind == 4 ? Motion::Dynamic : Motion::Static,
                                      .position = {0, -std::numbers::sqrt2 / 2, 0},
                                      .orientation = axis_angle({0, 0, 1}, 45 * degree)};
        if (kind == 0 || kind == 4) add(world, Box{}, obstacle);
        if (kind == 1) add(world, box_mesh({0.5F, 0.5F, 0.5F}), obstacle);
        if (kind == 2) add(world, Sphere{std::numbers::sqrt2_v<float> / 2}, obstacle);
        if (kind == 3) add(world, Cylinder{}, obstacle);
        const BodyId body = world.add_body({.shape = specimen.shape,
                                            .position = {-2.13, specimen.half_height + 0.004, 0},
                                            .orientation = specimen.lying,
                                            .velocity = {speed, 0, 0}});
        run(world, 20);
        EXPECT_LT(length(world.velocity(body) - Vec3{speed, 0, 0}), 1e-3)
            << specimen.name << " past obstacle " << kind << " at " << speed;
      }
    }
  }
}

TEST(Continuous, GlancingHitLeavesAlongTheTrueNormal) {
  for (const float speed : {20.0F, 200.0F}) {
    World world = weightless_world();
    add(world, Sphere{0.5F}, {.motion = Motion::Static, .material = elastic});
    // The centres meet at 45°, which turns the path through a right angle.
    const BodyId ball =
        add(world, Sphere{0.5F},
            {.position = {-2.2, std::numbers::sqrt2 / 2, 0}, .velocity = {speed, 0, 0}, .material = elastic});
    run(world, 10);
    EXPECT_LT(length(world.velocity(ball) - Vec3{0, speed, 0}), 0.01 * speed);
  }
}

TEST(Continuous, BulletsNeverSwapSides) {
  for (const float restitution : {0.0F, 1.0F}) {
    World world = weightless_world();
    const Material material{.restitution = restitution};
    const BodyId left = add(world, Sphere{0.05F},
                            {.position = {-3, 0, 0}, .velocity = {200, 0, 0}, .material = material, .bullet = true});
    const BodyId right = add(world, Sphere{0.05F},
                             {.position = {3, 0, 0}, .velocity = {-200, 0, 0}, .material = material, .bullet = true});
    for (int step = 0; step < 10; ++step) {
      world.step(frame);
      ASSERT_LT(world.position(left).x, world.position(right).x);
    }
    EXPECT_NEAR(world.velocity(right).x, 200 * restitution, 0.01);
    EXPECT_NEAR(world.velocity(left).x, -200 * restitution, 0.01);
  }
}

TEST(Continuous, RicochetingBulletStrikesASleepingPlateWithItsWholeMomentum) {
  World world({.gravity = {}, .threads = 1});
  add(world, Plane{{-1, 0, 0}, -1}, {.motion = Motion::Static, .material = elastic});
  const BodyId plate = add(world, Box{{0.005F, 0.5F, 0.5F}}, {.position = {-0.5, 0, 0}, .mass = 9});
  run(world, 60);
  ASSERT_FALSE(world.is_awake(plate));
  const BodyId bullet = add(world, Sphere{0.02F}, {.velocity = {300, 0, 0}, .mass = 1, .bullet = true});
  world.step(frame);
  EXPECT_NEAR(world.velocity(plate).x, -30, 0.01);
  EXPECT_NEAR(world.velocity(bullet).x, -30, 0.01);
  EXPECT_GT(world.position(bullet).x, world.position(plate).x);
}

// The impact refines the island. A heavy hammer sends the bullet off at twice its speed, to a plate in another island.
// A light one stops dead, and the plate that it would have reached is in the same island.
TEST(Continuous, BulletThatIsStruckWithinAStepStopsAtADynamicPlate) {
  for (const float size : {1.0F, 0.01F}) {
    for (const int rest : {0, 60}) {
      for (const auto& [mass, distance] :
           {std::pair(0.1F, 0.25F), {0.1F, 0.6F}, {100, 1.1F}, {100, 1.5F}, {100, 1.9F}}) {
        SCOPED_TRACE(testing::Message() << size << " m, " << rest << " steps, " << distance);
        World world({.gravity = {}, .threads = 1});
        const auto place = [&](float x) { return Position{x * size, 0, 0}; };
        const BodyId plate = add(world, Box{Vec3{0.005F, 1, 1} * size}, {.position = place(distance), .mass = 1e4F});
        run(world, rest);
        const BodyId hammer =
            add(world, Sphere{0.2F * size},
                {.position = place(-0.33F), .velocity = {60 * size, 0, 0}, .mass = mass, .material = elastic});
        const BodyId bullet = add(world, Sphere{0.1F * size}, {.mass = 0.1F, .bullet = true});
        world.step(frame);
        EXPECT_LT(world.position(bullet).x, world.position(plate).x);
        const float momentum =
            mass * world.velocity(hammer).x + 0.1F * world.velocity(bullet).x + 1e4F * world.velocity(plate).x;
        EXPECT_NEAR(momentum, 60 * mass * size, 0.06F * mass * size);
      }
    }
  }
}

TEST(Continuous, BulletsThatAreStruckTowardsEachOtherKeepEnergyAndMomentum) {
  const auto [first, last] = chosen_seeds(1, 100);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    tools::Random random(seed);
    World world = weightless_world();
    const Material material{.friction = 0, .restitution = 1};
    const auto mass = [&] { return static_cast<float>(random.uniform(1, 10)); };
    const double plate = random.uniform(0.3, 1.6);
    const double far = plate + random.uniform(0.8, 1.3);
    std::vector bodies{
        add(world, Box{{0.005F, 1, 1}}, {.position = {plate, 0, 0}, .mass = mass(), .material = material})};
    for (const auto& [x, way] : {std::pair(0.0, 1.0F), {far, -1.0F}}) {
      bodies.push_back(
          add(world, Sphere{0.1F}, {.position = {x, 0, 0}, .mass = 1, .material = material, .bullet = true}));
      const Position behind{x - way * random.uniform(0.32, 0.6), 0, 0};
      bodies.push_back(add(world, Sphere{0.2F},
                           {.position = behind, .velocity = {60 * way, 0, 0}, .mass = mass(), .material = material}));
    }
    const auto totals = [&] {
      std::pair<float, float> sums;
      for (const BodyId body : bodies) {
        sums.first += world.mass_properties(body).mass * world.velocity(body).x;
        sums.second += world.mass_properties(body).mass * dot(world.velocity(body), world.velocity(body)) / 2;
      }
      return sums;
    };
    const auto [momentum, energy] = totals();
    world.step(frame);
    EXPECT_NEAR(totals().first, momentum, 0.1) << seed;
    EXPECT_LT(totals().second, energy * 1.01F) << seed;
  }
}

TEST(Continuous, BodyThatIsStruckWithinAStepDoesNotPassTheWallBehindIt) {
  for (const bool bullet : {false, true}) {
    World world = weightless_world();
    add(world, soup_of(height_field(2, 2, 2)), {.motion = Motion::Static});
    const BodyId pellet =
        add(world, Sphere{0.05F}, {.position = {0, 0.5, 0}, .mass = 1, .material = {.restitution = 0.5F}});
    const BodyId hammer =
        add(world, Sphere{0.2F}, {.position = {0, 1, 0}, .velocity = {0, -100, 0}, .mass = 5, .bullet = bullet});
    for (int step = 0; step < 5; ++step) {
      world.step(frame);
      ASSERT_GT(world.position(pellet).y, 0) << bullet;
      ASSERT_GT(world.position(hammer).y, 0) << bullet;
    }
  }
}

TEST(Continuous, BulletDoesNotTearALightTargetFromItsJoint) {
  World world = weightless_world();
  const BodyId target = add(world, Box{{0.01F, 0.1F, 0.1F}}, {.mass = 0.1F});
  const Position hinge{0, 0.1, 0};
  add_joint(world, {.second = target, .anchor = hinge, .kind = BallJoint{}});
  const BodyId bullet =
      add(world, Sphere{0.005F}, {.position = {-1, 0.09, 0}, .velocity = {300, 0, 0}, .mass = 0.01F, .bullet = true});
  for (int step = 0; step < 5; ++step) {
    world.step(frame);
    const Position top = world.position(target) + widen(rotate(world.orientation(target), Vec3{0, 0.1F, 0}));
    ASSERT_TRUE(is_close(top, hinge, 0.005)) << step;
  }
  EXPECT_LT(world.velocity(bullet).x, 250);
}

TEST(Continuous, SuddenForceAndFastWallDoNotBeatTheCast) {
  World world = weightless_world();
  add(world, box_mesh({5, 0.001F, 5}), {.motion = Motion::Static});
  const BodyId shot = add(world, Sphere{0.05F}, {.position = {0, 1, 0}, .mass = 1});
  world.apply_force(shot, {0, -1e5F, 0});
  const BodyId bat = add(world, box_mesh({0.001F, 1, 1}),
                         {.motion = Motion::Kinematic, .position = {0, 20, 0}, .velocity = {200, 0, 0}});
  const BodyId ball = add(world, Sphere{0.05F}, {.position = {5, 20, 0}});
  run(world, 4);
  EXPECT_NEAR(world.position(shot).y, 0.05, 5e-3);
  EXPECT_GT(world.position(ball).x, world.position(bat).x);
  EXPECT_NEAR(world.velocity(ball).x, 200, 1);
}

TEST(Continuous, SpinningRodDoesNotSwingThroughAWall) {
  World world = weightless_world();
  add(world, soup_of(height_field(4, 4, 2)), {.motion = Motion::Static, .material = elastic});
  const BodyId rod =
      add(world, Box{{1, 0.02F, 0.02F}}, {.position = {0, 0.8, 0}, .angular_velocity = {0, 0, 150}, .material = ice});
  world.step(frame);
  EXPECT_GT(world.velocity(rod).y, 20);
  EXPECT_GT(world.position(rod).y, std::abs(rotate(world.orientation(rod), {1, 0, 0}).y) - 0.1);
}

TEST(Continuous, FastCubeLandsFlatOnAFineMeshAndSmallBallKeepsItsHeight) {
  World world = awake_world();
  add(world, soup_of(height_field(40, 40, 0.1F)), {.motion = Motion::Static});
  const BodyId cube =
      add(world, Box{}, {.position = {0.03, 2, 0.01}, .velocity = {0, -150, 0}, .material = {.restitution = 0.5F}});
  const BodyId pea = add(world, Sphere{0.02F}, {.position = {1.5, 5, 1.5}, .material = elastic});
  world.step(frame);
  EXPECT_NEAR(world.velocity(cube).y, 75, 0.2);
  EXPECT_LT(length(world.angular_velocity(cube)), 0.1);
  run(world, 1150);
  double highest = 0;
  for (int step = 0; step < 125; ++step) {
    world.step(frame);
    highest = std::max(highest, world.position(pea).y);
  }
  EXPECT_GT(highest, 4.85);
  EXPECT_LT(highest, 5.03);
}

TEST(Continuous, FiltersAndSensorsLetFastBodiesThrough) {
  World world = weightless_world();
  add(world, Box{}, {.motion = Motion::Static, .position = {1, 0, 0}, .sensor = true});
  add(world, Box{}, {.motion = Motion::Static, .position = {2.5, 0, 0}, .filter = {.mask = 0}});
  const BodyId plate = add(world, Box{}, {.position = {4, 0, 0}});
  const BodyId bullet = add(world, Sphere{0.05F}, {.velocity = {400, 0, 0}, .bullet = true});
  world.set_pair_enabled(plate, bullet, false);
  world.step(frame);
  EXPECT_EQ(world.velocity(bullet), (Vec3{400, 0, 0}));
}

// Friction rolls them as they yaw, and nothing lifts them.
TEST(Continuous, PencilsThatSlideAndYawStayOnTheFloor) {
  constexpr float radius = 0.004F;
  World world = awake_world();
  add_floor(world);
  const std::array shapes{world.add_shape(Cylinder{radius, 0.09F}), world.add_shape(Capsule{radius, 0.09F})};
  std::vector<BodyId> pencils(20);
  for (std::size_t i = 0; i < pencils.size(); ++i) {
    const auto number = static_cast<float>(i);
    pencils[i] = world.add_body({.shape = shapes[i % 2],
                                 .position = {0, radius, number * 10},
                                 .orientation = axis_angle({0, 1, 0}, number) * axis_angle({1, 0, 0}, pi / 2),
                                 .velocity = {4, 0, 0},
                                 .angular_velocity = {0, number - 10, 0},
                                 .material = {.friction = 0.02F}});
  }
  for (int step = 0; step < 30; ++step) {
    world.step(frame);
    for (const BodyId pencil : pencils) ASSERT_NEAR(world.position(pencil).y, radius, radius / 20) << step;
  }
}

}  // namespace
}  // namespace scree
