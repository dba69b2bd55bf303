// Finds what each servo of an articulation has to stop, so that it can brake in time.
//
// With the servos' axes held, the diagonal of (J M⁻¹ Jᵀ)⁻¹ is the inertia that each one moves, and the impulses that
// cancel gravity and the applied forces are its load. This covers loops and gear trains as it does trees.
#include <algorithm>

#include "dynamics/solver/joints/articulation_solver.hpp"

namespace scree {

/// A link that carries a loose body is taken to have its mass too, and one that a free articulation stands on to have
/// that of the whole. The contacts' forces say only whether this is so: they rise as a servo brakes, and to follow them
/// would make it chatter. Each body's `scratch` gets the shares of its linear and angular response that are left, in
/// `angular`, and its free acceleration over a substep, in `linear`.
void ArticulationSolver::add_carried_masses() {
  constexpr double least_share_of_weight = 0.25;
  const JointList& list = context_.joint_list;
  const double fall = length(context_.step.gravity) * substep_;
  double whole_mass = 0;
  for (const ArticulatedBody& body : bodies_) whole_mass += is_free() ? 1 / body.inverse_mass : 0;
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    ArticulatedBody& body = bodies_[i];
    if (!body.moves()) continue;
    const ArticulationMember& member = plan_.members.of(list.articulations.members)[i];
    const LinkContacts& contacts = list.articulations.contacts_of(list.sources[member.jointed_body].index);
    const double pushed = length(body.outside.linear - body.external_impulse.linear) / least_share_of_weight;
    // These are multiples of the link's own mass.
    const auto borne = [&](double mass) {
      return pushed >= mass * body.inverse_mass * fall ? mass * body.inverse_mass : pushed / fall;
    };
    const double carried = borne(contacts.heaviest);
    const double footing = contacts.is_on_ground ? borne(whole_mass) : 0;
    const double share = 1 / (1 + carried + footing);
    body.scratch = {body.external_impulse.linear * ((1 + carried) * share), {share, 1 / (1 + carried), 0}};
  }
}

void ArticulationSolver::weigh_servos() {
  using Weighing = ArticulatedAxis::Weighing;
  add_carried_masses();
  assemble([](const ArticulatedAxis& axis) { return axis.weighing != Weighing::Free; },
           [](const ArticulatedBody& body, const Motion6& impulse) {
             const Motion6 own = body.response(impulse);
             return Motion6{own.linear * body.scratch.angular.x, own.angular * body.scratch.angular.y};
           });
  const auto compliance_of = [](const ArticulatedAxis& axis) {
    return axis.weighing == Weighing::Yielding ? axis.response : axis.elasticity.compliance;
  };
  matrix_.factor([&](std::size_t i, double pivot) { return inverse_pivot(axes_[i], pivot + compliance_of(axes_[i])); });

  for (std::size_t i = 0; i < axes_.size(); ++i) {
    values_[i] = 0;
    axes_[i].for_each_end([&](const ArticulatedBody& body, const Motion6& jacobian, std::uint32_t) {
      if (body.moves())
        values_[i] += dot(jacobian, {body.scratch.linear, body.external_impulse.angular * body.scratch.angular.y});
    });
  }
  static_cast<void>(matrix_.solve(values_));
  for (std::size_t i = 0; i < axes_.size(); ++i) axes_[i].burden.force = values_[i] / substep_;
  matrix_.invert(values_);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    // This takes the axis's own compliance out again.
    const double scale = 1 / std::max(1 - compliance_of(axes_[i]) * matrix_.diagonal[i], 1e-12);
    axes_[i].burden = {std::max(matrix_.diagonal[i], 0.0) * scale, axes_[i].burden.force * scale};
  }
  steer();
  has_weighed_ = true;
  is_factored_ = is_settled_ = false;
}

}  // namespace scree
