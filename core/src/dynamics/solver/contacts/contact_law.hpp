// The rules that every kind of contact batch follows.
#pragma once

#include "dynamics/contacts/response.hpp"
#include "dynamics/solver/contacts/batch_bodies.hpp"
#include "dynamics/solver/context.hpp"
#include "model/bodies/accelerations.hpp"
#include "model/bodies/mixing.hpp"

namespace scree::SCREE_ISA {

/// A pair's material.
struct Mixture {
  Lanes friction;
  Lanes restitution;
  Lanes rolling_friction;

  WideVec3 surface_velocity{0.0F, 0.0F, 0.0F};

  Mixture(const SolverContext& context, const BatchLinks& links, const BodyIndices& a, const BodyIndices& b) {
    const Quad first = gather(context.bodies.surfaces, &Surface::friction, a);
    const Quad second = gather(context.bodies.surfaces, &Surface::friction, b);
    const std::array mixed = usual_mix<Lanes>({first[0], first[1], first[2]}, {second[0], second[1], second[2]});
    friction = mixed[0];
    restitution = mixed[1];
    rolling_friction = mixed[2];
    if (context.has_surfaces) [[unlikely]]
      take_overrides(context, links);
  }

 private:
  void take_overrides(const SolverContext& context, const BatchLinks& links) {
    static constexpr ContactSurface plain;
    PerLane<const ContactSurface*> surfaces;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      surfaces[lane] =
          links.contacts[lane]->has(Contact::Overridden) ? &context.surface_of(*links.contacts[lane]) : &plain;
    }
    const Mask overridden = lanes_where([&](std::size_t lane) { return surfaces[lane] != &plain; });
    const Quad material = gather([&](std::size_t lane) { return &surfaces[lane]->material; });
    friction = select(overridden, material[0], friction);
    restitution = select(overridden, material[1], restitution);
    rolling_friction = select(overridden, material[2], rolling_friction);
    surface_velocity = xyz(gather([&](std::size_t lane) { return &surfaces[lane]->velocity; }));
  }
};

/// The `Softness` of eight contacts with fixed bodies. Theirs is past the limit at which a slow mode is stable, and
/// relies on softer contacts in series. Three kinds of slow mode meet none, and would grow, so they get the softer one:
/// a load that comes through rigid joints, one that wedges a body between fixed ones, and the rocking of a long body
/// on a narrow support.
struct FixedSoftness {
  Lanes rate;
  Lanes share;
  Lanes give;

  /// From 0 for a wide manifold to 2 for one whose points coincide. `slowest_rate` is the share of its error that one
  /// iteration removes from its slowest tilt. It comes in gradually, or a body near the limit would be kicked as its
  /// stiffness went to and fro.
  static Lanes narrowness_of(const Lanes& slowest_rate) {
    constexpr float least_stiff_rate = 0.08F;
    return max(2.0F - slowest_rate * (2 / least_stiff_rate), 0.0F);
  }

  static FixedSoftness of(const SolverContext& context, const BodyIndices& bodies, const Lanes& narrowness) {
    const Softness& stiff = context.against_fixed;
    const Softness& soft = context.between_bodies;
    const Mask is_held = lanes_where([&](std::size_t lane) {
      return context.degrees[bodies[lane]].has_slow_mode || context.joint_list.articulations.holds(bodies[lane]);
    });
    Lanes softening = narrowness;
    if (any(softening > 0.0F)) {
      // A body that rolls leaves each support long before it could rock on it, and would only hop on a softer one.
      constexpr float rolling_turn = 0.04F;  // rad in a step
      const Lanes turn =
          length(xyz(gather(context.bodies.velocities, &Velocity::angular, bodies))) * context.step.longest_dt;
      softening = min(softening, max(2.0F - turn * (2 / rolling_turn), 0.0F));
    }
    softening = select(is_held, 1.0F, softening);
    const auto blend = [&](float Softness::*field) {
      return select(softening < 1.0F, stiff.*field + softening * (soft.*field - stiff.*field), soft.*field);
    };
    return {blend(&Softness::rate), blend(&Softness::share), blend(&Softness::give)};
  }
};

/// The constraint that two surfaces do not cross at one point.
struct NormalPoint {
  Lanes first_separation;  ///< when the step began
  Lanes separation;        ///< since the bodies last moved
  Lanes mass;              ///< zero for an absent point
  Lanes impulse;           ///< in this substep so far

  /// The speed that the overlap asks for, which is negative.
  template <class Soft>
  [[nodiscard]] Lanes push(const Soft& soft, const Lanes& push_speed) const {
    return max(separation * soft.rate, -push_speed);
  }

  /// The change in impulse that would push overlap out softly, or let a gap close but no more.
  template <class Soft>
  [[nodiscard]] Lanes soft_change(const Lanes& speed, const Soft& soft, const Lanes& push_speed,
                                  const SolverContext& context) const {
    const Lanes bias = max(separation * context.rate, push(soft, push_speed));
    return (impulse - mass * (speed + bias)) * select(separation > 0.0F, 1.0F, soft.share) - impulse;
  }

  /// The same for the relaxing pass: rigid and with no bias. It removes the speed that the bias gave, so overlap adds
  /// no energy. An unloaded gap is left to the next substep, where it may bounce or turn out not to touch.
  [[nodiscard]] Lanes rigid_change(const Lanes& speed, const SolverContext& context) const {
    const Mask in_flight = (separation > 0.0F) & (impulse <= 0.0F);
    return select(in_flight, 0.0F, -mass * (speed + max(separation, 0.0F) * context.rate));
  }

  Lanes take(const Lanes& change) { return accumulate_normal_impulse(impulse, change); }

  /// Whether the surfaces meet within this substep.
  [[nodiscard]] Mask meets(const Lanes& speed, const Lanes& size, const SolverContext& context) const {
    return separation + min(speed, 0.0F) * context.step.substep < context.step.tolerances.slop(size);
  }
};

/// The size of each pair, on which its tolerances depend. A batch does not keep it, since few passes need it.
inline Lanes pair_size(const SolverContext& context, const BatchLinks& links) {
  return context.step.tolerances.size(gather_bounding_radius(context.bodies, links.indices(&Contact::a)),
                                      gather_bounding_radius(context.bodies, links.indices(&Contact::b)));
}

/// The lanes of a batch that take an impact, and those of them that are fast enough to bounce.
struct Hits {
  Mask lanes;
  Mask bounces;

  /// A load that comes through joints can be far beyond what the contact is tuned for. If it has pressed the surfaces
  /// in by much more than their slop, it is stopped as an impact is. Its speed may show only once the joints have been
  /// solved.
  Hits(const Mask& among, bool is_jointed, const Lanes& speed, const Lanes& gap, const Lanes& size,
       const SolverContext& context)
      : lanes(among & can_bounce(speed, context.step.tolerances.bounce_speed(size))), bounces(lanes) {
    if (is_jointed) lanes = lanes | (among & (gap < Tolerances::slop(size) * -3.0F));
  }
};

/// Stores the forces that warm-start the next step. A substep shorter than the steady one stops small motions with
/// large forces, which would jolt the bodies in a longer one. So its forces are blended in, in proportion to its
/// length. The `exact` lanes hold a spring's true force.
template <class Address>
void store_forces(const Address& address, Quad forces, const Mask* exact, const SolverContext& context) {
  if (context.step.substep < context.step.steady_substep) [[unlikely]] {
    const Quad earlier = gather(address);
    for (std::size_t i = 0; i < forces.size(); ++i) {
      const Lanes blend = earlier[i] + (forces[i] - earlier[i]) * (context.step.substep / context.step.steady_substep);
      forces[i] = exact != nullptr ? select(*exact, forces[i], blend) : blend;
    }
  }
  scatter(address, forces);
}

/// What gravity and forces do to the relative velocity of a batch's sides.
template <bool Fixed>
WideVec3 relative_acceleration(const SolverContext& context, const BatchLinks& links) {
  const Bodies& bodies = context.bodies;
  const auto acceleration = [&](const PerLane<BodyIndex>& indices) {
    return gather_acceleration(bodies, indices, joint_traits(bodies, indices), context.step.gravity,
                               gather(bodies.velocities, &Velocity::linear, indices)[3]);
  };
  if constexpr (!Fixed) return acceleration(links.indices(&Contact::b)) - acceleration(links.indices(&Contact::a));
  PerLane<BodyIndex> dynamic;
  for (std::size_t lane = 0; lane < lane_count; ++lane) dynamic[lane] = links.contacts[lane]->dynamic_body();
  return acceleration(dynamic);
}

/// A bounce comes up to a substep early, a gap short of the surface. This is the restitution that puts the body on
/// the path it would have had from the true impact: leaving² = e² (speed² + 2 a gap) - 2 a gap, for a closing
/// acceleration a. So gravity neither adds nor takes height.
inline Lanes restitution_at_gap(const Lanes& restitution, const Lanes& speed, const Lanes& gap, const Lanes& closing) {
  const Lanes lost = (1.0F - restitution * restitution) * 2.0F * max(closing, 0.0F) * max(gap, 0.0F) / (speed * speed);
  return restitution_after_loss(restitution, lost);
}

}  // namespace scree::SCREE_ISA
