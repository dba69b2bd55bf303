// The physical velocity: forces, materials, platforms and dynamic bodies.
#include "character/course.hpp"

namespace scree {
namespace {

TEST(Velocities, EachHasItsOwnDamping) {
  Course course{weightless_world()};
  course.hero.settings.controlled_damping = 3;
  course.hero.settings.physical_damping = 1;
  course.hero.controlled_velocity = {2, 0, 0};
  course.hero.physical_velocity = {0, 0, 2};
  course.advance(60);
  EXPECT_NEAR(course.hero.controlled_velocity.x, 2 / std::pow(1 + 3.0 / 60, 60), 1e-5);
  EXPECT_NEAR(course.hero.physical_velocity.z, 2 / std::pow(1 + 1.0 / 60, 60), 1e-5);
  EXPECT_NEAR(course.feet().z, 2 - course.hero.physical_velocity.z, 1e-5);
}

TEST(Forces, AreSetReadAndRemovedByName) {
  Course course{weightless_world()};
  CharacterForces& forces = course.hero.forces;
  forces.set("wind", {{1, 0, 0}});
  forces.set("thrust", {{0, 160, 0}});
  forces.set("wind", {{80, 0, 0}});
  EXPECT_EQ(forces.find("wind"), (CharacterForces::Force{{80, 0, 0}}));
  EXPECT_EQ(forces.entries()[0].name, "thrust");
  course.advance(60);
  EXPECT_TRUE(forces.remove("wind"));
  EXPECT_FALSE(forces.remove("wind"));
  EXPECT_FALSE(forces.find("wind"));
  course.advance(60);
  EXPECT_TRUE(is_close(course.hero.physical_velocity, {1, 4, 0}, 1e-4));
}

TEST(Forces, ThatAreTangentialActOnlyAlongASurface) {
  Course course;
  const Slope slope(course.world, 30 * degree, ice);
  course.hero.forces.set("drive", {.value = {-800, 0, 0}, .tangential = true});
  course.hero.position.y = 2;
  course.advance(10);
  EXPECT_EQ(course.hero.physical_velocity.x, 0);
  course.advance(30);
  const Vec3 before = course.hero.physical_velocity;
  course.advance(60);
  EXPECT_TRUE(
      is_close(course.hero.physical_velocity - before, slope.downhill * (g / 2 - 10 * std::cos(30 * degree)), 1e-3));
  EXPECT_NEAR(course.hero.contacts.at(0).normal_force, mass * g * std::cos(30 * degree), 0.01);
}

TEST(Materials, GripASlideByCoulombsLaw) {
  Course course;
  const BodyId floor = add_floor(course.world, {.friction = 0.125F, .id = 4});
  course.hero.physical_velocity = {3, 0, 4};
  course.advance(10);
  const CharacterContact contact = course.contact_with(floor);
  EXPECT_NEAR(contact.normal_force, mass * g, 0.01);
  EXPECT_TRUE(is_close(contact.tangential_force, Vec3{-0.6F, 0, -0.8F} * (0.5F * 80 * g), 0.01));
  EXPECT_EQ(contact.material, 4U);
  EXPECT_FALSE(course.hero.ground.value().gripping);
  course.advance(60);
  EXPECT_NEAR(length(course.feet()), 25 / g, 5 * frame);
  EXPECT_TRUE(course.hero.ground.value().gripping);
}

TEST(Materials, HoldOrSlipOnASlope) {
  for (const float friction : {0.2F, 0.5F}) {
    Course course;
    const Slope slope(course.world, 20 * degree, {.id = 1});
    course.world.set_pair_material(0, 1, Material{friction});
    course.hero.position = widen(slope.normal) * radius + Position{0, 0.6, 0};
    course.advance(60);
    const float hold = std::min(friction * std::cos(20 * degree), std::sin(20 * degree)) * g;
    EXPECT_TRUE(is_close(course.hero.physical_velocity, slope.downhill * (g * std::sin(20 * degree) - hold), 1e-4));
    EXPECT_TRUE(is_close(course.hero.contacts.at(0).tangential_force, slope.downhill * (-80 * hold), 0.01));
  }
}

TEST(Materials, BounceAndRubInOneImpact) {
  Course course{weightless_world()};
  const BodyId wall = course.add_wall({-1, 0, 0}, {radius + 0.05, 0, 0}, {.friction = 0.005F, .restitution = 0.5F});
  course.hero.physical_velocity = {6, 0, 4};
  course.advance();
  EXPECT_TRUE(is_close(course.hero.physical_velocity, {-3, 0, 4 - 0.1F * 9}, 1e-5));
  EXPECT_NEAR(course.feet().x, 0.05 - 3 * frame / 2, 1e-5);
  EXPECT_NEAR(course.contact_with(wall).normal_force, mass * 9 / frame, 0.1);
  EXPECT_TRUE(is_close(course.contact_with(wall).tangential_force, {0, 0, -80 * 0.9F / frame}, 0.1));
}

TEST(Materials, BounceOutOfACornerAndToTheRightHeight) {
  Course corner{weightless_world()};
  corner.add_wall({-1, 0, 0}, {0.35, 0, 0}, elastic);
  corner.add_wall({0, 0, -1}, {0, 0, 0.4}, elastic);
  corner.hero.physical_velocity = {30, 0, 20};
  corner.advance();
  EXPECT_TRUE(is_close(corner.feet(), {0.1 - 30 * frame, 0, 0.2 - 20 * frame}, 1e-4));

  Course course;
  add(course.world, HeightField{2, 2, {0, 0, 0, 0}, 9, 9, {{.restitution = 0.8F}}}, {.motion = Motion::Static});
  course.hero.position.y += 5;
  course.advance(65);
  double top = 0;
  for (int step = 0; step < 90; ++step) {
    course.advance();
    top = std::max(top, course.feet().y);
  }
  EXPECT_NEAR(top, 5 * 0.64, 0.12);
  course.advance(600);
  EXPECT_TRUE(course.hero.ground.value().gripping);
}

TEST(Platforms, CarryARiderThroughSuddenChanges) {
  Course course;
  const BodyId lift = course.add_block({-1, -1, -1}, {1, 0, 1}, {.motion = Motion::Kinematic});
  course.advance(2);
  for (const Vec3& velocity : {Vec3{5, 0, 0}, Vec3{-5, 3, 2}, Vec3{0, -8, 0}, Vec3{0, 8, 0}, Vec3{}}) {
    course.world.set_velocity(lift, velocity);
    EXPECT_EQ(course.walk({}, 30), 0);
    EXPECT_TRUE(is_close(course.feet(), course.world.position(lift) + Position{0, 0.5, 0}, 1e-4));
    EXPECT_NEAR(course.contact_with(lift).normal_force, mass * g, 0.1);
  }
}

TEST(Platforms, ThatSpinKeepARiderInPlaceAndFlingItOnTheTangent) {
  for (const bool is_mesh : {false, true}) {
    Course course;
    const BodyDefinition spinning{.motion = Motion::Kinematic, .position = {-2, is_mesh ? 0 : -0.5, 0}};
    const BodyId disc = is_mesh ? add(course.world, HeightField{9, 9, std::vector<float>(81)}, spinning)
                                : add(course.world, Cylinder{3}, spinning);
    course.advance(2);
    course.world.set_angular_velocity(disc, {0, 1.5F, 0});
    EXPECT_EQ(course.walk({}, 600), 0);
    const Position arm{2 * std::cos(15.0), 0, -2 * std::sin(15.0)};
    EXPECT_TRUE(is_close(course.feet(), Position{-2, 0, 0} + arm, 2e-3));
    EXPECT_NEAR(length(course.contact_with(disc).tangential_force), mass * 1.5 * 1.5 * 2, 1);

    course.hero.physical_velocity.y += 4;
    EXPECT_EQ(course.walk({}, 30), 30);
    EXPECT_TRUE(is_close(course.hero.physical_velocity,
                         vector_cast<float>(cross({0, 1.5, 0}, arm)) + Vec3{0, 4 - g / 2, 0}, 0.05));
  }
}

TEST(Platforms, LeaveTheirVelocityWithWhoeverWalksOff) {
  Course course;
  course.add_block({-1, -1, -1}, {1, 0, 1}, {.motion = Motion::Kinematic, .velocity = {0, 0, 3}});
  course.hero.physical_velocity = {0, 0, 3};
  EXPECT_GT(course.walk({4, 0, 0}, 60), 30);
  EXPECT_TRUE(is_close(Vec3{course.hero.velocity.x, 0, course.hero.velocity.z}, {4, 0, 3}, 1e-4));
}

TEST(Platforms, ConveyAndShove) {
  Course belt;
  add(belt.world, Plane{}, {.motion = Motion::Static, .surface_velocity = {2, 0, 0}});
  belt.advance(30);
  EXPECT_TRUE(is_close(belt.hero.velocity, {2, 0, 0}, 1e-5));

  Course course;
  add_floor(course.world);
  course.add_block({-2, 0, -2}, {-1, 3, 2}, {.motion = Motion::Kinematic, .velocity = {3, 0, 0}});
  course.advance(60);
  EXPECT_TRUE(is_close(course.feet(), {2 + radius, 0, 0}, 1e-3));
}

TEST(Bodies, ArePushedOnlyIfTheirFrictionIsOvercome) {
  for (const float crate_mass : {2.0F, 50.0F, 100.0F}) {
    Course course;
    add_floor(course.world);
    const BodyId crate = course.add_block({1, 0, -0.5}, {2, 1, 0.5}, {.mass = crate_mass});
    attach_body(course.world, course.hero);
    course.walk({2, 0, 0}, 180);
    const Position place = course.world.position(crate);
    EXPECT_NEAR(place.x - course.feet().x, 0.5 + radius, 0.04);
    EXPECT_NEAR(place.y, 0.5, 0.01);
    if (0.6 * crate_mass * g < 500) {
      EXPECT_NEAR(course.hero.velocity.x, 2, 0.15);
    } else {
      EXPECT_NEAR(place.x, 1.5, 0.002);
      EXPECT_NEAR(course.contact_with(crate).normal_force, 500, 0.01);
    }
  }
}

TEST(Bodies, AreNotCrushedIntoAWall) {
  Course course;
  add_floor(course.world);
  course.add_wall({-1, 0, 0}, {3, 0, 0});
  const BodyId crate = course.add_block({1, 0, -0.5}, {2, 1, 0.5}, {.mass = 5.0F});
  attach_body(course.world, course.hero);
  course.walk({3, 0, 0}, 240);
  EXPECT_TRUE(is_close(course.world.position(crate), {2.5, 0.5, 0}, 0.02));
  EXPECT_TRUE(is_close(course.feet(), {2 - radius, 0, 0}, 0.03));
}

TEST(Bodies, HitACharacterAsTheyWouldAnotherBody) {
  for (const float ball_mass : {1.0F, 80.0F, 1000.0F}) {
    for (const float restitution : {0.0F, 0.7F}) {
      Course course{weightless_world()};
      const BodyId ball = add(course.world, Sphere{0.25F},
                              {.position = {-3, standing, 0},
                               .velocity = {20, 0, 0},
                               .mass = ball_mass,
                               .material = {.restitution = restitution}});
      attach_body(course.world, course.hero);
      course.advance(30);
      const float gain = (1 + restitution) * 20 * ball_mass / (ball_mass + 80);
      EXPECT_TRUE(is_close(course.hero.physical_velocity, {gain, 0, 0}, 0.01)) << ball_mass;
      EXPECT_TRUE(is_close(course.world.velocity(ball), {20 - gain * 80 / ball_mass, 0, 0}, 0.01)) << ball_mass;
    }
  }
}

TEST(Bodies, ThatAreHeavySweepACharacterAlong) {
  Course course;
  add_floor(course.world, {.friction = 0.5F});
  const BodyId cart =
      course.add_block({-3, 0, -1}, {-1, 1, 1}, {.velocity = {4, 0, 0}, .mass = 920.0F, .material = ice});
  attach_body(course.world, course.hero);
  course.advance(60);
  const double pushing = 1 - 0.7 / 4;
  EXPECT_NEAR(course.world.velocity(cart).x, (920 * 4 - mass * g * pushing) / 1000, 0.03);
  EXPECT_NEAR(course.feet().x - course.world.position(cart).x, 1 + radius, 0.03);
}

TEST(Bodies, BearACharactersWeight) {
  for (const float crate_mass : {0.5F, 20.0F, 500.0F}) {
    Course course;
    add_floor(course.world);
    const BodyId crate = course.add_block({-0.4, 0, -0.5}, {0.6, 0.5, 0.5}, {.mass = crate_mass});
    course.hero.position.y += 2;
    attach_body(course.world, course.hero);
    course.advance(180);
    EXPECT_TRUE(is_close(course.feet(), {0, 0.5, 0}, 0.03)) << crate_mass;
    EXPECT_EQ(course.hero.ground.value().body, crate);
  }
  // A raft that is held up by just its own weight sinks as both masses would.
  Course course;
  const BodyId raft = course.add_block({-1, -1, -1}, {1, 0, 1}, {.mass = 320.0F, .gravity_scale = 0});
  course.advance(60);
  EXPECT_NEAR(course.world.velocity(raft).y, -g * 80 / 400, 0.15);
}

TEST(Bodies, ThatKickUnderfootGiveOnlyTheirMomentum) {
  Course course{weightless_world()};
  const BodyId slab = course.add_block({-1, -1, -1}, {1, 0, 1}, {.velocity = {0, 10, 0}, .mass = 2.0F});
  course.advance();
  EXPECT_NEAR(course.hero.physical_velocity.y, 10.0 * 2 / 82, 1e-4);
  EXPECT_NEAR(course.world.velocity(slab).y, 10.0 * 2 / 82, 1e-4);
}

TEST(Bodies, RestOnACharacterAndSleep) {
  Course course;
  add_floor(course.world);
  const BodyId hat =
      course.add_block({-0.5, 3, -0.5}, {0.5, 3.2, 0.5}, {.mass = 30.0F, .locks = {.angular = {true, true, true}}});
  attach_body(course.world, course.hero);
  course.advance(180);
  EXPECT_TRUE(is_close(course.feet(), {}, 1e-4));
  EXPECT_NEAR(course.world.position(hat).y, 1.9, 0.02);
  EXPECT_FALSE(course.world.is_awake(hat));
}

}  // namespace
}  // namespace scree
