// The normal force at one point of an elastic contact: Hertz's law, less a constant attraction while it is bonded.
//
// Iteration is stable only up to a certain stiffness (see `Softness`), so the law is cut off at that of a rigid
// contact. Forces are therefore given here as *compressions*: the overlap at which a rigid contact would push as hard.
#pragma once

#include "dynamics/solver/contacts/contact_law.hpp"

namespace scree::SCREE_ISA {

/// For 1e-18 to 1e12. The power 5/16 is near enough for two steps of Halley's method.
inline Lanes cube_root(const Lanes& value) {
  const Lanes fourth = sqrt(sqrt(value));
  Lanes root = fourth * sqrt(sqrt(fourth));
  for (int i = 0; i < 2; ++i) {
    const Lanes cube = root * root * root;
    root *= (cube + value * 2.0F) / (cube * 2.0F + value);
  }
  return root;
}

/// The factor c for which m δ'' = −max(0, K δ^(3/2) + c √(m K) δ^(1/4) δ') rebounds with this restitution, at any speed
/// (the dashpot is that of Tsuji, Tanaka and Ishida, 1992). It is a fit to that equation's solutions, within 0.6%.
inline Lanes dashpot_for(const Lanes& restitution) {
  const Lanes kept = max(restitution, 0.002F);
  const Lanes root = sqrt(kept);
  return (1.0F - kept) * (1.14F - root * 0.562F + kept * 0.131F) / root;
}

/// Compression against overlap.
struct HertzCurve {
  Lanes steepness;  ///< Hertz's compression is this times the overlap to the power 3/2
  Lanes limit;      ///< m: no overlap beyond this is small, and the contact is rigid from there on
  Lanes adhesion;   ///< the compression of the pull-off force
  Lanes rest;       ///< m: the overlap at which Hertz's force balances that

  /// `root` is that of the overlap, or zero at a gap.
  [[nodiscard]] Lanes compression_at(const Lanes& overlap, const Lanes& root) const {
    const Lanes rigid = overlap - rest;
    return max(clamp(steepness * root * overlap - adhesion, min(rigid, 0.0F), max(rigid, 0.0F)), overlap - limit);
  }

  /// The root of the overlap at which Hertz's law alone gives this compression.
  [[nodiscard]] Lanes root_for(const Lanes& compression) const {
    const Lanes unit = sqrt(limit);
    return unit * cube_root(clamp(compression / (steepness * unit * limit), 1e-18F, 1e12F));
  }

  struct Overlaps {
    Lanes wanted;  ///< by the material
    Lanes seen;    ///< by the solver, which is further from rest where the law is cut off
  };

  [[nodiscard]] Overlaps overlaps_for(const Lanes& compression) const {
    const Lanes root = root_for(compression + adhesion);
    const Lanes hertz = root * root;
    const Lanes uncut = select(abs(compression) > abs(hertz - rest), rest + compression, hertz);
    return {min(hertz, limit), min(uncut, limit + max(compression, 0.0F))};
  }
};

/// What the points of a contact share.
struct HertzContact {
  Lanes firmness;  ///< per second: the impulse of a substep, over the mass and the compression
  Lanes hold;      ///< as in `Softness`
  Lanes size;      ///< of the pair
  Lanes pull_off;  ///< the impulse of a substep
};

/// A point is *resolved* while its substep is short beside its own vibration. It then moves as a spring and a dashpot.
/// Otherwise it has the same spring, and is damped and relaxed as a rigid one is, and its impacts are left to a bounce.
struct HertzPoint {
  // These hold for one substep.
  Lanes root;  ///< of the overlap, or of what a load that has just come would cause in a rigid contact
  Lanes pull;  ///< the most that the impulse can be below zero
  Mask is_resolved;
  Mask is_bonded;

  HertzCurve curve;
  Lanes reach_per_impulse;  ///< how far a unit impulse moves the point in a substep
  Lanes resolved_depth;
  Lanes resolved_reach;  ///< the same for the distance that it would go in a substep
  Lanes dashpot;

  // In one substep, the impulse tends to spring + kept · (impulse − mass · speed).
  Lanes spring;
  Lanes kept;

  /// A resolved impact is left to the spring with this much to spare, so that it stays resolved to its end.
  static constexpr float spare_speed = 1.5F;

  /// `hertz` is K, in N/m^(3/2), and `damping` is c √m. Needs `curve.limit`.
  void prepare(const HertzContact& contact, const Lanes& hertz, const Lanes& mass, const Lanes& damping, float h) {
    // An impact lasts 3.29 radians at the frequency of its deepest overlap, so this gives it 20 substeps or more.
    constexpr float most_angle = 0.165F;
    reach_per_impulse = h / mass;
    const Lanes per_root = 1.0F / sqrt(curve.limit);
    curve.steepness = clamp(hertz * reach_per_impulse / contact.firmness, per_root * 1e-20F, per_root * 1e12F);
    curve.adhesion = min(contact.pull_off / (mass * contact.firmness), curve.limit * 1e6F);
    curve.rest = 0.0F;
    pull = 0.0F;
    is_bonded = pull > 0.0F;

    const Lanes squared_angle = curve.steepness * contact.firmness * h;  // over the root of the overlap
    const Lanes deepest_root = min(most_angle * most_angle / squared_angle, per_root * curve.limit * 0.9F);
    const Lanes deepest = deepest_root * deepest_root;
    resolved_depth = min(deepest * 4.0F, curve.limit);
    // From m v² / 2 = 2 K δ^(5/2) / 5.
    resolved_reach = deepest * sqrt(squared_angle * deepest_root * 0.8F) * spare_speed;
    dashpot = damping * sqrt(squared_angle / mass);
  }

  /// A bond forms within the slop, and lasts while it is pulled on and in range. Surfaces that are leaving its range
  /// feel it for only a part of the substep.
  void find_bond(const NormalPoint& point, const Lanes& speed, const HertzContact& contact, float h) {
    const Lanes stretch = max(contact.pull_off * reach_per_impulse, curve.adhesion);
    const Lanes left = Tolerances::bond_range(contact.size) + stretch * 1.25F - point.separation;
    is_bonded = (contact.pull_off > 0.0F) &
                ((point.separation < Tolerances::slop(contact.size)) | ((point.impulse < 0.0F) & (left > 0.0F)));
    pull = select(is_bonded, contact.pull_off * min(left / max(speed * h, 0.0F), 1.0F), 0.0F);
  }

  /// `relaxation` is as in `ManifoldBatch`.
  void begin_substep(const NormalPoint& point, const Lanes& speed, const HertzContact& contact, const Lanes& push_speed,
                     const Lanes& relaxation, const SolverContext& context) {
    const Lanes overlap = -point.separation;
    const Lanes pressed = max(overlap, 0.0F);
    const Lanes own_root = sqrt(pressed);
    const Lanes push = contact.firmness * curve.compression_at(overlap, own_root);
    const Lanes reach = abs(point.impulse - point.mass * speed) * reach_per_impulse;
    const Lanes depth = max(pressed, curve.rest);
    is_resolved = (reach < resolved_reach) & (depth < resolved_depth);
    root = select(is_resolved, own_root, sqrt(max(depth, reach)));

    // The viscosity is in proportion to the stiffness, so that every contact settles as fast as a rigid one.
    Lanes viscosity = contact.hold * select(overlap < curve.limit, min(curve.steepness * root, 1.0F), 1.0F);
    // A resolved gap has none either way.
    if (any(is_ringing())) viscosity = select(is_resolved, dashpot * sqrt(own_root) / relaxation, viscosity);
    const Lanes share = 1.0F / (1.0F + viscosity);
    const Mask is_gap = (overlap < 0.0F) & !(is_bonded | is_resolved);
    const Lanes limited = select(is_resolved, push, min(push, contact.hold * push_speed));
    spring = point.mass * select(is_gap, overlap * context.rate, limited * share);
    kept = select(is_gap, 1.0F, viscosity * share);
  }

  [[nodiscard]] Mask is_ringing() const { return is_resolved & (root > 0.0F); }

  [[nodiscard]] Lanes soft_change(const NormalPoint& point, const Lanes& speed) const {
    return spring + kept * (point.impulse - point.mass * speed) - point.impulse;
  }

  [[nodiscard]] Lanes rigid_change(const NormalPoint& point, const Lanes& speed, const SolverContext& context) const {
    return select(is_resolved, 0.0F, select(is_bonded, -point.mass * speed, point.rigid_change(speed, context)));
  }
};

}  // namespace scree::SCREE_ISA
