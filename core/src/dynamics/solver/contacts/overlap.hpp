// Overlap is of two kinds. A soft contact is compressed by its load, and pushes back. But bodies can also be found
// deeper in each other than the solver left them: they were placed so, or the contact has just become stiffer. To push
// that out would be energy from nothing. So the contact law does not see it, and the bodies are moved apart after the
// last substep with their velocities unchanged.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "dynamics/solver/contacts/contact_law.hpp"

namespace scree::SCREE_ISA {

/// The overlap at each point of a row that the solver did not make.
template <std::size_t Points>
class StrayOverlap {
 public:
  /// Takes it out of the points' separations. `compression` is as in `Contact`, and speed() gives B's along the normal.
  template <class Speed>
  void set_aside(std::array<NormalPoint, Points>& points, const Lanes& compression, const Lanes& size,
                 const Speed& speed, const SolverContext& context) {
    depths_.fill(0.0F);
    if (context.step.split_impulse != nullptr) return;
    const float squared_substep = context.step.steady_substep * context.step.steady_substep;
    const Lanes earned = compression * squared_substep;
    // The least is for rounding, and the usual pushes with a few times a body's weight.
    const Lanes slop = Tolerances::slop(size);
    const Lanes harmless =
        clamp(8 * context.step.tolerances.gravity * squared_substep, slop * (1.0F / 64), slop * 2.0F);
    // In a tall pile, moving one pair apart only presses the next together. Forces must lift it, and this lets them,
    // slowly.
    const StepParameters& step = context.step;
    const Lanes little_force = max(earned * (1.0F / 32), step.tolerances.gravity * step.substep * step.dt / 8);
    for (std::size_t i = 0; i < Points; ++i) {
      NormalPoint& point = points[i];
      const Mask is_stray = point.separation < -(earned + harmless);
      if (!SCREE_ISA::any(is_stray)) [[likely]]
        continue;
      // The speeds of its contacts add up, and would add to a rebound too. So a body that is moving gets none.
      const Mask is_calm = abs(speed()) <= step.tolerances.resting_speed(size) * 2.0F;
      const Lanes easing = select(is_calm, min(little_force, harmless), 0.0F);
      const Lanes seen = select(is_stray, -(earned + easing), point.separation);
      depths_[i] = seen - point.separation;
      point.first_separation = point.separation = seen;
      if (!context.has_stray_overlap.load(std::memory_order_relaxed))
        context.has_stray_overlap.store(true, std::memory_order_relaxed);
    }
  }

  /// The same again for locked bodies. One of their points may have almost no way out, and so a vast mass. It is held
  /// to the force of the most loaded point, and not to its depth. If no force can lift the pair apart, any would only
  /// squeeze it out sideways, so there is none.
  void set_aside_for_locks(std::array<NormalPoint, Points>& points, const Softness& soft, const Mask& can_lift) {
    Lanes load = 0.0F;
    for (const NormalPoint& point : points) load = max(point.impulse, load);
    for (std::size_t i = 0; i < Points; ++i) {
      NormalPoint& point = points[i];
      const Lanes seen =
          select(depths_[i] > 0.0F, select(can_lift, max(-load * soft.give / point.mass, point.separation), 0.0F),
                 point.separation);
      depths_[i] += seen - point.separation;
      point.first_separation = point.separation = seen;
    }
  }

  [[nodiscard]] Lanes deepest() const {
    Lanes deepest = depths_[0];
    for (std::size_t i = 1; i < Points; ++i) deepest = max(deepest, depths_[i]);
    return deepest;
  }

  [[nodiscard]] bool any() const { return SCREE_ISA::any(deepest() > 0.0F); }

  /// How much further a point is to be moved out in this step, given how far it has been. If that is negative, it is
  /// how far the point may be moved in. Under a load, that would only shuttle the lighter body between its neighbours,
  /// so a shallow overlap is then left to the easing.
  [[nodiscard]] Lanes to_remove(std::size_t i, const Lanes& moved, const NormalPoint& point, const Lanes& load,
                                const Lanes& size, const SolverContext& context) const {
    const Lanes most_a_step = size * 0.05F;
    const Mask is_light = load <= point.mass * (16 * context.step.tolerances.gravity * context.step.substep);
    const Mask is_removed = depths_[i] > select(is_light, 0.0F, most_a_step);
    return select(is_removed, min(depths_[i], most_a_step) - max(moved, 0.0F),
                  -max(point.first_separation + moved, 0.0F));
  }

 private:
  std::array<Lanes, Points> depths_;
};

/// The displacements of a row's bodies, with the masses by which a push is shared between them.
template <bool Fixed>
Sides<Fixed> displacements_of(const SolverContext& context, const Links& links, const Freedom* freedom) {
  const Sides<Fixed> velocities(context.solver.velocity, links);
  Sides<Fixed> displacements(context.solver.displacement, links, freedom);
  displacements.a.inverse_mass = velocities.a.inverse_mass;
  displacements.b.inverse_mass = velocities.b.inverse_mass;
  return displacements;
}

/// The share of a push that turns no body further than its levers can be trusted. Where locks leave only a short lever
/// to lift a point with, the whole push would spin the body round.
template <bool Fixed>
Lanes share_within_turn(const SolverContext& context, const Links& links, const Sides<Fixed>& before,
                        const Sides<Fixed>& after) {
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
void move_apart(Sides<Fixed>& displacements, const WideVec3& normal, const Lanes& distance) {
  const auto [inverse_a, inverse_b] = displacements.inverse_masses(normal);
  displacements.push(normal * (max(distance, 0.0F) / (Fixed ? inverse_b : inverse_a + inverse_b)));
}

/// How far the split impulse moves a pair apart.
inline Lanes split_distance(const SplitImpulse& split, const Lanes& separation, const Lanes& size) {
  return (-separation - (split.slop ? Lanes(*split.slop) : Tolerances::slop(size) * 5.0F)) * split.percent;
}

/// As in `Contact`, for when the last substep has ended.
template <std::size_t Points>
Lanes compression_of(const std::array<NormalPoint, Points>& points, const SolverContext& context) {
  Lanes deepest = 0.0F;
  for (const NormalPoint& point : points) deepest = max(-point.separation, deepest);
  return deepest * (1 / (context.step.steady_substep * context.step.steady_substep));
}

/// Tells a row's bodies how deep their load has pressed them in.
template <bool Fixed, std::size_t Points>
void note_sag(const std::array<NormalPoint, Points>& points, const Softness& soft, const Links& links,
              const SolverContext& context) {
  Lanes deepest = 0.0F;
  // The force foretells the sag of a load that is still sinking in, but an impact's says too much. An absent point's
  // quotient is NaN, for which min gives the other.
  for (const NormalPoint& point : points)
    deepest = max(min(point.impulse * soft.give / point.mass, point.separation * -2.0F), deepest);
  const PerLane<float> depths = deepest.values();
  float* const sags = context.solver.sags.data();
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if constexpr (!Fixed) sags[links.a[lane]] = std::max(sags[links.a[lane]], depths[lane]);
    sags[links.b[lane]] = std::max(sags[links.b[lane]], depths[lane]);
  }
}

}  // namespace scree::SCREE_ISA
