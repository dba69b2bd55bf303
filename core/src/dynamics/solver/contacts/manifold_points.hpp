// The normal impulses at a manifold's points, which are solved together.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "dynamics/contacts/supports.hpp"
#include "dynamics/solver/contacts/contact_law.hpp"
#include "dynamics/solver/contacts/manifold_response.hpp"

namespace scree::SCREE_ISA {

template <std::size_t Points>
Lanes load_on(const std::array<NormalPoint, Points>& points) {
  return sum_of<Points>([&](std::size_t i) { return points[i].impulse; });
}

/// The relaxation factor also scales the share of an impulse that each substep forgets, which is what damps a slow
/// mode. A tilt then decays only while angle² < 2 × relaxation, which fails where the points are close together, as
/// under a standing column. So below a limit the points' masses are lessened instead. That makes each point softer,
/// though together they are still stiffer than one.
template <std::size_t Points>
void keep_tilt_damped(const Mask& can_tilt, std::array<NormalPoint, Points>& points, Lanes& relaxation) {
  constexpr float least_relaxation = 0.7F;
  const Mask is_low = can_tilt & (relaxation < least_relaxation);
  const Lanes share = select(is_low, relaxation * (1 / least_relaxation), 1.0F);
  for (NormalPoint& point : points) point.mass *= share;
  relaxation = select(is_low, least_relaxation, relaxation);
}

/// Whether other faces bear the same body beside this one. The contacts of two dynamic bodies are in a row, and only
/// the nearest few are looked at.
inline bool is_one_of_feet(const Contact& contact, const SolverContext& context) {
  if (contact.has(Contact::Fixed)) return context.degrees[contact.dynamic_body()].has_feet;
  if (!(contact.compression > 0)) return false;
  constexpr std::ptrdiff_t reach = 4;
  const std::span<const Contact> all = context.list_of(contact).contacts;
  const std::ptrdiff_t place = &contact - all.data();
  const auto is_beside = [&](const Contact& other) {
    return &other != &contact && other.partner == contact.partner && other.owner() == contact.owner() &&
           other.is_wide() &&
           dot(context.manifold_of(other).normal, context.manifold_of(contact).normal) > side_by_side;
  };
  return std::any_of(all.begin() + std::max(place - reach, std::ptrdiff_t{0}),
                     all.begin() + std::min(place + reach + 1, std::ssize(all)), is_beside);
}

/// Both have a bit for each lane.
inline std::uint32_t feet_among(std::uint32_t lanes, const BatchLinks& links, const SolverContext& context) {
  std::uint32_t feet = 0;
  for_each_lane(lanes,
                [&](std::size_t lane) { feet |= is_one_of_feet(*links.contacts[lane], context) ? 1U << lane : 0; });
  return feet;
}

/// Points that are close together overshoot by half, which does no harm while they are the body's only foot. Among
/// several feet, each would overshoot the last, and the body would sway for ever. So `share` of that is taken away.
template <std::size_t Points>
void stop_overshoot(const Lanes& share, std::array<NormalPoint, Points>& points, Lanes& relaxation) {
  for (NormalPoint& point : points) point.mass *= 1.0F + share * (relaxation * (1 / most_straight_gain) - 1.0F);
  relaxation += share * (1.0F - relaxation);
}

/// Solving contacts in a fixed order couples a pile's modes one way, which can make two bending modes flutter for
/// ever. They are damped by the share of the viscous impulse that each substep discards. So the part that tilts the
/// manifold is discarded faster than the part that carries the weight, which keeps a tall pile from ringing.
template <std::size_t Points>
std::array<Lanes, Points> tilt_easing(const std::array<NormalPoint, Points>& points, const Softness& soft,
                                      const Lanes& push_speed) {
  constexpr float forgotten = 0.2F;
  std::array<Lanes, Points> masses;
  std::array<Lanes, Points> viscous;
  for (std::size_t i = 0; i < Points; ++i) {
    const NormalPoint& point = points[i];
    const Mask pushes = (point.separation < 0.0F) & (point.impulse > 0.0F);
    masses[i] = select(pushes, point.mass, 0.0F);
    viscous[i] = select(pushes, point.impulse + point.mass * (point.push(soft, push_speed) * soft.hold), 0.0F);
  }
  const Lanes mean = sum_of<Points>([&](std::size_t i) { return viscous[i]; }) *
                     mass_of(sum_of<Points>([&](std::size_t i) { return masses[i]; }));
  for (std::size_t i = 0; i < Points; ++i) viscous[i] = (masses[i] * mean - viscous[i]) * forgotten;
  return viscous;
}

/// Adds change(point, its speed, whether this is the first iteration) to each point's impulse, and returns all that was
/// added. One iteration is enough for a nearly steady load. An impact, or the removal of a bias, is iterated until it
/// converges, on the points' speeds alone. Each lane stops by itself, so its result does not depend on its neighbours.
template <class BatchType, class Law, std::size_t Points, class Change>
std::array<Lanes, Points> iterate_points(BatchType& batch, const Law& law, const BatchBodies<BatchType::fixed>& sides,
                                         std::array<Lanes, Points> speeds, const SolverContext& context,
                                         const Change& change) {
  std::array<NormalPoint, Points>& points = batch.points;
  if constexpr (Points == 1) {
    return {law.take(0, points[0], change(0, speeds[0], true))};
  } else {
    constexpr int most_repeats = 10;
    constexpr float steady_share = 0.08F;  // A resting contact gives back about half this in each pass.
    std::array<Lanes, Points> taken;
    const auto is_unsettled = [&] {
      return sum_of<Points>([&](std::size_t i) { return abs(taken[i]); }) >
             max(load_on(points) * steady_share, points[0].mass * context.least_speed);
    };
    for (std::size_t i = 0; i < Points; ++i)
      taken[i] = law.take(i, points[i], change(i, speeds[i], true) * batch.relaxation);
    Mask unsettled = is_unsettled();
    if (!any(unsettled)) return taken;

    forget_loads();
    const ManifoldResponse response(sides, batch.normal, batch.jacobians);
    std::array<Lanes, Points> total = taken;
    for (int repeat = 0; repeat < most_repeats && any(unsettled); ++repeat) {
      response.add_to_speeds(speeds, taken);
      const Lanes share = select(unsettled, batch.relaxation, 0.0F);
      for (std::size_t i = 0; i < Points; ++i) {
        taken[i] = law.take(i, points[i], change(i, speeds[i], false) * share);
        total[i] += taken[i];
      }
      unsettled = is_unsettled();
    }
    return total;
  }
}

}  // namespace scree::SCREE_ISA
