#pragma once

#include <span>

#include "dynamics/solver/joints/articulated_joint.hpp"

namespace scree {

/// A coupling's equation: the follower's axis less `ratio` times the leader's. It acts through those two axes, so each
/// joint's first body takes the reaction, and momentum is kept wherever the joints are mounted.
class ArticulatedCoupling {
 public:
  /// Makes `axis` too. The joints must have been placed.
  ArticulatedCoupling(const ArticulationCoupling& plan, std::span<ArticulatedJoint> joints, ArticulatedAxis& axis,
                      const SolverContext& context);

  /// As for an `ArticulatedJoint`, and after those of its joints.
  void place();
  void measure() const { axis_.next_position = error(&ArticulatedAxis::next_position); }
  void end_substep() const;

  [[nodiscard]] ArticulatedAxis& axis() const { return axis_; }
  [[nodiscard]] const std::array<ArticulatedJoint*, 2>& joints() const { return joints_; }

 private:
  [[nodiscard]] double error(double ArticulatedAxis::*position) const {
    return follower_.*position - coupling_.ratio * leader_.*position - coupling_.offset;
  }

  std::array<ArticulatedJoint*, 2> joints_;  ///< the follower and the leader
  const Coupling& coupling_;
  const ArticulatedAxis& follower_;
  const ArticulatedAxis& leader_;
  ArticulatedAxis& axis_;
  AxisEnds leader_ends_;
};

}  // namespace scree
