#include <limits>

#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::StartsWith;

class SceneJoints : public ScratchTest {
 protected:
  /// The links come first, before the bodies "ball", 1 and "bead[0]" that they name.
  static std::string scene_with(const std::string& links) {
    return "{" + links + R"(, "gravity": [0, 0, 0], "shapes": {"ball": {"type": "sphere", "radius": 0.5}},
      "bodies": [{"name": "ball", "shape": "ball"}, {"shape": "ball", "position": [2, 0, 0]}],
      "fill": [{"name": "bead", "count": 1, "shape": "ball", "region": {"min": [5, 0, 0], "max": [6, 1, 1]}}]})";
  }
  std::string joint_refusal(const std::string& keys) { return refusal(scene_with(R"("joints": [{)" + keys + "}]")); }
};

TEST_F(SceneJoints, VersionOneKeysAreRead) {
  const Scene scene = load_scene(version_1_scene);
  constexpr float open = std::numeric_limits<float>::infinity();
  ASSERT_EQ(scene.joints.size(), 6U);
  EXPECT_EQ(scene.joints[0].first, BodyId{});
  EXPECT_EQ(scene.names.bodies[scene.joints[0].second.index], "link[0]");
  const auto& hinge = std::get<HingeJoint>(scene.joints[0].kind);
  EXPECT_EQ(hinge.limits, (JointLimits{-1, open}));
  EXPECT_EQ(hinge.motor, (JointMotor{0.5F, 200}));
  EXPECT_EQ(hinge.spring, (JointSpring{50, 5, 0.25F}));
  EXPECT_EQ(std::get<BallJoint>(scene.joints[1].kind).cone, 0.5F);
  EXPECT_EQ(std::get<BallJoint>(scene.joints[1].kind).twist, (JointLimits{-0.25F, 0.25F}));
  EXPECT_TRUE(scene.joints[1].collide_connected);
  EXPECT_EQ(scene.joints[2].anchor, scene.bodies[scene.joints[2].second.index].position);
  EXPECT_EQ(scene.joints[3].second_anchor, (Position{22.1, 3.3, 0.3}));
  const auto& generic = std::get<GenericJoint>(scene.joints[4].kind);
  EXPECT_EQ(generic.linear[0].limits, (JointLimits{0, 0}));
  EXPECT_EQ(generic.linear[1].spring.stiffness, 1000);
  EXPECT_EQ(generic.angular[0].limits, JointLimits{});
  EXPECT_EQ(generic.angular[0].motor.velocity, 2);
  EXPECT_EQ(scene.joints[5].break_force, 500);
  EXPECT_EQ(scene.joints[5].break_torque, 1000);

  const SceneWorld made = make_world(scene);
  EXPECT_EQ(joint_count(made.world), 6U);
  EXPECT_FALSE(made.world.is_pair_enabled(made.bodies()[2], made.bodies()[3]));
}

TEST_F(SceneJoints, MotorTurnsTheSecondBodyRightHandedAboutTheAxis) {
  SceneWorld made = make_world(load(scene_with(R"("joints": [{"type": "hinge", "bodies": [null, 1], "anchor": [2, 0, 0],
    "axis": [0, 3, 0], "motor": {"velocity": 2, "max_force": 1e5}}])")));
  for (int step = 0; step < 10; ++step) made.world.step(1.0F / 60);
  EXPECT_NEAR(made.world.angular_velocity(made.bodies()[1]).y, 2, 1e-3);
}

TEST_F(SceneJoints, FramesServosCouplingsAndPoseDrivesAreRead) {
  SceneWorld made = make_world(load(scene_with(R"x("joints": [
    {"type": "slider", "bodies": [null, 1], "frames": [{"position": [1.5, 0, 0]}, {}],
     "coupling": {"leader": "pinion", "ratio": 0.25}},
    {"type": "hinge", "name": "pinion", "bodies": [null, 0], "anchor": [0, 0, 0], "axis": [0, 0, 1],
     "servo": {"target": 2, "max_force": 1e4, "max_speed": 3}},
    {"type": "ball", "bodies": [null, "bead[0]"], "frames": [{"position": [5.5, 0.5, 0.5]}, {}],
     "pose_drive": {"target": [0, 0.6, 0, 0.8], "stiffness": 5000, "damping": 1000}}])x")));
  EXPECT_FLOAT_EQ(joint_position(made.world, made.joints()[0]), 0.5);
  for (int step = 0; step < 120; ++step) made.world.step(1.0F / 60);
  EXPECT_NEAR(made.world.position(made.bodies()[1]).x, 2.5, 1e-4);
  EXPECT_NEAR(made.world.orientation(made.bodies()[2]).y, 0.6, 1e-3);
}

TEST_F(SceneJoints, BadBodiesAreNamed) {
  const auto between = [&](const std::string& bodies) {
    return joint_refusal(R"("type": "fixed", "bodies": )" + bodies);
  };
  EXPECT_EQ(between(R"([0, "bal"])"), R"(joints[0].bodies[1]: no body is named "bal"; did you mean "ball"?)");
  EXPECT_THAT(between("[3, 0]"), StartsWith("joints[0].bodies[0]: there is no body 3"));
  EXPECT_THAT(between(R"x([2, "bead[0]"])x"), StartsWith("joints[0].bodies: must be two different bodies"));
  EXPECT_EQ(between("[null, null]"), "joints[0].bodies: only one of the two may be null");
  EXPECT_THAT(between("[0]"), StartsWith("joints[0].bodies: must be two bodies"));
  EXPECT_THAT(refusal(scene_with(R"("disabled_pairs": [[0, 1], [0, null]])")), StartsWith("disabled_pairs[1][1]: "));
}

TEST_F(SceneJoints, BadSettingsAreNamedAsTheFileSpellsThem) {
  const auto place_of = [&](const std::string& keys) {
    const std::string message = joint_refusal(R"("bodies": [0, 1], "anchor": [1, 0, 0], "type": )" + keys);
    return message.substr(0, message.find(':'));
  };
  EXPECT_EQ(place_of(R"("hinge")"), "joints[0].axis");
  EXPECT_EQ(place_of(R"("hinge", "axis": [0, 0, 0])"), "joints[0].axis");
  EXPECT_EQ(place_of(R"("slider", "axis": [1, 0, 0], "limits": [1, 0])"), "joints[0].limits");
  EXPECT_EQ(place_of(R"("ball", "axis": [1, 0, 0], "limits": {"cone": 45})"), "joints[0].limits.cone");
  EXPECT_EQ(place_of(R"("ball", "motor": {})"), "joints[0].motor");
  EXPECT_EQ(place_of(R"("distance", "servo": {"target": 1})"), "joints[0].servo.max_force");
  EXPECT_EQ(place_of(R"("fixed", "pose_drive": {})"), "joints[0].pose_drive");
  EXPECT_EQ(place_of(R"("fixed", "frames": [{}, {}])"), "joints[0]");
  for (const std::string leader : {"0", "1", R"("crank")"})
    EXPECT_EQ(place_of(R"("hinge", "axis": [1, 0, 0], "coupling": {"leader": )" + leader + "}"),
              "joints[0].coupling.leader");
  EXPECT_EQ(place_of(R"("distance")"), "joints[0].anchors");
  EXPECT_EQ(place_of(R"("generic", "spring": {"about_y": {"damping": 1e30}})"), "joints[0].spring.about_y.damping");
}

}  // namespace
}  // namespace scree::tools
