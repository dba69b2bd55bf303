#include "collision/narrowphase/curved/pairs.hpp"

#include <algorithm>

#include "collision/geometry/manifold_points.hpp"
#include "collision/narrowphase/any_convex.hpp"
#include "collision/narrowphase/curved/contact_points.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree::SCREE_ISA {
namespace {

/// The search is local. It is trusted to follow a known normal into an overlap that is small beside the thinner part.
Mask is_too_deep(const PartPairs& pairs, const Lanes& gap) {
  const Lanes inner_radius = Lanes::generate([&](std::size_t lane) {
    return std::min(radius_or_endless(pairs.a[lane]->inner_radius), pairs.b[lane]->inner_radius);
  });
  return -gap > select(length_squared(pairs.hint) > 0.5F, 0.125F * inner_radius, pairs.slop);
}

/// Whether B closes on A in a way that may be only the edge of a flush neighbour, which a cast would show.
Mask may_snag(const PartPairs& pairs, const curved::Normal& normal) {
  const Lanes closing = -dot(pairs.displacement, normal.direction);
  const Lanes& slop = pairs.slop;
  // `predict_touch` would leave such a pair as it is.
  const Mask creeps =
      (normal.gap <= slop) & (closing <= 2.0F * slop) & (length_squared(pairs.displacement) <= 64.0F * slop * slop);
  return pairs.at_seam & (closing > max(normal.gap * geometry::nearly_closed, slop / 64.0F)) & (normal.gap > -slop) &
         !creeps;
}

}  // namespace

SCREE_CALLED_KERNEL ManifoldLanes collide_curved_in_lanes(const PartPairs& pairs, std::uint32_t& unsettled) {
  using namespace curved;
  const Solid a = Solid::first_of(pairs);
  const Solid b = Solid::second_of(pairs);
  const Normal normal = find_normal(pairs, a, b);
  unsettled = 0;
  if (all(normal.stays_apart)) return primitives::without_points(normal.direction, normal.gap);

  const auto [points, is_proven, is_inland] = find_points(pairs, a, b, normal);
  const Mask is_doubtful = is_too_deep(pairs, normal.gap) | (may_snag(pairs, normal) & !is_inland) | !is_proven;
  unsettled = bits(is_doubtful & !normal.stays_apart) & first_lanes(pairs.count);
  return primitives::with_four_points(normal.direction, normal.gap, points[0], points[1], points[2], points[3]);
}

ManifoldLanes collide_curved(const PartPairs& pairs) {
  if (form_of(*pairs.a[0]) == Form::Custom || form_of(*pairs.b[0]) == Form::Custom)
    return collide_any_convex(pairs, first_lanes(pairs.count));
  std::uint32_t unsettled = 0;
  ManifoldLanes manifolds = collide_curved_in_lanes(pairs, unsettled);
  if (unsettled == 0) return manifolds;

  PartPairs guessed = pairs;
  guessed.hint = manifolds.normal;
  manifolds.take(hulls::mask_of(unsettled), collide_any_convex(guessed, unsettled));
  return manifolds;
}

}  // namespace scree::SCREE_ISA
