#include "jolt_joints.hpp"

#include <Jolt/Jolt.h>
// Jolt's other headers need the one above first.
#include <Jolt/Physics/Collision/GroupFilter.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <algorithm>
#include <stdexcept>

#include "jolt_math.hpp"

namespace scree::tools::bench {
namespace {

/// A body's sub-group is its position in the scene.
class JointedPairs final : public JPH::GroupFilter {
 public:
  explicit JointedPairs(const Scene& scene) : partners_(scene.bodies.size()) {
    for (const JointDefinition& joint : scene.joints) {
      if (joint.collide_connected || joint.first == BodyId{} || joint.second == BodyId{}) continue;
      partners_[joint.first.index].push_back(joint.second.index);
      partners_[joint.second.index].push_back(joint.first.index);
    }
  }

  [[nodiscard]] bool CanCollide(const JPH::CollisionGroup& a, const JPH::CollisionGroup& b) const override {
    return std::ranges::count(partners_[a.GetSubGroupID()], b.GetSubGroupID()) == 0;
  }

 private:
  std::vector<std::vector<std::uint32_t>> partners_;
};

/// Jolt's limits lie within half a turn each way.
float within_half_turn(float angle) { return std::clamp(angle, -JPH::JPH_PI, JPH::JPH_PI); }

JPH::Constraint* make_constraint(const JointDefinition& joint, JPH::Body& first, JPH::Body& second) {
  const JPH::RVec3 anchor(to_jolt(joint.anchor));
  if (const auto* hinge = std::get_if<HingeJoint>(&joint.kind)) {
    JPH::HingeConstraintSettings settings;
    settings.mPoint1 = settings.mPoint2 = anchor;
    settings.mHingeAxis1 = settings.mHingeAxis2 = to_jolt(normalized(hinge->axis));
    settings.mNormalAxis1 = settings.mNormalAxis2 = settings.mHingeAxis1.GetNormalizedPerpendicular();
    settings.mLimitsMin = within_half_turn(hinge->limits.low);
    settings.mLimitsMax = within_half_turn(hinge->limits.high);
    return settings.Create(first, second);
  }
  const auto* ball = std::get_if<BallJoint>(&joint.kind);
  if (ball == nullptr) throw std::runtime_error("Jolt is set up only for ball joints and hinges");
  if (ball->cone == BallJoint{}.cone && ball->twist == JointLimits{}) {
    JPH::PointConstraintSettings settings;
    settings.mPoint1 = settings.mPoint2 = anchor;
    return settings.Create(first, second);
  }
  JPH::SwingTwistConstraintSettings settings;
  settings.mPosition1 = settings.mPosition2 = anchor;
  settings.mTwistAxis1 = settings.mTwistAxis2 = to_jolt(normalized(ball->axis));
  settings.mPlaneAxis1 = settings.mPlaneAxis2 = settings.mTwistAxis1.GetNormalizedPerpendicular();
  settings.mNormalHalfConeAngle = settings.mPlaneHalfConeAngle = ball->cone;
  settings.mTwistMinAngle = within_half_turn(ball->twist.low);
  settings.mTwistMaxAngle = within_half_turn(ball->twist.high);
  return settings.Create(first, second);
}

}  // namespace

void add_jolt_joints(JPH::PhysicsSystem& system, const Scene& scene, std::span<JPH::Body* const> bodies) {
  if (scene.joints.empty()) return;
  const JPH::RefConst<JPH::GroupFilter> filter = new JointedPairs(scene);
  for (std::uint32_t body = 0; body < bodies.size(); ++body) bodies[body]->SetCollisionGroup({filter, 0, body});
  const auto body_of = [&](BodyId body) -> JPH::Body& {
    return body == BodyId{} ? JPH::Body::sFixedToWorld : *bodies[body.index];
  };
  for (const JointDefinition& joint : scene.joints) {
    system.AddConstraint(make_constraint(joint, body_of(joint.first), body_of(joint.second)));
  }
}

}  // namespace scree::tools::bench
