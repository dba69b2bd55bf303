// Joints are judged from the bodies' poses, by the measures in the extension's appendix.
#include "gltf/fixtures.hpp"

namespace scree::tools {
namespace {

const std::array<Vec3, 3> units{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

std::string limit(const char* kind, const std::string& axes, float min, float max, const std::string& more = "") {
  return "{" +
         joined({json_string(kind + std::string("Axes")) + ": [" + axes + "]", R"("min": )" + number_text(min),
                 R"("max": )" + number_text(max), more}) +
         "}";
}

std::string all_but(std::size_t axis) { return number_text((axis + 1) % 3) + "," + number_text((axis + 2) % 3); }

const std::string pinned = limit("linear", "0, 1, 2", 0, 0);
const std::string unturning = limit("angular", "0, 1, 2", 0, 0);

class GltfJoints : public GltfTest {
 protected:
  /// A 2 kg ball with a moment of 0.5 kg·m², jointed to the world at the origin.
  struct Rig {
    std::vector<std::string> limits;
    std::string drives;
    Quat frame;  ///< the world's
    Quat turn;   ///< of the ball from that
    Vec3 offset;
    std::string motion;
    Vec3 gravity;
    Vec3 scale{1, 1, 1};  ///< of all of it
  };

  void build(const Rig& rig) {
    frame_ = rig.frame;
    open({.nodes = {node(R"("name": "pivot")", R"("joint": {"connectedNode": 1, "joint": 0})"),
                    node(joined({member("rotation", rig.turn), member("translation", rig.offset)}),
                         moving(joined({R"("mass": 2, "inertiaDiagonal": [0.5, 0.5, 0.5])", rig.motion}), collider(2))),
                    node(joined({R"("children": [0, 1])", member("rotation", rig.frame), member("scale", rig.scale)}))},
          .physics =
              R"("physicsJoints": [{"limits": [)" + joined(rig.limits) + R"(], "drives": [)" + rig.drives + "]}]"},
         rig.gravity);
  }

  Vec3 offset() { return rotate(inverse(frame_), vector_cast<float>(state(0).position)); }
  Quat turn() { return inverse(frame_) * state(0).orientation; }
  float tilt(std::size_t axis) {
    return std::asin(std::min(1.0F, length(rotate(turn(), units[axis]) - units[axis]) / 2)) * 2;
  }
  float twist(std::size_t axis) {
    const Quat q = turn();
    return 2 * std::atan(dot(Vec3{q.x, q.y, q.z}, units[axis]) / q.w);
  }

  /// In the joint's frame.
  void push(const Vec3& force, const Vec3& torque, int steps, float damping = 4) {
    world().set_damping(body(0), {damping, damping});
    for (int i = 0; i < steps; ++i) {
      world().apply_force(body(0), rotate(frame_, force));
      world().apply_torque(body(0), rotate(frame_, torque));
      run(1);
    }
  }

  template <class Kind>
  [[nodiscard]] bool is_one() const {
    return scene.joints.size() == 1 && std::holds_alternative<Kind>(scene.joints[0].kind);
  }

 private:
  Quat frame_;
};

TEST_F(GltfJoints, AHingeStopsAtTheFilesAnglesHoweverItStarts) {
  Dice dice;
  for (std::size_t trial = 0; trial < 9; ++trial) {
    const std::size_t axis = trial % 3;
    const Quat bend = trial < 6 ? Quat{} : axis_angle(units[(axis + 1) % 3] + units[(axis + 2) % 3], 0.4F);
    build({.limits = {pinned, limit("angular", all_but(axis), 0, 0), limit("angular", number_text(axis), -0.3F, 0.9F)},
           .frame = dice.rotation(),
           .turn = bend * axis_angle(units[axis], trial < 3 ? 0 : dice.between(-1, 1))});
    EXPECT_EQ(is_one<HingeJoint>(), trial < 6);
    push({3, 3, 3}, units[axis] * 2.0F + Vec3{1, 1, 1}, 90);
    EXPECT_NEAR(twist(axis), 0.9, 0.005) << trial;
    push({}, units[axis] * -3.0F, 90);
    EXPECT_NEAR(twist(axis), -0.3, 0.005) << trial;
    EXPECT_LT(tilt(axis), 0.005) << trial;
    EXPECT_TRUE(is_near(offset(), {}, 1e-3));
    expect_warnings({});
  }
}

TEST_F(GltfJoints, AFixedJointPullsItsFramesTogether) {
  build({.limits = {pinned, unturning}});
  EXPECT_TRUE(is_one<FixedJoint>());
  Dice dice;
  for (int trial = 0; trial < 5; ++trial) {
    build({.limits = {pinned, unturning},
           .frame = dice.rotation(),
           .turn = axis_angle(dice.vector(-1, 1), 1),
           .offset = dice.vector(-1, 1)});
    push({1, 1, 1}, {1, 1, 1}, 120);
    EXPECT_TRUE(is_near(offset(), {}, 1e-3));
    EXPECT_LT(tilt(0) + tilt(1), 0.005);
  }
}

TEST_F(GltfJoints, ASliderRunsAlongTheFirstFrame) {
  Dice dice;
  for (std::size_t trial = 0; trial < 6; ++trial) {
    const std::size_t axis = trial % 3;
    build({.limits = {unturning, limit("linear", all_but(axis), 0, 0), limit("linear", number_text(axis), -0.25, 1)},
           .frame = dice.rotation(),
           .turn = trial < 3 ? Quat{} : axis_angle(dice.vector(-1, 1), 0.5),
           .offset = units[axis] * 0.5F});
    push({10, 10, 10}, {1, 1, 1}, 90);
    EXPECT_TRUE(is_near(offset(), vector_cast<double>(units[axis]), 0.003)) << trial;
    push({-10, -10, -10}, {}, 120);
    EXPECT_TRUE(is_near(offset(), vector_cast<double>(units[axis]) * -0.25, 0.003)) << trial;
    expect_warnings({});
  }
}

TEST_F(GltfJoints, AConeIsRoundAndAboutTheFirstFrame) {
  Dice dice;
  for (std::size_t trial = 0; trial < 6; ++trial) {
    const std::size_t axis = trial % 3;
    const Vec3& across = units[(axis + 1) % 3];
    build({.limits = {pinned, limit("angular", all_but(axis), 0, 0.6F)},
           .frame = dice.rotation(),
           .turn = axis_angle(across, trial < 3 ? 0 : 0.4F)});
    EXPECT_EQ(is_one<BallJoint>(), trial < 3);
    for (const Vec3& towards : {across, -across - units[(axis + 2) % 3]}) {
      for (int step = 0; step < 120; ++step) push({}, cross(rotate(turn(), units[axis]), towards) * 3.0F, 1);
      EXPECT_NEAR(tilt(axis), 0.6, 0.01) << trial;
    }
    expect_warnings({});
  }
}

TEST_F(GltfJoints, AMirroredJointHasMirroredLimits) {
  const std::vector limits{limit("linear", "0", 0, 1), limit("linear", "1, 2", 0, 0), limit("angular", "0, 1", 0, 0),
                           limit("angular", "2", 0, 0.5)};
  build({.limits = limits, .scale = {-1, 1, 1}});
  push({-10, 0, 0}, {0, 0, -3}, 120);
  EXPECT_NEAR(offset().x, -1, 0.003);
  EXPECT_NEAR(twist(2), -0.5, 0.005);
}

TEST_F(GltfJoints, ALimitOverThreeAxesIsARope) {
  build({.limits = {limit("linear", "0, 1, 2", 0, 2)}, .offset = {0.5, 0, 0}});
  EXPECT_TRUE(is_one<DistanceJoint>());
  push({0, -12, 16}, {}, 400);
  EXPECT_TRUE(is_near(offset(), {0, -1.2, 1.6}, 0.005));
}

TEST_F(GltfJoints, ASoftLockIsASpring) {
  build({.limits = {limit("linear", "0, 1, 2", 0, 0, R"("stiffness": 100, "damping": 15)"),
                    limit("angular", "1", 0.25, 0.25, R"("stiffness": 10, "damping": 3)"),
                    limit("angular", "0, 2", 0, 0)}});
  push({10, -20, 0}, {0, 2, 0}, 240, 0);
  EXPECT_TRUE(is_near(offset(), {0.1, -0.2, 0}, 1e-3));
  EXPECT_NEAR(twist(1), 0.45, 2e-3);
  expect_warnings({});
}

TEST_F(GltfJoints, DrivesFollowTheirEquation) {
  const std::vector axle{pinned, limit("angular", "0, 1", 0, 0)};
  const auto spin = [](const std::string& keys) { return R"({"type": "angular", "axis": 2, )" + keys + "}"; };
  // I dω/dt = c (target - ω), where an acceleration drive's c is the damping times I.
  const double after_a_time_constant = 3 * (1 - std::exp(-1.0));
  build({.limits = axle, .drives = spin(R"("mode": "force", "velocityTarget": 3, "damping": 0.5)")});
  run(60);
  EXPECT_NEAR(state(0).angular_velocity.z, after_a_time_constant, 0.01);
  build({.limits = axle,
         .drives = spin(R"("mode": "acceleration", "velocityTarget": 3, "damping": 1, "maxForce": 3.4028235e38)"),
         .motion = R"("centerOfMass": [1, 0, 0])"});
  run(60);
  EXPECT_NEAR(state(0).angular_velocity.z, after_a_time_constant, 0.02);
  expect_warnings({});

  build({.limits = axle, .drives = spin(R"("mode": "force", "velocityTarget": -0.002, "damping": 1e9)")});
  run(300);
  EXPECT_NEAR(twist(2), -0.01, 1e-4);

  build({.limits = axle, .drives = spin(R"("mode": "force", "velocityTarget": 30, "damping": 1000, "maxForce": 2)")});
  run(60);
  EXPECT_NEAR(state(0).angular_velocity.z, 4, 0.01);
  expect_warnings({R"("pivot": a drive holds its velocity with up to maxForce)"});

  // At rest, k (target - x) + c × velocityTarget = m g.
  build({.limits = {unturning, limit("linear", "0, 2", 0, 0)},
         .drives = R"({"type": "linear", "mode": "force", "axis": 1, "positionTarget": 1, "velocityTarget": 0.5,
                       "stiffness": 100, "damping": 20})",
         .offset = {0, 0.3F, 0},
         .gravity = {0, -10, 0}});
  run(180);
  EXPECT_NEAR(offset().y, 0.9, 0.002);

  build({.limits = axle,
         .drives = spin(R"("mode": "force", "positionTarget": 1, "stiffness": 50, "damping": 8)"),
         .turn = axis_angle({0, 0, 1}, -0.5)});
  run(180);
  EXPECT_NEAR(twist(2), 1, 0.005);
}

TEST_F(GltfJoints, WhatIsApproximatedNamesTheNode) {
  const std::vector<std::pair<Rig, std::string>> cases{
      {{.limits = {limit("linear", "0", -1, 1, R"("stiffness": 5)")}}, "a soft limit with room"},
      {{.limits = {limit("linear", "0, 1", 0, 1)}}, "a round limit over several axes"},
      {{.limits = {limit("angular", "0, 1", 0, 1)}}, "a round limit over several axes"},
      {{.limits = {pinned, limit("angular", "0, 1", 0.5, 1)}}, "the min of a limit"},
      {{.limits = {pinned, limit("angular", "0", -1, 1)}, .turn = axis_angle({0, 1, 0}, 0.5)}, "its joint starts bent"},
      {{.drives = R"({"type": "linear", "mode": "force", "axis": 1, "stiffness": 9, "maxForce": 1})"},
       "a drive that acts as a spring"},
      {{.limits = {limit("linear", "0", 0, 0, R"("stifness": 5)")}},
       R"(the unknown key "stifness" is ignored; did you mean)"},
      {{.limits = {pinned}, .motion = R"("isKinematic": true)"}, "its joint is left out"}};
  for (const auto& [rig, cause] : cases) {
    build(rig);
    expect_warnings({R"(nodes[0] "pivot": )" + cause});
  }
}

TEST_F(GltfJoints, JointedBodiesCollideOnlyIfAsked) {
  for (const std::string flag : {"", R"(, "enableCollision": true)"}) {
    // The post is static, and the crate is two bodies.
    open({.nodes = {node(R"("children": [1])", collider(0)),
                    node("", R"("joint": {"connectedNode": 2, "joint": 0)" + flag + "}"),
                    node(R"("translation": [0, 1.5, 0], "children": [3])", moving("")),
                    node("", collider(2, R"("physicsMaterial": 0)"))},
          .physics = R"("physicsMaterials": [{}], "physicsJoints": [{"limits": [)" +
                     joined({unturning, limit("linear", "0, 2", 0, 0), limit("linear", "1", -2, 2)}) + "]}]"});
    run(120);
    EXPECT_NEAR(state(1).position.y, flag.empty() ? -2 : 1, 0.005);
  }
}

TEST_F(GltfJoints, AWheelThatSteersMakesWholeTurns) {
  build({.limits = {pinned, limit("angular", "0", 0, 0), limit("angular", "1", -0.5, 0.5)},
         .drives = R"({"type": "angular", "mode": "force", "axis": 2, "velocityTarget": 10, "damping": 100},
                      {"type": "angular", "mode": "force", "axis": 1, "positionTarget": 0.3, "stiffness": 1000, "damping": 50})"});
  run(180);
  const Vec3 axle{std::sin(0.3F), 0, std::cos(0.3F)};
  EXPECT_TRUE(is_near(rotate(turn(), units[2]), vector_cast<double>(axle), 0.01));
  EXPECT_NEAR(dot(state(0).angular_velocity, axle), 10, 0.1);
}

// With a damping of 1 a second, a drive's own damping is the mass that it acts on.
TEST_F(GltfJoints, AnAccelerationDriveActsOnAllThatItsAxisMoves) {
  const std::string hinge = joined({pinned, limit("angular", "0, 1", 0, 0)});
  const auto link = [](const Vec3& at, const std::string& children, const std::string& mass) {
    return node(joined({member("translation", at), children.empty() ? "" : R"("children": [)" + children + "]"}),
                moving(R"("inertiaDiagonal": [0.5, 0.5, 0.5], "mass": )" + mass, ""));
  };
  const auto pin = [](const Vec3& at, int other, int kind) {
    return node(member("translation", at),
                R"("joint": {"connectedNode": )" + number_text(other) + R"(, "joint": )" + number_text(kind) + "}");
  };
  const auto moment_with = [&](const std::string& limits, const std::vector<std::string>& more,
                               const std::string& roots = "3") {
    std::vector nodes{pin({}, 1, 0), link({}, "2", "1"), pin({0, -2, 0}, 3, 1)};
    nodes.insert(nodes.end(), more.begin(), more.end());
    // Turned, so that the axes have rounding errors.
    nodes.push_back(node(joined({member("rotation", Dice().rotation()), R"("children": [0, 1, )" + roots + "]"})));
    open({.nodes = nodes,
          .physics =
              R"("physicsJoints": [{"limits": [)" + hinge +
              R"(], "drives": [{"type": "angular", "mode": "acceleration", "axis": 2, "damping": 1}]}, {"limits": [)" +
              limits + "]}]"});
    return std::get<HingeJoint>(scene.joints.at(0).kind).spring.damping;
  };
  // A weight at a radius of 2 adds m r², and its own moment only if it must turn too. On a slide it stays behind.
  EXPECT_NEAR(moment_with(joined({pinned, unturning}), {link({0, -2, 0}, "", "3")}), 0.5 + 12 + 0.5, 1e-3);
  EXPECT_NEAR(moment_with(joined({pinned, unturning}), {link({0, -2, 0}, "", "1e5")}), 1 + 4e5, 40);
  EXPECT_NEAR(moment_with(hinge, {link({0, -2, 0}, "", "3")}), 0.5 + 12, 1e-3);
  EXPECT_NEAR(moment_with(joined({limit("linear", "1, 2", 0, 0), unturning}), {link({0, -2, 0}, "", "3")}), 1, 1e-3);
  // In a parallelogram the coupler does not turn, and the second crank turns as the first does.
  EXPECT_NEAR(moment_with(hinge,
                          {link({0, -2, 0}, "4", "3"), pin({4, 0, 0}, 6, 1), link({4, 0, 0}, "6", "1"),
                           node(member("translation", Vec3{0, -2, 0})), pin({4, 0, 0}, 5, 1)},
                          "3, 5, 7"),
              0.5 + 12 + 0.5, 1e-3);
}

}  // namespace
}  // namespace scree::tools
