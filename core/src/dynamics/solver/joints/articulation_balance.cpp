// Tracks and removes the energy and momentum that numerical error adds to an articulation.
//
// The energy error stays near zero while the substep resolves the motion, and is then left alone. But a chain that
// cracks like a whip is too fast for any substep, and the errors would add up. The excess is removed by impulses that
// conserve both momenta: a projection method (Hairer, Lubich and Wanner, "Geometric Numerical Integration", IV.4).
#include <algorithm>
#include <cmath>

#include "dynamics/solver/joints/articulation_solver.hpp"

namespace scree {

/// The angular momentum is about where the first body began the step.
Motion6 ArticulationSolver::momenta_of(const ArticulatedBody& body, const Motion6& velocity) const {
  const Vec3d momentum = velocity.linear / body.inverse_mass;
  const Vec3d place = body.place_from(bodies_[0]);
  return {momentum, cross(place, momentum) + body.unscaled(velocity.angular)};
}

void ArticulationSolver::note_momenta() {
  momenta_ = {};
  if (!is_free()) return;
  for (const ArticulatedBody& body : bodies_) momenta_ = momenta_ + momenta_of(body, body.velocity);
}

/// Leaves in each body's `scratch` its velocity in the rigid motion that has these momenta.
void ArticulationSolver::set_rigid_motion(const Motion6& momenta) {
  const auto place_of = [&](const ArticulatedBody& body) { return body.place_from(bodies_[0]); };
  double mass = 0;
  Vec3d centre;
  for (const ArticulatedBody& body : bodies_) {
    mass += 1 / body.inverse_mass;
    centre += place_of(body) / body.inverse_mass;
  }
  centre = centre / mass;
  Matrix3d inertia;
  for (const ArticulatedBody& body : bodies_) {
    for (const Vec3d& crossed : crossed_with_axes(place_of(body) - centre))
      add_outer(inertia, crossed, 1 / body.inverse_mass);
    for (const Vec3d& axis : body.inertia_axes()) add_outer(inertia, axis, 1);
  }
  const Vec3d spin = solve_padded(inertia, momenta.angular - cross(centre, momenta.linear));
  for (ArticulatedBody& body : bodies_)
    body.scratch = {momenta.linear / mass + cross(spin, place_of(body) - centre), body.unscaled(spin)};
}

/// Steadying a link and closing a gap both disturb the momenta a little. A rigid motion puts them right and strains no
/// joint. Its turn is cut short where it would be a fast spin about the long axis of a slender whole.
void ArticulationSolver::restore_momenta() {
  constexpr double most_share = 0.25;
  Motion6 missing = momenta_;
  double mass = 0;
  for (const ArticulatedBody& body : bodies_) {
    missing = missing - momenta_of(body, body.velocity);
    mass += 1 / body.inverse_mass;
  }
  set_rigid_motion(missing);
  const Motion6 drift{missing.linear / mass, {}};
  double norm = 0;
  for (const ArticulatedBody& body : bodies_) norm += body.product(body.scratch - drift, body.scratch - drift);
  const double share = norm > 0 ? std::min(std::sqrt(most_share * kinetic_norm() / norm), 1.0) : 0;
  for (ArticulatedBody& body : bodies_) {
    const Motion6 change = drift + (body.scratch - drift) * share;
    excess_ += body.product(change, body.velocity + change * 0.5);
    body.velocity = body.velocity + change;
  }
}

/// Twice the kinetic energy. If nothing is fixed, that of the common drift is left out.
double ArticulationSolver::kinetic_norm() const {
  double mass = 0;
  Vec3d momentum;
  for (const ArticulatedBody& body : bodies_) {
    if (!body.moves()) continue;
    mass += 1 / body.inverse_mass;
    momentum += body.velocity.linear / body.inverse_mass;
  }
  const Vec3d drift = is_free() ? momentum / mass : Vec3d{};
  double sum = 0;
  for (const ArticulatedBody& body : bodies_) {
    if (body.moves())
      sum += length_squared(body.velocity.linear - drift) / body.inverse_mass + length_squared(body.velocity.angular);
  }
  return sum;
}

/// Adds the solver's spurious work to the excess. An impulse does work at the mean of the speeds before and after it.
/// The part due to the curvature of the bodies' paths is spurious, and so is any net positive work by passive axes.
void ArticulationSolver::count_work() {
  double passive_work = 0;
  for (const ArticulatedAxis& axis : axes_) {
    if (axis.impulse == 0) continue;
    excess_ += axis.impulse * (axis.arrival - axis.curvature) / 2;
    if (axis.law.is_passive()) passive_work += axis.impulse * (axis.last_speed + axis.speed()) / 2;
  }
  excess_ += std::max(passive_work, 0.0);
  for (const ArticulatedBody& body : bodies_) excess_ += body.steadying_work();
}

/// Counts as error the energy of any spring stretch beyond what the solved speed accounts for.
void ArticulationSolver::count_stretch() {
  for (const ArticulatedAxis& axis : axes_) {
    if (axis.law.is_held() || axis.law.is_free()) continue;
    excess_ += axis.law.energy_at(axis.next_position) - axis.law.energy_at(axis.position + axis.speed() * substep_);
  }
}

/// A contact on a light link can bear a far heavier load than it was tuned for, and spring back with more than it took.
/// Where the contacts can have no energy to give, their work is therefore counted too. `substeps` is how many
/// substeps of gravity and forces have acted beside them.
void ArticulationSolver::count_contacts(double substeps) {
  if (plan_.touches != Articulation::Passive || context_.step.field != nullptr || context_.step.boundary != nullptr)
    return;
  for (const ArticulatedBody& body : bodies_)
    excess_ += body.product(body.outside - body.external_impulse * substeps, body.mean_velocity());
}

/// Between steps the velocities are projected onto the joints, and are not the means over a substep. So the work that
/// forces do in the next substep differs from the fall in their potential energy. This counts the difference as error.
void ArticulationSolver::count_projection() {
  for (std::size_t i = 0; i < axes_.size(); ++i) values_[i] = -axes_[i].arrival;
  static_cast<void>(matrix_.solve(values_));
  for (ArticulatedBody& body : bodies_) body.scratch = {};
  gather_impulses();
  double work = 0;
  for (const ArticulatedBody& body : bodies_) work += body.product(body.last_outside + body.outside, body.scratch);
  for (const ArticulatedAxis& axis : axes_) {
    double speed = axis.arrival;
    axis.for_each_end([&](const ArticulatedBody& body, const Motion6& jacobian, std::uint32_t) {
      speed += dot(jacobian, body.scratch);
    });
    work += axis.last_impulse * speed;
  }
  // An external impulse applied after moving is in `outside` twice, and one that is split evenly makes no difference.
  const double late = context_.step.late_share;
  excess_ += work * (0.5 - late) / (1 + late);
}

/// Whether it touches something, and nothing but gravity and steady forces can do work on it.
bool ArticulationSolver::is_unpowered() const {
  const auto is_powered = [](const ArticulatedBody& body) {
    return body.moves() ? body.external_impulse.angular != Vec3d{} : dot(body.velocity, body.velocity) > 0;
  };
  return plan_.touches == Articulation::Passive && context_.step.field == nullptr &&
         context_.step.boundary == nullptr && std::ranges::none_of(bodies_, is_powered) &&
         std::ranges::none_of(axes_, [](const ArticulatedAxis& axis) { return axis.law.is_driven(); });
}

/// The kinetic and potential energy, with the velocities taken half a substep on, where they belong to the positions.
double ArticulationSolver::total_energy() const {
  const double lag = 0.5 - context_.step.late_share;
  double sum = 0;
  for (const ArticulatedBody& body : bodies_) {
    sum += body.product(body.velocity, body.velocity * 0.5 + body.external_impulse * lag) -
           body.product(body.external_impulse, {body.pose.shift / substep_, {}});
  }
  for (const ArticulatedAxis& axis : axes_) sum += axis.law.energy_at(axis.position - axis.speed() * (lag * substep_));
  return sum;
}

/// The counts above take each impulse by itself, and miss what a contact and a spring do to each other. Where nothing
/// can supply energy, the total is therefore measured too.
void ArticulationSolver::audit_excess() {
  if (is_unpowered()) excess_ = std::max(excess_, total_energy() - budget_);
}

/// A spring's energy wavers by half a substep's work, and a change of level would make that lasting. So where levels
/// may change, a large waver asks for a shorter substep.
void ArticulationSolver::note_waver() {
  constexpr double most_share = 0.015;
  if (plan_.touches == 0 && context_.step.dt == context_.step.longest_dt) return;
  const double lag = (0.5 - context_.step.late_share) * substep_;
  double energy = 0;
  double waver = 0;
  for (const ArticulatedAxis& axis : axes_) {
    const double stored = axis.law.energy_at(axis.position);
    energy += stored;
    if (stored > 0) waver += axis.law.energy_at(axis.position - axis.speed() * lag) - stored;
  }
  if (waver == 0) return;
  // A vibration is let be if it has less energy than a fall through one step.
  const Motion6 fall{vector_cast<double>(context_.step.gravity * context_.step.longest_dt), {}};
  for (const ArticulatedBody& body : bodies_)
    energy += (body.product(body.velocity, body.velocity) + body.product(fall, fall)) / 2;
  const auto excess = static_cast<float>(waver / (most_share * energy));
  plan_.gap = std::max(plan_.gap, context_.step.accuracy * excess * excess);
}

/// Where the substep is far too long, an error can feed on itself and overflow before the island can be refined. So if
/// the method has multiplied the energy, the bodies go back to their first velocities. Returns whether they did.
bool ArticulationSolver::take_back_runaway() {
  if (excess_ <= first_norm_) return false;
  const auto is_slow = [&](const ArticulatedBody& body) {
    return !body.moves() || length_squared(body.scaled(body.velocity.angular)) * substep_ * substep_ <= 1;
  };
  if (std::ranges::all_of(bodies_, is_slow) || 8 * excess_ < kinetic_norm()) return false;
  restart();
  return true;
}

void ArticulationSolver::restart() {
  for (ArticulatedBody& body : bodies_) body.restart();
  for (ArticulatedJoint& joint : joints_) joint.forget_pull();
  for (ArticulatedAxis& axis : axes_) axis.impulse = axis.curvature = 0;
  note_momenta();
  excess_ = 0;
  plan_.gap = 1;
  is_factored_ = false;
}

double ArticulationSolver::weight() const {
  double sum = 0;
  for (const ArticulatedBody& body : bodies_)
    sum += body.moves() ? length(body.external_impulse.linear) / (substep_ * body.inverse_mass) : 0;
  return sum;
}

/// The energy that it may take in this step or part to be lifted out of stray overlap, as a rope that starts a little
/// inside its pulley is.
double ArticulationSolver::energy_of_lift() const {
  if (backstops_.empty()) return 0;
  const double stray = std::ranges::max_element(backstops_, {}, &Backstop::stray_overlap)->stray_overlap();
  return stray > 0 ? weight() * stray * context_.step.dt / context_.step.longest_dt : 0;
}

/// What the articulation loses as it sinks into the ground until it is refined. It gets that back when its contacts are
/// stiffened, and must not be braked for it.
double ArticulationSolver::energy_of_sag() const {
  if (backstops_.empty()) return 0;
  const StepParameters& step = context_.step;
  const double thickness = std::ranges::min_element(backstops_, {}, &Backstop::link_thickness)->link_thickness();
  // With more than a step's fall to its credit, it would be let bounce.
  return weight() *
         std::min<double>(2 * step.accuracy * thickness, step.tolerances.gravity * step.longest_dt * step.longest_dt);
}

/// The excess is taken first from the swinging of links against each other, where it arose, and only then from all
/// the motion that is not rigid.
void ArticulationSolver::remove_excess() {
  constexpr double most_gain = 0.0025;
  constexpr double most_credit = 0.01;
  constexpr int link_rounds = 4;
  constexpr double most_link_drag = 1000;
  double energy = kinetic_norm() / 2;
  for (int round = 0; round <= link_rounds && excess_ > most_gain * energy; ++round) {
    if (round < link_rounds) {
      for (ArticulatedBody& body : bodies_) body.scratch = {};
      for (const ArticulatedJoint& joint : joints_) joint.add_drag();
    } else {
      for (ArticulatedBody& body : bodies_) body.scratch = {};
      if (is_free()) set_rigid_motion(momenta_);
      for (ArticulatedBody& body : bodies_) {
        const Motion6 inner = body.velocity - body.scratch;
        if (body.moves()) body.scratch = {inner.linear / body.inverse_mass, inner.angular};
      }
    }
    const double taken = take_energy(excess_ - most_gain * energy / 2, round < link_rounds ? most_link_drag : 1);
    excess_ -= taken;
    energy -= taken;
    if (is_free()) restore_momenta();
  }
  // What could not be taken back asks for a shorter step.
  const double least_spin = 0.05 / context_.step.longest_dt;
  const auto is_moving = [&](const ArticulatedBody& body) {
    return body.moves() && length(body.scaled(body.velocity.angular)) > least_spin;
  };
  if (excess_ > energy / 16 && std::ranges::any_of(bodies_, is_moving))
    plan_.gap = std::max(plan_.gap, 2 * context_.step.accuracy);
  // The ground can have thrown it as a whole, which the joints cannot take back.
  if (excess_ > energy / 16 && is_free() && !backstops_.empty() && is_unpowered()) {
    for (ArticulatedBody& body : bodies_)
      body.scratch = {body.velocity.linear / body.inverse_mass, body.velocity.angular};
    excess_ -= take_energy(excess_, 1);
  }
  excess_ = std::min(std::max(excess_, -most_credit * energy - energy_of_sag()), energy);
}

/// Applies the opposite of the impulses in the bodies' `scratch`, with the joints held, scaled to remove the `wanted`
/// energy or as much as possible. Returns the energy removed. The scale is at most `most_times`, since where the joints
/// allow no such motion, only rounding error is left of it.
double ArticulationSolver::take_energy(double wanted, double most_times) {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    values_[i] = 0;
    axes_[i].for_each_end([&](const ArticulatedBody& body, const Motion6& jacobian, std::uint32_t) {
      if (body.moves()) values_[i] -= dot(jacobian, body.response(body.scratch));
    });
  }
  static_cast<void>(matrix_.solve(values_));
  gather_impulses();
  // Taking s times these velocities away takes s × slope − s² × bend / 2 of the energy.
  double slope = 0;
  double bend = 0;
  double lag = 0;
  for (const ArticulatedBody& body : bodies_) {
    slope += body.product(body.scratch, body.velocity);
    lag += body.product(body.scratch, body.last_change);
    bend += body.product(body.scratch, body.scratch);
  }
  // The velocities lag the positions. Damping a fast mode that has already reversed would amplify it.
  slope += std::min(lag * (0.5 - context_.step.late_share), 0.0);
  if (!(slope > 0 && bend > 0)) return 0;
  const double s = std::min((slope - std::sqrt(std::max(slope * slope - 2 * bend * wanted, 0.0))) / bend, most_times);
  for (ArticulatedBody& body : bodies_) body.velocity = body.velocity - body.scratch * s;
  return s * (slope - s * bend / 2);
}

}  // namespace scree
