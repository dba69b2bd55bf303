#include "dynamics/solver/joints/articulated_coupling.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

namespace scree {
namespace {

constexpr Drive coupled_drive{.low = 0, .high = 0};

}  // namespace

ArticulatedCoupling::ArticulatedCoupling(const ArticulationCoupling& plan, std::span<ArticulatedJoint> joints,
                                         ArticulatedAxis& axis, const SolverContext& context)
    : joints_{&joints[plan.joints[0]], &joints[plan.joints[1]]},
      coupling_(context.joints.controls[joints_[0]->index()].coupling),
      follower_(joints_[0]->axis_of(coupling_.drive)),
      leader_(joints_[1]->axis_of(coupling_.leader_drive)),
      axis_(*std::construct_at(&axis, AxisLaw(coupled_drive, 0))) {
  axis.more = &leader_ends_;
  axis.size = follower_.size + std::abs(coupling_.ratio) * leader_.size;
  place();
  // It yields too little to measure, but enough that motors or limits on both of its joints are not redundant.
  axis.elasticity.compliance = 1e-11 * axis.response;
}

void ArticulatedCoupling::place() {
  static_cast<AxisEnds&>(axis_) = follower_;
  leader_ends_ = leader_;
  for (std::size_t side = 0; side < 2; ++side) {
    Motion6& jacobian = leader_ends_.jacobian[side] = leader_.jacobian[side] * -coupling_.ratio;
    for (std::size_t own = 0; own < 2; ++own) {
      if (axis_.pieces[own] == leader_.pieces[side])
        axis_.jacobian[own] = axis_.jacobian[own] + std::exchange(jacobian, {});
    }
  }
  axis_.position = axis_.next_position = error(&ArticulatedAxis::position);
  axis_.response = 0;
  axis_.for_each_end([&](const ArticulatedBody& body, const Motion6& jacobian, std::uint32_t) {
    if (body.moves()) axis_.response += dot(body.response(jacobian), jacobian);
  });
}

void ArticulatedCoupling::end_substep() const {
  joints_[0]->add_to_reaction(follower_, axis_.impulse);
  joints_[1]->add_to_reaction(leader_, -coupling_.ratio * axis_.impulse);
}

}  // namespace scree
