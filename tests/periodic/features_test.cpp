// Sleep, sensors, events, joints, characters and the C API in periodic space.
#include <gtest/gtest.h>
#include <scree/scree.h>

#include "periodic/boxes.hpp"

namespace scree {
namespace {

const PeriodicBox yard = cube_of(10, {true, false, true});

TEST(PeriodicFeatures, ASleeperIsWokenAcrossAFaceByABlowOrByLosingItsSupport) {
  World world = periodic(sleepy_world(), yard);
  add_floor(world);
  const BodyId ledge = add(world, Box{{0.5F, 0.5F, 0.5F}}, {.motion = Motion::Static, .position = {0.1, 0.5, 5}});
  const BodyId rider = add(world, Box{{0.2F, 0.2F, 0.2F}}, {.position = {9.85, 1.2, 5}});
  const BodyId target = add(world, Sphere{0.5F}, {.position = {5, 0.5, 0.2}});
  run(world, 90);
  ASSERT_EQ(count_awake(world, std::array{rider, target}), 0U);
  EXPECT_NEAR(world.position(rider).y, 1.2, 0.01);
  world.remove_body(ledge);
  EXPECT_TRUE(world.is_awake(rider));
  add(world, Sphere{0.5F}, {.position = {5, 0.5, 9}, .velocity = {0, 0, 2}, .material = ice});
  run(world, 12);
  EXPECT_GT(world.velocity(target).z, 0.5);
}

TEST(PeriodicFeatures, AContactAcrossAFaceHasEachPointOnItsOwnBody) {
  for (const bool of_balls : {true, false}) {
    World world = periodic(weightless_world(), yard);
    set_reports(world, {.contacts = true});
    const BodyId a = add(world, Sphere{0.5F}, {.position = {9.6, 0, 5}, .velocity = {1, 0, 0}, .mass = 2});
    const BodyDefinition second{.position = {0.6, 0, 5}, .mass = 2};
    of_balls ? add(world, Sphere{0.5F}, second) : add(world, Box{{0.5F, 0.5F, 0.5F}}, second);
    world.step(frame);
    ASSERT_EQ(contact_points(world).size(), 1U);
    const ContactPoint point = contact_points(world)[0];
    EXPECT_TRUE(is_close(point.point_a, {10.1, 0, 5}, 1e-5));
    EXPECT_TRUE(is_close(point.point_b, {0.1, 0, 5}, 1e-5));
    EXPECT_TRUE(is_close(point.normal, {1, 0, 0}, 1e-5));
    EXPECT_TRUE(is_close(contact_load(world, a).force * frame, {-1, 0, 0}, 0.02));
  }
}

TEST(PeriodicFeatures, ASensorCountsEachPassOnceWhereverItIs) {
  for (const double x : {0.0, 0.3, 5.0}) {
    // The fast ball is never inside as a step ends.
    for (const float speed : {10.0F, 150.0F}) {
      World world = periodic(weightless_world(), yard);
      add(world, Box{{0.01F, 1, 5}}, {.motion = Motion::Static, .position = {x, 0, 5}, .sensor = true});
      add(world, Sphere{0.4F}, {.position = {x + 1.25, 0, 0}, .velocity = {speed, 0, 0}});
      std::size_t entered = 0;
      std::size_t left = 0;
      for (int step = 0; step <= static_cast<int>(1800 / speed); ++step) {
        world.step(frame);
        entered += sensor_events(world).entered.size();
        left += sensor_events(world).left.size();
      }
      EXPECT_EQ(entered, 3U) << x << " at " << speed;
      EXPECT_EQ(left, 3U) << x << " at " << speed;
    }
  }
}

TEST(PeriodicFeatures, AChainTumblesThroughTheFacesAsInOpenSpace) {
  const auto outcome = [](const std::optional<PeriodicBox>& box) {
    World world = weightless_world();
    set_periodic_box(world, box);
    std::vector<BodyId> links;
    for (int i = 0; i < 6; ++i) {
      const auto kick = static_cast<float>(i % 3);
      links.push_back(
          add(world, Box{{0.2F, 0.1F, 0.1F}}, {.position = {0.5 * i - 1, 0, 0}, .velocity = {2, kick, 1 - kick}}));
      if (i > 0) add_joint(world, {.first = links[i - 1], .second = links[i], .anchor = {0.5 * i - 1.25, 0, 0}});
    }
    run(world, 60);
    return states_of(world, links);
  };
  const std::vector<BodyState> open = outcome(std::nullopt);
  const std::vector<BodyState> wrapped = outcome(cube_of(4));
  for (std::size_t i = 0; i < open.size(); ++i) EXPECT_TRUE(is_close(wrapped[i].velocity, open[i].velocity, 2e-3));
}

TEST(PeriodicFeatures, ANetThatClosesRoundTheBoxHangsFromOnePoint) {
  // A ring is solved exactly, and a net by iteration.
  for (const int rows : {1, 12}) {
    World world = periodic(awake_world(), cube_of(6, {true, false, true}));
    std::vector<BodyId> knots;
    const auto place = [](int i) { return Position{0.5 * (i % 12), 0, std::floor(i / 12.0) / 2}; };
    for (int i = 0; i < 12 * rows; ++i)
      knots.push_back(add(world, Sphere{0.1F}, {.position = place(i), .damping = {2, 2}}));
    std::vector<std::array<int, 2>> threads;
    for (int i = 0; i < 12 * rows; ++i) {
      threads.push_back({i, i / 12 * 12 + (i + 1) % 12});
      if (rows > 1) threads.push_back({i, (i + 12) % (12 * rows)});
    }
    for (const auto& [a, b] : threads) {
      add_joint(world, {.first = knots[a],
                        .second = knots[b],
                        .anchor = place(a),
                        .second_anchor = place(b),
                        .kind = DistanceJoint{.limits = JointLimits{0, 0.55F}}});
    }
    add_joint(world, {.second = knots[0]});
    run(world, 120);
    for (const auto& [a, b] : threads)
      ASSERT_LT(length(periodic_offset(world, world.position(knots[a]), world.position(knots[b]))), 0.57) << rows;
    EXPECT_LT(world.position(knots[6]).y, -0.5);
    EXPECT_NEAR(world.position(knots[1]).y, world.position(knots[11]).y, 0.02);
  }
}

TEST(PeriodicFeatures, ACharacterWalksThroughAFaceAndStopsAtTheImageOfAWall) {
  World world = periodic(sleepy_world(), yard);
  add(world, Box{{5, 0.5F, 5}}, {.motion = Motion::Static, .position = {5, -0.5, 5}});
  add(world, Box{{0.5F, 2, 2}}, {.motion = Motion::Static, .position = {0.6, 2, 1}});
  Character blocked{.position = {8, 0.9, 9.9}, .controlled_velocity = {3, 0, 0}};
  Character free{.position = {8, 0.9, 5}, .controlled_velocity = {3, 0, 0}};
  for (int step = 0; step < 60; ++step) {
    for (Character* character : {&blocked, &free}) move_characters(world, {character, 1}, frame);
  }
  EXPECT_TRUE(is_close(blocked.position, {9.8, 0.9, 9.9}, 0.02));
  EXPECT_TRUE(is_close(free.position, {1, 0.9, 5}, 0.02));
}

TEST(PeriodicFeatures, APoseBetweenStepsGoesTheShortWayRound) {
  World world = periodic(weightless_world(), yard);
  const BodyId ball = add(world, Sphere{0.5F}, {.position = {9.75, 0, 5}, .velocity = {4, 0, 0}});
  FixedStepper stepper(0.25F);
  stepper.advance(world, 0.375);
  EXPECT_TRUE(is_close(periodic_offset(world, {0.25, 0, 5}, stepper.pose(world, ball).position), {}, 1e-6));
}

TEST(PeriodicFeatures, ARegionCountsTheImagesThatReachIntoItAndAllThatPasses) {
  World world = periodic(weightless_world(), yard);
  const BodyId ball = add(world, Sphere{1}, {.position = {0, 0, 0.3}, .velocity = {13.7F, 0, 0}, .mass = 2});
  const std::array<SampleRegion, 2> regions{{{{0, -5, 0}, {10, 5, 10}}, {{9, -5, -5}, {10, 5, 5}}}};
  const std::vector<RegionMeasures> measures = measure_regions(world, regions);
  EXPECT_NEAR(measures[0].grains, 1, 0.01);
  EXPECT_NEAR(measures[1].grains, 0.5, 1e-6);
  const Position start = world.position(ball);
  world.step(2);
  const std::vector<Position> passed = mass_passed(world, regions, {&ball, 1}, {&start, 1});
  EXPECT_NEAR(passed[0].x, 2 * 2.74, 1e-5);
  EXPECT_NEAR(passed[1].x, 2 * 2, 1e-5);
}

TEST(PeriodicFeatures, ALidThatSpansTheBoxPressesOnGrainsThatAFloorCarriesRoundIt) {
  World world = periodic(weightless_world(), yard);
  set_reports(world, {.contacts = true});
  const ShapeId slab = world.add_shape(Box{{5, 0.5F, 5}});
  const BodyId floor = world.add_body({.shape = slab, .motion = Motion::Kinematic, .position = {5, -0.5, 5}});
  set_trajectory(world, floor, {.velocity = {12, 0, 0}});
  const BodyId lid = world.add_body({.shape = world.add_shape(Box{{7, 0.5F, 7}}),
                                     .position = {5, 1.5, 5},
                                     .material = ice,
                                     .locks = {.angular = {true, true, true}}});
  hold_force(world, lid, {.force = {0, -5e4F, 0}, .max_speed = 0.1F});
  for (const double x : {0.0, 5.0})
    add(world, Box{{0.5F, 0.5F, 0.5F}}, {.position = {x, 0.5, x}, .velocity = {12, 0, 0}});
  run(world, 120);
  EXPECT_NEAR(world.position(floor).x, 9, 1e-4);
  EXPECT_NEAR(world.position(lid).y, 1.5, 0.02);
  EXPECT_NEAR(contact_load(world, floor).force.y, -5e4, 500);
  EXPECT_TRUE(refuses(world, "shape", [&] { world.set_locks(lid, {}); }));
}

TEST(PeriodicFeatures, TheCApiSetsAndReadsTheBox) {
  scree_world* world = nullptr;
  ASSERT_EQ(scree_create_world(nullptr, &world), SCREE_OK);
  const std::unique_ptr<scree_world, void (*)(scree_world*)> owner(world, scree_destroy_world);
  scree_periodic_box box;
  scree_periodic_stress stress;
  ASSERT_EQ(scree_periodic_box_init(&box, sizeof box), SCREE_OK);
  EXPECT_NE(scree_set_periodic_box(world, &box), SCREE_OK);
  EXPECT_NE(scree_get_periodic_stress(world, &stress, sizeof stress), SCREE_OK);
  box.max = {4, 2, 1};
  box.shear_rate = 0.5F;
  ASSERT_EQ(scree_set_periodic_box(world, &box), SCREE_OK) << scree_last_error();
  for (const float sign : {-1.0F, 1.0F}) {
    scree_body_definition definition;
    scree_body_definition_init(&definition, sizeof definition);
    scree_add_sphere(world, 0.1F, &definition.shape);
    definition.position = {2 + sign, 1, 0.5};
    definition.velocity = {0, 0, 2 * sign};
    definition.mass = 3;
    scree_body_id body;
    ASSERT_EQ(scree_add_body(world, &definition, &body), SCREE_OK) << scree_last_error();
  }
  scree_set_gravity(world, {0, 0, 0});
  ASSERT_EQ(scree_step(world, 0.25F, 4), SCREE_OK);
  ASSERT_EQ(scree_get_periodic_box(world, &box, sizeof box), SCREE_OK);
  EXPECT_EQ(box.shear_offset, 0.25);
  ASSERT_EQ(scree_get_periodic_stress(world, &stress, sizeof stress), SCREE_OK);
  EXPECT_NEAR(stress.total.zz, 2 * 3 * 4 / 8.0, 1e-5);
  scree_position offset;
  scree_vec3 flow;
  scree_get_periodic_offset(world, {0, 0, 0}, {0.25, 1.75, 0}, &offset);
  scree_get_periodic_flow(world, {0, 2, 0}, &flow);
  EXPECT_EQ(std::tuple(offset.x, offset.y, flow.x), std::tuple(0.0, -0.25, 0.5F));
  scree_set_periodic_box(world, nullptr);
  scree_get_periodic_box(world, &box, sizeof box);
  EXPECT_FALSE(box.axes[0] || box.axes[1] || box.axes[2]);
}

}  // namespace
}  // namespace scree
