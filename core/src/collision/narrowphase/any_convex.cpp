#include "collision/narrowphase/any_convex.hpp"

#include "collision/geometry/manifold_points.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::Convex;
using geometry::widen;

Convex convex_at(const Part& part, const geometry::Frame& frame = {}) {
  return {.part = &part, .frame = frame, .radius = part.radius};
}

}  // namespace

ManifoldLanes collide_any_convex(const PartPairs& pairs, std::uint32_t lanes) {
  geometry::ManifoldPoints found;
  return hulls::collide_each(pairs, lanes, [&](const hulls::Pair& pair, hulls::ManifoldPoints& manifold) {
    const auto& [axes, origin, displacement] = pair.placement;
    const Convex b = convex_at(pair.b, {widen(origin), {widen(axes.x), widen(axes.y), widen(axes.z)}});
    manifold.gap = static_cast<float>(geometry::collide(
        convex_at(pair.a), b, {widen(displacement), pair.margin, pair.slop}, widen(pair.hint), found));
    manifold.normal = geometry::narrow(found.normal());
    for (const geometry::ManifoldPoints::Point& point : found.reduce())
      manifold.add(point.position(), point.separation);
  });
}

void look_ahead(CollisionKernel collide, const PartPairs& pairs, std::uint32_t lanes, const Lanes& step_margin,
                ManifoldLanes& manifolds) {
  constexpr float never = -1;
  PerLane<float> times{};
  for_each_lane(lanes, [&](std::size_t lane) {
    const auto frame = geometry::Frame::at(widen(lane_of(pairs.offset, lane)), lane_of(pairs.rotation, lane));
    Convex b = convex_at(*pairs.b[lane], frame).shrunk(pairs.slop[lane]);
    b.radius += pairs.margin[lane] - step_margin[lane];  // room for its turning
    const auto arrival = geometry::cast(convex_at(*pairs.a[lane]), b, widen(lane_of(pairs.displacement, lane)),
                                        geometry::cast_steps, pairs.slop[lane] / 16);
    times[lane] = arrival ? static_cast<float>(arrival->time) : never;
  });
  const Lanes time = Lanes::load(times.data());
  for (Lanes& separation : manifolds.separation) separation = select(time < 0.0F, no_point, separation);
  if (!any(time > 0.0F)) return;

  const WideVec3 shift = pairs.displacement * max(time, 0.0F);
  PartPairs later = pairs;
  later.offset += shift;
  later.displacement -= shift;
  const ManifoldLanes met = collide(later);
  // Between edges that are all but parallel, the normal may lean so far that B draws away along it. Measured back along
  // that, a gap would come out as an overlap.
  const Mask better = (dot(shift, met.normal) < 0.0F) & (met.least_separation() < no_point);
  manifolds.normal = select(better, met.normal, manifolds.normal);
  for (std::size_t i = 0; i < max_points; ++i) {
    manifolds.point[i] = select(better, met.point[i], manifolds.point[i]);
    manifolds.separation[i] = select(better, met.separation[i] - dot(shift, met.normal), manifolds.separation[i]);
  }
}

}  // namespace scree::SCREE_ISA
