#include "integration/integrate.hpp"

#include <atomic>

#include "bodies/accelerations.hpp"
#include "integration/rotation.hpp"

namespace scree::SCREE_ISA {
namespace {

/// What a step does to eight bodies, with their world inertia taken as constant.
struct Motions {
  WideVec3 velocity;
  WideVec3 spin;
  WideVec3 shift;  ///< of the centre of mass
  WideVec3 turn;   ///< as a rotation vector
};

class BatchIntegrator {
 public:
  BatchIntegrator(Bodies& bodies, const RowRange& rows, const StepParameters& step)
      : bodies_(bodies),
        rows_(rows),
        step_(step),
        joint_(joint_traits(bodies, rows)),
        linear_(gather(bodies.velocities, &Velocity::linear, rows)),
        angular_(gather(bodies.velocities, &Velocity::angular, rows)),
        dynamic_(joint_.has(Traits::Kinematic) ? !lanes_with(bodies, rows, Traits::Kinematic) : Lanes(0) < 1.0F) {}

  bool run(const SolverBodies& solver, const ShapeTable& shapes, Departures& departures) {
    const Mask in_contact = Lanes::generate([&](std::size_t i) { return solver.in_contact[rows_[i]]; }) > 0.0F;
    Motions motions = all(in_contact) ? Motions{} : fly();
    if (any(in_contact)) take_solved(solver, in_contact, motions);

    note_departures(motions, in_contact, shapes, departures);
    const Lanes rest_time = step_.sleep ? next_rest_time(motions, in_contact) : 0.0F;
    if (any(length_squared(motions.turn) + length_squared(motions.spin) > 0.0F)) turn_bodies(motions);
    scatter(bodies_.velocities, &Velocity::linear, rows_, quad_of(motions.velocity, linear_[3]));
    scatter(bodies_.velocities, &Velocity::angular, rows_, quad_of(motions.spin, rest_time));
    move_bodies(motions.shift);
    if (joint_.has(Traits::Loaded)) clear_loads();
    return any(rest_time >= time_to_sleep);
  }

 private:
  /// The motion of bodies that touch nothing.
  [[nodiscard]] Motions fly() const {
    const Lanes h = step_.substep;
    const Lanes dynamic_h = select(dynamic_, h, 0.0F);
    const WideVec3 kick = gather_acceleration(bodies_, rows_, joint_, step_.gravity, linear_[3]) * dynamic_h;
    Motions motions{.velocity = xyz(linear_), .spin = xyz(angular_), .turn = xyz(angular_) * Lanes(step_.dt)};
    if (!joint_.has(Traits::Loaded | Traits::Damped)) {
      // The substeps in closed form: n of them add n kicks to the velocity, and 1 + 2 + … + n to the sum of them.
      const auto n = static_cast<float>(step_.substeps);
      motions.shift = (motions.velocity + kick * Lanes((n + 1) / 2)) * Lanes(step_.dt);
      motions.velocity += kick * Lanes(n);
      return motions;
    }

    const WideInertia inertia = gather_inertia(bodies_, rows_, joint_);
    const Quad torque = gather(bodies_.loads, &Load::torque, rows_);
    const WideVec3 spin_kick =
        rotate(inertia.axes, scale(inertia.inverse_moments, unrotate(inertia.axes, xyz(torque)))) * dynamic_h;
    const Lanes kept = 1.0F / (1.0F + gather(bodies_.loads, &Load::force, rows_)[3] * dynamic_h);
    const Lanes spin_kept = 1.0F / (1.0F + torque[3] * dynamic_h);
    motions.turn = {};
    for (int substep = 0; substep < step_.substeps; ++substep) {
      motions.velocity = (motions.velocity + kick) * kept;
      motions.spin = (motions.spin + spin_kick) * spin_kept;
      motions.shift += motions.velocity * h;
      motions.turn += motions.spin * h;
    }
    return motions;
  }

  void take_solved(const SolverBodies& solver, const Mask& in_contact, Motions& motions) const {
    // The solver has no records for the other lanes, so they read those of one that it has.
    const std::uint32_t solved = bits(in_contact);
    const Row stand_in = rows_[static_cast<std::size_t>(std::countr_zero(solved))];
    PerLane<Row> rows;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      rows[lane] = ((solved >> lane) & 1U) != 0 ? rows_[lane] : stand_in;

    const WideVec3 roots = xyz(gather(solver.frames, &AngularFrame::roots, rows));
    WideVec3 spin = scale(roots, xyz(gather(solver.velocity, &Twist::angular, rows)));
    WideVec3 turn = scale(roots, xyz(gather(solver.travel, &Twist::angular, rows)));
    if (joint_.has(Traits::Anisotropic) || joint_.any_angular_lock()) {
      const WideBasis axes = basis_of(xyzw(gather(solver.frames, &AngularFrame::axes, rows)));
      spin = rotate(axes, spin);
      turn = rotate(axes, turn);
    }
    motions = {select(in_contact, xyz(gather(solver.velocity, &Twist::linear, rows)), motions.velocity),
               select(in_contact, spin, motions.spin),
               select(in_contact, xyz(gather(solver.travel, &Twist::linear, rows)), motions.shift),
               select(in_contact, turn, motions.turn)};
  }

  void note_departures(const Motions& motions, const Mask& in_contact, const ShapeTable& shapes,
                       Departures& departures) const {
    const Lanes shift = length_squared(motions.shift);
    const Lanes turn = length_squared(motions.turn);
    const float least_shift = fast_share / 2 * bodies_.least_inner_radius;
    const float least_turn = fast_share / 2 * bodies_.least_stoutness;
    const Mask suspect = dynamic_ & ((shift > least_shift * least_shift) | (turn > least_turn * least_turn));
    for_each_lane(bits(suspect) & first_lanes(rows_.size()), [&](std::size_t lane) {
      const Row row = rows_[lane];
      const Pose& pose = bodies_.poses[row];
      const float distance = std::sqrt(shift[lane]) + std::sqrt(turn[lane]) * swing_of(bodies_, row);
      if (distance <= fast_share * shapes.records()[pose.shape].inner_radius || bodies_.traits[row].has(Traits::Sensor))
        return;
      departures.add({row, lane_of(motions.shift, lane), lane_of(motions.turn, lane), pose.orientation,
                      (bits(in_contact) >> lane & 1U) != 0});
    });
  }

  /// A body in free flight rests only if it is quite still: nothing is there to stop a slow drift.
  [[nodiscard]] Lanes next_rest_time(const Motions& motions, const Mask& in_contact) const {
    const Lanes reach = gather(bodies_.poses, &Pose::centre, rows_)[3];
    const Lanes speed = max(length(motions.velocity) + length(motions.spin) * reach,
                            (length(motions.shift) + length(motions.turn) * reach) * (1 / step_.dt));
    const float limit = step_.tolerances.sleep_speed;
    return select(dynamic_ & (speed <= select(in_contact, limit, limit / 1000)), angular_[3] + step_.dt, 0.0F);
  }

  void turn_bodies(Motions& motions) const {
    const WideQuat before = xyzw(gather(bodies_.poses, &Pose::orientation, rows_));
    const WideQuat after =
        normalized(joint_.has(Traits::Anisotropic) ? precess(before, motions) : rotation_by(motions.turn) * before);
    scatter(bodies_.poses, &Pose::orientation, rows_, quad_of(after));
    if (joint_.has(Traits::OffCentre)) {
      const WideVec3 centre = xyz(gather(bodies_.poses, &Pose::centre, rows_));
      motions.shift -= rotate(after, centre) - rotate(before, centre);
    }
  }

  /// The gyroscopic term: a body keeps its angular momentum as its inertia turns with it, so its spin changes.
  /// It tumbles freely with its final momentum, and is then turned by what the step's torques made different.
  WideQuat precess(const WideQuat& before, Motions& motions) const {
    const WideVec3 inverse_moments = xyz(gather(bodies_.inertias, &Inertia::inverse_moments, rows_));
    const WideQuat principal = xyzw(gather(bodies_.inertias, &Inertia::axes, rows_));
    Mask tumbles = dynamic_ & !is_isotropic(inverse_moments);
    if (joint_.any_angular_lock()) {
      tumbles = tumbles & lanes_where([&](std::size_t i) { return !bodies_.traits[rows_[i]].any_angular_lock(); });
    }
    const WideQuat axes = before * principal;
    const WideVec3 local_spin = unrotate(axes, motions.spin);
    const WideVec3 momentum = scale(local_spin, reciprocal(inverse_moments));
    const WideQuat tumbled = axes * tumble(momentum, inverse_moments, step_.substep, step_.substeps);
    const WideQuat rest = rotation_by(select(tumbles, motions.turn - motions.spin * Lanes(step_.dt), motions.turn));

    const WideQuat new_axes = normalized(rest * tumbled);
    const WideVec3 new_momentum = rotate(normalized(inverse(new_axes) * axes), momentum);
    const WideVec3 new_spin = scale(new_momentum, inverse_moments);
    // A blow can tip a thin body's momentum onto its long axis, where the same momentum is far more energy.
    constexpr float most_gain = 1.05F;
    const Lanes guard = sqrt(min(most_gain * dot(momentum, local_spin) / dot(new_momentum, new_spin), 1.0F));
    motions.spin = select(tumbles, rotate(new_axes, new_spin) * guard, motions.spin);
    return select(tumbles, new_axes * inverse(principal), rest * before);
  }

  void move_bodies(const WideVec3& shift) const {
    const PerLane<float> x = shift.x.values();
    const PerLane<float> y = shift.y.values();
    const PerLane<float> z = shift.z.values();
    for (std::size_t lane = 0; lane < rows_.size(); ++lane) {
      bodies_.poses[rows_.first + lane].origin += Position{x[lane], y[lane], z[lane]};
    }
  }

  void clear_loads() const {
    for (Row row = rows_.first; row <= rows_.last; ++row) {
      bodies_.loads[row].force = bodies_.loads[row].torque = {};
      bodies_.traits[row].set(Traits::Loaded, bodies_.inertias[row].gravity_scale != 1);
    }
  }

  Bodies& bodies_;
  RowRange rows_;
  const StepParameters& step_;
  Traits joint_;
  Quad linear_;
  Quad angular_;
  Mask dynamic_;
};

/// In a loose scene the solver has records for only a few bodies, in no pattern that the hardware could follow.
void prefetch_solved(const SolverBodies& solver, Row first, Row end) {
  for (Row row = first; row < std::min<Row>(first + lane_count, end); ++row) {
    const Row wanted = row * solver.in_contact[row];
    prefetch(&solver.velocity[wanted]);
    prefetch(&solver.travel[wanted]);
    prefetch(&solver.frames[wanted]);
  }
}

SCREE_KERNEL bool integrate_rows(Bodies& bodies, const ShapeTable& shapes, const SolverBodies& solver,
                                 const StepParameters& step, Row begin, Row end, Departures& departures) {
  bool rested = false;
  for (Row row = begin; row < end; row += lane_count) {
    prefetch_motion(bodies, row);
    prefetch_solved(solver, row + 4 * lane_count, bodies.awake_count);
    rested = BatchIntegrator(bodies, RowRange(row, end), step).run(solver, shapes, departures) || rested;
  }
  return rested;
}

}  // namespace

bool integrate(Bodies& bodies, const ShapeTable& shapes, const SolverBodies& solver, const StepParameters& step,
               Departures& departures, Team& team) {
  departures.room.clear();
  departures.room.resize(bodies.awake_count);
  departures.count = 0;
  const Tiling tiles = bodies.tiles();
  std::atomic<bool> rested{false};
  team.for_each("integrate", tiles.count(), [&](std::size_t block, std::size_t) {
    const auto tile = static_cast<std::uint32_t>(block);
    if (integrate_rows(bodies, shapes, solver, step, tiles.begin(tile), tiles.end(tile), departures)) {
      rested.store(true, std::memory_order_relaxed);
    }
  });
  return rested;
}

}  // namespace scree::SCREE_ISA
