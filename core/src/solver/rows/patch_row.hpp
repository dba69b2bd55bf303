#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "bodies/accelerations.hpp"
#include "solver/rows/patch_geometry.hpp"
#include "solver/rows/rolling.hpp"

namespace scree::SCREE_ISA {

/// Coulomb friction in a round cone, at the centre of a patch.
template <bool Fixed>
struct Sliding {
  Tangents tangents;
  std::array<Lever<Fixed>, 2> levers;
  /// For the direction that responds most. One mass for both keeps the impulse opposite to the slip.
  Lanes mass;
  std::array<Lanes, 2> impulse;

  void prepare(const LeverMaker<Fixed>& maker, const WideVec3& normal, const WideVec3& arm,
               const std::array<Lanes, 2>& inverse_masses, const WideVec3& earlier) {
    tangents = tangents_of(normal);
    levers = {maker.force(arm, tangents.first), maker.force(arm, tangents.second)};
    const Lanes first = maker.shared_response(inverse_masses, levers[0], levers[0]);
    const Lanes second = maker.shared_response(inverse_masses, levers[1], levers[1]);
    const Lanes mixed = maker.shared_response({0.0F, 0.0F}, levers[0], levers[1]);
    const Lanes half_difference = (first - second) * 0.5F;
    mass = 1.0F / ((first + second) * 0.5F + sqrt(half_difference * half_difference + mixed * mixed));
    impulse = {dot(earlier, tangents.first), dot(earlier, tangents.second)};
  }

  [[nodiscard]] WideVec3 in_world(const Lanes& first, const Lanes& second) const {
    return tangents.first * first + tangents.second * second;
  }

  void apply(Sides<Fixed>& sides, const Lanes& first, const Lanes& second) const {
    sides.push(in_world(first, second));
    sides.turn(levers[0], first);
    sides.turn(levers[1], second);
  }

  /// Adds to the impulse `so_far` what stops the slip, up to a total of `limit`. Returns the total.
  std::array<Lanes, 2> solve(Sides<Fixed>& sides, const std::array<Lanes, 2>& so_far, const Lanes& limit,
                             const Extras<Fixed>& extras) const {
    WideVec3 linear = sides.linear();
    if (extras.surface_velocity != nullptr) [[unlikely]]
      linear += *extras.surface_velocity;
    const Lanes first = so_far[0] - mass * (dot(tangents.first, linear) + sides.along(levers[0]));
    const Lanes second = so_far[1] - mass * (dot(tangents.second, linear) + sides.along(levers[1]));
    const Lanes share = within(limit, first * first + second * second);
    apply(sides, first * share - so_far[0], second * share - so_far[1]);
    return {first * share, second * share};
  }
};

/// Friction about the normal: each point resists with its own share of the load, at its distance from the centre.
template <std::size_t Points, bool Fixed>
struct Twisting {
  Lever<Fixed> lever;
  Lanes mass;
  Lanes impulse;
  std::array<Lanes, Points> radii;
};

template <bool Fixed>
struct Twisting<1, Fixed> {};

/// Eight contacts of up to `Points` points each, between two dynamic bodies or one and a `Fixed` one.
template <std::size_t Points, bool Fixed>
struct PatchRow {
  static constexpr bool fixed = Fixed;
  using PerPoint = std::array<Lanes, Points>;

  Links links;
  WideVec3 normal;
  std::array<Lever<Fixed>, Points> levers;
  std::array<NormalPoint, Points> points;
  /// The points are solved together from the same speeds, and each takes this share of its own answer. In turn they
  /// would leave the patch tilting, so that a box landing flat would skid and a tall wall would start to sway.
  [[no_unique_address]] std::conditional_t<(Points > 1), Lanes, std::monostate> caution;
  Lanes friction;
  Sliding<Fixed> sliding;
  [[no_unique_address]] Twisting<Points, Fixed> twisting;
  Lanes restitution;

  void prepare(const RowContext& context, const Extras<Fixed>& extras) {
    const PatchGeometry<Points, Fixed> patch(context, links);
    const LeverMaker<Fixed> maker(context, links, patch.a, patch.between);
    if (extras.freedom != nullptr) {
      *extras.freedom = {gather_freedom(context.bodies, patch.a), gather_freedom(context.bodies, patch.b)};
    }
    const Sides<Fixed> sides(context.solver.velocity, links, extras.freedom);
    const std::array<Lanes, 2> inverse_masses = sides.inverse_masses(patch.normal);
    const Lanes h = context.step.substep;
    const Quad earlier = links.read(&Contact::friction);
    Quad forces;
    if constexpr (Points > 1)
      forces = gather([&](std::size_t lane) { return &WideManifold::of(*patch.manifolds[lane]).forces; });
    forces[0] = earlier[3];
    normal = patch.normal;
    for (std::size_t i = 0; i < Points; ++i) {
      levers[i] = maker.force(patch.arm[i], normal);
      const Lanes mass =
          select(patch.present[i], 1.0F / maker.shared_response(inverse_masses, levers[i], levers[i]), 0.0F);
      points[i] = {patch.separation[i], patch.separation[i], mass, forces[i] * h};
    }
    if (extras.freedom != nullptr) hide_overlap_from_locks(sides, 5 * context.step.tolerances.slop);
    if constexpr (Points > 1) caution = safe_share(responses(sides));

    const Mixture mixture(context, links, patch.a, patch.b);
    if (extras.surface_velocity != nullptr) *extras.surface_velocity = mixture.surface_velocity * patch.sense;
    friction = mixture.friction;
    restitution = mixture.restitution;
    const WideVec3 centre = patch.centre();
    sliding.prepare(maker, normal, centre, {sides.a.inverse_mass, sides.b.inverse_mass},
                    xyz(earlier) * (h * patch.sense));

    WideVec3 torque = xyz(links.read(&Contact::torque)) * (h * patch.sense);
    if constexpr (Points > 1) {
      twisting.lever = maker.torque(normal);
      twisting.mass = mass_of(twisting.lever.response(twisting.lever));
      twisting.impulse = dot(torque, normal);
      for (std::size_t i = 0; i < Points; ++i) twisting.radii[i] = length(patch.arm[i] - centre);
      torque -= normal * twisting.impulse;
    }
    if (extras.rolling != nullptr) {
      // A body's rolling radius is the height of its centre over the contact; a pair takes the smaller.
      const Lanes radius_b = abs(dot(centre, normal));
      extras.rolling->prepare([&](const WideVec3& axis) { return maker.torque(axis); }, maker.strongest());
      extras.rolling->arm =
          mixture.rolling_friction * (Fixed ? radius_b : min(radius_b, abs(dot(centre + patch.between, normal))));
      extras.rolling->impulse = torque;
    }
  }

  /// Takes last step's impulses from the marks, which is how the first substep comes to add them.
  void warm_start(const RowContext& context, const Extras<Fixed>& extras) const {
    Sides<Fixed> marks(context.solver.mark, links, extras.freedom);
    PerPoint impulses;
    for (std::size_t i = 0; i < Points; ++i) impulses[i] = -points[i].impulse;
    apply(marks, impulses);
    sliding.apply(marks, -sliding.impulse[0], -sliding.impulse[1]);
    if constexpr (Points > 1) marks.turn(twisting.lever, -twisting.impulse);
    if (extras.rolling != nullptr) extras.rolling->apply(marks, -extras.rolling->impulse);
    marks.store(context.solver.mark, links);
  }

  void solve(const RowContext& context, const Extras<Fixed>& extras) {
    const Softness& soft = Fixed ? context.against_fixed : context.between_bodies;
    Sides<Fixed> sides(context.solver.velocity, links, extras.freedom);
    solve_points(sides, context,
                 [&](const NormalPoint& point, const Lanes& speed) { return point.soft_change(speed, soft, context); });
    sides.store(context.solver.velocity, links);
  }

  void relax(const RowContext& context, float elapsed, const Extras<Fixed>& extras) {
    const PerPoint moved = along_normal(Sides<Fixed>(context.solver.travel, links), elapsed);
    for (std::size_t i = 0; i < Points; ++i) points[i].separation = points[i].first_separation + moved[i];

    Sides<Fixed> sides(context.solver.velocity, links, extras.freedom);
    solve_points(sides, context,
                 [&](const NormalPoint& point, const Lanes& speed) { return point.rigid_change(speed, context); });

    if constexpr (Points > 1) {
      const Lanes limit = friction * sum([&](std::size_t i) { return points[i].impulse * twisting.radii[i]; });
      const Lanes allowed = clamp(twisting.impulse - twisting.mass * sides.along(twisting.lever), -limit, limit);
      sides.turn(twisting.lever, allowed - twisting.impulse);
      twisting.impulse = allowed;
    }
    if (extras.rolling != nullptr) extras.rolling->solve(sides, load());
    sliding.impulse = sliding.solve(sides, sliding.impulse, friction * load(), extras);
    sides.store(context.solver.velocity, links);
  }

  /// The points of a patch bounce together, or a box that lands flat would come away spinning.
  /// Returns whether any lane bounced.
  bool bounce(const RowContext& context, const Extras<Fixed>& extras) const {
    Sides<Fixed> sides(context.solver.velocity, links, extras.freedom);
    const PerPoint speeds = along_normal(sides, 1);
    PerPoint masses;
    Lanes fastest = 0.0F;
    Lanes gap = no_point;
    for (std::size_t i = 0; i < Points; ++i) {
      const Mask meets = points[i].meets(speeds[i], context);
      masses[i] = select(meets, points[i].mass, 0.0F);
      fastest = min(fastest, select(meets, speeds[i], 0.0F));
      gap = min(gap, points[i].separation);
    }
    const Mask hit = (restitution > 0.0F) & (fastest < -context.step.restitution_threshold);
    if (!any(hit)) return false;

    const Lanes closing = -dot(normal, relative_acceleration<Fixed>(context, links));
    const Lanes rebound = 1.0F + restitution_at_gap(restitution, fastest, gap, closing);
    PerPoint impulses = stopping_impulses(speeds, masses, responses(sides));
    for (Lanes& impulse : impulses) impulse = select(hit, impulse * rebound, 0.0F);
    apply(sides, impulses);
    const auto grip =
        sliding.solve(sides, {0.0F, 0.0F}, friction * sum([&](std::size_t i) { return impulses[i]; }), extras);
    if (context.step.report_contacts) add_to_tallies(context, impulses, grip, {0.0F, 0.0F, 0.0F});
    sides.store(context.solver.velocity, links);
    return true;
  }

  void separate(const RowContext& context, const Extras<Fixed>& extras) const {
    const PerPoint moved = along_normal(Sides<Fixed>(context.solver.travel, links), context.step.dt);
    Lanes deepest = no_point;
    for (std::size_t i = 0; i < Points; ++i) deepest = min(points[i].first_separation + moved[i], deepest);
    move_apart<Fixed>(context, links, extras.freedom, normal, deepest);
  }

  void note_approach(const RowContext& context) const {
    const PerPoint speeds = along_normal(Sides<Fixed>(context.solver.velocity, links), 1);
    Lanes fastest = 0.0F;
    for (std::size_t i = 0; i < Points; ++i)
      fastest = max(select(points[i].meets(speeds[i], context), -speeds[i], 0.0F), fastest);
    Tallies(context, links).note_approach(fastest);
  }

  /// For when a substep has ended.
  void tally(const RowContext& context, const Extras<Fixed>& extras) const {
    PerPoint impulses;
    for (std::size_t i = 0; i < Points; ++i) impulses[i] = points[i].impulse;
    add_to_tallies(context, impulses, sliding.impulse, torque_impulse(extras));
  }

  void store(const RowContext& context, const Extras<Fixed>& extras) const {
    Quad forces{0.0F, 0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < Points; ++i) forces[i] = points[i].impulse * context.rate;
    if constexpr (Points > 1) {
      scatter([&](std::size_t lane) { return &WideManifold::of(context.manifold_of(*links.contacts[lane])).forces; },
              forces);
    }

    const Lanes rate = sense_of<Fixed>(links) * context.rate;
    links.write(&Contact::friction,
                quad_of(sliding.in_world(sliding.impulse[0], sliding.impulse[1]) * rate, forces[0]));
    links.write(&Contact::torque, quad_of(torque_impulse(extras) * rate, links.read(&Contact::torque)[3]));
  }

 private:
  /// The speed at each point from a unit impulse at each.
  using Responses = std::array<PerPoint, Points>;

  template <class Term>
  static Lanes sum(const Term& term) {
    Lanes total = term(0);
    for (std::size_t i = 1; i < Points; ++i) total += term(i);
    return total;
  }

  [[nodiscard]] WideVec3 torque_impulse(const Extras<Fixed>& extras) const {
    if constexpr (Points > 1) return extras.rolling_impulse() + normal * twisting.impulse;
    return extras.rolling_impulse();
  }

  void add_to_tallies(const RowContext& context, const PerPoint& impulses, const std::array<Lanes, 2>& grip,
                      const WideVec3& torque) const {
    Quad all{0.0F, 0.0F, 0.0F, 0.0F};
    for (std::size_t i = 0; i < Points; ++i) all[i] = impulses[i];
    const Lanes sense = sense_of<Fixed>(links);
    Tallies(context, links).add(all, sliding.in_world(grip[0], grip[1]) * sense, torque * sense);
  }

  /// Hides the part of an overlap whose push would fling a locked body. A point with almost no way out has a vast
  /// mass, so it pushes no harder than if the heavier body were free. Points that only turning can free may be wedged
  /// against each other for good, so they see no more than the sag under a heavy load.
  void hide_overlap_from_locks(const Sides<Fixed>& sides, float heavy_sag) {
    const Lanes if_free = Fixed ? sides.b.inverse_mass : min(sides.a.inverse_mass, sides.b.inverse_mass);
    const Lanes sliding_share = linear_response(sides) / if_free;
    for (NormalPoint& point : points) {
      const Lanes bearable = point.separation / max(point.mass * if_free, 1.0F);
      const Lanes removable = min(point.separation * sliding_share, -heavy_sag);
      point.first_separation = point.separation = max(point.separation, max(bearable, removable));
    }
  }

  /// Each point's relative speed, or displacement, along the normal.
  [[nodiscard]] PerPoint along_normal(const Sides<Fixed>& sides, float seconds) const {
    const Lanes linear = dot(normal, sides.linear());
    PerPoint result;
    for (std::size_t i = 0; i < Points; ++i) result[i] = linear + sides.along(levers[i], seconds);
    return result;
  }

  void apply(Sides<Fixed>& sides, const PerPoint& impulses) const {
    for (std::size_t i = 0; i < Points; ++i) sides.turn(levers[i], impulses[i]);
    sides.push(normal * sum([&](std::size_t i) { return impulses[i]; }));
  }

  [[nodiscard]] Lanes linear_response(const Sides<Fixed>& sides) const {
    const std::array<Lanes, 2> inverse_masses = sides.inverse_masses(normal);
    return Fixed ? inverse_masses[1] : inverse_masses[0] + inverse_masses[1];
  }

  [[nodiscard]] Responses responses(const Sides<Fixed>& sides) const {
    const Lanes linear = linear_response(sides);
    Responses result;
    for (std::size_t i = 0; i < Points; ++i) {
      for (std::size_t j = 0; j <= i; ++j) result[i][j] = result[j][i] = linear + levers[i].response(levers[j]);
    }
    return result;
  }

  /// Together the points overshoot by at most the largest row sum of the responses (Gershgorin), and a solve that
  /// overshoots by less than 2 converges. Straight along the normal, where blows come from, less is allowed.
  [[nodiscard]] Lanes safe_share(const Responses& response) const {
    constexpr float most_any_way = 1.8F;
    constexpr float most_straight = 1.5F;
    Lanes any_way = 0.0F;
    Lanes straight = 0.0F;
    for (std::size_t i = 0; i < Points; ++i) {
      any_way = max(any_way, sum([&](std::size_t j) { return abs(response[i][j]) * points[j].mass; }));
      straight += sum([&](std::size_t j) { return response[i][j] * points[j].mass; }) * points[i].mass;
    }
    straight = straight / sum([&](std::size_t i) { return points[i].mass; });
    return min(1.0F / max(any_way * (1 / most_any_way), straight * (1 / most_straight)), 1.0F);
  }

  /// Once serves a load that is nearly steady. A blow, or a push that is being taken back, is repeated to the end.
  template <class Change>
  void solve_points(Sides<Fixed>& sides, const RowContext& context, const Change& change) {
    constexpr int most_repeats = Points == 1 ? 0 : 10;
    constexpr float steady_share = 0.08F;  // A resting contact gives back about half this in each pass.
    for (int repeat = 0;; ++repeat) {
      const PerPoint speeds = along_normal(sides, 1);
      PerPoint taken;
      for (std::size_t i = 0; i < Points; ++i) {
        Lanes wanted = change(points[i], speeds[i]);
        if constexpr (Points > 1) wanted *= caution;
        taken[i] = points[i].take(wanted);
      }
      apply(sides, taken);
      if (repeat == most_repeats) return;
      const Lanes steady = max(load() * steady_share, points[0].mass * context.step.tolerances.least_speed);
      if (!any(sum([&](std::size_t i) { return abs(taken[i]); }) > steady)) return;
    }
  }

  [[nodiscard]] Lanes load() const {
    return sum([&](std::size_t i) { return points[i].impulse; });
  }

  /// The impulses that would just stop the points with a mass.
  [[nodiscard]] static PerPoint stopping_impulses(const PerPoint& before, const PerPoint& masses,
                                                  const Responses& response) {
    constexpr int sweeps = Points == 1 ? 1 : 12;
    PerPoint speeds = before;
    PerPoint impulses;
    impulses.fill(0.0F);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t i = 0; i < Points; ++i) {
        const Lanes change = max(-masses[i] * speeds[i], -impulses[i]);
        impulses[i] += change;
        for (std::size_t j = 0; j < Points; ++j) speeds[j] += change * response[i][j];
      }
    }
    // Scaled to take out the most energy that their direction can, they conserve it exactly when doubled, however
    // far the iteration got.
    const Lanes work = -sum([&](std::size_t i) { return impulses[i] * before[i]; });
    const Lanes curvature = sum([&](std::size_t i) { return impulses[i] * (speeds[i] - before[i]); });
    for (Lanes& impulse : impulses) impulse *= work * mass_of(curvature);
    return impulses;
  }
};

}  // namespace scree::SCREE_ISA
