// Brings eight manifolds up to date and into world axes, ready to become a batch.
#pragma once

#include <array>
#include <cstddef>

#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/relative_motion.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/response.hpp"
#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/context.hpp"

namespace scree::SCREE_ISA {

/// A batch's bodies and manifolds. Finding the manifolds starts to load them.
template <std::size_t Points>
struct ManifoldSources : BodySources {
  PerLane<const Manifold*> manifolds;

  void find(const SolverContext& context, const BatchLinks& links) {
    const ContactList* const lists = context.lists.data();
    const Tiling tiles = context.tiles;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Contact& contact = *links.contacts[lane];
      manifolds[lane] = &lists[tiles.tile_of(contact.owner())].manifolds[contact.manifold];
      a.set(lane, contact.a);
      b.set(lane, contact.b);
      prefetch(manifolds[lane], Points > 1 ? sizeof(WideManifold) : sizeof(Manifold));
    }
  }
};

/// With `Fixed`, lanes whose fixed body is B are turned round, so that B is always the dynamic one.
template <std::size_t Points, bool Fixed>
struct ManifoldGeometry {
  BodyIndices& a;
  BodyIndices& b;
  const PerLane<const Manifold*>& manifolds;
  Lanes sense = 1.0F;  ///< -1 where the sides have been swapped
  Lanes size;          ///< of the pair
  WideVec3 normal;
  WideVec3 between;                  ///< from A's centre of mass to B's
  std::array<WideVec3, Points> arm;  ///< from B's centre of mass to each point
  std::array<Lanes, Points> separation;
  std::array<Mask, Points> present;

  ManifoldGeometry(const SolverContext& context, const BatchLinks& links, ManifoldSources<Points>& sources)
      : a(sources.a), b(sources.b), manifolds(sources.manifolds) {
    const RelativePose pose(context.bodies, a, b, [&](std::size_t lane) {
      return image_of(context.bodies, *links.contacts[lane], manifolds[lane]);
    });
    place_points(pose);
    between = pose.world_offset;
    const Quad in_a = gather(context.bodies.poses, &Pose::centre, a);
    const Quad in_b = gather(context.bodies.poses, &Pose::centre, b);
    size = context.step.tolerances.size(in_a[3], in_b[3]);
    if (any(length_squared(xyz(in_a)) + length_squared(xyz(in_b)) > 0.0F)) {
      const WideVec3 centre_b = rotate(pose.orientation_b, xyz(in_b));
      between += centre_b - rotate(pose.axes_a, xyz(in_a));
      for (WideVec3& point : arm) point -= centre_b;
    }
    if constexpr (Fixed) put_dynamic_body_second(links);
  }

  /// How much `between` will have changed when the impulses act: as the surfaces meet, or on average if they already
  /// touch. Without it, the two bodies' torques would not balance, and their angular momentum would change.
  [[nodiscard]] WideVec3 drift_when_pushing(const WideVec3& velocity, const StepParameters& step) const {
    const float last_push = step.dt - step.substep;
    const Lanes approach = -dot(normal, velocity);
    const Lanes impact_time = clamp(least_separation() / approach - step.substep / 2, 0.0F, last_push);
    const Mask is_impact = approach * abs(approach) * 64.0F > length_squared(velocity);
    return velocity * select(is_impact, impact_time, last_push / 2);
  }

  /// The mean of the arms.
  [[nodiscard]] WideVec3 middle() const {
    const auto share = [&](std::size_t i) { return select(present[i], 1.0F, 0.0F); };
    return sum_of<Points>([&](std::size_t i) { return arm[i] * share(i); }) * (1.0F / sum_of<Points>(share));
  }

  /// Where friction acts: at the mean of the points that touch, or else of the nearest, moved a little towards the
  /// centre of pressure. The loads are from the last step, and following them fully would make them oscillate.
  [[nodiscard]] WideVec3 centre(const std::array<NormalPoint, Points>& points, const Lanes& slop) const {
    if constexpr (Points == 1) return arm[0];
    const Lanes near = max(least_separation(), 0.0F) + slop * 4.0F;
    Lanes count = 0.0F;
    Lanes load = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      count += select(separation[i] <= near, 1.0F, 0.0F);
      load += max(points[i].impulse, 0.0F);
    }
    const Lanes per_load = mass_of(load) * 0.25F;
    const Lanes per_point = select(per_load > 0.0F, 0.75F, 1.0F) / count;
    WideVec3 sum{0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < Points; ++i)
      sum += arm[i] * (select(separation[i] <= near, per_point, 0.0F) + max(points[i].impulse, 0.0F) * per_load);
    return sum;
  }

 private:
  [[nodiscard]] Lanes least_separation() const {
    Lanes least = separation[0];
    for (std::size_t i = 1; i < Points; ++i) least = min(least, separation[i]);
    return least;
  }

  /// The points move with B and the normal with A, so B's drift along the normal changes each separation.
  void place_points(const RelativePose& pose) {
    const Drift drift(pose, manifolds);
    const WideVec3 local_normal = xyz(gather([&](std::size_t lane) { return &manifolds[lane]->normal; }));
    const Lanes lift = dot(local_normal, drift.shift);
    const WideVec3 tilt = unrotate(drift.turn, local_normal) - local_normal;
    normal = rotate(pose.axes_a, local_normal);
    const WideVec3 to_surface = normal * drift.radius;
    for (std::size_t i = 0; i < Points; ++i) {
      forget_loads();
      const Quad point = gather([&](std::size_t lane) {
        return i == 0 ? &manifolds[lane]->first : &WideManifold::of(*manifolds[lane]).others[i - 1];
      });
      arm[i] = rotate(pose.axes_a, xyz(point)) - to_surface;
      separation[i] = point[3] + (lift + dot(tilt, xyz(point)));
      present[i] = point[3] < no_point;
    }
  }

  void put_dynamic_body_second(const BatchLinks& links) {
    const Mask swapped = links.lanes_with(Contact::FixedB);
    if (!any(swapped)) return;
    sense = select(swapped, -1.0F, 1.0F);
    for (std::size_t i = 0; i < Points; ++i) {
      arm[i] = select(swapped, arm[i] + between - normal * separation[i] * select(present[i], 1.0F, 0.0F), arm[i]);
    }
    normal *= sense;
    between *= sense;
    for_each_lane(bits(swapped), [&](std::size_t lane) {
      const BodyIndex dynamic = a[lane];
      a.set(lane, b[lane]);
      b.set(lane, dynamic);
    });
  }
};

/// Makes the Jacobians of a batch.
template <bool Fixed>
class JacobianMaker;

template <>
class JacobianMaker<false> {
 public:
  template <std::size_t Points>
  JacobianMaker(const SolverContext& context, const BatchLinks& links, const ManifoldGeometry<Points, false>& manifold,
                const WideVec3& drift)
      : a_(context.solver, links.a), b_(context.solver, links.b), between_(manifold.between + drift) {}

  /// For a force along `direction` at the end of B's `arm`.
  [[nodiscard]] AngularJacobian<false> force(const WideVec3& arm, const WideVec3& direction) const {
    const WideVec3 torque = cross(arm, direction);
    return {a_(torque + cross(between_, direction)), b_(torque)};
  }
  [[nodiscard]] AngularJacobian<false> torque(const WideVec3& axis) const { return {a_(axis), b_(axis)}; }
  [[nodiscard]] Lanes strongest() const { return a_.strongest + b_.strongest; }

  /// The speed from a unit impulse. A body that carries several smaller ones counts once for each (`crowding`).
  [[nodiscard]] Lanes shared_response(const std::array<Lanes, 2>& inverse_masses,
                                      const AngularJacobian<false>& jacobian,
                                      const AngularJacobian<false>& other) const {
    return (inverse_masses[0] + dot(jacobian.a, other.a)) * max(a_.crowding, 1.0F) +
           (inverse_masses[1] + dot(jacobian.b, other.b)) * max(b_.crowding, 1.0F);
  }

 private:
  TorqueMap a_;
  TorqueMap b_;
  WideVec3 between_;
};

template <>
class JacobianMaker<true> {
 public:
  template <std::size_t Points>
  JacobianMaker(const SolverContext& context, const BatchLinks& links, const ManifoldGeometry<Points, true>& manifold,
                const WideVec3& /*drift*/)
      : b_(context.solver, links.b),
        spin_(xyz(gather(context.bodies.velocities, &Velocity::angular, manifold.a))),
        velocity_(xyz(gather(context.bodies.velocities, &Velocity::linear, manifold.a))) {
    if (any(length_squared(spin_) > 0.0F))
      velocity_ += cross(spin_, manifold.between) + towards_chord(context, links, manifold);
  }

  [[nodiscard]] AngularJacobian<true> force(const WideVec3& arm, const WideVec3& direction) const {
    const WideVec3 torque = cross(arm, direction);
    return {dot(velocity_, direction) + dot(spin_, torque), b_(torque)};
  }
  [[nodiscard]] AngularJacobian<true> torque(const WideVec3& axis) const { return {dot(spin_, axis), b_(axis)}; }
  [[nodiscard]] Lanes strongest() const { return b_.strongest; }
  [[nodiscard]] static Lanes shared_response(const std::array<Lanes, 2>& inverse_masses,
                                             const AngularJacobian<true>& jacobian,
                                             const AngularJacobian<true>& other) {
    return inverse_masses[1] + dot(jacobian.b, other.b);
  }

 private:
  /// A body on a rotating one must follow the chord of its arc. Along the tangent it would creep outwards. That is the
  /// arc of its centre if it turns with the other, and otherwise of the place where they touch. But a round surface,
  /// such as a roller's, falls away only as its own centre does.
  template <std::size_t Points>
  [[nodiscard]] SCREE_CALLED_KERNEL WideVec3 towards_chord(const SolverContext& context, const BatchLinks& links,
                                                           const ManifoldGeometry<Points, true>& manifold) const {
    const WideVec3 own_spin = xyz(gather(context.bodies.velocities, &Velocity::angular, manifold.b));
    const Lanes stays = 1.0F - clamp(dot(own_spin, spin_) * mass_of(length_squared(spin_)), 0.0F, 1.0F);
    const auto inwards_at = [&](const WideVec3& place) {
      const WideVec3 radius = manifold.between + (place - manifold.between) * stays;
      return cross(spin_, cross(spin_, radius)) * Lanes(context.step.dt / 2);
    };
    const WideVec3 touch = manifold.between + manifold.middle();
    WideVec3 inwards = inwards_at(touch);
    const BodyParts parts{context.bodies, context.shapes};
    PerLane<const Part*> touched;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Contact& contact = *links.contacts[lane];
      touched[lane] =
          &parts.part(parts.of_contact(contact, manifold.manifolds[lane])[contact.has(Contact::FixedA) ? 0 : 1]);
    }
    const Mask is_round = lanes_where([&](std::size_t lane) { return touched[lane]->kind >= PartKind::Curved; });
    if (!any(is_round)) return inwards;
    const Tracked<Pose>& poses = context.bodies.poses;
    const WideVec3 centre = rotate(xyzw(gather(poses, &Pose::orientation, manifold.a)),
                                   xyz(gather([&](std::size_t lane) { return &touched[lane]->position; })) -
                                       xyz(gather(poses, &Pose::centre, manifold.a)));
    return select(is_round, inwards + manifold.normal * dot(inwards_at(centre) - inwards, manifold.normal), inwards);
  }

  TorqueMap b_;
  WideVec3 spin_;
  WideVec3 velocity_;  ///< of the fixed body, where B's centre is
};

}  // namespace scree::SCREE_ISA
