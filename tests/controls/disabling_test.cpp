// A disabled body is as good as gone, until it is enabled.
#include <gmock/gmock.h>

#include "controls/copies.hpp"

namespace scree {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Disabling, ASupportOfAnyKindDropsItsSleepingLoadAndEndsItsContact) {
  for (const Motion motion : {Motion::Dynamic, Motion::Kinematic, Motion::Static}) {
    World world = sleepy_world();
    set_reports(world, {.contacts = true});
    add_floor(world);
    const BodyId support = add(world, Box{}, {.motion = motion, .position = {0, 0.5, 0}});
    const BodyId load = add(world, Box{}, {.position = {0, 1.5, 0}});
    run(world, 90);
    ASSERT_FALSE(world.is_awake(load));
    const BodyState before = world.state(support);
    world.set_enabled(support, false);
    EXPECT_FALSE(cast_ray_any(world, {{-5, 0.5, 0}, {1, 0, 0}}));
    world.step(frame);
    EXPECT_THAT(contact_events(world).ended, testing::Contains(BodyPairEvent{support, load}));
    EXPECT_THAT(contact_points(world, support), IsEmpty());
    EXPECT_EQ(world.profile().awake_bodies, 1U);
    run(world, 120);
    EXPECT_NEAR(world.position(load).y, 0.5, 0.005);
    EXPECT_EQ(world.state(support), before);

    world.set_pose(support, {5, 0.5, 0}, {});
    EXPECT_FALSE(world.is_awake(load));
    world.set_enabled(support, true);
    EXPECT_EQ(cast_ray(world, {{5, 9, 0}, {0, -1, 0}}).value_or(Hit{}).body, support);
    world.set_pose(load, {5, 1.6, 0}, {});
    run(world, 60);
    EXPECT_NEAR(world.position(load).y, 1.5, 0.01);
  }
}

TEST(Disabling, PausesAFlightThroughCopiesWithOrWithoutAShape) {
  for (const bool has_shape : {true, false}) {
    World world = sleepy_world();
    const BodyDefinition thrown{.shape = has_shape ? world.add_shape(Sphere{}) : ShapeId{},
                                .velocity = {3, 4, 0},
                                .mass = 2.0F,
                                .particle = !has_shape};
    const BodyId paused = world.add_body(thrown);
    world.add_body({.position = {0, 0, 9}, .mass = 1.0F, .particle = true});
    add(world, Box{}, {.motion = Motion::Static, .position = {0, 0, -9}});
    set_force(world, paused, "thrust", {{1, 0, 0}});
    World steady = std::move(copies_of(world)[0]);
    run(steady, 20);

    run(world, 10);
    world.set_enabled(paused, false);
    world.apply_impulse(paused, {50, 0, 0});
    world.apply_force(paused, {50, 0, 0});
    world.wake(paused);
    run(world, 15);
    for (World& copy : copies_of(world)) {
      EXPECT_FALSE(copy.is_enabled(paused) || copy.is_awake(paused));
      copy.set_enabled(paused, true);
      run(copy, 10);
      EXPECT_EQ(copy.state(paused), steady.state(paused));
    }
    world.remove_body(paused);
    EXPECT_EQ(world.body_count(), 2U);
  }
}

TEST(Disabling, EitherASensorOrItsSleepingVisitorEndsTheVisit) {
  World world = sleepy_world();
  add_floor(world);
  const BodyId sensor = add(world, Box{{2, 2, 2}}, {.motion = Motion::Static, .sensor = true});
  const BodyId visitor = add(world, Box{}, {.position = {0, 0.5, 0}});
  for (const BodyId body : {sensor, visitor}) {
    run(world, 90);
    ASSERT_FALSE(world.is_awake(visitor));
    world.set_enabled(body, false);
    world.step(frame);
    EXPECT_THAT(sensor_events(world).left, ElementsAre(SensorEvent{sensor, visitor}));
    run(world, 90);
    world.set_enabled(body, true);
    world.step(frame);
    EXPECT_THAT(sensor_events(world).entered, ElementsAre(SensorEvent{sensor, visitor}));
  }
}

TEST(Disabling, SuspendsJointsAndKeepsThem) {
  World world = sleepy_world();
  const BodyId upper = add(world, Sphere{0.1F}, {.position = {0, -1, 0}, .mass = 1.0F});
  const BodyId lower = add(world, Sphere{0.1F}, {.position = {0, -2, 0}, .mass = 3.0F});
  const JointId top = add_joint(world, {.second = upper, .kind = BallJoint{}});
  const JointId middle =
      add_joint(world, {.first = upper, .second = lower, .anchor = {0, -1.5, 0}, .kind = BallJoint{}});
  run(world, 90);
  world.set_enabled(lower, false);
  run(world, 90);
  EXPECT_NEAR(length(joint_reaction(world, top).force), g, 0.05);
  EXPECT_EQ(joint_reaction(world, middle).force, Vec3{});
  for (World& copy : copies_of(world)) {
    copy.set_enabled(lower, true);
    run(copy, 60);
    EXPECT_NEAR(length(joint_reaction(copy, top).force), 4 * g, 0.2);
    EXPECT_NEAR(copy.position(lower).y, -2, 0.002);
  }
}

TEST(Disabling, LeavesAJointedPartnerToBounceAsAFreeBodyDoes) {
  const auto end_of = [](bool is_jointed) {
    World world = sleepy_world();
    add_floor(world);
    const BodyId ball = add(world, Sphere{}, {.position = {0, 2, 0}, .material = {.restitution = 0.8F}});
    const BodyId other = add(world, Sphere{}, {.position = {3, 2, 0}, .enabled = false});
    if (is_jointed) add_joint(world, {.first = ball, .second = other, .kind = FixedJoint{}});
    run(world, 60);
    return world.state(ball);
  };
  EXPECT_EQ(end_of(true), end_of(false));
  EXPECT_GT(end_of(true).position.y, 1);
}

TEST(Disabling, LetsBulletsAndCharactersThroughAndCostsNoPairs) {
  World world = weightless_world();
  for (const Motion motion : {Motion::Dynamic, Motion::Kinematic, Motion::Static})
    add(world, Box{{0.1F, 9, 9}}, {.motion = motion, .position = {2, 0, 0}, .enabled = false});
  const BodyId bullet = add(world, Sphere{0.01F}, {.position = {0, 5, 0}, .velocity = {600, 0, 0}, .bullet = true});
  Character hero{.controlled_velocity = {4, 0, 0}};
  move_characters(world, {&hero, 1}, 1);
  world.step(frame);
  EXPECT_NEAR(hero.position.x, 4, 1e-5);
  EXPECT_NEAR(world.position(bullet).x, 10, 1e-5);
  EXPECT_EQ(world.profile().pairs, 0U);
  EXPECT_EQ(world.profile().awake_bodies, 1U);
}

TEST(Disabling, AResetEndsTheContactsOfADisabledBodyWithoutAnEvent) {
  World world = sleepy_world();
  set_reports(world, {.contacts = true});
  add_floor(world);
  const std::vector<BodyId> crate = add_stack(world, 1);
  run(world, 2);
  world.set_enabled(crate[0], false);
  world.reset_bodies(crate);
  run(world, 1);
  EXPECT_TRUE(contact_events(world).ended.empty());
}

TEST(Disabling, AHingeKeepsToItsStaticPostAsOtherRestingBodiesComeAndGo) {
  for (const bool removes : {true, false}) {
    World world({.gravity = {}, .threads = 1});
    const BodyId door = add(world, Box{}, {.position = {1, 0, 0}, .velocity = {0, 0, 1}});
    const BodyId prop = add(world, Box{}, {.motion = Motion::Static, .position = {9, 0, 0}});
    const BodyId spark = world.add_body({.velocity = {5, 0, 0}, .mass = 1.0F, .particle = true, .enabled = false});
    const BodyId post =
        add(world, Box{}, {.motion = Motion::Static, .position = {19, 0, 0}, .orientation = {0, 0, 0.6F, 0.8F}});
    world.add_body({.mass = 1.0F, .particle = true});
    add_joint(world, {.first = post, .second = door, .kind = HingeJoint{{0, 1, 0}}});
    run(world, 5);
    std::array copies = copies_of(world);
    removes ? world.remove_body(prop) : world.set_enabled(spark, true);
    run(world, 10);
    run(copies[0], 10);
    EXPECT_EQ(world.position(door), copies[0].position(door));
    EXPECT_NEAR(world.position(door).y, 0, 1e-5);
  }
}

}  // namespace
}  // namespace scree
