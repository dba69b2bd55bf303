// When a body is in equilibrium. Being slow is not enough: so is a pole that has begun to fall, a ball at the top of
// its roll, and a puck that glides. `Velocity::rest_time` gathers the evidence in two stages.
//
// From 0 to 1 the body only has to stay slow, for about the time of a fall through its own size, so that the jolt of
// its last impact has died away. From there it reaches `fully_rested` in one of two ways:
// - It is still: it neither moves nor gains speed.
// - It has turned back twice without ceasing to be slow, so it is vibrating about an equilibrium.
// Distance covered takes that second stage back.
#pragma once

#include "bodies/body_lanes.hpp"
#include "bodies/solver_bodies.hpp"
#include "settings/step_parameters.hpp"

namespace scree::SCREE_ISA {

/// A linear and an angular vector: the velocities or the displacements of eight bodies.
struct Movement {
  WideVec3 linear;
  WideVec3 angular;

  /// The most that it can be for a point within `reach` of the centre.
  [[nodiscard]] Lanes at_surface(const Lanes& reach) const { return length(linear) + length(angular) * reach; }
};

/// How far a velocity has changed its direction: the angle if that is small, and 2 for a reversal.
inline Lanes change_of_direction(const Movement& before, const Movement& after, const Lanes& reach) {
  const auto direction = [&](const Movement& velocity) {
    const Lanes norm = sqrt(length_squared(velocity.linear) + length_squared(velocity.angular * reach));
    const Lanes inverse = select(norm > 0.0F, 1.0F / norm, 0.0F);
    return Movement{velocity.linear * inverse, velocity.angular * (reach * inverse)};
  };
  const Movement from = direction(before);
  const Movement to = direction(after);
  return sqrt(length_squared(to.linear - from.linear) + length_squared(to.angular - from.angular));
}

/// What a step has done to eight bodies.
struct RestInputs {
  Movement before;  ///< the velocities
  Movement after;
  Movement displacement;
  Mask in_contact;
  Lanes weight;  ///< m/s²: what presses each body against its supports
  Lanes rest_time;
};

/// Gravity, unless a force or a field presses harder. That shows in what the supports have given back.
inline Lanes weight_of(const Bodies& bodies, const RowRange& rows, Traits joint, const SolverBodies& solver,
                       const Mask& in_contact, const StepParameters& step) {
  if (step.field == nullptr && !joint.has(Traits::Loaded)) return step.pairs.gravity;
  const Mask pressed = step.field != nullptr ? in_contact : in_contact & lanes_with(bodies, rows, Traits::Loaded);
  const Lanes support = Lanes::generate([&](std::size_t lane) {
    const Row row = rows[lane];
    return solver.in_contact[row] != 0 ? length(solver.velocity[row].linear - solver.mark[row].linear) : 0.0F;
  });
  return max(select(pressed, support * (1 / step.substep), 0.0F), step.pairs.gravity);
}

inline Lanes next_rest_time(const Bodies& bodies, const RowRange& rows, const StepParameters& step,
                            const RestInputs& in) {
  constexpr float slow_share = 1.0F / 64;      // of √(g · size): 5 cm/s for a body of 1 m
  constexpr float still_share = 1.0F / 64;     // of that speed
  constexpr float flight_share = 1.0F / 1024;  // likewise, where nothing is there to stop a slow drift
  constexpr float settling_share = 1.5F;       // of √(size / g): half a second for a body of 1 m
  constexpr float least_steps = 8;
  constexpr float weightless_steps = 32;
  // One turn back, along a line or a parabola, changes the direction by 2 to π. Two change it by at least 4.
  constexpr float two_turns = 3.5F;
  constexpr float loss_per_size = 2;  // so a swing counts for nothing if it is over a quarter of the size long

  const Lanes reach = gather(bodies.poses, &Pose::centre, rows)[3];
  const Lanes size = step.pairs.size(reach, reach);
  const Mask has_weight = in.weight > 0.0F;
  const Lanes free_fall_speed = sqrt(size * in.weight);
  const Lanes slow = select(has_weight, free_fall_speed * select(in.in_contact, slow_share, slow_share * flight_share),
                            step.pairs.rounding_speed(size));
  const Lanes distance = in.displacement.at_surface(reach);
  const Lanes mean_speed = distance * (1 / step.dt);
  const Mask is_slow = max(in.after.at_surface(reach), mean_speed) <= slow;
  if (!any(is_slow)) return 0.0F;

  const Lanes steps =
      select(has_weight, max(settling_share * free_fall_speed / (in.weight * step.dt), least_steps), weightless_steps);
  // A loaded soft contact can leave a steady velocity that moves nothing, so the speed is taken from the displacement.
  const Movement gain{in.after.linear - in.before.linear, in.after.angular - in.before.angular};
  const Mask is_still =
      mean_speed + gain.at_surface(reach) * steps <= slow * select(in.in_contact & has_weight, still_share, 1.0F);

  // A body that was still has only a slop's worth to lose once it moves. One that vibrates has a whole swing's.
  const Lanes if_still = max(in.rest_time, fully_rested + loss_per_size * PairTolerances::slop(1.0F));
  const Lanes turned = change_of_direction(in.before, in.after, reach) * (1 / two_turns);
  const Lanes if_moving = clamp(in.rest_time + turned - loss_per_size * distance / size, 1.0F, fully_rested + 0.5F);
  const Lanes settling = min(in.rest_time + 1.0F / steps, 1.0F);
  return select(is_slow, select(in.rest_time < 1.0F, settling, select(is_still, if_still, if_moving)), 0.0F);
}

}  // namespace scree::SCREE_ISA
