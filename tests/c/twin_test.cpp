// The same calls in C and in C++, with every field away from its default, must make the same world.
#include <gtest/gtest.h>
#include <scree/scree.h>

#include <stdexcept>
#include <thread>

#include "support/worlds.hpp"

namespace scree {
namespace {

void ok(scree_status status) { EXPECT_EQ(status, SCREE_OK) << scree_last_error(); }

template <class Struct>
Struct initial(scree_status (*init)(Struct*, size_t)) {
  Struct value;
  ok(init(&value, sizeof value));
  return value;
}

class CTwin : public testing::Test {
 protected:
  void SetUp() override { start(initial(scree_world_settings_init), {}); }
  void TearDown() override { scree_destroy_world(c); }

  void start(const scree_world_settings& c_settings, const WorldSettings& settings) {
    scree_destroy_world(c);
    ok(scree_create_world(&c_settings, &c));
    cpp = World(settings);
    body = initial(scree_body_definition_init);
    ok(scree_add_plane(c, {0, 1, 0}, 0, &body.shape));
    body.motion = SCREE_STATIC;
    ok(scree_add_body(c, &body, &floor));
    add_floor(cpp);
    ok(scree_add_box(c, {0.5F, 0.4F, 0.3F}, &body.shape));
    body.motion = SCREE_DYNAMIC;
    box = cpp.add_shape(Box{{0.5F, 0.4F, 0.3F}});
  }

  /// It is thrown and spinning. Handles are the same in both worlds.
  std::pair<scree_body_id, BodyId> add_box(double x, double y) {
    scree_body_definition thrown = body;
    thrown.position = {x, y, 0};
    thrown.velocity = {1, -2, 3};
    thrown.angular_velocity = {3, 2, 1};
    scree_body_id added{};
    ok(scree_add_body(c, &thrown, &added));
    return {added,
            cpp.add_body({.shape = box, .position = {x, y, 0}, .velocity = {1, -2, 3}, .angular_velocity = {3, 2, 1}})};
  }

  void expect_the_same_future(int steps = 60) {
    for (int i = 0; i < steps; ++i) ok(scree_step(c, frame, SCREE_DEFAULT_SUBSTEPS));
    run(cpp, steps);
    std::uint64_t hash = 0;
    ok(scree_get_state_hash(c, &hash));
    EXPECT_EQ(hash, cpp.state_hash());
  }

  scree_world* c = nullptr;
  scree_body_definition body{};
  scree_body_id floor{};
  World cpp;
  ShapeId box;
};

TEST_F(CTwin, SettingsAndBodies) {
  scree_world_settings settings = initial(scree_world_settings_init);
  settings = {settings.struct_size, {1, -5, 2}, 0.5F, 0.25F, SCREE_VERLET, false, true, 0.4F, 0.02F, 3,
              SCREE_ISA_BASELINE};
  start(settings, {.gravity = {1, -5, 2},
                   .length_scale = 0.5F,
                   .restitution_threshold = 0.25F,
                   .sleep = false,
                   .integrator = Integrator::Verlet,
                   .split_impulse = SplitImpulse{0.4F, 0.02F}});
  add_box(5, 0.1);
  body = {body.struct_size,
          body.shape,
          SCREE_DYNAMIC,
          {0, 1, 0},
          {0.6F, 0, 0, 0.8F},
          {1, -3, 2},
          {4, 5, 6},
          30,
          SCREE_AUTO,
          {0.1F, 0, 0.05F},
          {2, 3, 4, 0.1F, 0.2F, 0.3F},
          {0.3F, 0.5F, 0.1F, 4},
          {0.2F, 0.4F},
          1.5F,
          {3, 5, -2},
          {1, 0, 2},
          {{false, false, true}, {true, false, false}},
          false,
          true,
          false,
          99,
          /*hooked=*/false,
          /*enabled=*/true,
          /*can_sleep=*/true};
  scree_body_id added{};
  ok(scree_add_body(c, &body, &added));
  cpp.add_body({box,
                Motion::Dynamic,
                {0, 1, 0},
                {0.6F, 0, 0, 0.8F},
                {1, -3, 2},
                {4, 5, 6},
                30.0F,
                {},
                Vec3{0.1F, 0, 0.05F},
                InertiaTensor{2, 3, 4, 0.1F, 0.2F, 0.3F},
                {0.3F, 0.5F, 0.1F, 4},
                {0.2F, 0.4F},
                1.5F,
                {{false, false, true}, {true, false, false}},
                99,
                {3, 5, -2},
                {1, 0, 2},
                false,
                true});
  expect_the_same_future();

  scree_body_info info{};
  ok(scree_get_body_info(c, added, &info, sizeof info));
  EXPECT_TRUE(info.bullet && info.awake && !info.sensor && !info.particle && info.locks.linear[2] &&
              info.locks.angular[0]);
  EXPECT_EQ(std::tuple(info.filter.group, info.material.id, info.damping.angular, info.gravity_scale,
                       info.surface_velocity.z, info.user_data),
            std::tuple(-2, 4U, 0.4F, 1.5F, 2.0F, 99U));
  ok(scree_get_body_info(c, floor, &info, sizeof info));
  EXPECT_EQ(info.motion, SCREE_STATIC);
  scree_world_info world{};
  ok(scree_get_world_info(c, &world, sizeof world));
  EXPECT_EQ(std::tuple(world.threads, world.isa, world.integrator, world.bodies, world.awake_bodies, world.gravity.z),
            std::tuple(3, SCREE_ISA_BASELINE, SCREE_VERLET, 3U, 2U, 2.0F));
}

TEST_F(CTwin, Edits) {
  const auto [a, b] = add_box(0, 1);
  const auto both = [&](scree_status status, auto edit, const auto&... values) {
    ok(status);
    (cpp.*edit)(values...);
    expect_the_same_future(10);
  };
  const BodyId ground = cpp.bodies()[0];
  both(scree_set_integrator(c, SCREE_EXPLICIT_EULER), &World::set_integrator, Integrator::ExplicitEuler);
  both(scree_set_pose(c, a, {1, 0.5, 2}, {0, 0.6F, 0, 0.8F}), &World::set_pose, b, Position{1, 0.5, 2},
       Quat{0, 0.6F, 0, 0.8F});
  both(scree_set_velocity(c, a, {9, 0, 1}), &World::set_velocity, b, Vec3{9, 0, 1});
  both(scree_set_angular_velocity(c, a, {0, 7, 1}), &World::set_angular_velocity, b, Vec3{0, 7, 1});
  both(scree_set_material(c, a, {0.1F, 0.2F, 0, 5}), &World::set_material, b, Material{0.1F, 0.2F, 0, 5});
  const scree_material grip{2, 0, 0, 0};
  both(scree_set_pair_material(c, 0, 5, &grip), &World::set_pair_material, 0U, 5U, Material{2});
  both(scree_set_surface_velocity(c, a, {1, 1, 3}), &World::set_surface_velocity, b, Vec3{1, 1, 3});
  both(scree_set_mass_properties(c, a, {5, {0.1F, 0, 0}, {1, 2, 2}}), &World::set_mass_properties, b,
       MassProperties{5, {0.1F, 0, 0}, {1, 2, 2}});
  both(scree_apply_impulse_at(c, a, {0, 9, 0}, {1, 0, 2}), &World::apply_impulse_at, b, Vec3{0, 9, 0},
       Position{1, 0, 2});
  both(scree_apply_force_at(c, a, {0, 9, 0}, {1, 0, 2}), &World::apply_force_at, b, Vec3{0, 9, 0}, Position{1, 0, 2});
  both(scree_set_damping(c, a, {1, 2}), &World::set_damping, b, Damping{1, 2});
  both(scree_set_gravity_scale(c, a, 3), &World::set_gravity_scale, b, 3.0F);
  both(scree_set_locks(c, a, {{true}, {}}), &World::set_locks, b, AxisLocks{{true}});
  both(scree_set_pair_enabled(c, a, floor, false), &World::set_pair_enabled, b, ground, false);
  both(scree_set_filter(c, a, {2, 4, 6}), &World::set_filter, b, CollisionFilter{2, 4, 6});
  both(scree_set_motion(c, a, SCREE_KINEMATIC), &World::set_motion, b, Motion::Kinematic);
  const scree_body_state state{{1, 2, 3}, {0, 0, 0, 1}, {4, 5, 6}, {7, 8, 9}};
  both(scree_set_states(c, &a, 1, &state), &World::set_state, b, BodyState{{1, 2, 3}, {}, {4, 5, 6}, {7, 8, 9}});

  scree_shape_id ball{};
  scree_body_info info{};
  bool enabled = true;
  ok(scree_add_sphere(c, 1, &ball));
  ok(scree_set_shape(c, a, ball));
  ok(scree_set_bullet(c, a, true));
  ok(scree_set_sensor(c, a, true));
  ok(scree_set_user_data(c, a, 7));
  ok(scree_get_body_info(c, a, &info, sizeof info));
  ok(scree_is_pair_enabled(c, floor, a, &enabled));
  EXPECT_TRUE(info.shape.index == ball.index && info.bullet && info.sensor && info.user_data == 7 &&
              info.filter.mask == 4 && !enabled);
}

TEST_F(CTwin, EveryKindOfJoint) {
  const Vec3 axis{1, 2, 3};
  const JointLimits limits{-0.2F, 0.9F};
  const JointMotor motor{1, 50};
  const JointSpring spring{900, 30, 0.1F};
  GenericJoint generic{axis, Vec3{0, 0, 1}};
  generic.linear[1] = generic.angular[2] = {limits, motor, spring};
  const std::array<JointKind, 6> kinds{BallJoint{axis, 0.5F, limits},
                                       HingeJoint{axis, limits, motor, spring},
                                       SliderJoint{axis, limits, motor, spring},
                                       FixedJoint{},
                                       DistanceJoint{limits, motor, spring},
                                       generic};
  for (scree_joint_kind kind = 0; kind <= SCREE_GENERIC_JOINT; ++kind) {
    const double x = 5.0 * kind;
    const auto [a, b] = add_box(x, 5);
    scree_joint_definition joint = initial(scree_joint_definition_init);
    joint.kind = kind;
    joint.second = a;
    joint.anchor = {x, 5.5, 0};
    joint.second_anchor = {x, 5.4, 0};
    const scree_generic_axis driven{{-0.2F, 0.9F}, {1, 50}, {900, 30, 0.1F}};
    if (kind != SCREE_FIXED_JOINT && kind != SCREE_DISTANCE_JOINT) joint.axis = {1, 2, 3};
    if (kind == SCREE_BALL_JOINT) {
      joint.cone = 0.5F;
      joint.limits = driven.limits;
    } else if (kind == SCREE_GENERIC_JOINT) {
      joint.y_axis = {0, 0, 1};
      joint.linear[1] = joint.angular[2] = driven;
    } else if (kind == SCREE_FIXED_JOINT) {
      joint.break_force = 100;
    } else {
      std::tie(joint.limits, joint.motor, joint.spring) = std::tie(driven.limits, driven.motor, driven.spring);
    }
    ok(scree_add_joint(c, &joint, nullptr));
    add_joint(cpp, {.second = b,
                    .anchor = {x, 5.5, 0},
                    .second_anchor = Position{x, 5.4, 0},
                    .kind = kinds[kind],
                    .break_force = joint.break_force});
  }
  expect_the_same_future();
  EXPECT_EQ(joint_count(cpp), 5U);
}

TEST_F(CTwin, ServosPoseDrivesCouplingsAndResets) {
  std::array<scree_joint_id, 3> ours{};
  std::array<JointId, 3> theirs;
  for (std::size_t i = 0; i < 3; ++i) {
    const double x = 5.0 * static_cast<double>(i);
    const auto [a, b] = add_box(x, 5);
    scree_joint_definition joint = initial(scree_joint_definition_init);
    JointDefinition twin{.second = b, .frames = {{JointFrame{{x, 5.5, 0}}, JointFrame{{0, 0.5, 0}}}}};
    joint.second = a;
    joint.has_frames = true;
    joint.frames[0].position = {x, 5.5, 0};
    joint.frames[1].position = {0, 0.5, 0};
    if (i == 0) {
      joint.kind = SCREE_HINGE_JOINT;
      joint.servo = {1, 9000, 2};
      twin.kind = HingeJoint{.servo = {1.0F, 9000, 2}};
    } else if (i == 1) {
      joint.kind = SCREE_GENERIC_JOINT;
      joint.linear[1].limits = joint.angular[2].limits = {-2, 2};
      joint.angular_servos[2].max_force = 500;
      joint.coupling = {ours[0], 0.5, SCREE_AUTO, SCREE_ALONG_Y, SCREE_MAIN_AXIS};
      GenericJoint generic;
      generic.linear[1] = {{-2, 2}};
      generic.angular[2] = {.limits = {-2, 2}, .servo = {.max_force = 500}};
      twin.kind = generic;
      twin.coupling = JointCoupling{theirs[0], 0.5, {}, JointAxis::AlongY};
    } else {
      joint.pose_drive = {{0, 0.6F, 0, 0.8F}, 4000, 300, 900};
      twin.kind = BallJoint{.pose_drive = {Quat{0, 0.6F, 0, 0.8F}, 4000, 300, 900}};
    }
    // What is read back must make the same joint.
    ok(scree_add_joint(c, &joint, &ours[i]));
    ok(scree_get_joint_definition(c, ours[i], &joint, sizeof joint));
    ok(scree_remove_joint(c, ours[i]));
    ok(scree_add_joint(c, &joint, &ours[i]));
    theirs[i] = add_joint(cpp, twin);
  }
  const std::array<scree_joint_axis, 2> joint_axes{SCREE_MAIN_AXIS, SCREE_ABOUT_Z};
  const std::array targets{-0.7F, 0.4F};
  ok(scree_set_joint_targets(c, ours.data(), joint_axes.data(), 2, targets.data()));
  set_joint_targets(cpp, std::span(theirs).first(2), targets, std::array{JointAxis::Main, JointAxis::AboutZ});
  expect_the_same_future();

  std::array<float, 2> read{};
  ok(scree_get_joint_targets(c, ours.data(), joint_axes.data(), 2, read.data()));
  EXPECT_EQ(read, targets);
  ok(scree_get_joint_positions(c, ours.data(), nullptr, 1, &read[0]));
  ok(scree_get_joint_speeds(c, ours.data(), nullptr, 1, &read[1]));
  EXPECT_EQ(read, (std::array{joint_position(cpp, theirs[0]), joint_speed(cpp, theirs[0])}));

  std::array<scree_body_id, 8> bodies{};
  std::size_t count = 0;
  ok(scree_get_joints(c, nullptr, 0, &count));
  EXPECT_EQ(count, 3U);
  ok(scree_get_bodies(c, bodies.data(), bodies.size(), &count));
  ok(scree_reset_bodies(c, bodies.data(), count));
  cpp.reset_bodies(cpp.bodies());
  ok(scree_get_joints_of(c, bodies[count - 1], nullptr, 0, &count));
  EXPECT_EQ(count, 1U);
  ok(scree_set_joint_coupling(c, ours[1], {}));
  set_joint_coupling(cpp, theirs[1], {});
  ok(scree_set_joint_servo(c, ours[0], SCREE_MAIN_AXIS, {SCREE_AUTO, 700, 1}));
  set_joint_servo(cpp, theirs[0], {{}, 700, 1});
  ok(scree_set_joint_pose_drive(c, ours[2], {{SCREE_AUTO, SCREE_AUTO, SCREE_AUTO, SCREE_AUTO}, 50, 5, 70}));
  set_joint_pose_drive(cpp, theirs[2], {{}, 50, 5, 70});
  expect_the_same_future();
}

TEST_F(CTwin, Characters) {
  add_box(2, 0.5);
  scree_character a = initial(scree_character_init);
  a = {a.struct_size, 0.4F,        0.5F,      {0, 2, 0}, 60,         1.2F,       0.7F,
       0.2F,          0.3F,        0.01F,     900,       0.1F,       0.2F,       {0.9F, 0, 0, 3},
       {2, 7, 1},     {0, 1.5, 0}, {2, 0, 1}, {0, 1, 0}, {10, 0, 0}, {0, 0, 700}};
  Character b{{{0.4F, 0.5F}, {0, 2, 0}, 60, 1.2F, 0.7F, 0.2F, 0.3F, 0.01F, 900, 0.1F, 0.2F, {0.9F, 0, 0, 3}, {2, 7, 1}},
              {0, 1.5, 0},
              {2, 0, 1},
              {0, 1, 0}};
  b.forces.set("a", {{10, 0, 0}});
  b.forces.set("b", {{0, 0, 700}, true});
  ok(scree_attach_body(c, &a));
  attach_body(cpp, b);
  for (int step = 0; step < 90; ++step) {
    ok(scree_move_characters(c, &a, 1, frame));
    move_characters(cpp, {&b, 1}, frame);
    expect_the_same_future(1);
  }
  ASSERT_TRUE(b.ground && a.on_ground);
  EXPECT_EQ(std::tuple(a.position.z, a.velocity.x, a.gripping, a.ground_point.x),
            std::tuple(b.position.z, b.velocity.x, b.ground->gripping, b.ground->point.x));
}

TEST_F(CTwin, NoExceptionCrossesAndEachThreadHasItsOwnMessage) {
  add_box(0, 1);
  ok(scree_set_force_field(c, {[](void*, const scree_field_sample*) -> bool { throw 1; }}));
  EXPECT_EQ(scree_step(c, frame, 1), SCREE_UNEXPECTED);
  ok(scree_set_force_field(c, {[](void*, const scree_field_sample*) -> bool { throw std::logic_error("mine"); }}));
  EXPECT_EQ(scree_step(c, frame, 1), SCREE_UNEXPECTED);
  std::thread([] {
    EXPECT_STREQ(scree_last_error(), "");
    EXPECT_EQ(scree_step(nullptr, frame, 1), SCREE_BAD_INPUT);
  }).join();
  EXPECT_STREQ(scree_last_error(), "mine");
}

}  // namespace
}  // namespace scree
