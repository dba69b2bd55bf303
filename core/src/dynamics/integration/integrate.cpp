#include "dynamics/integration/integrate.hpp"

#include <atomic>

#include "dynamics/integration/motions.hpp"
#include "dynamics/integration/tumbling.hpp"
#include "dynamics/sleep/rest.hpp"
#include "model/bodies/validity.hpp"

namespace scree::SCREE_ISA {
namespace {

class BatchIntegrator {
 public:
  BatchIntegrator(Bodies& bodies, const LaneRange& indices, const IntegrationInputs& in)
      : in_(in),
        bodies_(bodies),
        indices_(indices),
        step_(in.step),
        joint_(joint_traits(bodies, indices)),
        linear_(gather(bodies.velocities, &Velocity::linear, indices)),
        angular_(gather(bodies.velocities, &Velocity::angular, indices)),
        dynamic_(joint_.has(Traits::Fixed) ? !lanes_with(bodies, indices, Traits::Fixed) : Lanes(0) < 1.0F) {}

  void run_shapeless(Integrated& outcome) const {
    Motions motions = fly();
    if (!all(is_ordinary(motions))) [[unlikely]] {
      const Mask valid = hold_back(motions, broadcast(Quat{}), outcome);
      scatter(bodies_.velocities, &Velocity::angular, indices_, quad_of(xyz(angular_), select(valid, 0.0F, held_back)));
    }
    scatter(bodies_.velocities, &Velocity::linear, indices_, quad_of(motions.velocity, linear_[3]));
    move_bodies(motions.shift);
    if (joint_.has(Traits::Loaded)) clear_loads();
  }

  void run(FastMotions& fast_motions, Integrated& outcome) {
    const SolverBodies& solver = in_.solver;
    const Mask in_contact = Lanes::generate([&](std::size_t i) { return solver.in_contact[indices_[i]]; }) > 0.0F;
    Motions motions = all(in_contact) ? Motions{} : fly();
    if (any(in_contact)) take_solved(solver, in_contact, motions);

    note_fast_motions(motions, in_contact, in_.shapes, fast_motions);
    Lanes rest_time = step_.sleep ? rest_time_after(motions, in_contact) : 0.0F;
    const bool turns = any(length_squared(motions.turn) + length_squared(motions.spin) > 0.0F);
    WideQuat orientation = turns ? turned(motions) : broadcast(Quat{});
    if (!all(is_ordinary(motions) & is_valid_turn(orientation))) [[unlikely]] {
      const Mask valid = hold_back(motions, orientation, outcome);
      orientation = select(valid, orientation, xyzw(gather(bodies_.poses, &Pose::orientation, indices_)));
      rest_time = select(valid, rest_time, held_back);
    }
    if (turns) scatter(bodies_.poses, &Pose::orientation, indices_, quad_of(orientation));
    scatter(bodies_.velocities, &Velocity::linear, indices_, quad_of(motions.velocity, linear_[3]));
    scatter(bodies_.velocities, &Velocity::angular, indices_, quad_of(motions.spin, rest_time));
    move_bodies(motions.shift);
    if (joint_.has(Traits::Loaded)) clear_loads();
    outcome.rested |= any(rest_time >= rest_stage::rested);
  }

 private:
  /// Doubles are 128 m apart at the edge of the world, so a shift of under half that cannot take a body over it.
  [[nodiscard]] static Mask is_ordinary(const Motions& motions) {
    return is_valid_rate(motions.velocity) & is_valid_rate(motions.spin) & (length_squared(motions.shift) < 60.0F * 60);
  }

  /// Returns the lanes whose new state is valid. The others keep their old velocities, and do not move.
  Mask hold_back(Motions& motions, const WideQuat& orientation, Integrated& outcome) const {
    const Mask valid = is_valid_rate(motions.velocity) & is_valid_rate(motions.spin) & is_valid_turn(orientation) &
                       lanes_where([&](std::size_t lane) {
                         return is_valid_place(bodies_.poses[indices_[lane]].origin +
                                               vector_cast<double>(lane_of(motions.shift, lane)));
                       });
    motions = select(valid, motions, {.velocity = xyz(linear_), .spin = xyz(angular_)});
    outcome.held_back |= !all(valid);
    return valid;
  }

  /// The motion of bodies that touch nothing.
  [[nodiscard]] Motions fly() const {
    const Lanes dynamic_h = select(dynamic_, Lanes(step_.substep), 0.0F);
    Motions motions{.velocity = xyz(linear_), .spin = xyz(angular_), .turn = xyz(angular_) * Lanes(step_.dt)};
    if (step_.field != nullptr) [[unlikely]] {
      const auto read = [&](Vec3 Flight::*field) { return xyz(gather(in_.flights, field, indices_)); };
      motions.shift = motions.velocity * Lanes(step_.dt);
      return select(dynamic_, {read(&Flight::velocity), read(&Flight::spin), read(&Flight::shift), read(&Flight::turn)},
                    motions);
    }
    if (!joint_.has(Traits::Loaded | Traits::Damped)) {
      // The substeps in closed form: n of them add the velocity change n times, and 1 + 2 + … + n times to the sum of
      // the velocities, less the share that is applied after moving.
      const WideVec3 velocity_change =
          gather_acceleration(bodies_, indices_, joint_, step_.gravity, linear_[3]) * dynamic_h;
      const auto n = static_cast<float>(step_.substeps);
      motions.shift = (motions.velocity + velocity_change * Lanes((n + 1) / 2 - step_.late_share)) * Lanes(step_.dt);
      motions.velocity += velocity_change * Lanes(n);
      return motions;
    }

    Flier flier(bodies_, indices_, joint_, dynamic_h, step_.gravity);
    for (int substep = 0; substep < step_.substeps; ++substep) {
      flier.accelerate_and_move(step_);
      flier.accelerate_late(step_);
    }
    return flier.motions;
  }

  void take_solved(const SolverBodies& solver, const Mask& in_contact, Motions& motions) const {
    // The solver has no records for the other lanes, so they read those of one that it has.
    const std::uint32_t solved = bits(in_contact);
    const BodyIndex stand_in = indices_[static_cast<std::size_t>(std::countr_zero(solved))];
    PerLane<BodyIndex> indices;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      indices[lane] = ((solved >> lane) & 1U) != 0 ? indices_[lane] : stand_in;

    motions = select(in_contact, solved_motions(solver, indices, joint_), motions);
  }

  void note_fast_motions(const Motions& motions, const Mask& in_contact, const ShapeTable& shapes,
                         FastMotions& fast_motions) const {
    const Lanes shift = length_squared(motions.shift);
    const Lanes turn = length_squared(motions.turn);
    const float least_shift = fast_share / 2 * bodies_.least_inner_radius;
    const float least_turn = fast_share / 2 * bodies_.least_stoutness;
    const Mask suspect = dynamic_ & ((shift > least_shift * least_shift) | (turn > least_turn * least_turn));
    for_each_lane(bits(suspect) & first_lanes(indices_.size()), [&](std::size_t lane) {
      const BodyIndex index = indices_[lane];
      const Pose& pose = bodies_.poses[index];
      const float distance = std::sqrt(shift[lane]) + std::sqrt(turn[lane]) * swing_of(bodies_, index);
      if (distance <= fast_share * shapes.records()[pose.shape].inner_radius ||
          bodies_.traits[index].has(Traits::Sensor))
        return;
      fast_motions.add({index, lane_of(motions.shift, lane), lane_of(motions.turn, lane), pose.orientation,
                        (bits(in_contact) >> lane & 1U) != 0});
    });
  }

  [[nodiscard]] Lanes rest_time_after(const Motions& motions, const Mask& in_contact) const {
    const RestInputs in{.before = {xyz(linear_), xyz(angular_)},
                        .after = {motions.velocity, motions.spin},
                        .displacement = {motions.shift, motions.turn},
                        .in_contact = in_contact,
                        .weight = weight_of(bodies_, indices_, joint_, in_.solver, in_contact, step_),
                        .rest_time = angular_[3]};
    const Mask may_sleep =
        joint_.has(Traits::Sleepless) ? dynamic_ & !lanes_with(bodies_, indices_, Traits::Sleepless) : dynamic_;
    return select(may_sleep, next_rest_time(bodies_, indices_, step_, in), 0.0F);
  }

  /// Returns the new orientations, and converts each shift from that of the centre of mass to that of the origin.
  WideQuat turned(Motions& motions) const {
    const WideQuat before = xyzw(gather(bodies_.poses, &Pose::orientation, indices_));
    const WideQuat after =
        normalized(joint_.has(Traits::Anisotropic) ? precess(before, motions) : rotation_by(motions.turn) * before);
    if (joint_.has(Traits::OffCentre)) {
      const WideVec3 centre = xyz(gather(bodies_.poses, &Pose::centre, indices_));
      motions.shift -= rotate(after, centre) - rotate(before, centre);
    }
    return after;
  }

  /// The gyroscopic term: a body keeps its angular momentum as its inertia turns with it, so its spin changes.
  WideQuat precess(const WideQuat& before, Motions& motions) const {
    const WideVec3 inverse_moments = xyz(gather(bodies_.inertias, &Inertia::inverse_moments, indices_));
    const WideQuat principal = xyzw(gather(bodies_.inertias, &Inertia::axes, indices_));
    const WideQuat axes = before * principal;
    const Mask is_anisotropic = dynamic_ & !is_isotropic(inverse_moments);
    const Mask is_locked = lanes_where([&](std::size_t i) { return bodies_.traits[indices_[i]].any_angular_lock(); });
    const Mask tumbles = is_anisotropic & !is_locked;

    const WideVec3 spin = as_if_unit(axes, motions.spin, unrotate(axes, motions.spin));
    const Tumbled tumbled =
        turn_and_tumble(select(tumbles, spin, {}), select(tumbles, inverse_moments, {1.0F, 1.0F, 1.0F}),
                        unrotate(axes, motions.turn - motions.spin * Lanes(step_.dt)), step_.dt);
    const WideVec3 axis = rotate(principal, {tumbled.turn.x, tumbled.turn.y, tumbled.turn.z});
    WideQuat after = before * WideQuat{axis.x, axis.y, axis.z, tumbled.turn.w};
    // Added as a change, the spin is not rounded the same way in every step, which would make it drift.
    motions.spin = select(tumbles, motions.spin + rotate(axes, tumbled.spin_change), motions.spin);
    if (!all(tumbles)) after = select(tumbles, after, rotation_by(motions.turn) * before);
    if (any(is_anisotropic & is_locked)) [[unlikely]] {
      // A locked axis absorbs any torque, so angular momentum is not conserved. It does no work, so energy is.
      const auto energy = [&](const WideVec3& w) { return dot(w, scale(w, reciprocal(inverse_moments))); };
      const Lanes now = energy(unrotate(after * principal, motions.spin));
      motions.spin *= select(is_anisotropic & is_locked & (now > 0.0F), sqrt(energy(spin) / now), 1.0F);
    }
    return after;
  }

  void move_bodies(const WideVec3& shift) const {
    const PerLane<float> x = shift.x.values();
    const PerLane<float> y = shift.y.values();
    const PerLane<float> z = shift.z.values();
    const std::span<Pose> poses = bodies_.poses.edit(indices_.first, indices_.size());
    for (std::size_t lane = 0; lane < indices_.size(); ++lane) {
      poses[lane].origin += Position{x[lane], y[lane], z[lane]};
    }
  }

  void clear_loads() const {
    for (BodyIndex index = indices_.first; index <= indices_.last; ++index) {
      bodies_.loads.edit(index).force = bodies_.loads.edit(index).torque = {};
      bodies_.traits.edit(index).set(Traits::Loaded, bodies_.inertias[index].gravity_scale != 1);
    }
  }

  const IntegrationInputs& in_;
  Bodies& bodies_;
  LaneRange indices_;
  const StepParameters& step_;
  Traits joint_;
  Quad linear_;
  Quad angular_;
  Mask dynamic_;
};

/// In a loose scene the solver has records for only a few bodies, in no pattern that the hardware could follow.
void prefetch_solved(const SolverBodies& solver, BodyIndex first, BodyIndex end) {
  for (BodyIndex index = first; index < std::min<BodyIndex>(first + lane_count, end); ++index) {
    const BodyIndex wanted = index * solver.in_contact[index];
    prefetch(&solver.velocity[wanted]);
    prefetch(&solver.displacement[wanted]);
    prefetch(&solver.frames[wanted]);
  }
}

SCREE_KERNEL Integrated integrate_bodies(Bodies& bodies, const IntegrationInputs& in, BodyIndex begin, BodyIndex end,
                                         FastMotions& fast_motions) {
  Integrated outcome;
  for (BodyIndex index = begin; index < end; index += lane_count) {
    prefetch_motion(bodies, index);
    prefetch_solved(in.solver, index + 4 * lane_count, bodies.awake_count);
    BatchIntegrator(bodies, LaneRange(index, end), in).run(fast_motions, outcome);
  }
  return outcome;
}

SCREE_KERNEL Integrated integrate_shapeless(Bodies& bodies, const IntegrationInputs& in, std::size_t begin,
                                            std::size_t end) {
  Integrated outcome;
  for (std::size_t index = begin; index < end; index += lane_count) {
    prefetch_motion(bodies, index);
    BatchIntegrator(bodies, LaneRange(index, end), in).run_shapeless(outcome);
  }
  return outcome;
}

}  // namespace

Integrated integrate(Bodies& bodies, const IntegrationInputs& in, FastMotions& fast_motions, Team& team) {
  const Tiling tiles = bodies.tiles();
  std::atomic<bool> rested{false};
  std::atomic<bool> any_held_back{false};
  const auto note = [&](const Integrated& outcome) {
    if (outcome.rested) rested.store(true, std::memory_order_relaxed);
    if (outcome.held_back) any_held_back.store(true, std::memory_order_relaxed);
  };
  team.for_tiles("integrate", tiles, [&](std::uint32_t tile, std::size_t) {
    team.note_bytes((tiles.end(tile) - tiles.begin(tile)) * (sizeof(Velocity) + 2 * sizeof(Twist)));
    note(integrate_bodies(bodies, in, tiles.begin(tile), tiles.end(tile), fast_motions));
  });
  constexpr std::size_t particles_a_task = 4096;
  team.for_ranges(
      "integrate particles", bodies.shapeless_count, particles_a_task,
      [&](std::size_t begin, std::size_t end, std::size_t) {
        note(integrate_shapeless(bodies, in, bodies.first_shapeless() + begin, bodies.first_shapeless() + end));
      });
  return {rested, any_held_back};
}

}  // namespace scree::SCREE_ISA
