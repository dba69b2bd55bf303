// The demands that a body shows by itself: its sag, its turn, and its joints' error.
#include <array>
#include <atomic>

#include "dynamics/contacts/rank_boundary.hpp"
#include "dynamics/refinement/measure.hpp"
#include "model/bodies/body_lanes.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

constexpr float most_joint_turn = 0.15F;  ///< rad, in a substep
constexpr float least_rocking = 1e-4F;    ///< rad, in the full step

/// What the bodies of one tile, or of all, have shown.
struct Findings {
  bool any_demand = false;
  bool any_excess = false;
  unsigned activities = 0;
  bool any_turning_solid = false;  ///< other than a ball
  bool any_turntable = false;
  float most_inverse_mass = 0;
  float most_sinking_mass = 0;

  /// Other threads may be adding theirs.
  void add_to(Findings& all) const {
    for (bool Findings::*flag :
         {&Findings::any_demand, &Findings::any_excess, &Findings::any_turning_solid, &Findings::any_turntable}) {
      if (this->*flag) std::atomic_ref(all.*flag).store(true, std::memory_order_relaxed);
    }
    std::atomic_ref(all.activities).fetch_or(activities, std::memory_order_relaxed);
    raise_to(all.most_inverse_mass, most_inverse_mass);
    raise_to(all.most_sinking_mass, most_sinking_mass);
  }

  [[nodiscard]] unsigned worth_following() const {
    unsigned wanted = Travelling | Spinning | JointedBullet;
    if (any_turning_solid || any_turntable) wanted |= Turning;
    if (most_sinking_mass * most_inverse_mass >= overload_ratio / 2) wanted |= Sinking;
    return wanted & activities;
  }
};

/// Eight solved bodies.
class BodyMeter {
 public:
  BodyMeter(const MeasureInputs& in, const DemandLimits& limits, const PerLane<BodyIndex>& indices, const Lanes& sag,
            Bodies& bodies)
      : in_(in), step_(in.step), limits_(limits), indices_(indices), bodies_(bodies), sag_(sag) {
    const SolverBodies& solver = in.solver.bodies;
    before_ = gather(bodies.velocities, &Velocity::linear, indices);
    const WideVec3 change = xyz(gather(solver.velocity, &Twist::linear, indices)) - xyz(before_);
    jolt_ = max(length(change) - 2 * step_.tolerances.gravity * step_.dt, 0.0F);
    fall_ = dot(change, broadcast(step_.gravity)) * 2.0F;
    for (std::size_t lane = 0; lane < lane_count; ++lane) shapes_[lane] = &in.shape_of(bodies, indices[lane]);
    radius_ = gather_bounding_radius(bodies, indices);
    turn_ = scale(xyz(gather(solver.frames, &AngularFrame::roots, indices)),
                  xyz(gather(solver.displacement, &Twist::angular, indices)));
    is_solid_ = !lanes_with(bodies, indices, Traits::Ball);
    in_crowd_ = lanes_where([&](std::size_t lane) { return in.is_in_crowd(bodies, indices[lane]); });
  }

  void raise_demands(Findings& found) const {
    const Lanes thickness = Lanes::generate([&](std::size_t lane) { return 2 * shapes_[lane]->inner_radius; });
    // An impact presses as deep in one substep of a part as in the four of a whole step.
    const Lanes impact = jolt_ * std::max(step_.dt, 4 * step_.substep);
    const Lanes lasting = select(sag_ > 0.0F, sag_ - impact, 0.0F) * select(in_crowd_, 0.125F, 1.0F);
    Lanes sag = limits_.lifted(lasting / (thickness * (step_.substep * step_.substep)));
    // As a packing jams, its stress overshoots until the box gives way. If that were met with stiffer contacts, the
    // same overlaps would cause yet more stress, without end.
    if (step_.box_load.bounds_all_loads()) sag = min(sag, sag_under(step_.box_load.pressure, thickness, before_[3]));
    // A fine ball that is thrown off its path may run into others with which it has no contact.
    const Lanes deflection =
        select(radius_ < step_.tolerances.fine_radius(step_.longest_dt), jolt_ * (4 * most_turn) / radius_, 0.0F);
    const Lanes turn =
        select((!in_crowd_) & (sag_ >= 0.0F), select(is_solid_, length(turn_) * (1 / step_.dt), deflection), 0.0F);
    // Whether an island leaves a part is decided by the longer step, so that is the one in which a jolt must matter.
    const float outer_dt = std::min(4 * step_.dt, step_.longest_dt);
    const std::uint32_t struck = bits((sag_ > 0.0F) & (jolt_ * outer_dt > thickness * step_.accuracy));
    const std::uint32_t turns_fast = bits(is_solid_ & limits_.is_worth_keeping(Lanes(0.0F), turn));
    const std::uint32_t jointed =
        in_.solver.joints.articulations.all.empty()
            ? 0
            : bits(lanes_where([&](std::size_t lane) { return in_.is_articulated(indices_[lane]); }));
    const std::uint32_t kept = bits(limits_.is_worth_keeping(sag, turn)) & ~jointed;

    const PerLane<float> sags = sag.values();
    PerLane<float> turns = turn.values();
    for_each_lane(turns_fast & ~jointed, [&](std::size_t lane) { turns[lane] = turning_rate(lane); });
    for_each_lane(struck & ~jointed,
                  [&](std::size_t lane) { bodies_.demands.edit(indices_[lane]).rocking = was_struck; });
    for_each_lane(kept, [&](std::size_t lane) {
      found.any_excess |= limits_.raise_for_contacts(bodies_.demands.edit(indices_[lane]), sags[lane], turns[lane]);
    });
    found.any_demand |= (kept | struck) != 0;
    for_each_lane(jointed, [&](std::size_t lane) { raise_for_link(lane, sags[lane], found); });
  }

  void note_activities(std::span<std::uint8_t> activities, Findings& found) const {
    const Lanes free_fall = length_squared(step_.gravity) * step_.dt;
    const float least_turn = least_rocking * step_.dt / step_.longest_dt;
    const float passing_rate = most_turn / step_.dt;
    const Mask supported = (jolt_ <= 0.0F) & (abs(fall_) <= free_fall);
    const Mask turning = supported & (!in_crowd_) & (length_squared(turn_) > least_turn * least_turn);
    const Mask travelling = (!in_crowd_) & (length(xyz(before_)) > radius_ * passing_rate);
    const Mask sinking = (sag_ > 0.0F) & (fall_ > free_fall);
    const auto flag = [](const Mask& mask, Activity activity) {
      return select(mask, static_cast<float>(activity), 0.0F);
    };
    Lanes sum =
        flag(supported, Supported) + flag(turning, Turning) + flag(travelling, Travelling) + flag(sinking, Sinking);
    if (any(is_solid_)) {
      const Lanes spin = length(xyz(gather(bodies_.velocities, &Velocity::angular, indices_)));
      const Mask is_neutral = lanes_where([&](std::size_t lane) {
        const Traits traits = bodies_.traits[indices_[lane]];
        return !traits.has(Traits::OffCentre | Traits::Placed) &&
               (traits.kind == PartKind::Sphere || traits.kind == PartKind::Capsule);
      });
      sum +=
          flag(turning & !is_neutral, MayRock) + flag(is_solid_ & (!in_crowd_) & (spin > passing_rate / 2), Spinning);
      found.any_turning_solid |= any(turning & is_solid_);
    }
    const PerLane<float> sums = sum.values();
    const PerLane<float> inverse_masses = before_[3].values();
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const BodyIndex index = indices_[lane];
      const bool is_bullet = bodies_.traits[index].has(Traits::Bullet) && in_.joints.holds(bodies_.poses[index].slot);
      const unsigned activity = static_cast<unsigned>(sums[lane]) | (shapes_[lane]->has_curve ? unsigned{Curved} : 0U) |
                                (is_bullet ? unsigned{JointedBullet} : 0U);
      activities[index] = static_cast<std::uint8_t>(activity);
      found.activities |= activity;
      found.most_inverse_mass = std::max(found.most_inverse_mass, inverse_masses[lane]);
    }
    for_each_lane(bits(sinking), [&](std::size_t lane) {
      found.most_sinking_mass = std::max(found.most_sinking_mass, 1 / inverse_masses[lane]);
    });
  }

 private:
  [[nodiscard]] float turning_rate(std::size_t lane) const {
    return in_.effective_turn(bodies_, indices_[lane], lane_of(turn_, lane)) / step_.dt;
  }

  /// For a member of an articulation.
  void raise_for_link(std::size_t lane, float contact_sag, Findings& found) const {
    const BodyIndex index = indices_[lane];
    const float rate = turning_rate(lane);
    // A joint must not throw a body off the path that collision detection assumed: a bullet by its bounding radius, or
    // one that touches something by a fifth of that.
    const float deflection = jolt_[lane] / radius_[lane];
    const float turn = sag_[lane] >= 0                             ? std::max(rate, deflection)
                       : bodies_.traits[index].has(Traits::Bullet) ? most_turn * deflection
                                                                   : 0;
    // A joint's error grows with the square of the substep, as a sag does.
    const float error = std::max(step_.accuracy * rate * rate / (most_joint_turn * most_joint_turn),
                                 in_.solver.joints.articulations.of(index).gap / (step_.substep * step_.substep));
    const float sag = std::max(contact_sag, limits_.lifted(error));
    if (!limits_.is_worth_keeping(sag, turn)) return;
    found.any_demand = true;
    found.any_excess |= limits_.raise(bodies_.demands.edit(index), sag, turn);
  }

  const MeasureInputs& in_;
  const StepParameters& step_;
  const DemandLimits& limits_;
  const PerLane<BodyIndex>& indices_;
  Bodies& bodies_;
  PerLane<const ShapeRecord*> shapes_;
  Lanes sag_;
  Quad before_;  ///< the velocity as the step began, and the inverse mass
  /// m/s: how much more the velocity has changed than gravity would explain. It tells an impact from a lasting load.
  Lanes jolt_;
  Lanes fall_;  ///< twice the change in velocity, times gravity
  Lanes radius_;
  WideVec3 turn_;  ///< about the principal axes
  Mask is_solid_;  ///< not a ball
  Mask in_crowd_;
};

void prefetch_results(const SolverBodies& solver, const Bodies& bodies, BodyIndex index) {
  prefetch(&bodies.poses[index]);
  prefetch(&bodies.velocities[index]);
  prefetch(&solver.velocity[index]);
  prefetch(&solver.displacement[index]);
  prefetch(&solver.frames[index]);
}

SCREE_KERNEL Findings measure_tile(const MeasureInputs& in, const DemandLimits& limits, BodyIndex begin, BodyIndex end,
                                   std::span<std::uint8_t> activities, Bodies& bodies) {
  constexpr BodyIndex run = 1024;
  const SolverBodies& solver = in.solver.bodies;
  const bool has_marks = bodies.any_demand;
  Findings found;
  std::fill(&activities[begin], &activities[end], 0);
  for (BodyIndex first = begin; first < end; first += run) {
    std::array<BodyIndex, run> solved;
    std::size_t count = 0;
    for (BodyIndex index = first; index < std::min(first + run, end); ++index) {
      if (bodies.traits[index].has(Traits::Fixed)) [[unlikely]] {
        found.any_turntable |= bodies.velocities[index].angular != Vec3{};
        continue;
      }
      solved[count] = index;
      const bool is_skipped = in.verdicts.refines(index) || (has_marks && is_let_off(bodies.demands[index], in.step));
      count += static_cast<std::size_t>(solver.in_contact[index] != 0) & (is_skipped ? 0U : 1U);
    }
    for (std::size_t next = 0, fetched = 0; next < count; next += lane_count) {
      const LaneRange range(next, count);
      for (; fetched < std::min(next + 4 * lane_count, count); ++fetched)
        prefetch_results(solver, bodies, solved[fetched]);
      PerLane<BodyIndex> indices;
      for (std::size_t lane = 0; lane < lane_count; ++lane) indices[lane] = solved[range[lane]];
      const Lanes sags = Lanes::generate([&](std::size_t lane) { return solver.sags[indices[lane]]; });
      const BodyMeter meter(in, limits, indices, sags, bodies);
      meter.raise_demands(found);
      meter.note_activities(activities, found);
    }
  }
  return found;
}

}  // namespace

bool measure_demands(const MeasureInputs& in, Buffer<std::uint8_t>& activities, Bodies& bodies, Team& team) {
  const DemandLimits limits(in.step);
  const Tiling tiles = bodies.tiles();
  activities.resize(bodies.awake_count + 1);
  activities.back() = 0;
  Findings all;
  team.for_tiles("measure demands", tiles, [&](std::uint32_t tile, std::size_t) {
    measure_tile(in, limits, tiles.begin(tile), tiles.end(tile), activities, bodies).add_to(all);
  });
  // A split body's sag is the deepest of its proxies'.
  const std::span<const Proxy> pieces = in.solver.pieces;
  for (std::size_t next = 0; next < pieces.size(); next += lane_count) {
    const LaneRange range(next, pieces.size());
    PerLane<BodyIndex> indices;
    for (std::size_t lane = 0; lane < lane_count; ++lane) indices[lane] = pieces[range[lane]].split_body;
    const Lanes sags =
        Lanes::generate([&](std::size_t lane) { return in.solver.bodies.sags[pieces[range[lane]].body]; });
    BodyMeter(in, limits, indices, sags, bodies).raise_demands(all);
  }
  bodies.any_demand |= all.any_demand;
  // A ghost is in no island of the solver's, so nothing is known of it.
  const bool has_ghosts = in.step.boundary != nullptr && !in.step.boundary->links.empty();
  const unsigned wanted = all.worth_following();
  return ((wanted != 0 || has_ghosts) && measure_contacts(in, activities, wanted, bodies, team)) || all.any_excess;
}

}  // namespace scree::SCREE_ISA
