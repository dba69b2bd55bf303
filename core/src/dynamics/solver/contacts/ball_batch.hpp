#pragma once

#include "dynamics/contacts/balls.hpp"
#include "dynamics/solver/contacts/bounce.hpp"
#include "dynamics/solver/contacts/overlap.hpp"
#include "dynamics/solver/contacts/rolling.hpp"

namespace scree::SCREE_ISA {

/// Eight contacts between two balls. A ball's contact arm is parallel to the normal and its inertia is a scalar, so
/// the normal impulse cannot spin it, and friction needs no tangent axes.
struct BallBatch {
  static constexpr bool fixed = false;
  static constexpr std::size_t point_count = 1;
  using PerPoint = std::array<Lanes, 1>;

  BatchLinks links;
  WideVec3 normal;
  std::array<NormalPoint, 1> points;
  Lanes arm_a;  ///< the radius times the root of the inverse moment
  Lanes arm_b;
  Lanes friction;
  WideVec3 friction_impulse;
  Lanes push_speed;
  Lanes restitution;
  Lanes size;  ///< of the pair
  StrayOverlap<1> stray;

  void prepare(const SolverContext& context, const Extras<false>& extras) {
    const Bodies& bodies = context.bodies;
    const PerLane<BodyIndex> a = links.indices(&Contact::a);
    const PerLane<BodyIndex> b = links.indices(&Contact::b);
    const Lanes radius_a = gather_bounding_radius(bodies, a);
    const Lanes radius_b = gather_bounding_radius(bodies, b);
    const Quad velocity_a = gather(context.solver.velocity, &Twist::linear, links.a);
    const Quad velocity_b = gather(context.solver.velocity, &Twist::linear, links.b);
    const WideVec3 offset = gather_offsets(bodies, a, b);
    normal =
        normal_at_impact(offset, (xyz(velocity_b) - xyz(velocity_a)) * Lanes(context.step.dt), radius_a + radius_b);

    const Lanes h = context.step.substep;
    const Quad forces = links.read(&Contact::friction);
    const Lanes separation = dot(normal, offset) - (radius_a + radius_b);
    const Quad frame_a = gather(context.solver.frames, &AngularFrame::roots, links.a);
    const Quad frame_b = gather(context.solver.frames, &AngularFrame::roots, links.b);
    const Lanes response = velocity_a[3] * max(frame_a[3], 1.0F) + velocity_b[3] * max(frame_b[3], 1.0F);
    points[0] = {separation, separation, 1.0F / response, forces[3] * h};
    size = context.step.tolerances.size(radius_a, radius_b);
    push_speed = context.step.tolerances.push_speed(size, context.step.longest_dt);
    const Quad turning = links.read(&Contact::torque);
    stray.set_aside(
        points, turning[3], size, [&] { return dot(normal, xyz(velocity_b)); }, context);
    friction_impulse = tangential(xyz(forces), normal) * h;

    const Lanes& root_a = frame_a[0];
    const Lanes& root_b = frame_b[0];
    arm_a = radius_a * root_a;
    arm_b = radius_b * root_b;
    const Mixture mixture(context, links, a, b);
    friction = mixture.friction;
    restitution = mixture.restitution;
    if (extras.rolling != nullptr) {
      extras.rolling->prepare(
          [&](const WideVec3& axis) {
            return AngularJacobian<false>{axis * root_a, axis * root_b};
          },
          root_a * root_a + root_b * root_b);
      extras.rolling->arm = mixture.rolling_friction * min(radius_a, radius_b);
      extras.rolling->impulse = xyz(turning) * h;
    }
  }

  /// Subtracts the last step's impulses from the free velocities. The first substep then applies them, since it
  /// warm-starts with the velocity minus the free velocity.
  void warm_start(const SolverContext& context, const Extras<false>& extras) const {
    BatchBodies<false> free_velocities(context.solver.free_velocity, links);
    apply_at_surface(free_velocities, -friction_impulse, normal * -points[0].impulse);
    if (extras.rolling != nullptr) extras.rolling->apply(free_velocities, -extras.rolling->impulse);
    free_velocities.store(context.solver.free_velocity, links);
  }

  void solve(const SolverContext& context, const Extras<false>& /*extras*/) {
    Buffer<Twist>& velocities = context.solver.velocity;
    const Quad a = gather(velocities, &Twist::linear, links.a);
    const Quad b = gather(velocities, &Twist::linear, links.b);
    const WideVec3 impulse = normal * points[0].take(points[0].soft_change(
                                          dot(normal, xyz(b) - xyz(a)), context.between_bodies, push_speed, context));
    scatter(velocities, &Twist::linear, links.a, quad_of(xyz(a) - impulse * a[3], a[3]));
    scatter(velocities, &Twist::linear, links.b, quad_of(xyz(b) + impulse * b[3], b[3]));
  }

  void relax(const SolverContext& context, float /*elapsed*/, const Extras<false>& extras) {
    points[0].separation =
        points[0].first_separation + dot(normal, relative_linear<false>(context.solver.displacement, links));
    BatchBodies<false> sides(context.solver.velocity, links);
    const Lanes speed = dot(normal, sides.linear());
    const Lanes change = points[0].take(points[0].rigid_change(speed, context));
    if (extras.rolling != nullptr) extras.rolling->solve(sides, points[0].impulse);

    const WideVec3 allowed =
        coulomb_impulse(friction_impulse + sticking_impulse(sides, speed), friction * points[0].impulse);
    apply_at_surface(sides, allowed - friction_impulse, normal * change);
    friction_impulse = allowed;
    sides.store(context.solver.velocity, links);
  }

  bool find_collision(const SolverContext& context, const Extras<false>& /*extras*/, const Mask& lanes, bool is_jointed,
                      Collision<1>& collision) const {
    const Lanes speed = dot(normal, relative_linear<false>(context.solver.velocity, links));
    const Mask meets = lanes & points[0].meets(speed, size, context);
    if (!any(meets)) return false;
    const auto [hit, bounces] = Hits(meets, is_jointed, speed, points[0].separation - stray.deepest(), size, context);
    if (!any(hit)) return false;
    const Lanes closing = -dot(normal, relative_acceleration<false>(context, links));
    collision = {{select(hit, -points[0].mass * min(speed, 0.0F), 0.0F)},
                 select(bounces, restitution_at_gap(restitution, speed, points[0].separation, closing), 0.0F)};
    return true;
  }

  /// Adds the friction that goes with a bounce's impulse.
  void apply_bounce_friction(BatchBodies<false>& sides, const PerPoint& impulses, const SolverContext& context,
                             const Extras<false>& /*extras*/) const {
    const WideVec3 allowed =
        coulomb_impulse(sticking_impulse(sides, along_normal(sides, 1)[0]), friction * impulses[0]);
    apply_at_surface(sides, allowed, {0.0F, 0.0F, 0.0F});
    if (context.step.report_contacts)
      Accumulators(context, links).add({impulses[0], 0.0F, 0.0F, 0.0F}, allowed, {0.0F, 0.0F, 0.0F});
  }

  [[nodiscard]] PerPoint along_normal(const BatchBodies<false>& sides, float /*seconds*/) const {
    return {dot(normal, sides.linear())};
  }

  void apply(BatchBodies<false>& sides, const PerPoint& impulses) const { sides.push(normal * impulses[0]); }

  void separate(const SolverContext& context, const Extras<false>& /*extras*/) const {
    const SplitImpulse* const split = context.step.split_impulse;
    if (split == nullptr && !stray.any()) return;
    BatchBodies<false> displacements = displacements_of<false>(context, links, nullptr);
    const Lanes moved = dot(normal, displacements.linear());
    move_apart(displacements, normal,
               split != nullptr ? split_distance(*split, points[0].first_separation + moved, size)
                                : stray.to_remove(0, moved, points[0], points[0].impulse, size, context));
    displacements.store(context.solver.displacement, links);
  }

  void note_approach(const SolverContext& context) const {
    const Lanes speed = dot(normal, relative_linear<false>(context.solver.velocity, links));
    Accumulators(context, links).note_approach(select(points[0].meets(speed, size, context), -speed, 0.0F));
  }

  /// Call at the end of each substep.
  void accumulate(const SolverContext& context, const Extras<false>& extras) const {
    Accumulators(context, links).add({points[0].impulse, 0.0F, 0.0F, 0.0F}, friction_impulse, extras.rolling_impulse());
  }

  void store(const SolverContext& context, const Extras<false>& extras) const {
    store_forces(links.field(&Contact::friction),
                 quad_of(friction_impulse * Lanes(context.rate), points[0].impulse * context.rate), context);
    scatter(links.field(&Contact::torque),
            quad_of(extras.rolling_impulse() * Lanes(context.rate), compression_of(points, context)));
    note_sag<false>(points, context.between_bodies.give, links, context);
  }

 private:
  static WideVec3 normal_at_impact(const WideVec3& offset, const WideVec3& displacement, const Lanes& radii) {
    const WideVec3 line = offset + displacement * clamp(when_balls_meet(offset, displacement, radii), 0.0F, 1.0F);
    const Lanes distance = length(line);
    return select(distance > radii * 1e-9F, line * (1.0F / distance), broadcast(Vec3{0, 1, 0}));
  }

  /// The tangential impulse that would stop the surfaces slipping.
  [[nodiscard]] WideVec3 sticking_impulse(const BatchBodies<false>& sides, const Lanes& normal_speed) const {
    const WideVec3 slip =
        (sides.linear() - normal * normal_speed) + cross(normal, sides.a.angular * arm_a + sides.b.angular * arm_b);
    return slip * (-1.0F / (sides.inverse_mass() + (arm_a * arm_a + arm_b * arm_b)));
  }

  void apply_at_surface(BatchBodies<false>& sides, const WideVec3& in_plane, const WideVec3& along_normal) const {
    const WideVec3 turn = cross(in_plane, normal);
    sides.push(in_plane + along_normal);
    sides.a.angular += turn * arm_a;
    sides.b.angular += turn * arm_b;
  }
};

}  // namespace scree::SCREE_ISA
