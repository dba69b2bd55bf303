// Overlap is of two kinds. A soft contact is compressed by its load, and pushes back. But bodies can also be found
// deeper in each other than the solver left them: they were placed so, or the contact has just become stiffer. To push
// that out would be energy from nothing. So the contact law does not see it, and the bodies are moved apart after the
// last substep with their velocities unchanged.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>

#include "dynamics/solver/contacts/contact_law.hpp"

namespace scree::SCREE_ISA {

/// The share of a pair's size by which it may be moved apart in one step.
constexpr float most_removal = 0.05F;

/// How much overlap the contact law may see, beyond what its load has `earned`.
struct OverlapAllowance {
  Lanes rounding;
  Lanes harmless;  ///< it pushes with a few times a body's weight
  /// In a tall pile, moving one pair apart only presses the next pair together. So the contact law sees a little of
  /// the overlap, and its force lifts the pile slowly.
  Lanes little_force;
  Lanes size;
  const StepParameters& step;

  OverlapAllowance(const Lanes& earned, const Lanes& pair_size, const StepParameters& parameters)
      : rounding(Tolerances::slop(pair_size) * (1.0F / 64)), size(pair_size), step(parameters) {
    const float gravity = step.tolerances.gravity;
    // In a very short substep even this much would throw a body, and the speeds add up along a column.
    const Lanes gentle = step.tolerances.drop_speed(size) * (step.steady_substep / 32);
    const Lanes least = gravity > 0 ? clamp(gentle, rounding * (1.0F / 64), rounding) : rounding;
    harmless = clamp(8 * gravity * (step.steady_substep * step.steady_substep), least, Tolerances::slop(size) * 2.0F);
    little_force = max(earned * (1.0F / 32), gravity * step.substep * step.dt / 8);
  }

  [[nodiscard]] Lanes easing() const { return min(little_force, harmless); }
  /// The push speeds of a body's contacts add up, and would add to a rebound. So a moving body gets no easing.
  [[nodiscard]] Mask is_calm(const Lanes& speed) const {
    return abs(speed) <= step.tolerances.resting_speed(size) * 2.0F;
  }
};

/// The overlap at each point of a batch that the solver did not make.
template <std::size_t Points>
class StrayOverlap {
 public:
  /// Subtracts the stray overlap from the points' separations. `compression` is as in `Contact`, and speed() gives B's
  /// speed along the normal.
  template <class Speed>
  void set_aside(std::array<NormalPoint, Points>& points, const Lanes& compression, const Lanes& size,
                 const Speed& speed, const SolverContext& context) {
    depths_.fill(0.0F);
    if (context.step.split_impulse != nullptr) return;
    const float squared_substep = context.step.steady_substep * context.step.steady_substep;
    const Lanes earned = compression * squared_substep;
    const OverlapAllowance allowance(earned, size, context.step);
    const Lanes most_seen = earned + allowance.harmless;
    const Lanes least = least_separation(points);
    if (!SCREE_ISA::any(least < -most_seen)) [[likely]]
      return;
    const Lanes easing = select(allowance.is_calm(speed()), allowance.easing(), 0.0F);
    const std::array<Lanes, Points> compressions = compressions_of(points, earned, least);
    for (std::size_t i = 0; i < Points; ++i) {
      NormalPoint& point = points[i];
      const Lanes seen = select(point.separation < -most_seen, -(compressions[i] + easing), point.separation);
      depths_[i] = seen - point.separation;
      point.first_separation = point.separation = seen;
    }
    if (!context.has_stray_overlap.load(std::memory_order_relaxed))
      context.has_stray_overlap.store(true, std::memory_order_relaxed);
  }

  /// The same for bodies with locked axes. One of their points may barely be able to move out, and so has a huge
  /// effective mass. Its force is limited to that of the most loaded point. If no force can separate the pair, none is
  /// applied, since it would only squeeze the body out sideways.
  void set_aside_for_locks(std::array<NormalPoint, Points>& points, const Lanes& give, const Mask& is_locked,
                           const Mask& can_slide_out, const Lanes& free_response) {
    Lanes load = 0.0F;
    for (const NormalPoint& point : points) load = max(point.impulse, load);
    for (std::size_t i = 0; i < Points; ++i) {
      NormalPoint& point = points[i];
      const Mask can_lift = can_slide_out | (point.mass * free_response < 1.0F);  // or by turning, as a plank does
      const Lanes seen =
          select(is_locked & (depths_[i] > 0.0F),
                 select(can_lift, max(-load * give / point.mass, point.separation), 0.0F), point.separation);
      depths_[i] += seen - point.separation;
      point.first_separation = point.separation = seen;
    }
  }

  /// Gives some lanes of a point their true separation again.
  void give_back(std::size_t i, const Mask& lanes, NormalPoint& point) {
    point.first_separation = point.separation = select(lanes, point.separation - depths_[i], point.separation);
    depths_[i] = select(lanes, 0.0F, depths_[i]);
  }

  [[nodiscard]] Lanes deepest() const {
    Lanes deepest = depths_[0];
    for (std::size_t i = 1; i < Points; ++i) deepest = max(deepest, depths_[i]);
    return deepest;
  }

  [[nodiscard]] bool any() const { return SCREE_ISA::any(deepest() > 0.0F); }

  /// How much further to move a point out in this step, given how far it has `moved`. A negative result is how far it
  /// may be moved in. Under a load, moving it would only shuttle the lighter body between its neighbours, so a shallow
  /// overlap is then left to the small force that `set_aside` allows.
  [[nodiscard]] Lanes to_remove(std::size_t i, const Lanes& moved, const NormalPoint& point, const Lanes& load,
                                const Lanes& size, const BatchLinks& links, const SolverContext& context) const {
    const Lanes most_a_step = size * most_removal;
    const Mask is_light = load <= point.mass * (16 * context.step.tolerances.gravity * context.step.substep);
    const Mask is_removed = depths_[i] > select(is_light, 0.0F, most_a_step);
    return select(is_removed, min(depths_[i], most_a_step * pace_of(links, context)) - max(moved, 0.0F),
                  -max(point.first_separation + moved, 0.0F));
  }

 private:
  /// A link's joints pull it back in, which its contact then takes for a load. In a short part that would throw all
  /// that it is joined to. So a link is moved no faster in the parts than in a whole step.
  static Lanes pace_of(const BatchLinks& links, const SolverContext& context) {
    const Articulations& articulations = context.joint_list.articulations;
    if (articulations.all.empty()) return 1.0F;
    const Mask has_link = lanes_where([&](std::size_t lane) {
      return std::ranges::any_of(links.contacts[lane]->dynamic_sides(),
                                 [&](BodyIndex index) { return articulations.holds(index); });
    });
    return select(has_link, context.step.dt / context.step.longest_dt, 1.0F);
  }

  static Lanes least_separation(const std::array<NormalPoint, Points>& points) {
    Lanes least = points[0].separation;
    for (std::size_t i = 1; i < Points; ++i) least = min(points[i].separation, least);
    return least;
  }

  /// A contact remembers only its deepest compression. If every point were given that, a tilted contact would gain
  /// energy in each step. So the others keep their heights above the deepest, which also lets the contact resist a
  /// tilt. Stray overlap may be too uneven to leave them any, so each keeps at least most of what its load explains.
  static std::array<Lanes, Points> compressions_of(const std::array<NormalPoint, Points>& points, const Lanes& earned,
                                                   const Lanes& least) {
    if constexpr (Points == 1) return {earned};
    std::array<Lanes, Points> each;
    Lanes most = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      each[i] = max(points[i].impulse, 0.0F) * mass_of(points[i].mass);
      most = max(each[i], most);
    }
    for (std::size_t i = 0; i < Points; ++i) {
      const Lanes share = select(most > 0.0F, each[i] / most, 1.0F);
      each[i] = max(earned - (points[i].separation - least), earned * share * 0.9F);
    }
    return each;
  }

  std::array<Lanes, Points> depths_;
};

/// The displacements of a batch's bodies, with the masses by which a push is shared between them.
template <bool Fixed>
BatchBodies<Fixed> displacements_of(const SolverContext& context, const BatchLinks& links, const Freedom* freedom) {
  const BatchBodies<Fixed> velocities(context.solver.velocity, links);
  BatchBodies<Fixed> displacements(context.solver.displacement, links, freedom);
  displacements.a.inverse_mass = velocities.a.inverse_mass;
  displacements.b.inverse_mass = velocities.b.inverse_mass;
  return displacements;
}

/// The share of a push that keeps each body's rotation small enough for its Jacobians to hold. Where locks leave only a
/// short arm to lift a point with, the whole push would spin the body round.
template <bool Fixed>
Lanes share_within_turn(const SolverContext& context, const BatchLinks& links, const BatchBodies<Fixed>& before,
                        const BatchBodies<Fixed>& after) {
  constexpr float most_turn = 0.05F;
  const auto squared_turn = [&](const BodyIndices& bodies, const WideVec3& change) {
    return length_squared(scale(xyz(gather(context.solver.frames, &AngularFrame::roots, bodies)), change));
  };
  Lanes turn = squared_turn(links.b, after.b.angular - before.b.angular);
  if constexpr (!Fixed) turn = max(turn, squared_turn(links.a, after.a.angular - before.a.angular));
  return limit_scale(Lanes(most_turn), turn);
}

/// Moves the sides apart along the normal, without turning them.
template <bool Fixed>
void move_apart(BatchBodies<Fixed>& displacements, const WideVec3& normal, const Lanes& distance) {
  const auto [inverse_a, inverse_b] = displacements.inverse_masses(normal);
  displacements.push(normal * (max(distance, 0.0F) / (Fixed ? inverse_b : inverse_a + inverse_b)));
}

/// How far the split impulse moves a pair apart.
inline Lanes split_distance(const SplitImpulse& split, const Lanes& separation, const Lanes& size) {
  return (-separation - (split.slop ? Lanes(*split.slop) : Tolerances::slop(size) * 5.0F)) * split.percent;
}

/// Computes `Contact::compression`, after the last substep.
template <std::size_t Points>
Lanes compression_of(const std::array<NormalPoint, Points>& points, const SolverContext& context) {
  Lanes deepest = 0.0F;
  for (const NormalPoint& point : points) deepest = max(-point.separation, deepest);
  return deepest * (1 / (context.step.steady_substep * context.step.steady_substep));
}

/// The deepest overlap that the load on a contact causes.
template <std::size_t Points>
Lanes sag_of(const std::array<NormalPoint, Points>& points, const Lanes& give) {
  Lanes deepest = 0.0F;
  // The force predicts the sag of a load that is still sinking in, but overestimates it for an impact. An absent
  // point's quotient is NaN, for which min returns the other argument.
  for (const NormalPoint& point : points)
    deepest = max(min(point.impulse * give / point.mass, point.separation * -2.0F), deepest);
  return deepest;
}

/// Records each body's sag, which is the deepest of its contacts'.
template <bool Fixed>
void note_sag(const Lanes& sag, const BatchLinks& links, const SolverContext& context) {
  const PerLane<float> depths = sag.values();
  float* const sags = context.solver.sags.data();
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if constexpr (!Fixed) sags[links.a[lane]] = std::max(sags[links.a[lane]], depths[lane]);
    sags[links.b[lane]] = std::max(sags[links.b[lane]], depths[lane]);
  }
}

}  // namespace scree::SCREE_ISA
