#include "dynamics/integration/force_field.hpp"

#include <algorithm>
#include <array>

#include "dynamics/integration/motions.hpp"
#include "dynamics/integration/rotation.hpp"
#include "model/bodies/validity.hpp"

namespace scree::SCREE_ISA {
namespace {

/// Gathers bodies until there are enough for a call of the field.
class FieldCall {
 public:
  static constexpr std::size_t most_batches = 16;

  FieldCall(const Bodies& bodies, const StepParameters& step) : bodies_(bodies), step_(step) {}

  /// Gathers the wanted bodies, and calls work() for each full chunk of them and for the remainder.
  template <class IndexAt, class Wanted, class Work>
  void for_each_chunk(std::size_t count, const IndexAt& index_at, const Wanted& wanted, const Work& work) {
    for (std::size_t i = 0; i < count;) {
      for (size_ = 0; i < count && size_ < capacity; ++i) {
        if (wanted(index_at(i))) add(index_at(i));
      }
      if (size_ != 0) work();
    }
  }

  [[nodiscard]] std::size_t batches() const { return (size_ + lane_count - 1) / lane_count; }

  [[nodiscard]] PerLane<BodyIndex> indices(std::size_t batch) const {
    PerLane<BodyIndex> result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) result[lane] = indices_[places(batch)[lane]];
    return result;
  }

  /// The user never sees a state that is not finite: such a body is shown at rest, where it began the step.
  void describe(std::size_t batch, const Motions& so_far) {
    const Mask valid = is_valid_rate(so_far.velocity) & is_valid_rate(so_far.spin) & is_valid_rate(so_far.shift) &
                       is_valid_rate(so_far.turn);
    const Motions motions = all(valid) ? so_far : select(valid, so_far, Motions{});
    const PerLane<BodyIndex> at = indices(batch);
    WideQuat orientation = xyzw(gather(bodies_.poses, &Pose::orientation, at));
    WideVec3 shift = motions.shift;
    if (any(length_squared(motions.turn) > 0.0F)) {
      const WideVec3 centre = xyz(gather(bodies_.poses, &Pose::centre, at));
      shift += rotate(orientation, centre);
      orientation = normalized(rotation_by(motions.turn) * orientation);
      shift -= rotate(orientation, centre);
    }
    const LaneRange run = places(batch);
    for (std::size_t lane = 0; lane < run.size(); ++lane) {
      states_[run[lane]] = {bodies_.poses[at[lane]].origin + vector_cast<double>(lane_of(shift, lane)),
                            lane_of(orientation, lane), lane_of(motions.velocity, lane), lane_of(motions.spin, lane)};
    }
  }

  void call(int substep) {
    std::fill_n(forces_.begin(), size_, Vec3{});
    std::fill_n(torques_.begin(), size_, Vec3{});
    (*step_.field)({step_.start + static_cast<float>(substep) * step_.substep,
                    {ids_.data(), size_},
                    {states_.data(), size_},
                    {masses_.data(), size_},
                    {forces_.data(), size_},
                    {torques_.data(), size_}});
  }

  [[nodiscard]] WideVec3 force(std::size_t batch) const { return read(forces_, batch); }
  [[nodiscard]] WideVec3 torque(std::size_t batch) const { return read(torques_, batch); }

 private:
  static constexpr std::size_t capacity = most_batches * lane_count;
  using Vectors = std::array<Vec3, capacity + 1>;  // Lanes load four floats from each.

  [[nodiscard]] LaneRange places(std::size_t batch) const { return {batch * lane_count, size_}; }

  [[nodiscard]] WideVec3 read(const Vectors& vectors, std::size_t batch) const {
    return xyz(gather([&, run = places(batch)](std::size_t lane) { return &vectors[run[lane]]; }));
  }

  void add(BodyIndex index) {
    const Slot slot = bodies_.poses[index].slot;
    indices_[size_] = index;
    ids_[size_] = bodies_.id_of(slot);
    masses_[size_++] = bodies_.slots[slot].mass;
  }

  const Bodies& bodies_;
  const StepParameters& step_;
  std::size_t size_ = 0;
  std::array<BodyIndex, capacity> indices_;
  std::array<BodyId, capacity> ids_;
  std::array<BodyState, capacity> states_;
  std::array<float, capacity> masses_;
  Vectors forces_;
  Vectors torques_;
};

void fly_chunk(const Bodies& bodies, const StepParameters& step, FieldCall& call, Buffer<Flight>& flights) {
  std::array<Flier, FieldCall::most_batches> all;
  const std::span<Flier> fliers(all.data(), call.batches());
  for (std::size_t i = 0; i < fliers.size(); ++i)
    fliers[i] = Flier(bodies, call.indices(i), joint_traits(bodies, call.indices(i)), step.substep, step.gravity);
  const auto sample = [&](int substep) {
    for (std::size_t i = 0; i < fliers.size(); ++i) call.describe(i, fliers[i].motions);
    call.call(substep);
    for (std::size_t i = 0; i < fliers.size(); ++i) fliers[i].set_field(call.force(i), call.torque(i));
  };
  // Verlet's second half-step samples the field at the new position, and the next substep's first half reuses it.
  const bool is_verlet = step.late_share > 0 && step.late_share < 1;
  for (int substep = 0; substep < step.substeps; ++substep) {
    if (substep == 0 || !is_verlet) sample(substep);
    for (Flier& flier : fliers) flier.accelerate_and_move(step);
    if (is_verlet) sample(substep + 1);
    for (Flier& flier : fliers) flier.accelerate_late(step);
  }
  for (std::size_t i = 0; i < fliers.size(); ++i) {
    const Motions& motions = fliers[i].motions;
    scatter(flights, &Flight::velocity, call.indices(i), quad_of(motions.velocity, 0.0F));
    scatter(flights, &Flight::spin, call.indices(i), quad_of(motions.spin, 0.0F));
    scatter(flights, &Flight::shift, call.indices(i), quad_of(motions.shift, 0.0F));
    scatter(flights, &Flight::turn, call.indices(i), quad_of(motions.turn, 0.0F));
  }
}

/// The field's impulse is external, so it changes the free velocity too.
void accelerate_batch(const Bodies& bodies, const PerLane<BodyIndex>& indices, const WideVec3& impulse,
                      const WideVec3& angular_impulse, const Lanes& substeps, SolverBodies& solver) {
  const WideVec3 roots = xyz(gather(solver.frames, &AngularFrame::roots, indices));
  WideVec3 angular = scale(roots, unrotate(xyzw(gather(solver.frames, &AngularFrame::axes, indices)), angular_impulse));
  WideVec3 linear =
      scale(gather_freedom(bodies, indices), impulse) * gather(solver.velocity, &Twist::linear, indices)[3];
  const Mask valid = is_valid_rate(linear * substeps) & is_valid_rate(scale(roots, angular) * substeps);
  if (!all(valid)) [[unlikely]] {
    linear = select(valid, linear, WideVec3{});
    angular = select(valid, angular, WideVec3{});
    for_each_lane(bits(!valid), [&](std::size_t lane) {
      std::uint8_t& fault = solver.in_contact[indices[lane]];
      fault = std::max<std::uint8_t>(fault, BadField);
    });
  }
  for (Buffer<Twist>* twists : {&solver.velocity, &solver.free_velocity}) {
    for (const auto& [field, change] : {std::pair(&Twist::linear, &linear), std::pair(&Twist::angular, &angular)}) {
      const Quad before = gather(*twists, field, indices);
      scatter(*twists, field, indices, quad_of(xyz(before) + *change, before[3]));
    }
  }
}

}  // namespace

void fly_through_field(const Bodies& bodies, const SolverBodies& solver, const StepParameters& step,
                       Buffer<Flight>& flights, Team& team) {
  constexpr std::size_t grain = 1024;
  flights.clear();
  flights.resize(bodies.shapeless_count != 0 ? bodies.size() : bodies.awake_count);
  team.for_ranges(
      "force field", bodies.awake_count + bodies.shapeless_count, grain,
      [&](std::size_t begin, std::size_t end, std::size_t) {
        const auto index_at = [&](std::size_t i) {
          return static_cast<BodyIndex>(
              begin + i < bodies.awake_count ? begin + i : begin + i - bodies.awake_count + bodies.first_shapeless());
        };
        const auto flies = [&](BodyIndex index) {
          return !bodies.traits[index].has(Traits::Fixed) && !(bodies.is_awake(index) && solver.in_contact[index] != 0);
        };
        FieldCall call(bodies, step);
        call.for_each_chunk(end - begin, index_at, flies, [&] { fly_chunk(bodies, step, call, flights); });
      });
}

void accelerate_by_field(const Bodies& bodies, std::span<const std::uint32_t> members, const StepParameters& step,
                         int substep, SolverBodies& solver) {
  FieldCall call(bodies, step);
  const auto is_real = [&](std::uint32_t body) {
    return bodies.is_awake(body) && !bodies.traits[body].has(Traits::Fixed);
  };
  call.for_each_chunk(
      members.size(), [&](std::size_t i) { return members[i]; }, is_real,
      [&] {
        for (std::size_t i = 0; i < call.batches(); ++i)
          call.describe(i, solved_motions(solver, call.indices(i), joint_traits(bodies, call.indices(i))));
        call.call(substep);
        const Lanes h = step.substep;
        for (std::size_t i = 0; i < call.batches(); ++i)
          accelerate_batch(bodies, call.indices(i), call.force(i) * h, call.torque(i) * h,
                           static_cast<float>(step.substeps), solver);
      });
}

}  // namespace scree::SCREE_ISA
