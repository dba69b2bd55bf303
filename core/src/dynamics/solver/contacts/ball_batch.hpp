#pragma once

#include "dynamics/contacts/balls.hpp"
#include "dynamics/solver/contacts/bounce.hpp"
#include "dynamics/solver/contacts/rigid_law.hpp"
#include "dynamics/solver/contacts/rolling.hpp"
#include "model/bodies/image_lanes.hpp"

namespace scree::SCREE_ISA {

/// Eight contacts between two balls. A ball's contact arm is parallel to the normal and its inertia is a scalar, so
/// the normal impulse cannot spin it, and friction needs no tangent axes.
struct BallBatch {
  static constexpr bool fixed = false;
  static constexpr bool balls = true;
  static constexpr std::size_t point_count = 1;
  using PerPoint = std::array<Lanes, 1>;

  struct Sources : BodySources {
    void find(const SolverContext& /*context*/, const BatchLinks& batch) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const Contact& contact = *batch.contacts[lane];
        a.set(lane, contact.a);
        b.set(lane, contact.b);
      }
    }
  };

  /// A batch between the stages of a pass: its bodies, and the impulses that they have yet to be given.
  struct Work {
    BatchBodies<false> sides;
    Lanes speed;  ///< along the normal
    Lanes push;
    WideVec3 friction;
  };

  // The passes read these in order, and solving ends before `arm_a`.
  BatchLinks links;
  WideVec3 normal;
  std::array<NormalPoint, 1> points;
  Lanes push_speed;
  Lanes arm_a;  ///< the radius times the root of the inverse moment
  Lanes arm_b;
  Lanes friction;
  WideVec3 friction_impulse;
  StrayOverlap<1> stray;

  static constexpr std::size_t relaxed_bytes() { return offsetof(BallBatch, stray); }
  static constexpr std::size_t solved_bytes() { return offsetof(BallBatch, arm_a); }

  void prepare(const Sources& sources, const SolverContext& context, const Extras<false>& extras) {
    const Bodies& bodies = context.bodies;
    const BodyIndices& a = sources.a;
    const BodyIndices& b = sources.b;
    const Lanes radius_a = gather(bodies.poses, &Pose::centre, a)[3];
    const Lanes radius_b = gather(bodies.poses, &Pose::centre, b)[3];
    const Quad velocity_a = gather(context.solver.velocity, &Twist::linear, links.a);
    const Quad velocity_b = gather(context.solver.velocity, &Twist::linear, links.b);
    const WideVec3 offset = nearest_offsets(bodies, a, b, gather_offsets(bodies, a, b));
    normal =
        normal_at_impact(offset, (xyz(velocity_b) - xyz(velocity_a)) * Lanes(context.step.dt), radius_a + radius_b);

    const Lanes h = context.step.substep;
    const Quad forces = links.read(&Contact::friction);
    const Lanes separation = dot(normal, offset) - (radius_a + radius_b);
    const Quad frame_a = gather(context.solver.frames, &AngularFrame::roots, links.a);
    const Quad frame_b = gather(context.solver.frames, &AngularFrame::roots, links.b);
    const Lanes response = velocity_a[3] * max(frame_a[3], 1.0F) + velocity_b[3] * max(frame_b[3], 1.0F);
    points[0] = {separation, separation, 1.0F / response, forces[3] * h};
    const Lanes size = context.step.tolerances.size(radius_a, radius_b);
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
    if (extras.elasticity != nullptr) *extras.elasticity = {mixture.restitution, size};
    if (extras.accumulators != nullptr) *extras.accumulators = {size};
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
    if (extras.rolling != nullptr) extras.rolling->apply(free_velocities, -extras.rolling->impulse);
    store_after(free_velocities, -friction_impulse, -points[0].impulse, context.solver.free_velocity);
  }

  template <class Law>
  void solve_points(Work& work, const SolverContext& context, const Extras<false>& /*extras*/, Law& law) {
    const Quad a = gather(context.solver.velocity, &Twist::linear, links.a);
    const Quad b = gather(context.solver.velocity, &Twist::linear, links.b);
    work.sides.a.linear = xyz(a);
    work.sides.a.inverse_mass = a[3];
    work.sides.b.linear = xyz(b);
    work.sides.b.inverse_mass = b[3];
    const Lanes speed = dot(xyz(b) - xyz(a), normal);
    if constexpr (Law::is_elastic) law.begin_substep(points, {speed}, push_speed, context);
    const auto rigid = [&] { return points[0].soft_change(speed, context.between_bodies, push_speed, context); };
    work.push = law.take(0, points[0], law.soft_change(0, points[0], speed, rigid));
  }

  template <class Law>
  void finish_solving(const Work& work, const SolverContext& context, const Extras<false>& /*extras*/,
                      const Law& /*law*/) const {
    const Twists& a = work.sides.a;
    const Twists& b = work.sides.b;
    const WideVec3 impulse = normal * work.push;
    scatter(context.solver.velocity, &Twist::linear, links.a,
            quad_of(a.linear - impulse * a.inverse_mass, a.inverse_mass));
    scatter(context.solver.velocity, &Twist::linear, links.b,
            quad_of(b.linear + impulse * b.inverse_mass, b.inverse_mass));
  }

  void find_separations(const SolverContext& context, float /*elapsed*/) {
    points[0].separation =
        points[0].first_separation + dot(relative_linear<false>(context.solver.displacement, links), normal);
  }

  template <class Law>
  void relax_points(Work& work, const SolverContext& context, const Extras<false>& /*extras*/, const Law& law) {
    work.sides.freedom = nullptr;
    work.sides.a = Twists(context.solver.velocity, links.a);
    work.sides.b = Twists(context.solver.velocity, links.b);
    work.speed = dot(work.sides.linear(), normal);
    work.push = law.take(0, points[0], law.rigid_change(0, points[0], work.speed, context));
  }

  template <class Law>
  void relax_friction(Work& work, const Extras<false>& extras, const Law& law) {
    const Lanes load = law.loads(points)[0];
    if (extras.rolling != nullptr) extras.rolling->solve(work.sides, load);
    WideVec3 held = friction_impulse;
    Lanes mass = sliding_mass(work.sides);
    if constexpr (Law::is_elastic) {
      const auto [stiffness, kept] = law.shear_of_balls(points);
      held *= kept;
      mass = min(stiffness, mass);
    }
    const WideVec3 allowed = friction_within(work.sides, work.speed, held, mass, load);
    work.friction = allowed - friction_impulse;
    friction_impulse = allowed;
  }

  void finish_relaxing(const Work& work, const SolverContext& context) const {
    store_after(work.sides, work.friction, work.push, context.solver.velocity);
  }

  bool find_collision(const SolverContext& context, const Extras<false>& extras, const Mask& lanes, bool is_jointed,
                      Collision<1>& collision) const {
    const auto& [restitution, size] = *extras.elasticity;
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
  void apply_bounce_friction(BatchBodies<false>& sides, const PerPoint& impulses, const Extras<false>& extras) const {
    const WideVec3 allowed = friction_within(sides, along_normal(sides, 1)[0], {}, sliding_mass(sides), impulses[0]);
    sides.push(allowed);
    spin(sides, cross(allowed, normal));
    if (extras.accumulators != nullptr) extras.accumulators->add(impulses, allowed, {0.0F, 0.0F, 0.0F});
  }

  [[nodiscard]] PerPoint along_normal(const BatchBodies<false>& sides, float /*seconds*/) const {
    return {dot(normal, sides.linear())};
  }

  void apply(BatchBodies<false>& sides, const PerPoint& impulses) const { sides.push(normal * impulses[0]); }

  void separate(const SolverContext& context, const Extras<false>& /*extras*/) const {
    const SplitImpulse* const split = context.step.split_impulse;
    if (split == nullptr && !stray.any()) return;
    const Lanes size = pair_size(context, links);
    BatchBodies<false> displacements = displacements_of<false>(context, links, nullptr);
    const Lanes moved = dot(normal, displacements.linear());
    move_apart(displacements, normal,
               split != nullptr ? split_distance(*split, points[0].first_separation + moved, size)
                                : stray.to_remove(0, moved, points[0], points[0].impulse, size, links, context));
    displacements.store(context.solver.displacement, links);
  }

  void note_approach(const SolverContext& context, Accumulators& sums) const {
    const Lanes speed = dot(normal, relative_linear<false>(context.solver.velocity, links));
    sums.note_approach(select(points[0].meets(speed, sums.size, context), -speed, 0.0F));
  }

  /// Call at the end of each substep.
  void accumulate(const Extras<false>& extras) const {
    extras.accumulators->add(PerPoint{points[0].impulse}, friction_impulse, extras.rolling_impulse());
  }

  void prefetch_results() const { links.prefetch_contacts(); }

  template <class Law>
  void store(const SolverContext& context, const Extras<false>& extras, Law& law) const {
    store_forces(links.field(&Contact::friction),
                 quad_of(friction_impulse * Lanes(context.rate), points[0].impulse * context.rate), law.exact_lanes(),
                 context);
    scatter(links.field(&Contact::torque), quad_of(extras.rolling_impulse() * Lanes(context.rate),
                                                   law.compression(points, friction_impulse, context)));
    note_sag<false>(law.sag(points, context.between_bodies.give), links, context);
  }

 private:
  static WideVec3 normal_at_impact(const WideVec3& offset, const WideVec3& displacement, const Lanes& radii) {
    const WideVec3 line = offset + displacement * clamp(when_balls_meet(offset, displacement, radii), 0.0F, 1.0F);
    const Lanes distance = length(line);
    return select(distance > radii * 1e-9F, line * (1.0F / distance), broadcast(Vec3{0, 1, 0}));
  }

  [[nodiscard]] Lanes sliding_mass(const BatchBodies<false>& sides) const {
    return 1.0F / (sides.inverse_mass() + arm_a * arm_a + arm_b * arm_b);
  }

  /// Adds to `total` the tangential impulse that would stop the surfaces slipping, as far as the load allows.
  [[nodiscard]] WideVec3 friction_within(const BatchBodies<false>& sides, const Lanes& normal_speed,
                                         const WideVec3& total, const Lanes& mass, const Lanes& load) const {
    const WideVec3 rim = sides.a.angular * arm_a + sides.b.angular * arm_b;
    const WideVec3 slip = sides.linear() - normal * normal_speed + cross(normal, rim);
    return coulomb_impulse(total - slip * mass, friction * load);
  }

  /// Applies an impulse at the surfaces, and stores the twists.
  void store_after(const BatchBodies<false>& sides, const WideVec3& in_plane, const Lanes& along_normal,
                   Buffer<Twist>& twists) const {
    const WideVec3 turn = cross(in_plane, normal);
    sides.store_after(
        in_plane + normal * along_normal, [&](BatchBodies<false>& each) { spin(each, turn); }, twists, links);
  }

  void spin(BatchBodies<false>& sides, const WideVec3& turn) const {
    sides.a.angular += turn * arm_a;
    sides.b.angular += turn * arm_b;
  }
};

}  // namespace scree::SCREE_ISA
