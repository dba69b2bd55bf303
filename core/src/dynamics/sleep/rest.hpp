// Takes eight bodies through the stages of rest, by what a step has done to them.
#pragma once

#include "dynamics/sleep/rest_stages.hpp"
#include "model/bodies/body_lanes.hpp"
#include "model/bodies/solver_bodies.hpp"
#include "model/settings/step_parameters.hpp"

namespace scree::SCREE_ISA {

/// A linear and an angular vector: the velocities or the displacements of eight bodies.
struct Movement {
  WideVec3 linear;
  WideVec3 angular;

  /// An upper bound on its magnitude at any point within `radius` of the centre.
  [[nodiscard]] Lanes at_surface(const Lanes& radius) const { return length(linear) + length(angular) * radius; }
};

/// What a step has done to eight bodies.
struct RestInputs {
  Movement before;  ///< the velocities
  Movement after;
  Movement displacement;
  Mask in_contact;
  Lanes weight;  ///< m/s²: what presses each body against its supports
  Lanes rest_time;
};

/// The acceleration that presses each body against its supports: gravity, or the contacts' reaction if a force or a
/// field makes that larger.
inline Lanes weight_of(const Bodies& bodies, const LaneRange& indices, Traits joint, const SolverBodies& solver,
                       const Mask& in_contact, const StepParameters& step) {
  if (step.field == nullptr && !joint.has(Traits::Loaded)) return step.tolerances.gravity;
  const Mask pressed = step.field != nullptr ? in_contact : in_contact & lanes_with(bodies, indices, Traits::Loaded);
  const Lanes support = Lanes::generate([&](std::size_t lane) {
    const BodyIndex index = indices[lane];
    return solver.in_contact[index] != 0 ? length(solver.velocity[index].linear - solver.free_velocity[index].linear)
                                         : 0.0F;
  });
  return max(select(pressed, support * (1 / step.substep), 0.0F), step.tolerances.gravity);
}

/// The next rest time of settled bodies that are not still. `time` is the step as a share of the settling time, and
/// `distance` is in sizes.
inline Lanes follow_speed(const RestInputs& in, const Lanes& radius, const Lanes& time, const Lanes& distance) {
  using namespace rest_stage;
  constexpr float progress_per_growth = 4;  // so a stage is a change of speed by a quarter, which rounding is not
  constexpr float drift_rate = 0.25F;       // so a speed that takes 16 settling times to grow by a factor e is steady
  constexpr float trusted_distance = 1.0F / 16;
  constexpr float most_run_on = 1.0F / 256;  // the distance in which it would stop

  // This is the change in the logarithm of the speed, to second order. Its sum does not depend on the step, and noise
  // cancels in it.
  const Lanes before = in.before.at_surface(radius);
  const Lanes after = in.after.at_surface(radius);
  const Lanes growth =
      select(after + before > 0.0F, (after - before) / (after + before), 0.0F) * (2 * progress_per_growth);
  const Lanes drift = time * drift_rate;

  const Lanes rising = clamp(in.rest_time + growth - drift, settled, risen);
  const Lanes falling = max(in.rest_time - growth + select(in.rest_time < most_gaining, drift, 0.0F), risen);
  // A slow swing that is wide compared with the body is not a vibration: sleep would stop it far from its middle.
  const Mask stops_soon = distance * (progress_per_growth / 2) <= -growth * most_run_on;
  const Lanes arrived = select(stops_soon, rested + trusted_distance, settled);
  const Lanes trusted = min(in.rest_time, rested + trusted_distance) - distance;
  return select(in.rest_time < risen, rising,
                select(in.rest_time < rested, select(falling < rested, falling, arrived),
                       select(trusted < rested, undecided, trusted)));
}

/// A large body at rest may jump back and forth for ever between two roundings of its pose, which is no gain.
inline Lanes gain_in_speed(const RestInputs& in, const Lanes& radius, const StepParameters& step) {
  const Lanes gain =
      Movement{in.after.linear - in.before.linear, in.after.angular - in.before.angular}.at_surface(radius);
  const Lanes rounding = min(step.tolerances.rounding_speed(radius) * 4.0F, in.weight * (step.dt / 512));
  return select((gain < rounding) & (dot(in.after.linear, in.before.linear) < 0.0F), 0.0F, gain);
}

inline Lanes next_rest_time(const Bodies& bodies, const LaneRange& indices, const StepParameters& step,
                            const RestInputs& in) {
  constexpr float slow_share = 1.0F / 64;      // of √(g · size): 5 cm/s for a body of 1 m
  constexpr float still_share = 1.0F / 64;     // of that speed
  constexpr float flight_share = 1.0F / 1024;  // likewise, where nothing is there to stop a slow drift
  constexpr float settling_share = 1.5F;       // of √(size / g): half a second for a body of 1 m
  constexpr float least_steps = 8;
  constexpr float least_elastic_steps = 32;  // for its overlaps to come to what its material asks for
  constexpr float weightless_steps = 32;

  const Lanes radius = gather(bodies.poses, &Pose::centre, indices)[3];
  const Lanes size = step.tolerances.size(radius, radius);
  const Mask has_weight = in.weight > 0.0F;
  const Lanes free_fall_speed = sqrt(size * in.weight);
  const Lanes slow = select(has_weight, free_fall_speed * select(in.in_contact, slow_share, slow_share * flight_share),
                            step.tolerances.rounding_speed(size));
  const Lanes distance = in.displacement.at_surface(radius);
  const Lanes mean_speed = distance * (1 / step.dt);
  const Mask is_slow = max(in.after.at_surface(radius), mean_speed) <= slow;
  if (!any(is_slow)) return 0.0F;

  Lanes least = least_steps;
  if (bodies.ever_seen.has(Traits::Elastic))
    least = select(lanes_with(bodies, indices, Traits::Elastic), least_elastic_steps, least);
  const Lanes steps =
      select(has_weight, max(settling_share * free_fall_speed / (in.weight * step.dt), least), weightless_steps);
  // A loaded soft contact can leave a steady velocity that moves nothing, so the speed is taken from the displacement.
  const Mask is_still = mean_speed + gain_in_speed(in, radius, step) * steps <=
                        slow * select(in.in_contact & has_weight, still_share, 1.0F);

  using namespace rest_stage;
  const Lanes time = 1.0F / steps;
  const Mask is_settled = in.rest_time + time >= settled;
  // A body that was still may move by one slop before it is judged again.
  const Lanes judged =
      select(is_still, rested + Tolerances::slop(1.0F),
             select(in.rest_time < settled, undecided, follow_speed(in, radius, time, distance / size)));
  return select(is_slow, select(is_settled, judged, in.rest_time + time), 0.0F);
}

}  // namespace scree::SCREE_ISA
