#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "dynamics/solver/contacts/bounce.hpp"
#include "dynamics/solver/contacts/friction.hpp"
#include "dynamics/solver/contacts/rigid_law.hpp"

namespace scree::SCREE_ISA {

/// Eight contacts of up to `Points` points each, between two dynamic bodies or one and a `Fixed` one.
template <std::size_t Points, bool Fixed>
struct ManifoldBatch {
  static constexpr bool fixed = Fixed;
  static constexpr bool balls = false;
  static constexpr std::size_t point_count = Points;
  using PerPoint = std::array<Lanes, Points>;

  using Sources = ManifoldSources<Points>;
  struct Nothing {};

  /// A batch between the stages of a pass: its bodies, and the impulses that they have yet to be given.
  struct Work {
    BatchBodies<Fixed> sides;
    PerPoint pushes;
    WideVec3 force;  ///< of those and friction together
    FrictionImpulse friction;
  };

  // The passes read these in order, and solving ends before `friction`.
  BatchLinks links;
  WideVec3 normal;
  std::array<AngularJacobian<Fixed>, Points> jacobians;
  std::array<NormalPoint, Points> points;
  /// The relaxation factor. The points are solved together from the same speeds (Jacobi), and each applies this share
  /// of its impulse. Solving them one after another would make a box that lands flat skid, and a tall wall sway.
  [[no_unique_address]] std::conditional_t<(Points > 1), Lanes, std::monostate> relaxation;
  [[no_unique_address]] std::conditional_t<Fixed, FixedSoftness, std::monostate> fixed_softness;
  Lanes push_speed;
  Friction<Points, Fixed> friction;
  FrictionImpulse friction_impulse;
  StrayOverlap<Points> stray;
  [[no_unique_address]] std::conditional_t<(Points > 1), PerLane<const Manifold*>, Nothing> manifolds;

  static constexpr std::size_t relaxed_bytes() {
    return sizeof(ManifoldBatch) - sizeof(stray) - (Points > 1 ? sizeof(manifolds) : 0);
  }
  static constexpr std::size_t solved_bytes() { return relaxed_bytes() - sizeof(friction) - sizeof(friction_impulse); }

  void prepare(Sources& sources, const SolverContext& context, const Extras<Fixed>& extras) {
    const ManifoldGeometry<Points, Fixed> manifold(context, links, sources);
    if (extras.freedom != nullptr) {
      *extras.freedom = {gather_freedom(context.bodies, manifold.a), gather_freedom(context.bodies, manifold.b)};
    }
    const BatchBodies<Fixed> sides(context.solver.velocity, links, extras.freedom);
    const WideVec3 drift = Fixed ? WideVec3{} : manifold.drift_when_pushing(sides.linear(), context.step);
    const JacobianMaker<Fixed> maker(context, links, manifold, drift);
    const std::array<Lanes, 2> inverse_masses = sides.inverse_masses(manifold.normal);
    const Lanes h = context.step.substep;
    const Quad earlier = links.read(&Contact::friction);
    Quad forces;
    if constexpr (Points > 1) {
      manifolds = sources.manifolds;
      forces = gather(point_forces());
    }
    forces[0] = earlier[3];
    normal = manifold.normal;
    const Lanes& size = manifold.size;
    push_speed = context.step.tolerances.push_speed(size, context.step.longest_dt);
    for (std::size_t i = 0; i < Points; ++i) {
      jacobians[i] = maker.force(manifold.arm[i], normal);
      const Lanes mass =
          select(manifold.present[i], 1.0F / maker.shared_response(inverse_masses, jacobians[i], jacobians[i]), 0.0F);
      points[i] = {manifold.separation[i], manifold.separation[i], mass, forces[i] * h};
    }
    [[maybe_unused]] const Lanes narrowness = choose_relaxation(sides, maker, context);
    if constexpr (Fixed) fixed_softness = FixedSoftness::of(context, manifold.b, narrowness);
    const Quad turning = links.read(&Contact::torque);
    stray.set_aside(
        points, turning[3], size, [&] { return dot(normal, sides.b.linear); }, context);
    if (extras.freedom != nullptr) {
      const auto sum = [](const Lanes& a, const Lanes& b) { return Fixed ? b : a + b; };
      const Lanes free = sum(sides.a.inverse_mass, sides.b.inverse_mass);
      stray.set_aside_for_locks(points, softness(context).give, links.lanes_with(Contact::Locked),
                                sum(inverse_masses[0], inverse_masses[1]) > free * 1e-3F, free);
    }

    const Mixture mixture(context, links, manifold.a, manifold.b);
    if (extras.surface_velocity != nullptr) *extras.surface_velocity = mixture.surface_velocity * manifold.sense;
    if (extras.elasticity != nullptr) *extras.elasticity = {mixture.restitution, size};
    const WideVec3 centre = manifold.centre(points, context.step.tolerances.slop(size));
    if (extras.accumulators != nullptr) [[unlikely]] {
      *extras.accumulators = {size};
      Accumulators::store_place(centre, drift, context, links);
    }
    const Tangents tangents = tangents_of(normal);
    friction.prepare(maker, manifold, tangents, centre, {sides.a.inverse_mass, sides.b.inverse_mass}, mixture.friction);
    if constexpr (Fixed) {
      if (context.step.substeps == 1) [[unlikely]] {
        const TurningContact contact(context, sides, manifold.a, manifold.b);
        contact.reverse_slip(jacobians, normal, each(&NormalPoint::impulse));
        friction.reverse_slip(contact, tangents, each(&NormalPoint::impulse));
      }
    }
    const WideVec3 torque = xyz(turning) * (h * manifold.sense);
    const WideVec3 force = xyz(earlier) * (h * manifold.sense);
    friction_impulse = {dot(force, tangents.first), dot(force, tangents.second),
                        Points > 1 ? dot(torque, normal) : 0.0F};
    if (extras.rolling != nullptr) {
      // A body's rolling radius is the height of its centre over the contact; a pair takes the smaller.
      const Lanes radius_b = abs(dot(centre, normal));
      extras.rolling->prepare([&](const WideVec3& axis) { return maker.torque(axis); }, maker.strongest());
      extras.rolling->arm =
          mixture.rolling_friction * (Fixed ? radius_b : min(radius_b, abs(dot(centre + manifold.between, normal))));
      extras.rolling->impulse = torque - normal * friction_impulse.twist;
    }
  }

  /// Subtracts the last step's impulses from the free velocities. The first substep then applies them, since it
  /// warm-starts with the velocity minus the free velocity.
  void warm_start(const SolverContext& context, const Extras<Fixed>& extras) const {
    BatchBodies<Fixed> free_velocities(context.solver.free_velocity, links, extras.freedom);
    PerPoint impulses;
    for (std::size_t i = 0; i < Points; ++i) impulses[i] = -points[i].impulse;
    const FrictionImpulse against{-friction_impulse.first, -friction_impulse.second, -friction_impulse.twist};
    if (extras.rolling != nullptr) extras.rolling->apply(free_velocities, -extras.rolling->impulse);
    const auto turn = [&](BatchBodies<Fixed>& sides) {
      sides.turn(jacobians, impulses);
      friction.turn(sides, against);
    };
    free_velocities.store_after(against.force(tangents_of(normal)) - normal * load(), turn,
                                context.solver.free_velocity, links);
  }

  template <class Law>
  void solve_points(Work& work, const SolverContext& context, const Extras<Fixed>& extras, Law& law) {
    constexpr bool tilts = Points > 1 && !Fixed;
    PerPoint easing{};
    const auto ease = [&] {
      if (tilts && context.step.split_impulse == nullptr)
        easing = tilt_easing(law.as_rigid(points), context.between_bodies, push_speed);
    };
    if constexpr (!Law::is_elastic) ease();  // while the registers are free
    const PerPoint speeds = work.sides.load(context.solver.velocity, links, extras.freedom, normal, jacobians);
    if constexpr (Law::is_elastic) {
      law.begin_substep(points, speeds, push_speed, context);
      ease();
    }
    work.pushes =
        iterate_points(*this, law, work.sides, speeds, context, [&](std::size_t i, const Lanes& speed, bool is_first) {
          const auto rigid = [&] { return points[i].soft_change(speed, softness(context), push_speed, context); };
          const Lanes change = law.soft_change(i, points[i], speed, rigid);
          return tilts && is_first ? change + easing[i] : change;
        });
  }

  template <class Law>
  void finish_solving(Work& work, const SolverContext& context, const Extras<Fixed>& extras, Law& law) {
    if constexpr (Law::is_elastic) {
      relax_friction(work, extras, law, /*is_relaxing=*/false);
      return finish_relaxing(work, context);
    }
    work.sides.store_after(
        normal * sum_of<Points>([&](std::size_t i) { return work.pushes[i]; }),
        [&](BatchBodies<Fixed>& sides) { sides.turn(jacobians, work.pushes); }, context.solver.velocity, links);
  }

  void find_separations(const SolverContext& context, float elapsed) {
    const Buffer<Twist>& displacements = context.solver.displacement;
    PerPoint moved;
    moved.fill(dot(relative_linear<Fixed>(displacements, links), normal));
    if constexpr (Fixed) {
      for (std::size_t i = 0; i < Points; ++i) moved[i] -= jacobians[i].a * elapsed;
    } else {
      const WideVec3 turn = xyz(gather(displacements, &Twist::angular, links.a));
      for (std::size_t i = 0; i < Points; ++i) moved[i] -= dot(turn, jacobians[i].a);
    }
    const WideVec3 turn = xyz(gather(displacements, &Twist::angular, links.b));
    for (std::size_t i = 0; i < Points; ++i)
      points[i].separation = points[i].first_separation + (moved[i] + dot(turn, jacobians[i].b));
  }

  template <class Law>
  void relax_points(Work& work, const SolverContext& context, const Extras<Fixed>& extras, const Law& law) {
    const PerPoint speeds = work.sides.load(context.solver.velocity, links, extras.freedom, normal, jacobians);
    work.pushes = iterate_points(*this, law, work.sides, speeds, context, [&](std::size_t i, const Lanes& speed, bool) {
      return law.rigid_change(i, points[i], speed, context);
    });
  }

  /// The force of the normal impulses is applied later, with that of friction. It causes no slip, unless a lock turns
  /// it aside.
  template <class Law>
  void relax_friction(Work& work, const Extras<Fixed>& extras, Law& law, bool is_relaxing = true) {
    const Tangents tangents = tangents_of(normal);
    BatchBodies<Fixed>& sides = work.sides;
    sides.turn(jacobians, work.pushes);
    const WideVec3 push = normal * sum_of<Points>([&](std::size_t i) { return work.pushes[i]; });
    const PerPoint loads = law.loads(points);
    if (extras.rolling != nullptr && is_relaxing)
      extras.rolling->solve(sides, sum_of<Points>([&](std::size_t i) { return loads[i]; }));
    WideVec3 linear = sides.linear();
    if (extras.freedom != nullptr) [[unlikely]]
      linear -= sides.held_by_locks(push);
    const auto solve = [&](const Friction<Points, Fixed>& with, FrictionImpulse& total) {
      return with.solve(sides, linear, tangents, total, loads, extras);
    };
    if constexpr (Law::is_elastic) {
      work.friction = law.solve_shear(points, friction, friction_impulse, is_relaxing, solve);
    } else {
      work.friction = solve(friction, friction_impulse);
    }
    work.force = work.friction.force(tangents) + push;
  }

  void finish_relaxing(const Work& work, const SolverContext& context) const {
    work.sides.store_after(
        work.force, [&](BatchBodies<Fixed>& sides) { friction.turn(sides, work.friction); }, context.solver.velocity,
        links);
  }

  /// The points of a manifold bounce together, or a box that lands flat would come away spinning.
  SCREE_CALLED_KERNEL bool find_collision(const SolverContext& context, const Extras<Fixed>& extras, const Mask& lanes,
                                          bool is_jointed, Collision<Points>& collision) const {
    const BatchBodies<Fixed> sides(context.solver.velocity, links, extras.freedom);
    const auto& [restitution, size] = *extras.elasticity;
    const PerPoint speeds = along_normal(sides, 1);
    PerPoint masses;
    Lanes fastest = 0.0F;
    Lanes gap = no_point;
    for (std::size_t i = 0; i < Points; ++i) {
      const Mask meets = points[i].meets(speeds[i], size, context);
      masses[i] = select(meets, points[i].mass, 0.0F);
      fastest = min(fastest, select(meets, speeds[i], 0.0F));
      gap = min(gap, points[i].separation);
    }
    const auto [hit, bounces] = Hits(lanes, is_jointed, fastest, gap - stray.deepest(), size, context);
    if (!any(hit)) return false;

    const Lanes closing = -dot(normal, relative_acceleration<Fixed>(context, links));
    collision = {ManifoldResponse(sides, normal, jacobians).stopping_impulses(speeds, masses),
                 select(bounces, restitution_at_gap(restitution, fastest, gap, closing), 0.0F)};
    for (Lanes& impulse : collision.stopping) impulse = select(hit, impulse, 0.0F);
    return true;
  }

  /// Adds the friction that goes with a bounce's impulses.
  SCREE_CALLED_KERNEL void apply_bounce_friction(BatchBodies<Fixed>& sides, const PerPoint& impulses,
                                                 const Extras<Fixed>& extras) const {
    constexpr int iterations = 4;
    const Tangents tangents = tangents_of(normal);
    FrictionImpulse tangential_impulse;
    for (int i = 0; i < iterations; ++i) {
      const FrictionImpulse change =
          friction.solve(sides, sides.linear(), tangents, tangential_impulse, impulses, extras);
      sides.push(change.force(tangents));
      friction.turn(sides, change);
    }
    if (extras.accumulators != nullptr) add_to(*extras.accumulators, impulses, tangential_impulse, {0.0F, 0.0F, 0.0F});
  }

  void separate(const SolverContext& context, const Extras<Fixed>& extras) const {
    const bool splits = context.step.split_impulse != nullptr;
    if (!splits && !stray.any()) return;
    const Lanes size = pair_size(context, links);
    BatchBodies<Fixed> displacements = displacements_of<Fixed>(context, links, extras.freedom);
    const PerPoint moved = along_normal(displacements, context.step.dt);
    if (splits) {
      Lanes deepest = no_point;
      for (std::size_t i = 0; i < Points; ++i) deepest = min(points[i].first_separation + moved[i], deepest);
      move_apart(displacements, normal, split_distance(*context.step.split_impulse, deepest, size));
    } else {
      PerPoint shortfalls;
      for (std::size_t i = 0; i < Points; ++i)
        shortfalls[i] =
            -stray.to_remove(i, moved[i], points[i], load() * (Points > 1 ? 0.5F : 1.0F), size, links, context);
      PerPoint pushes =
          ManifoldResponse(displacements, normal, jacobians).stopping_impulses(shortfalls, each(&NormalPoint::mass));
      BatchBodies<Fixed> pushed = displacements;
      apply(pushed, pushes);
      const Lanes share = share_within_turn(context, links, displacements, pushed);
      for (Lanes& push : pushes) push *= share;
      apply(displacements, pushes);
    }
    displacements.store(context.solver.displacement, links);
  }

  SCREE_CALLED_KERNEL void note_approach(const SolverContext& context, Accumulators& sums) const {
    const PerPoint speeds = along_normal(BatchBodies<Fixed>(context.solver.velocity, links), 1);
    Lanes fastest = 0.0F;
    for (std::size_t i = 0; i < Points; ++i)
      fastest = max(select(points[i].meets(speeds[i], sums.size, context), -speeds[i], 0.0F), fastest);
    sums.note_approach(fastest);
  }

  /// Call at the end of each substep.
  void accumulate(const Extras<Fixed>& extras) const {
    add_to(*extras.accumulators, each(&NormalPoint::impulse), friction_impulse, extras.rolling_impulse());
  }

  void prefetch_results() const {
    links.prefetch_contacts();
    if constexpr (Points > 1) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) prefetch(point_forces()(lane));
    }
  }

  template <class Law>
  void store(const SolverContext& context, const Extras<Fixed>& extras, Law& law) const {
    Quad forces{0.0F, 0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < Points; ++i) forces[i] = points[i].impulse * context.rate;
    if constexpr (Points > 1) store_forces(point_forces(), forces, law.exact_lanes(), context);

    const Lanes rate = sense_of<Fixed>(links) * context.rate;
    const WideVec3 torque = extras.rolling_impulse() + normal * friction_impulse.twist;
    store_forces(links.field(&Contact::friction),
                 quad_of(friction_impulse.force(tangents_of(normal)) * rate, forces[0]), law.exact_lanes(), context);
    scatter(links.field(&Contact::torque),
            quad_of(torque * rate,
                    law.compression(points, {friction_impulse.first, friction_impulse.second, 0.0F}, context)));
    note_sag<Fixed>(law.sag(points, softness(context).give), links, context);
  }

  /// Each point's relative speed, or displacement, along the normal.
  [[nodiscard]] PerPoint along_normal(const BatchBodies<Fixed>& sides, float seconds) const {
    const Lanes linear = dot(sides.linear(), normal);
    PerPoint result;
    for (std::size_t i = 0; i < Points; ++i) result[i] = linear + sides.along(jacobians[i], seconds);
    return result;
  }

  void apply(BatchBodies<Fixed>& sides, const PerPoint& impulses) const {
    sides.turn(jacobians, impulses);
    sides.push(normal * sum_of<Points>([&](std::size_t i) { return impulses[i]; }));
  }

 private:
  /// It may lessen the points' masses too. Returns how narrow the manifold is.
  Lanes choose_relaxation(const BatchBodies<Fixed>& sides, const JacobianMaker<Fixed>& maker,
                          const SolverContext& context) {
    Lanes narrowness = 0.0F;
    if constexpr (Points > 1) {
      const ManifoldResponse response(sides, normal, jacobians);
      relaxation = response.safe_share(each(&NormalPoint::mass));
      const Mask can_tilt = maker.strongest() > 0.0F;
      const auto find_narrowness = [&] {
        const Lanes slowest_rate = relaxation * response.least_eigenvalue(each(&NormalPoint::mass));
        narrowness = select(can_tilt, FixedSoftness::narrowness_of(slowest_rate), 0.0F);
      };
      // Between dynamic bodies it matters only to the feet of a compound or a mesh, which are rare.
      if constexpr (Fixed) find_narrowness();
      const std::uint32_t feet = feet_among(Fixed        ? bits(narrowness > 0.0F)
                                            : Points > 2 ? bits(relaxation < 0.5F)
                                                         : 0,
                                            links, context);
      if (!Fixed && feet != 0) find_narrowness();
      keep_tilt_damped(can_tilt, points, relaxation);
      if (feet != 0) stop_overshoot(select(mask_from_bits(feet), min(narrowness, 1.0F), 0.0F), points, relaxation);
    }
    return narrowness;
  }

  /// Gives a lane's address, for `gather` and `scatter`.
  [[nodiscard]] auto point_forces() const {
    return [this](std::size_t lane) { return &WideManifold::of(*const_cast<Manifold*>(manifolds[lane])).forces; };
  }

  [[nodiscard]] const auto& softness([[maybe_unused]] const SolverContext& context) const {
    if constexpr (Fixed) {
      return fixed_softness;
    } else {
      return context.between_bodies;
    }
  }

  [[nodiscard]] PerPoint each(Lanes NormalPoint::*field) const {
    PerPoint values;
    for (std::size_t i = 0; i < Points; ++i) values[i] = points[i].*field;
    return values;
  }

  [[nodiscard]] Lanes load() const { return load_on(points); }

  void add_to(Accumulators& sums, const PerPoint& impulses, const FrictionImpulse& tangential_impulse,
              const WideVec3& rolling) const {
    sums.add(impulses, tangential_impulse.force(tangents_of(normal)), rolling + normal * tangential_impulse.twist);
  }
};

}  // namespace scree::SCREE_ISA
