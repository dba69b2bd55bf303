#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <variant>

#include "dynamics/solver/contacts/bounce.hpp"
#include "dynamics/solver/contacts/friction.hpp"
#include "dynamics/solver/contacts/manifold_response.hpp"
#include "dynamics/solver/contacts/overlap.hpp"

namespace scree::SCREE_ISA {

/// Eight contacts of up to `Points` points each, between two dynamic bodies or one and a `Fixed` one.
template <std::size_t Points, bool Fixed>
struct ManifoldBatch {
  static constexpr bool fixed = Fixed;
  static constexpr std::size_t point_count = Points;
  using PerPoint = std::array<Lanes, Points>;

  BatchLinks links;
  WideVec3 normal;
  std::array<AngularJacobian<Fixed>, Points> jacobians;
  std::array<NormalPoint, Points> points;
  /// The relaxation factor. The points are solved together from the same speeds (Jacobi), and each applies this share
  /// of its impulse. Solving them one after another would make a box that lands flat skid, and a tall wall sway.
  [[no_unique_address]] std::conditional_t<(Points > 1), Lanes, std::monostate> relaxation;
  Friction<Points, Fixed> friction;
  FrictionImpulse friction_impulse;
  [[no_unique_address]] std::conditional_t<Fixed, FixedSoftness, std::monostate> fixed_softness;
  Lanes push_speed;
  Lanes restitution;
  Lanes size;  ///< of the pair
  StrayOverlap<Points> stray;

  void prepare(const SolverContext& context, const Extras<Fixed>& extras) {
    const ManifoldGeometry<Points, Fixed> manifold(context, links);
    if (extras.freedom != nullptr) {
      *extras.freedom = {gather_freedom(context.bodies, manifold.a), gather_freedom(context.bodies, manifold.b)};
    }
    const BatchBodies<Fixed> sides(context.solver.velocity, links, extras.freedom);
    const WideVec3 drift = Fixed ? WideVec3{} : manifold.drift_when_pushing(sides.linear(), context.step);
    const JacobianMaker<Fixed> maker(context, links, manifold.a, manifold.between + drift);
    const std::array<Lanes, 2> inverse_masses = sides.inverse_masses(manifold.normal);
    const Lanes h = context.step.substep;
    const Quad earlier = links.read(&Contact::friction);
    Quad forces;
    if constexpr (Points > 1)
      forces = gather([&](std::size_t lane) { return &WideManifold::of(*manifold.manifolds[lane]).forces; });
    forces[0] = earlier[3];
    normal = manifold.normal;
    if constexpr (Fixed) fixed_softness = FixedSoftness::of(context, manifold.b);
    size = context.step.tolerances.size(gather_bounding_radius(context.bodies, manifold.a),
                                        gather_bounding_radius(context.bodies, manifold.b));
    push_speed = context.step.tolerances.push_speed(size, context.step.longest_dt);
    for (std::size_t i = 0; i < Points; ++i) {
      jacobians[i] = maker.force(manifold.arm[i], normal);
      const Lanes mass =
          select(manifold.present[i], 1.0F / maker.shared_response(inverse_masses, jacobians[i], jacobians[i]), 0.0F);
      points[i] = {manifold.separation[i], manifold.separation[i], mass, forces[i] * h};
    }
    const Quad turning = links.read(&Contact::torque);
    stray.set_aside(
        points, turning[3], size, [&] { return dot(normal, sides.b.linear); }, context);
    if (extras.freedom != nullptr) {
      const auto sum = [](const Lanes& a, const Lanes& b) { return Fixed ? b : a + b; };
      const Lanes free = sum(sides.a.inverse_mass, sides.b.inverse_mass);
      stray.set_aside_for_locks(points, softness(context).give,
                                sum(inverse_masses[0], inverse_masses[1]) > free * 1e-3F, free);
    }
    if constexpr (Points > 1)
      relaxation = ManifoldResponse(sides, normal, jacobians).safe_share(each(&NormalPoint::mass));

    const Mixture mixture(context, links, manifold.a, manifold.b);
    if (extras.surface_velocity != nullptr) *extras.surface_velocity = mixture.surface_velocity * manifold.sense;
    restitution = mixture.restitution;
    const WideVec3 centre = manifold.centre(points, context.step.tolerances.slop(size));
    if (context.step.report_contacts) Accumulators(context, links).note_place(centre, drift);
    friction.prepare(maker, manifold, centre, {sides.a.inverse_mass, sides.b.inverse_mass}, mixture.friction);
    const WideVec3 torque = xyz(turning) * (h * manifold.sense);
    friction_impulse = friction.from_world(xyz(earlier) * (h * manifold.sense), dot(torque, normal));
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
    apply(free_velocities, impulses);
    friction.apply(free_velocities, {-friction_impulse.first, -friction_impulse.second, -friction_impulse.twist});
    if (extras.rolling != nullptr) extras.rolling->apply(free_velocities, -extras.rolling->impulse);
    free_velocities.store(context.solver.free_velocity, links);
  }

  void solve(const SolverContext& context, const Extras<Fixed>& extras) {
    BatchBodies<Fixed> sides(context.solver.velocity, links, extras.freedom);
    PerPoint easing{};
    if (Points > 1 && !Fixed && context.step.split_impulse == nullptr) easing = tilt_easing(context);
    solve_points(sides, context, [&](std::size_t i, const Lanes& speed) {
      return points[i].soft_change(speed, softness(context), push_speed, context) + std::exchange(easing[i], 0.0F);
    });
    sides.store(context.solver.velocity, links);
  }

  void relax(const SolverContext& context, float elapsed, const Extras<Fixed>& extras) {
    const PerPoint moved = along_normal(BatchBodies<Fixed>(context.solver.displacement, links), elapsed);
    for (std::size_t i = 0; i < Points; ++i) points[i].separation = points[i].first_separation + moved[i];

    BatchBodies<Fixed> sides(context.solver.velocity, links, extras.freedom);
    solve_points(sides, context,
                 [&](std::size_t i, const Lanes& speed) { return points[i].rigid_change(speed, context); });
    if (extras.rolling != nullptr) extras.rolling->solve(sides, load());
    friction.solve(sides, friction_impulse, each(&NormalPoint::impulse), extras);
    sides.store(context.solver.velocity, links);
  }

  /// The points of a manifold bounce together, or a box that lands flat would come away spinning.
  SCREE_CALLED_KERNEL bool find_collision(const SolverContext& context, const Extras<Fixed>& extras, const Mask& lanes,
                                          bool is_jointed, Collision<Points>& collision) const {
    const BatchBodies<Fixed> sides(context.solver.velocity, links, extras.freedom);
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
                                                 const SolverContext& context, const Extras<Fixed>& extras) const {
    constexpr int iterations = 4;
    FrictionImpulse tangential_impulse;
    for (int i = 0; i < iterations; ++i) friction.solve(sides, tangential_impulse, impulses, extras);
    if (context.step.report_contacts) add_to_accumulated(context, impulses, tangential_impulse, {0.0F, 0.0F, 0.0F});
  }

  void separate(const SolverContext& context, const Extras<Fixed>& extras) const {
    const bool splits = context.step.split_impulse != nullptr;
    if (!splits && !stray.any()) return;
    BatchBodies<Fixed> displacements = displacements_of<Fixed>(context, links, extras.freedom);
    const PerPoint moved = along_normal(displacements, context.step.dt);
    if (splits) {
      Lanes deepest = no_point;
      for (std::size_t i = 0; i < Points; ++i) deepest = min(points[i].first_separation + moved[i], deepest);
      move_apart(displacements, normal, split_distance(*context.step.split_impulse, deepest, size));
    } else {
      PerPoint shortfalls;
      for (std::size_t i = 0; i < Points; ++i)
        shortfalls[i] = -stray.to_remove(i, moved[i], points[i], load() * (Points > 1 ? 0.5F : 1.0F), size, context);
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

  SCREE_CALLED_KERNEL void note_approach(const SolverContext& context) const {
    const PerPoint speeds = along_normal(BatchBodies<Fixed>(context.solver.velocity, links), 1);
    Lanes fastest = 0.0F;
    for (std::size_t i = 0; i < Points; ++i)
      fastest = max(select(points[i].meets(speeds[i], size, context), -speeds[i], 0.0F), fastest);
    Accumulators(context, links).note_approach(fastest);
  }

  /// Call at the end of each substep.
  void accumulate(const SolverContext& context, const Extras<Fixed>& extras) const {
    add_to_accumulated(context, each(&NormalPoint::impulse), friction_impulse, extras.rolling_impulse());
  }

  void store(const SolverContext& context, const Extras<Fixed>& extras) const {
    Quad forces{0.0F, 0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < Points; ++i) forces[i] = points[i].impulse * context.rate;
    if constexpr (Points > 1) {
      store_forces(
          [&](std::size_t lane) { return &WideManifold::of(context.manifold_of(*links.contacts[lane])).forces; },
          forces, context);
    }

    const Lanes rate = sense_of<Fixed>(links) * context.rate;
    const WideVec3 torque = extras.rolling_impulse() + normal * friction_impulse.twist;
    store_forces(links.field(&Contact::friction), quad_of(friction.in_world(friction_impulse) * rate, forces[0]),
                 context);
    scatter(links.field(&Contact::torque), quad_of(torque * rate, compression_of(points, context)));
    note_sag<Fixed>(points, softness(context).give, links, context);
  }

  /// Each point's relative speed, or displacement, along the normal.
  [[nodiscard]] PerPoint along_normal(const BatchBodies<Fixed>& sides, float seconds) const {
    const Lanes linear = dot(normal, sides.linear());
    PerPoint result;
    for (std::size_t i = 0; i < Points; ++i) result[i] = linear + sides.along(jacobians[i], seconds);
    return result;
  }

  void apply(BatchBodies<Fixed>& sides, const PerPoint& impulses) const {
    for (std::size_t i = 0; i < Points; ++i) sides.turn(jacobians[i], impulses[i]);
    sides.push(normal * sum_of<Points>([&](std::size_t i) { return impulses[i]; }));
  }

 private:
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

  [[nodiscard]] Lanes load() const {
    return sum_of<Points>([&](std::size_t i) { return points[i].impulse; });
  }

  SCREE_CALLED_KERNEL void add_to_accumulated(const SolverContext& context, const PerPoint& impulses,
                                              const FrictionImpulse& tangential_impulse,
                                              const WideVec3& rolling) const {
    Quad all{0.0F, 0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < Points; ++i) all[i] = impulses[i];
    const Lanes sense = sense_of<Fixed>(links);
    Accumulators(context, links)
        .add(all, friction.in_world(tangential_impulse) * sense, (rolling + normal * tangential_impulse.twist) * sense);
  }

  /// Solving contacts in a fixed order couples a pile's modes one way, which can make two bending modes flutter for
  /// ever. They are damped by the share of the viscous impulse that each substep discards. So the part that tilts the
  /// manifold is discarded faster than the part that carries the weight, which keeps a tall pile from ringing.
  [[nodiscard]] PerPoint tilt_easing(const SolverContext& context) const {
    constexpr float forgotten = 0.2F;
    const float stiffness = 1 / context.between_bodies.give;
    const Lanes deepest = push_speed * (-1 / context.between_bodies.rate);
    PerPoint masses;
    PerPoint viscous;
    for (std::size_t i = 0; i < Points; ++i) {
      const Mask pushes = (points[i].separation < 0.0F) & (points[i].impulse > 0.0F);
      masses[i] = select(pushes, points[i].mass, 0.0F);
      viscous[i] =
          select(pushes, points[i].impulse + points[i].mass * max(points[i].separation, deepest) * stiffness, 0.0F);
    }
    const Lanes mean = sum_of<Points>([&](std::size_t i) { return viscous[i]; }) *
                       mass_of(sum_of<Points>([&](std::size_t i) { return masses[i]; }));
    for (std::size_t i = 0; i < Points; ++i) viscous[i] = (masses[i] * mean - viscous[i]) * forgotten;
    return viscous;
  }

  /// One iteration is enough for a nearly steady load. An impact, or the removal of a bias, is iterated until it
  /// converges.
  template <class Change>
  void solve_points(BatchBodies<Fixed>& sides, const SolverContext& context, const Change& change) {
    constexpr int most_repeats = Points == 1 ? 0 : 10;
    constexpr float steady_share = 0.08F;  // A resting contact gives back about half this in each pass.
    for (int repeat = 0;; ++repeat) {
      const PerPoint speeds = along_normal(sides, 1);
      PerPoint taken;
      for (std::size_t i = 0; i < Points; ++i) {
        Lanes wanted = change(i, speeds[i]);
        if constexpr (Points > 1) wanted *= relaxation;
        taken[i] = points[i].take(wanted);
      }
      apply(sides, taken);
      if (repeat == most_repeats) return;
      const Lanes steady = max(load() * steady_share, points[0].mass * context.least_speed);
      if (!any(sum_of<Points>([&](std::size_t i) { return abs(taken[i]); }) > steady)) return;
    }
  }
};

}  // namespace scree::SCREE_ISA
