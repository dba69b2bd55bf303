// Collisions: what they conserve, how they bounce, and what speed does to them.
#include "scene/random.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

TEST(Impacts, EveryPairOfShapesKeepsMomentumAndGainsNoEnergy) {
  constexpr float dt = 1.0F / 240;
  constexpr float closing_speed = 4;
  tools::Random random(1);
  for (std::size_t pair = 0; pair < specimen_count * specimen_count; ++pair) {
    for (const float restitution : {0.0F, 0.6F}) {
      World world = weightless_world();
      const auto specimens = add_specimens(world);
      const auto launch = [&](const Specimen& specimen, float side, float mass) {
        return world.add_body({.shape = specimen.shape,
                               .position = Position{side, 0, 0} + random.in_box({0, 0.1, 0.1}),
                               .orientation = random.orientation(),
                               .velocity = {-side * closing_speed / 2, 0, 0},
                               .angular_velocity = vector_cast<float>(random.in_ball()),
                               .mass = mass,
                               .material = {.restitution = restitution}});
      };
      const Specimen& left = specimens[pair / specimen_count];
      const Specimen& right = specimens[pair % specimen_count];
      SCOPED_TRACE(testing::Message() << left.name << " and " << right.name << ", restitution " << restitution);
      const BodyId light = launch(left, -1, 1);
      launch(right, 1, 3);
      const Totals before = totals(world);
      run(world, 240, dt);
      const Totals after = totals(world);

      const float impulse = length(world.velocity(light) - Vec3{closing_speed / 2, 0, 0});
      EXPECT_GT(impulse, 0.5);
      EXPECT_TRUE(is_close(after.momentum, before.momentum, 1e-4));
      // A contact is placed once a step, so its two ends may be a step's displacement apart.
      EXPECT_TRUE(is_close(after.angular_momentum, before.angular_momentum, impulse * closing_speed * dt));
      EXPECT_LT(after.kinetic_energy, before.kinetic_energy);
    }
  }
}

TEST(Impacts, HeadOnSpheresPartAsNewtonSays) {
  for (const float e : {0.0F, 0.5F, 1.0F}) {
    World world = weightless_world();
    const BodyId light = add(world, Sphere{}, {.velocity = {4, 0, 0}, .mass = 1.0F, .material = {.restitution = e}});
    const BodyId heavy = add(world, Sphere{}, {.position = {2.03, 0, 0}, .mass = 3.0F});
    run(world, 60);
    EXPECT_TRUE(is_close(world.velocity(light), {1 - 3 * e, 0, 0}, 0.02)) << e;
    EXPECT_TRUE(is_close(world.velocity(heavy), {1 + e, 0, 0}, 0.02)) << e;
  }
}

TEST(Impacts, GlancingElasticSpheresPartAlongTheLineOfCentres) {
  World world = weightless_world();
  const BodyId cue = add(world, Sphere{}, {.position = {-2, 0, 0.6}, .velocity = {2, 0, 0}, .material = elastic});
  const BodyId target = add(world, Sphere{}, {.material = elastic});
  run(world, 60);
  const Vec3 handed_over = Vec3{0.8F, 0, -0.6F} * (2 * 0.8F);
  EXPECT_TRUE(is_close(world.velocity(target), handed_over, 0.04));
  EXPECT_TRUE(is_close(world.velocity(cue), Vec3{2, 0, 0} - handed_over, 0.04));
}

TEST(Impacts, OffCentreBlowSpinsABar) {
  World world = weightless_world();
  const BodyId bar = add(world, Box{{0.1F, 1, 0.1F}}, {.mass = 3.0F, .material = elastic});
  add(world, Sphere{0.1F}, {.position = {-0.41, 0.8, 0}, .velocity = {2, 0, 0}, .mass = 1.0F, .material = elastic});
  run(world, 12);
  const float moment = 3 * (4 + 0.04F) / 12;
  const float impulse = 2 * 2 / (1 + 1 / 3.0F + 0.8F * 0.8F / moment);
  EXPECT_NEAR(world.velocity(bar).x, impulse / 3, 0.02 * impulse / 3);
  EXPECT_NEAR(world.angular_velocity(bar).z, -0.8 * impulse / moment, 0.02 * impulse);
}

TEST(Impacts, KinematicBatSendsABallOffAtTwiceItsSpeed) {
  World world = weightless_world();
  add(world, Box{}, {.motion = Motion::Kinematic, .velocity = {3, 0, 0}});
  const BodyId ball = add(world, Sphere{}, {.position = {2.02, 0, 0}, .material = elastic});
  run(world, 60);
  EXPECT_TRUE(is_close(world.velocity(ball), {6, 0, 0}, 0.06));
}

/// How high a sphere's underside gets after first landing from `height`.
double rebound(World world, double height, float restitution) {
  add_floor(world);
  const BodyId ball = add(world, Sphere{}, {.position = {0, height + 0.5, 0}, .material = {0.6F, restitution}});
  run(world, static_cast<int>(std::sqrt(2 * height / g) / frame) + 2);
  double highest = 0;
  for (int step = 0; step < 120; ++step) {
    world.step(frame);
    highest = worse(highest, world.position(ball).y - 0.5);
  }
  return highest;
}

TEST(Impacts, ReboundHeightIsRestitutionSquared) {
  for (const float e : {0.3F, 0.5F, 0.7F, 0.9F}) {
    for (const double height : {3.0, 3.03, 3.06, 3.09}) {
      EXPECT_NEAR(rebound(awake_world(), height, e), e * e * height, 0.01 * height) << e << " from " << height;
    }
  }
}

TEST(Impacts, OnlyImpactsAboveTheThresholdBounce) {
  const auto height_for = [](double speed) { return speed * speed / (2 * g); };
  const auto with_threshold = [](float speed) { return World({.restitution_threshold = speed, .threads = 1}); };
  EXPECT_LT(rebound(awake_world(), height_for(0.8), 1), 0.001);
  EXPECT_NEAR(rebound(awake_world(), height_for(1.3), 1), height_for(1.3), 0.01);
  EXPECT_LT(rebound(with_threshold(4), height_for(3.7), 1), 0.001);
  EXPECT_NEAR(rebound(with_threshold(4), height_for(4.3), 1), height_for(4.3), 0.03);
}

TEST(Impacts, BouncyBodiesComeToRestEvenWithoutAThreshold) {
  World world({.restitution_threshold = 0.0F, .sleep = false, .threads = 1});
  add_floor(world, {.restitution = 0.5F});
  const std::array bodies{add(world, Sphere{}, {.position = {0, 2, 0}}), add(world, Box{}, {.position = {3, 2, 0}})};
  run(world, 300);
  EXPECT_LT(top_speed(world, bodies), 0.01);
}

TEST(Impacts, FlatLandingNeitherSkidsNorSpins) {
  for (const int cubes_below : {0, 1}) {
    for (const float density : {1e3F, 1e5F}) {
      World world = awake_world();
      add_floor(world);
      add_stack(world, cubes_below);
      const Position rest{0, cubes_below + 0.5, 0};
      const BodyId cube = add(world, Box{}, {.position = rest + Position{0, 0.5, 0}, .density = density});
      run(world, 300);
      SCOPED_TRACE(testing::Message() << "density " << density << ", on " << cubes_below << " cubes");
      EXPECT_TRUE(is_close(world.position(cube), rest, 0.02));
      EXPECT_LT(angle_between(world.orientation(cube), {}), 0.02);
    }
  }
}

TEST(Impacts, ElasticGasKeepsItsEnergy) {
  World world = weightless_world();
  for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    for (const Vec3& normal : {axis, -axis}) add(world, Plane{normal, -8}, {.motion = Motion::Static});
  }
  const ShapeId ball = world.add_shape(Sphere{});
  tools::Random random(2);
  std::vector<BodyId> balls;
  for (const Position& point : lattice(8, 8, 2)) {
    balls.push_back(world.add_body({.shape = ball,
                                    .position = point - Position{0, 8, 0},
                                    .velocity = vector_cast<float>(random.in_ball() * 5),
                                    .material = elastic}));
  }
  const double energy = totals(world).kinetic_energy;
  run(world, 600);
  EXPECT_NEAR(totals(world).kinetic_energy / energy, 1, 0.02);
  for (const BodyId body : balls) {
    const auto [x, y, z] = world.position(body);
    ASSERT_LT(std::max({std::abs(x), std::abs(y), std::abs(z)}), 7.52);
  }
}

TEST(Impacts, FastBodiesStopAtTheSurface) {
  for (const bool on_a_plane : {true, false}) {
    for (const float speed : {20.0F, 100.0F}) {
      for (std::size_t kind = 0; kind < specimen_count; ++kind) {
        World world = awake_world();
        if (on_a_plane) {
          add_floor(world);
        } else {
          add(world, Box{{10, 0.05F, 10}}, {.motion = Motion::Static, .position = {0, -0.05, 0}});
        }
        const Specimen specimen = add_specimens(world)[kind];
        const BodyId body = world.add_body({.shape = specimen.shape,
                                            .position = {0, 5, 0},
                                            .orientation = specimen.lying,
                                            .velocity = {0, -speed, 0}});
        double deepest = 0;
        for (int step = 0; step < 60; ++step) {
          world.step(frame);
          deepest = worse(deepest, specimen.half_height - world.position(body).y);
        }
        SCOPED_TRACE(testing::Message() << specimen.name << " at " << speed << (on_a_plane ? ", plane" : ", slab"));
        // The contact margin, or a small part of one step's displacement.
        EXPECT_LT(deepest, std::max(0.02, 0.015 * speed * frame));
        EXPECT_NEAR(world.position(body).y, specimen.half_height, 0.005);
      }
    }
  }
}

TEST(Impacts, NearMissIsNotDeflected) {
  for (std::size_t pair = 0; pair < specimen_count * specimen_count; ++pair) {
    for (const float speed : {5.0F, 40.0F}) {
      World world = weightless_world();
      const auto specimens = add_specimens(world);
      const Specimen& post = specimens[pair / specimen_count];
      const Specimen& passer = specimens[pair % specimen_count];
      world.add_body({.shape = post.shape, .motion = Motion::Static, .orientation = post.lying});
      const BodyId body = world.add_body({.shape = passer.shape,
                                          .position = {-3.1, post.half_height + passer.half_height + 0.03, 0},
                                          .orientation = passer.lying,
                                          .velocity = {speed, 0, 0}});
      run(world, 75);
      EXPECT_TRUE(is_close(world.velocity(body), {speed, 0, 0}, 1e-3)) << passer.name << " past " << post.name;
    }
  }
}

TEST(Overlap, BuriedBodiesRiseToTheSurfaceAndNoFarther) {
  for (std::size_t kind = 0; kind < specimen_count; ++kind) {
    World world = awake_world();
    add_floor(world, {.restitution = kind % 2 == 0 ? 0.8F : 0});
    const Specimen specimen = add_specimens(world)[kind];
    const BodyId body = world.add_body({.shape = specimen.shape, .orientation = specimen.lying});
    double highest = 0;
    for (int step = 0; step < 120; ++step) {
      world.step(frame);
      highest = worse(highest, world.position(body).y);
    }
    EXPECT_LT(highest, specimen.half_height + 0.005) << specimen.name;
    EXPECT_NEAR(world.position(body).y, specimen.half_height, 0.002) << specimen.name;
  }
}

TEST(Overlap, OverlappingPairsPartAndAreLeftAtRest) {
  for (std::size_t pair = 0; pair < specimen_count * specimen_count; ++pair) {
    World world = weightless_world();
    const auto specimens = add_specimens(world);
    const Specimen& lower = specimens[pair / specimen_count];
    const Specimen& upper = specimens[pair % specimen_count];
    SCOPED_TRACE(testing::Message() << upper.name << " in " << lower.name);
    const double touching = lower.half_height + upper.half_height;
    const std::array bodies{
        world.add_body({.shape = lower.shape, .orientation = lower.lying}),
        world.add_body({.shape = upper.shape, .position = {0, touching - 0.15, 0}, .orientation = upper.lying})};
    run(world, 120);
    const double distance = length(world.position(bodies[1]) - world.position(bodies[0]));
    EXPECT_GT(distance, touching - 0.02);
    // One pass takes back a single manifold's push whole, but not quite that of several between the same bodies.
    if (lower.name == std::string_view("compound") || upper.name == std::string_view("compound")) {
      constexpr double push_speed = 3;
      EXPECT_LT(top_speed(world, bodies), push_speed / 10);
    } else {
      EXPECT_LT(distance, touching + 0.02);
      EXPECT_LT(top_speed(world, bodies), 0.01);
    }
  }
}

TEST(Overlap, BodiesAtTheSamePointPart) {
  for (const std::size_t kind : {0, 1, 2, 3}) {
    World world = weightless_world();
    const Specimen specimen = add_specimens(world)[kind];
    const std::array bodies{world.add_body({.shape = specimen.shape}), world.add_body({.shape = specimen.shape})};
    run(world, 120);
    EXPECT_GT(length(world.position(bodies[1]) - world.position(bodies[0])), 2 * specimen.half_height - 0.005)
        << specimen.name;
    EXPECT_LT(top_speed(world, bodies), 0.01) << specimen.name;
  }
}

}  // namespace
}  // namespace scree
