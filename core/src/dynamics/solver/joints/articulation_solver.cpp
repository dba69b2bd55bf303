#include "dynamics/solver/joints/articulation_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace scree {
namespace {

/// An error below this share of its joint's size is left alone. Orientations are rounded to a tenth of it.
constexpr double tolerance = 1e-6;

bool is_left_out(const ArticulatedAxis& axis) { return axis.law.is_free() && !axis.is_pinned; }

}  // namespace

void ArticulationSolver::start_substep() {
  for (ArticulatedAxis& axis : axes_) {
    axis.last_impulse = std::exchange(axis.impulse, 0);
    axis.law.start(axis.position, substep_, axis.elasticity);
  }
  steer();
  find_stiffness();
  for (ArticulatedBody& body : bodies_) {
    body.outside = {};
    body.steady();
  }
  is_factored_ = is_settled_ = false;
}

void ArticulationSolver::steer() {
  if (context_.joints.controls.empty()) return;
  for (const ArticulatedJoint& joint : joints_) joint.steer(context_);
}

void ArticulationSolver::solve(bool is_external) {
  if (mesh_ != nullptr) return mesh_->solve(is_external);
  if (is_bouncing_ == is_external) {
    is_bouncing_ = !is_external;
    steady_for_bounce();
  }
  const bool has_changed = read_bodies();
  if (plan_.has_servos && is_external && !has_weighed_) weigh_servos();
  if (has_changed || !is_settled_) settle();
  for (ArticulatedBody& body : bodies_) body.write(context_.solver, is_external);
}

/// A bounce conserves energy only if the links respond with their true inertia, so geometric stiffness is off during
/// it.
void ArticulationSolver::steady_for_bounce() {
  for (ArticulatedBody& body : bodies_) {
    body.stiffness = {};
    if (!is_bouncing_) body.keep_gains();
  }
  if (!is_bouncing_) find_stiffness();
  for (ArticulatedBody& body : bodies_) body.steady();
  is_factored_ = is_settled_ = false;
}

void ArticulationSolver::advance(bool last) {
  if (mesh_ != nullptr) return mesh_->advance();
  if (read_bodies() || !is_settled_) settle();
  for (const Backstop& backstop : backstops_) backstop.engage(substep_);
  follow_arcs();
  for (const ArticulatedAxis& axis : axes_.subspan(backstops_.size())) {
    const double missed = axis.next_position - (axis.position + axis.speed() * substep_);
    if (!axis.law.is_free()) plan_.gap = std::max(plan_.gap, static_cast<float>(std::abs(missed) / axis.size));
  }
  for (ArticulatedJoint& joint : joints_) {
    joint.end_substep();
    joint.note_pull(substep_);
    if (last) joint.store_forces(context_);
  }
  for (const ArticulatedCoupling& coupling : couplings_) coupling.end_substep();
  count_work();
  count_contacts(std::exchange(has_advanced_, true) ? 1 : 1 - context_.step.late_share);
  if (take_back_runaway()) predict();
  // Closing a joint's gap may move a link past its backstop.
  for (int round = 0; round < 4 && close_gaps(); ++round) {
    measure();
    if (backstops_.empty()) break;
  }
  count_stretch();
  release_backstops();
  for (ArticulatedAxis& axis : axes_) axis.last_speed = axis.speed();
  for (ArticulatedBody& body : bodies_) {
    excess_ += body.advance(substep_, context_.solver);
    body.write(context_.solver, true);
  }
  for (ArticulatedJoint& joint : joints_) joint.place();
  for (ArticulatedCoupling& coupling : couplings_) coupling.place();
  for (const Backstop& backstop : backstops_) backstop.place();
  for (ArticulatedAxis& axis : axes_) {
    axis.curvature = 0;
    axis.arrival = axis.speed() - axis.last_speed;
  }
  if (!last) start_substep();
}

void ArticulationSolver::finish() {
  if (mesh_ != nullptr) return mesh_->finish();
  for (ArticulatedAxis& axis : axes_) {
    axis.last_impulse = std::exchange(axis.impulse, 0);
    axis.law.relax(axis.position, substep_, axis.last_impulse, axis.last_speed, axis.elasticity);
  }
  find_stiffness();
  for (ArticulatedBody& body : bodies_) body.steady();
  for (const ArticulatedJoint& joint : joints_) joint.accelerate_late(context_);
  is_factored_ = is_settled_ = false;
  for (ArticulatedBody& body : bodies_) body.last_outside = std::exchange(body.outside, {});
  read_bodies();
  settle();
  for (const ArticulatedJoint& joint : joints_) joint.store_advances(context_);
  count_work();
  count_contacts(context_.step.late_share);
  count_projection();
  audit_excess();
  take_back_runaway();
  if (is_free()) restore_momenta();
  remove_excess();
  note_waver();
  for (ArticulatedBody& body : bodies_) {
    body.write(context_.solver, true);
    body.store(context_.joint_list);
  }
  const double share = excess_ / static_cast<double>(std::ranges::count_if(joints_, &ArticulatedJoint::is_real));
  for (const ArticulatedCoupling& coupling : couplings_) coupling.end_substep();
  for (ArticulatedJoint& joint : joints_) {
    joint.end_substep();
    joint.store_reaction(share, context_);
  }
}

bool ArticulationSolver::read_bodies() {
  bool changed = false;
  for (ArticulatedBody& body : bodies_) {
    const Motion6 change = body.read(context_.solver);
    if (change.linear == Vec3d{} && change.angular == Vec3d{}) continue;
    changed = true;
    if (is_free()) momenta_ = momenta_ + momenta_of(body, change);
  }
  return changed;
}

void ArticulationSolver::find_stiffness() {
  // A body on one joint to the ground cannot turn without swinging its whole mass, so it has no fast mode.
  if (joints_.size() == 1 && !bodies_[0].moves()) return;
  for (ArticulatedBody& body : bodies_) body.stiffness = {};
  for (ArticulatedJoint& joint : joints_) joint.stiffen(substep_);
}

double ArticulationSolver::inverse_pivot(const ArticulatedAxis& axis, double pivot) {
  // Below this share of what it began as, a pivot is rounding, and the earlier axes already hold this one.
  constexpr double least_pivot = 1e-14;
  return axis.response > 0 && pivot > least_pivot * axis.response ? 1 / pivot : 0.0;
}

void ArticulationSolver::factor() {
  assemble([](const ArticulatedAxis& axis) { return !is_left_out(axis); },
           [](const ArticulatedBody& body, const Motion6& impulse) { return body.response(impulse); });
  matrix_.factor([&](std::size_t i, double pivot) {
    ArticulatedAxis& axis = axes_[i];
    if (is_left_out(axis)) return 0.0;
    axis.law.look_ahead(pivot);
    return inverse_pivot(axis, pivot + (axis.is_pinned ? axis.elasticity.compliance : axis.law.compliance()));
  });
  is_factored_ = true;
}

/// Finds the segment of its law that each axis is on, by principal pivoting. Changing all the wrong guesses at once is
/// fast but can cycle, and changing the first alone cannot (Júdice and Pires, 1994). Whatever is still wrong at the end
/// is taken up in the next pass.
void ArticulationSolver::settle() {
  constexpr int bold_rounds = 8;
  constexpr int most_rounds = 24;
  for (int round = 1;; ++round) {
    if (!is_factored_) {
      for (ArticulatedAxis& axis : axes_) {
        if (axis.law.is_free()) axis.add_impulse(axis.law.free_impulse() - axis.impulse);
      }
      factor();
    }
    for (std::size_t i = 0; i < axes_.size(); ++i)
      values_[i] = matrix_.diagonal[i] == 0 ? 0 : axes_[i].law.speed_at(axes_[i].impulse) - axes_[i].speed();
    static_cast<void>(matrix_.solve(values_));
    for (std::size_t i = 0; i < axes_.size(); ++i) axes_[i].add_impulse(values_[i]);
    if (round == most_rounds || !(follow_laws(round > bold_rounds) || raise_steadying())) break;
    is_factored_ = false;
  }
  if (!std::ranges::all_of(bodies_, &ArticulatedBody::is_valid)) restart();
  is_settled_ = true;
}

bool ArticulationSolver::follow_laws(bool only_one) {
  const double slack = tolerance / 16 / substep_;
  bool changed = false;
  for (ArticulatedAxis& axis : axes_) {
    if (axis.law.is_locked() || !axis.law.follow(axis.impulse, axis.speed(), slack * axis.size)) continue;
    if (only_one) return true;
    changed = true;
  }
  return changed;
}

/// Raises the geometric stiffness if the tension has jumped, as when a slack chain snaps taut. Returns whether it did.
bool ArticulationSolver::raise_steadying() {
  if (is_bouncing_) return false;
  bool risen = false;
  for (ArticulatedJoint& joint : joints_) risen = joint.note_pull(substep_) || risen;
  if (!risen) return false;
  find_stiffness();
  if (std::ranges::none_of(bodies_, &ArticulatedBody::is_unsteady)) return false;
  for (ArticulatedBody& body : bodies_) body.steady();
  return true;
}

void ArticulationSolver::predict() {
  for (ArticulatedBody& body : bodies_) body.predict(substep_);
  measure();
}

void ArticulationSolver::measure() {
  for (ArticulatedJoint& joint : joints_) joint.measure();
  for (const ArticulatedCoupling& coupling : couplings_) coupling.measure();
  for (const Backstop& backstop : backstops_) backstop.measure();
}

void ArticulationSolver::release_backstops() {
  for (const Backstop& backstop : backstops_) {
    backstop.release();
    const ArticulatedAxis& axis = backstop.axis();
    if (axis.impulse == 0) continue;
    backstop.report(context_);
    const ArticulatedBody& link = *axis.bodies[1];
    const Motion6 impulse = axis.jacobian[1] * axis.impulse;
    if (is_free()) momenta_ = momenta_ + momenta_of(link, {impulse.linear * link.inverse_mass, impulse.angular});
  }
}

/// Corrects the impulses for the curvature of the bodies' paths, by Newton's method with the matrix kept. Each
/// correction must be well below the last, and the first well below the motion itself. Where the substep is too long
/// for that they are cut short, which loses energy, and `close_gaps` does the rest.
void ArticulationSolver::follow_arcs() {
  constexpr int most_rounds = 8;
  constexpr double energy_tolerance = 1e-8;
  constexpr double contraction = 0.5;
  const double energy = kinetic_norm();
  const auto missed = [&](const ArticulatedAxis& axis) {
    return (axis.next_position - axis.position) / substep_ - axis.speed();
  };
  double first = 0;
  double last = std::sqrt(energy);
  predict();
  for (int round = 0; round < most_rounds; ++round) {
    for (std::size_t i = 0; i < axes_.size(); ++i) values_[i] = -missed(axes_[i]);
    const double size = std::sqrt(matrix_.solve(values_));
    if (round == 0) first = size;
    const bool converges = size <= contraction * last;
    if (round > 0 && !converges) return;
    const double share = converges ? 1 : contraction * last / size;
    for (ArticulatedAxis& axis : axes_) axis.curvature += missed(axis) * share;
    const bool matters = size * first > energy_tolerance * energy;
    for (std::size_t i = 0; matters && i < axes_.size(); ++i) axes_[i].add_impulse(values_[i] * share);
    if (follow_laws(false)) {
      is_factored_ = false;
      settle();
      first = last = std::sqrt(energy);
    } else if (matters) {
      last = size;
    } else {
      return;
    }
    predict();
    if (!converges) return;
  }
}

/// Takes out errors by moving the bodies, and leaves their velocities alone, so that it gives them no energy.
/// Returns whether there were any.
bool ArticulationSolver::close_gaps() {
  constexpr double most_turn = 0.2;
  bool any_error = false;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    ArticulatedAxis& axis = axes_[i];
    const double error = axis.law.error_at(axis.next_position);
    values_[i] = std::clamp(error, -axis.elasticity.range, axis.elasticity.range) - error;
    // Stretch that the solved speed does not account for would give a spring energy, so it is removed.
    const bool is_sprung = error == 0 && !axis.law.is_held() && !axis.law.is_free();
    if (is_sprung) values_[i] = axis.position + axis.speed() * substep_ - axis.next_position;
    if (!(std::abs(values_[i]) > tolerance * axis.size)) continue;
    any_error = true;
    if (is_sprung) continue;
    axis.is_pinned = !axis.law.is_held();
    is_factored_ = is_factored_ && !axis.is_pinned;
  }
  if (!any_error) return false;
  if (!is_factored_) factor();
  static_cast<void>(matrix_.solve(values_));
  for (ArticulatedAxis& axis : axes_) axis.is_pinned = false;
  for (ArticulatedBody& body : bodies_) body.scratch = {};
  gather_impulses();
  double turn = most_turn;
  for (ArticulatedBody& body : bodies_) {
    if (body.moves()) turn = std::max(turn, length(body.scaled(body.scratch.angular)));
  }
  for (ArticulatedBody& body : bodies_) body.displace(body.scratch * (most_turn / turn), context_.solver);
  return true;
}

/// Adds the impulses in `values_` to those in the bodies' `scratch`, and leaves there the velocities that they give.
void ArticulationSolver::gather_impulses() {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    axes_[i].for_each_end([&](ArticulatedBody& body, const Motion6& jacobian, std::uint32_t) {
      body.scratch = body.scratch + jacobian * values_[i];
    });
  }
  for (ArticulatedBody& body : bodies_) body.scratch = body.moves() ? body.response(body.scratch) : Motion6{};
}

}  // namespace scree
