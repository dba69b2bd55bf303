// The law of a batch that may have elastic or cohesive contacts. It has the calls of `RigidLaw`, whose results its
// rigid lanes get. docs/elastic-contacts.md describes the method.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "dynamics/solver/contacts/elastic_pairs.hpp"
#include "dynamics/solver/contacts/friction.hpp"
#include "dynamics/solver/contacts/hertz.hpp"
#include "dynamics/solver/contacts/rigid_law.hpp"

namespace scree::SCREE_ISA {

/// Mindlin's tangential spring, as a substep leaves it.
struct Shear {
  Lanes stiffness;  ///< times the square of the substep, which makes it a mass; infinite or NaN if it is rigid
  Lanes kept;       ///< the share of its force that is left once the contact has shrunk
};

template <std::size_t Points>
class ElasticLaw {
 public:
  static constexpr bool is_elastic = true;
  using Rigid = RigidLaw<Points>;
  using PerPoint = std::array<Lanes, Points>;
  using AllPoints = std::array<NormalPoint, Points>;

  /// How much of it a pass reads, other than the last.
  static constexpr std::size_t solved_bytes() { return offsetof(ElasticLaw, squared_angle_); }
  static constexpr std::size_t relaxed_bytes(bool balls) {
    return balls ? offsetof(ElasticLaw, points_) + offsetof(HertzPoint, curve) : sizeof(ElasticLaw);
  }

  /// For a batch that has been prepared as a rigid one.
  template <class BatchType>
  void prepare(BatchType& batch, const BodySources& bodies, const SolverContext& context,
               const Extras<BatchType::fixed>& extras) {
    const StepParameters& step = context.step;
    const BatchLinks& links = batch.links;
    const PairShape shape =
        BatchType::balls ? PairShape::of_balls(context, bodies) : PairShape::of_parts(context, links);
    const ElasticPair pair(context, links, shape.radius);
    lanes_ = links.lanes_with(Contact::Elastic);
    has_rigid_ = !all(lanes_);
    has_cohesion_ = any(pair.pull_off > 0.0F);
    contact_.size = shape.size;
    contact_.pull_off = pair.pull_off * step.substep;
    tune<BatchType::fixed>(links, bodies, context);
    mindlin_ = pair.mindlin * (step.substep * step.substep);
    for (std::size_t i = 0; i < Points; ++i) batch.stray.give_back(i, lanes_, batch.points[i]);

    const Lanes dashpot = dashpot_for(extras.elasticity != nullptr ? extras.elasticity->restitution : 0.0F);
    const PerPoint carried = carried_masses(batch, context, extras);
    Lanes fastest_resolved = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      HertzPoint& point = points_[i];
      const Lanes mass = select(batch.points[i].mass > 0.0F, batch.points[i].mass, batch.points[0].mass);
      point.curve.limit = shape.thinnest * 0.5F;
      point.prepare(contact_, pair.hertz, mass, dashpot * sqrt(clamp(carried[i], mass * 0.25F, mass * 4.0F)),
                    step.substep);
      fastest_resolved = max(point.resolved_reach * context.rate, fastest_resolved);
    }
    if (has_cohesion_) find_rest();
    may_resolve_impacts_ = any(fastest_resolved > step.tolerances.bounce_speed(shape.size));
    if constexpr (Points > 1) relaxation_ = batch.relaxation;
    if constexpr (!BatchType::balls) anchor_ = batch.friction_impulse;
    carry_on(batch, context);
  }

  void begin_substep(const AllPoints& points, const PerPoint& speeds, const Lanes& push_speed,
                     const SolverContext& context) {
    for (std::size_t i = 0; i < Points; ++i) {
      if (has_cohesion_) points_[i].find_bond(points[i], speeds[i], contact_, context.step.substep);
      points_[i].begin_substep(points[i], speeds[i], contact_, push_speed, Points > 1 ? relaxation_ : 1.0F, context);
      if (has_rigid_) points_[i].is_resolved = points_[i].is_resolved & lanes_;
    }
  }

  template <class RigidChange>
  [[nodiscard]] Lanes soft_change(std::size_t i, const NormalPoint& point, const Lanes& speed,
                                  const RigidChange& rigid) const {
    // Relaxation would make a spring lag, and so ring ever louder. A resolved point relaxes its dashpot alone.
    Lanes change;
    if constexpr (Points > 1) {
      const Lanes share = select(points_[i].is_resolved, relaxation_, 1.0F);
      change = points_[i].soft_change(point, speed * share) / share;
    } else {
      change = points_[i].soft_change(point, speed);
    }
    return has_rigid_ ? select(lanes_, change, rigid()) : change;
  }

  [[nodiscard]] Lanes rigid_change(std::size_t i, const NormalPoint& point, const Lanes& speed,
                                   const SolverContext& context) const {
    return points_[i].rigid_change(point, speed, context);
  }

  Lanes take(std::size_t i, NormalPoint& point, const Lanes& change) const {
    return accumulate_normal_impulse(point.impulse, change, -points_[i].pull);
  }

  [[nodiscard]] PerPoint loads(const AllPoints& points) const {
    PerPoint impulses;
    for (std::size_t i = 0; i < Points; ++i) impulses[i] = max(points[i].impulse + points_[i].pull, 0.0F);
    return impulses;
  }

  [[nodiscard]] AllPoints as_rigid(AllPoints points) const {
    for (std::size_t i = 0; i < Points; ++i) {
      const Lanes overlap = -points[i].separation;
      const Lanes compression = points_[i].curve.compression_at(overlap, sqrt(max(overlap, 0.0F)));
      points[i].separation = select(lanes_, select(points_[i].is_resolved, 0.0F, -compression), -overlap);
    }
    return points;
  }

  /// root_of(i) gives the root of the overlap at a point that is not resolved. A spring that kept its force as its
  /// contact shrank would gain energy (Thornton, Cummins and Cleary, 2011).
  template <class RootOf>
  [[nodiscard]] Shear shear(const AllPoints& points, const RootOf& root_of) const {
    if (Points == 1 && !any(points_[0].is_ringing()))
      return {mindlin_ * select(points_[0].is_resolved, 0.0F, root_of(0)), 1.0F};
    Lanes before = 0.0F;
    Lanes now = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      const HertzPoint& point = points_[i];
      const Lanes unresolved = select(point.is_resolved, 0.0F, root_of(i));
      before += select(point.is_ringing(), point.root, unresolved);
      now += select(point.is_ringing(), sqrt(max(-points[i].separation, 0.0F)), unresolved);
    }
    return {mindlin_ * now, min(now / before, 1.0F)};
  }

  /// Between balls, friction is found once a substep, after they have moved.
  [[nodiscard]] Shear shear_of_balls(const AllPoints& points) const {
    return shear(points, [&](std::size_t i) { return points_[i].root; });
  }

  /// A manifold's tangential spring is implicit, and is solved in both passes from the force that it began the substep
  /// with. solve(friction, total) must iterate once. Returns the change in `total`.
  template <bool Fixed, class Solve>
  FrictionImpulse solve_shear(const AllPoints& points, const Friction<Points, Fixed>& friction, FrictionImpulse& total,
                              bool is_relaxing, const Solve& solve) {
    const PerPoint impulses = loads(points);
    const auto [stiffness, kept] = shear(points, [&](std::size_t i) {
      const Lanes compression = impulses[i] * points_[i].reach_per_impulse / squared_angle_;
      return select(impulses[i] > 0.0F, points_[i].curve.root_for(compression), 0.0F);
    });
    const Lanes share = min(stiffness / (stiffness + friction.mass()), 1.0F);
    const Mask acts = is_relaxing ? lanes_ | !lanes_ : lanes_;
    constexpr std::array parts{&FrictionImpulse::first, &FrictionImpulse::second, &FrictionImpulse::twist};
    FrictionImpulse next;
    for (const auto part : parts) {
      const Lanes anchor = anchor_.*part * kept;
      next.*part = select(lanes_, anchor + (total.*part - anchor) * share, total.*part);
    }
    solve(friction.softened(share), next);
    FrictionImpulse change;
    for (const auto part : parts) {
      change.*part = select(acts, next.*part - total.*part, 0.0F);
      total.*part = select(acts, next.*part, total.*part);
    }
    if (is_relaxing) anchor_ = total;
    return change;
  }

  /// The lanes whose impacts are over too soon for the substeps to follow.
  template <class BatchType>
  [[nodiscard]] Mask among_sudden(const Mask& lanes, const BatchType& batch, const SolverContext& context) const {
    if (!may_resolve_impacts_) return lanes;
    const float h = context.step.substep;
    const PerPoint speeds = batch.along_normal(BatchBodies<BatchType::fixed>(context.solver.velocity, batch.links), 1);
    Mask is_sudden = !lanes_;
    for (std::size_t i = 0; i < Points; ++i) {
      const Lanes reach = (context.step.tolerances.gravity * h - speeds[i]) * (h * HertzPoint::spare_speed);
      is_sudden =
          is_sudden | (batch.points[i].meets(speeds[i], contact_.size, context) & (reach >= points_[i].resolved_reach));
    }
    return lanes & is_sudden;
  }

  [[nodiscard]] const Mask* exact_lanes() const { return &points_[0].is_resolved; }

  /// Also notes the overlap that `separate` is to leave.
  Lanes compression(const AllPoints& points, const WideVec3& friction, const SolverContext& context) {
    const HertzCurve curve = softest_curve();
    const Lanes overlap = deepest([&](std::size_t i) { return points[i].separation; });
    const Mask acts = (overlap > 0.0F) | is_bonded();
    const Lanes compression = select(acts, curve.compression_at(overlap, sqrt(max(overlap, 0.0F))), 0.0F);
    const Mask is_cut_off =
        acts & is_free_ & ((abs(compression) >= abs(overlap - curve.rest)) | (overlap > curve.limit));
    Lanes wanted = select(acts, overlap, 0.0F);
    if (any(is_cut_off)) {
      const Lanes hertz = curve.overlaps_for(compression).wanted;
      const Lanes let_be = select(hertz * 4.0F < overlap, min(overlap, most_let_be(points, friction, context)), 0.0F);
      wanted = select(is_cut_off, max(hertz, let_be), wanted);
    }
    target_ = wanted + offset_;
    const Lanes stored = compression * (context.rate * context.rate);
    return has_rigid_ ? select(lanes_, stored, Rigid::compression(points, friction, context)) : stored;
  }

  /// Only what the solver's softness adds to the material's own.
  [[nodiscard]] Lanes sag(const AllPoints& points, const Lanes& give) const {
    Lanes most = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      const Lanes twice = (-points[i].separation - points_[i].curve.rest) * 2.0F;
      const Lanes compression =
          clamp(points[i].impulse * points_[i].reach_per_impulse / squared_angle_, min(twice, 0.0F), max(twice, 0.0F));
      most = select(abs(compression) > abs(most), compression, most);
    }
    const auto [wanted, seen] = softest_curve().overlaps_for(most);
    // A stretched contact must stay well within the margin.
    const Lanes excess = max(seen - wanted, (wanted - seen) * 2.0F);
    return has_rigid_ ? select(lanes_, excess, Rigid::sag(points, give)) : excess;
  }

  /// Moves the bodies to the overlap that the material asks for, and leaves their velocities alone. The next
  /// step sees the same compression as this one ended with, so no force changes. It then hides its lanes from
  /// the batch's own `separate`.
  template <class BatchType>
  void separate(BatchType& batch, const SolverContext& context, const Extras<BatchType::fixed>& extras) const {
    BatchBodies<BatchType::fixed> displacements =
        displacements_of<BatchType::fixed>(context, batch.links, extras.freedom);
    const PerPoint moved = batch.along_normal(displacements, context.step.dt);
    const Lanes overlap = deepest([&](std::size_t i) { return batch.points[i].first_separation + moved[i]; });
    // Each of two dynamic bodies may be pressed into a third, so they go only halfway.
    const Lanes error = (overlap - target_) * (BatchType::fixed ? 1.0F : 0.5F);
    const Lanes most = contact_.size * 0.05F;
    const PerPoint impulses = loads(batch.points);
    const Mask holds = is_free_ & is_bonded() & (sum_of<Points>([&](std::size_t i) { return impulses[i]; }) > 0.0F);
    const Lanes distance = select(lanes_, clamp(error, select(holds, -most, 0.0F), most), 0.0F);
    if (any(abs(distance) > 0.0F)) {
      displacements.push(batch.normal * (distance / displacements.inverse_mass()));
      displacements.store(context.solver.displacement, batch.links);
    }
    for (NormalPoint& point : batch.points) point.first_separation = select(lanes_, no_point, point.first_separation);
  }

 private:
  template <class Separation>
  static Lanes deepest(const Separation& separation) {
    Lanes least = separation(0);
    for (std::size_t i = 1; i < Points; ++i) least = min(least, separation(i));
    return -least;
  }

  /// m: the overlap that a contact far stiffer than the solver may keep. Moving bodies apart takes no notice of
  /// friction. Where that holds a bed up, a long move would loosen its arches, and it would creep towards the density
  /// of frictionless grains. A packing is made for its density, and its sag is small, so it is not moved at all.
  [[nodiscard]] Lanes most_let_be(const AllPoints& points, const WideVec3& friction,
                                  const SolverContext& context) const {
    if (context.step.box_load.bounds_all_loads()) return contact_.size;
    const PerPoint impulses = loads(points);
    const Lanes slight = sum_of<Points>([&](std::size_t i) { return impulses[i]; }) * 0.01F;
    return select(length_squared(friction) > slight * slight, contact_.size * (context.step.accuracy / 2), 0.0F);
  }

  [[nodiscard]] Mask is_bonded() const {
    Mask bonded = points_[0].is_bonded;
    for (std::size_t i = 1; i < Points; ++i) bonded = bonded | points_[i].is_bonded;
    return bonded;
  }

  /// The mass that each point stops, if all those that are level with the deepest land together.
  template <class BatchType>
  [[nodiscard]] PerPoint carried_masses(const BatchType& batch, const SolverContext& context,
                                        const Extras<BatchType::fixed>& extras) const {
    if constexpr (Points == 1) {
      return {batch.points[0].mass};
    } else {
      const Lanes level =
          Tolerances::slop(contact_.size) - deepest([&](std::size_t i) { return batch.points[i].separation; });
      PerPoint impulses;
      for (std::size_t i = 0; i < Points; ++i) impulses[i] = select(batch.points[i].separation < level, 1.0F, 0.0F);
      PerPoint speeds;
      speeds.fill(0.0F);
      const BatchBodies<BatchType::fixed> sides(context.solver.velocity, batch.links, extras.freedom);
      ManifoldResponse(sides, batch.normal, batch.jacobians).add_to_speeds(speeds, impulses);
      for (std::size_t i = 0; i < Points; ++i)
        speeds[i] = select(impulses[i] > 0.0F, mass_of(speeds[i]), batch.points[i].mass);
      return speeds;
    }
  }

  /// The points' curves differ by their masses. One serves for all that is kept for the whole contact.
  [[nodiscard]] HertzCurve softest_curve() const {
    HertzCurve curve = points_[0].curve;
    for (std::size_t i = 1; i < Points; ++i) {
      curve.steepness = min(curve.steepness, points_[i].curve.steepness);
      curve.adhesion = min(curve.adhesion, points_[i].curve.adhesion);
    }
    return curve;
  }

  /// As a rigid contact would be, but by the true substep: `carry_on` keeps a change of stiffness from being felt.
  template <bool Fixed>
  void tune(const BatchLinks& links, const BodySources& bodies, const SolverContext& context) {
    const StepParameters& step = context.step;
    const ContactTuning& usual = Fixed ? tuning_against_fixed : tuning_between_bodies;
    Lanes angle = usual.angle;
    Lanes damping_ratio = usual.damping_ratio;
    const auto use = [&](const Mask& lanes, const ContactTuning& tuning) {
      angle = select(lanes, tuning.angle, angle);
      damping_ratio = select(lanes, tuning.damping_ratio, damping_ratio);
    };
    is_free_ = lanes_;
    if (!context.joint_list.empty()) {
      const auto is_jointed = [&](BodyIndex index) {
        return !context.bodies.traits[index].has(Traits::Fixed) &&
               context.joints.holds(context.bodies.poses[index].slot);
      };
      is_free_ =
          lanes_ & !lanes_where([&](std::size_t i) { return is_jointed(bodies.a[i]) || is_jointed(bodies.b[i]); });
      use(lanes_where([&](std::size_t i) { return context.joint_list.articulations.holds(bodies.b[i]); }),
          tuning_between_bodies);
    }
    if (step.boundary != nullptr && step.substep < step.longest_substep)
      use(links.lanes_with(Contact::OnBoundary), tuning_between_ranks);
    squared_angle_ = angle * angle;
    contact_.firmness = squared_angle_ * context.rate;
    contact_.hold = angle * (damping_ratio * 2.0F + angle);
  }

  void find_rest() {
    const HertzCurve& curve = points_[0].curve;
    const Lanes root = curve.root_for(curve.adhesion);
    const Lanes rest = select(contact_.pull_off > 0.0F, min(root * root, curve.limit), 0.0F);
    for (HertzPoint& point : points_) point.curve.rest = rest;
  }

  /// Shifts the separations, so that the law sees the compression that the last step ended with. The bodies may since
  /// have been moved towards the overlap that the material asks for. Any overlap beyond what is expected is stray.
  template <class BatchType>
  void carry_on(BatchType& batch, const SolverContext& context) {
    const float h = context.step.substep;
    const Lanes compression = batch.links.read(&Contact::torque)[3] * (h * h);
    const HertzCurve curve = softest_curve();
    const auto [wanted, seen] = curve.overlaps_for(compression);
    const Lanes overlap = deepest([&](std::size_t i) { return batch.points[i].separation; });
    const Lanes excess = select(is_free_, seen - wanted, 0.0F);
    const Mask holds = (excess < 0.0F) & (compression > -curve.adhesion);
    const Lanes most = select(holds, Tolerances::standing_margin(contact_.size), max(excess, 0.0F));
    offset_ = clamp(seen - overlap, min(excess, 0.0F), most);

    // Stray overlap that lasts is real, as when a body is wedged, and so it is let in step by step. Under a load that
    // must be quick: while a bed is only moved apart, it closes each gap that opens, and sinks into itself.
    // It is slower for a resolved spring, which would turn it into speed.
    const Lanes earned = max(seen, 0.0F);
    const Lanes more = earned * select(earned < points_[0].resolved_depth, 1.0F / 16, 0.5F);
    const OverlapAllowance allowance(earned, contact_.size, context.step);
    const Mask is_stray = overlap + offset_ > earned + more + allowance.harmless;
    if (any(is_stray)) {
      const Lanes speed = dot(batch.normal, xyz(gather(context.solver.velocity, &Twist::linear, batch.links.b)));
      const Lanes least = more + allowance.rounding * (1.0F / 16);
      const Mask is_calm = allowance.is_calm(speed) | (abs(speed) * context.step.dt < more * 2.0F);
      const Lanes easing = select(is_calm, max(allowance.easing(), least), 0.0F);
      offset_ = select(is_stray, earned + easing - overlap, offset_);
    }
    for (NormalPoint& point : batch.points)
      point.first_separation = point.separation = select(lanes_, point.separation - offset_, point.separation);
    if (!context.has_stray_overlap.load(std::memory_order_relaxed))
      context.has_stray_overlap.store(true, std::memory_order_relaxed);
  }

  // These are in order of how often they are read.
  Lanes mindlin_;
  std::array<HertzPoint, Points> points_;
  HertzContact contact_;
  bool has_rigid_;
  bool has_cohesion_;
  bool may_resolve_impacts_;
  Mask lanes_;  ///< the elastic ones

  Lanes squared_angle_;
  Mask is_free_;  ///< of joints, which would undo a move of one body
  Lanes offset_;  ///< the overlap that the law sees, less the true one
  Lanes target_;  ///< the overlap that it would see, were the true one right
  Lanes relaxation_;
  FrictionImpulse anchor_;  ///< a manifold's friction as the substep began
};

}  // namespace scree::SCREE_ISA
