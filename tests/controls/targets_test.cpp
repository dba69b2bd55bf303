// Kinematic bodies that are moved to target poses.
#include "controls/copies.hpp"
#include "scene/random.hpp"

namespace scree {
namespace {

BodyId add_platform(World& world) {
  return add(world, Box{{4, 0.5F, 4}}, {.motion = Motion::Kinematic, .position = {0, -0.5, 0}});
}

TEST(Targets, AreReachedAtAnyStepByTheVelocitiesThatAreReported) {
  tools::Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    World world = sleepy_world();
    const auto size = static_cast<float>(std::pow(10.0, random.uniform(-3, 2)));
    const auto dt = static_cast<float>(std::pow(10.0, random.uniform(-5, 0)));
    const Position far = random.in_ball() * (1e5 * size);
    BodyDefinition definition{.shape = world.add_shape(Box{Vec3{1, 2, 3} * size}),
                              .motion = Motion::Kinematic,
                              .position = far,
                              .orientation = random.orientation(),
                              .centre_of_mass = vector_cast<float>(random.in_ball()) * size};
    const BodyId body = world.add_body(definition);
    const BodyId twin = world.add_body(definition);
    const TargetPose target{far + random.in_ball() * (5.0 * size), random.orientation()};
    world.set_target_poses(std::array{body}, std::array{target});
    EXPECT_EQ(world.position(body), far);
    world.step(dt);
    EXPECT_EQ(world.position(body), target.position);
    EXPECT_LT(angle_between(world.orientation(body), target.orientation), 1e-6);
    EXPECT_LE(length(world.angular_velocity(body)) * dt, pi * 1.0001F);

    // The twin shows that those velocities alone lead there, so the body made no jump that riders would miss.
    world.set_velocity(twin, world.velocity(body));
    world.set_angular_velocity(twin, world.angular_velocity(body));
    world.step(dt);
    EXPECT_TRUE(is_close(world.position(twin), target.position, 1e-5 * size));
    EXPECT_LT(angle_between(world.orientation(twin), target.orientation), 1e-5);
    EXPECT_EQ(world.state(body), (BodyState{target.position, world.orientation(body)}));
    EXPECT_FALSE(world.target_pose(body));
  }
}

TEST(Targets, CarrySleepingRidersAndCharactersAlongAndRound) {
  World world = sleepy_world();
  const BodyId platform = add_platform(world);
  const BodyId crate = add(world, Box{}, {.position = {2, 0.5, 0}});
  Character hero{.position = {-2, 0.9, 0}};
  for (int step = 0; step < 90; ++step) {
    move_characters(world, {&hero, 1}, frame);
    world.step(frame);
  }
  ASSERT_FALSE(world.is_awake(crate));
  double time = 0;
  for (int step = 0; time < 3.2; ++step) {
    const float dt = step % 2 == 0 ? 0.01F : 0.02F;
    time += dt;
    const double share = (1 - std::cos(std::min(time / 3, 1.0) * pi)) / 2;
    world.set_target_pose(platform, Position{0, -0.5, 0} + Position{3, -1, 0} * share,
                          axis_angle({0, 1, 0}, static_cast<float>(share) * pi / 2));
    move_characters(world, {&hero, 1}, dt);
    world.step(dt);
  }
  EXPECT_TRUE(is_close(world.position(crate), {3, -0.5, -2}, 0.03));
  EXPECT_TRUE(is_close(hero.position, {3, -0.1, 2}, 0.03));
  run(world, 120);
  EXPECT_FALSE(world.is_awake(crate));
}

TEST(Targets, LiftALoadThatIsRefined) {
  World world = sleepy_world();
  const BodyId platform = add_platform(world);
  add(world, Box{}, {.position = {0, 0.5, 0}, .mass = 1.0F});
  const BodyId load = add(world, Box{}, {.position = {0, 1.5, 0}, .mass = 300.0F});
  run(world, 10);
  std::size_t refined = 0;
  for (int step = 1; step <= 60; ++step) {
    const double height = (1 - std::cos(step * std::numbers::pi / 60)) / 2;
    world.set_target_pose(platform, {0, height - 0.5, 0}, {});
    world.step(frame);
    refined += world.profile().bodies_by_level[0] == 0 ? 1 : 0;
    EXPECT_EQ(world.position(platform).y, height - 0.5);
    EXPECT_NEAR(world.position(load).y, height + 1.5, 0.03);
  }
  EXPECT_GT(refined, 30U);
}

TEST(Targets, WakeWhatHangsFromTheBody) {
  World world = sleepy_world();
  const BodyId hook = add(world, Sphere{0.1F}, {.motion = Motion::Kinematic});
  const BodyId bob = add(world, Sphere{0.1F}, {.position = {0, -2, 0}});
  add_joint(world, {.first = hook, .second = bob, .kind = BallJoint{}});
  run(world, 90);
  world.set_target_pose(hook, {}, {});
  world.step(frame);
  ASSERT_FALSE(world.is_awake(bob));
  world.set_target_pose(hook, {0, 0.05, 0}, {});
  world.put_to_sleep(bob);
  world.step(frame);
  EXPECT_NEAR(world.position(bob).y, -1.95, 0.002);
}

TEST(Targets, SurviveCopiesAndStepsThatAreTakenBack) {
  World world = sleepy_world();
  const BodyId platform = add_platform(world);
  add(world, Sphere{}, {.position = {0, 5, 0}});
  world.set_target_pose(platform, {1, -0.5, 0}, {});
  TrialSteps trial(world);
  trial.attempt(frame);
  trial.discard();
  set_force_field(world, [](const FieldSample&) { throw std::runtime_error("no wind"); });
  EXPECT_THROW(world.step(frame), std::runtime_error);
  EXPECT_EQ(world.state(platform), (BodyState{{0, -0.5, 0}}));
  set_force_field(world, {});
  for (const float speed : {2.0F, 0.0F}) {
    std::array copies = copies_of(world);
    world.step(0.5F);
    EXPECT_EQ(world.state(platform), (BodyState{{1, -0.5, 0}, {}, {speed, 0, 0}}));
    for (World& copy : copies) {
      copy.step(0.5F);
      EXPECT_EQ(copy.state_hash(), world.state_hash());
    }
  }
}

TEST(Targets, GiveWayToOtherEdits) {
  World world = weightless_world();
  std::vector<BodyId> bodies;
  for (int i = 0; i < 7; ++i) {
    bodies.push_back(add(world, Sphere{}, {.motion = Motion::Kinematic, .position = {0, 0, 10.0 * i}}));
    world.set_target_pose(bodies[i], {1, 0, 10.0 * i}, {});
  }
  world.step(1);
  world.set_pose(bodies[0], {5, 0, 0}, {});
  world.set_motion(bodies[1], Motion::Dynamic);
  world.remove_body(bodies[2]);
  world.set_enabled(bodies[3], false);
  world.set_target_pose(bodies[3], {7, 0, 30}, {});
  world.set_enabled(bodies[3], true);
  world.set_velocity(bodies[4], {-3, 0, 0});
  world.set_target_pose(bodies[5], {4, 0, 50}, {});
  world.reset_bodies(std::array{bodies[6]});
  run(world, 2, 1);
  for (const auto& [i, x] : {std::pair{0, 5}, {1, 3}, {3, 7}, {4, -5}, {5, 4}, {6, 1}})
    EXPECT_NEAR(world.position(bodies[i]).x, x, 1e-6) << i;
}

TEST(Targets, AreRefusedWholeForOtherBodiesAndBadPoses) {
  World world = sleepy_world();
  const std::array bodies{add_platform(world), add(world, Sphere{})};
  EXPECT_TRUE(refuses(world, "bodies[1]", [&] { world.set_target_poses(bodies, std::array<TargetPose, 2>{}); }));
  EXPECT_TRUE(refuses(world, "poses", [&] { world.set_target_poses(bodies, {}); }));
  EXPECT_TRUE(refuses(world, "position", [&] { world.set_target_pose(bodies[0], {0, std::nan(""), 0}, {}); }));
  EXPECT_TRUE(refuses(world, "orientation", [&] { world.set_target_pose(bodies[0], {}, {0, 0, 0, 0}); }));
  EXPECT_FALSE(world.target_pose(bodies[0]));
}

TEST(Targets, ADoorThatSnapsRoundIntoASleeperWakesIt) {
  for (const float angle : {1.0F, 1.6F, 2.2F, 3.0F}) {
    World world = sleepy_world();
    add_floor(world);
    const Quat turned = axis_angle({0, 1, 0}, angle);
    const Position place = vector_cast<double>(rotate(turned, Vec3{0.9F, 0.1F, 0.1F}));
    const BodyId crate = add(world, Box{{0.1F, 0.1F, 0.1F}}, {.position = place, .orientation = turned});
    const BodyId door = add(world, Compound{{{world.add_shape(Box{{0.5F, 1, 0.05F}}), {0.5F, 0, 0}}}},
                            {.motion = Motion::Kinematic, .centre_of_mass = Vec3{}});
    run(world, 60);
    ASSERT_FALSE(world.is_awake(crate));
    world.set_target_pose(door, {}, turned);
    run(world, 30);
    EXPECT_GT(length(world.position(crate) - place), 0.04) << angle;
  }
}

}  // namespace
}  // namespace scree
