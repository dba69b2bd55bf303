#include "joints/both_solvers.hpp"

namespace scree {
namespace {

class PoseDriveTest : public BothSolvers {
 protected:
  /// A ball with a moment of 0.4 kg·m², held at its centre.
  static JointId add_globe(World& world, const BallJoint& ball) {
    const BodyId globe = add_part(world, Sphere{0.5F}, {}, 4);
    choose_solver(world, globe);
    return add_joint(world, {.second = globe, .kind = ball});
  }

  static BodyId moved_by(const World& world, JointId joint) { return joint_definition(world, joint).second; }

  const Vec3 slant = normalized(Vec3{1, 2, -3});
};
INSTANTIATE_TEST_SUITE_P(PoseDrive, PoseDriveTest, testing::Bool(), solver_name);

TEST_P(PoseDriveTest, RingsAtItsFrequencyAndKeepsItsAmplitude) {
  World world = weightless_world();
  const Quat target = axis_angle(slant, 1.0F);
  const BodyId globe = moved_by(world, add_globe(world, {.axis = y_axis, .pose_drive = {target, 10}}));
  const auto angle = [&] {
    const Quat error = world.orientation(globe) * inverse(target);
    return 2 * std::atan2(dot(slant, {error.x, error.y, error.z}), error.w);
  };
  EXPECT_NEAR(period_of(world, 300, angle), 2 * pi / 5, 2e-3);
  EXPECT_NEAR(totals(world).kinetic_energy + 5 * angle() * angle(), 5, 0.1);
}

TEST_P(PoseDriveTest, TakesTheShortWayToAnyPoseWhenCriticallyDamped) {
  for (const float angle : {0.3F, 3.1F, 4.0F}) {
    World world = weightless_world();
    const Quat target = axis_angle(slant, angle);
    const BodyId globe = moved_by(world, add_globe(world, {.pose_drive = {target, 40, 8}}));
    run(world, 12);
    const double short_way = angle < pi ? angle : angle - 2 * pi;
    EXPECT_TRUE(is_close(world.angular_velocity(globe), slant * static_cast<float>(short_way * 20 * std::exp(-2.0)),
                         0.05 * std::abs(short_way)));
    run(world, 108);
    EXPECT_LT(angle_between(world.orientation(globe), target), 1e-4);
  }
}

TEST_P(PoseDriveTest, YieldsToATorqueByItsStiffnessUpToItsLimitInAnyDirection) {
  for (const float stiffness : {200.0F, 1e7F}) {
    for (const Vec3& direction : {x_axis, slant}) {
      World world = weightless_world();
      const JointId joint = add_globe(world, {.pose_drive = {{}, stiffness, stiffness / 10, 10}});
      const BodyId globe = moved_by(world, joint);
      const auto twist_for = [&](int steps, float torque) {
        for (int step = 0; step < steps; ++step) {
          world.apply_torque(globe, direction * torque);
          world.step(frame);
          ASSERT_LT(length(joint_reaction(world, joint).torque), 10.001);
        }
      };
      twist_for(120, 9.5F);
      EXPECT_LT(angle_between(world.orientation(globe), axis_angle(direction, 9.5F / stiffness)), 1e-4);
      twist_for(10, 12);
      const Vec3 spin = world.angular_velocity(globe);
      twist_for(12, 12);
      EXPECT_TRUE(is_close(world.angular_velocity(globe) - spin, direction * (2 / 0.4F * 0.2F), 0.01)) << stiffness;
    }
  }
}

TEST_P(PoseDriveTest, StopsAtTheConeAndSleepsThere) {
  World world = sleepy_world();
  const JointPoseDrive drive{axis_angle(z_axis, 1.5F), 50, 10};
  const JointId joint = add_globe(world, {.cone = 0.5F, .pose_drive = drive});
  for (int step = 0; step < 240; ++step) {
    set_joint_pose_drive(world, joint, drive);
    world.step(frame);
  }
  EXPECT_LT(angle_between(world.orientation(moved_by(world, joint)), axis_angle(z_axis, 0.5F)), within(1e-4, 2e-3));
  EXPECT_FALSE(world.is_awake(moved_by(world, joint)));
  set_joint_pose_drive(world, joint, {.stiffness = 50, .damping = 10});
  run(world, 180);
  EXPECT_LT(angle_between(world.orientation(moved_by(world, joint)), {}), 1e-3);
}

TEST_P(PoseDriveTest, PosesAFreePairAndKeepsItsMomenta) {
  World world = weightless_world();
  const BodyId first = add_part(world, Box{{0.3F, 0.1F, 0.2F}}, {-0.3, 0, 0}, 5);
  const BodyId second = add_part(world, Box{{0.3F, 0.15F, 0.1F}}, {0.3, 0, 0}, 2);
  world.set_pose(first, {-0.3, 0, 0}, axis_angle(x_axis, 1.0F));
  const Quat target = axis_angle(slant, 1.2F);
  add_joint(world, {.first = first, .second = second, .kind = BallJoint{.axis = slant, .pose_drive = {target, 20, 3}}});
  choose_solver(world, first);
  run(world, 180);
  EXPECT_LT(angle_between(inverse(world.orientation(first)) * world.orientation(second), target), 1e-3);
  EXPECT_TRUE(is_close(totals(world).momentum, {}, 1e-4));
  EXPECT_TRUE(is_close(totals(world).angular_momentum, {}, within(1e-4, 2e-2)));
}

}  // namespace
}  // namespace scree
