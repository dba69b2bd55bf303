// A sphere or a capsule against a box or a capsule. While the cores are apart, their nearest points give the normal.
// Once they intersect, a separating axis test does, for which a capsule's core is a box without width.
#include "collision/narrowphase/primitives/cores.hpp"
#include "collision/narrowphase/primitives/pairs.hpp"

namespace scree::SCREE_ISA {

using namespace primitives;

namespace {

// These are in units of the slop.
constexpr float least_approach = 0.01F;  ///< a resting pair closes by less in a step
constexpr float end_depth_tie = 0.05F;   ///< an end that is this near to being deepest stands in for the deepest point
constexpr float same_point_distance = 2.0F;

/// Below this share of the coordinates, the line between nearest points is mostly rounding.
constexpr float least_relative_distance = 1e-5F;
/// A capsule's second point shares the first one's normal, which must be within about 8 degrees of its own.
constexpr float least_normal_agreement = 0.99F;

/// Points up where `offset` is zero.
Axis axis_of(const WideVec3& offset) {
  const Lanes distance = length(offset);
  const Mask usable = distance > tiny;
  return {select(usable, offset * (1.0F / max(distance, tiny)), WideVec3{0.0F, 1.0F, 0.0F}), distance};
}

/// The face of A's box that B is least far behind. B reaches `spread` from its centre along A's axes.
Axis best_face_axis(const WideVec3& half_extents, const WideVec3& centre, const WideVec3& spread) {
  const WideVec3 gaps = abs(centre) - half_extents - spread;
  return {BoxAxis(gaps).facing(centre), largest(gaps)};
}

/// The shortest way out of a box for a segment: through a face, or past an edge.
Axis best_axis(const WideVec3& half_extents, const Segment& segment) {
  const WideVec3& d = segment.direction;
  Axis best = best_face_axis(half_extents, segment.centre, abs(d) * segment.half_length);
  for (const WideVec3& across : {WideVec3{0.0F, -d.z, d.y}, WideVec3{d.z, 0.0F, -d.x}, WideVec3{-d.y, d.x, 0.0F}}) {
    const auto [normal, sine] = axis_of(across);
    const Lanes height = dot(normal, segment.centre);
    const Lanes distance = abs(height) - dot(abs(normal), half_extents);
    best = better_of((sine > tiny) & (distance > best.distance), {normal * times_sign(1.0F, height), distance}, best);
  }
  return best;
}

/// The two parts of a pair whose B is round. A sphere's `half_axis` is zero.
template <class Core>
struct RoundPair {
  const PartPairs& pairs;
  Core core;
  WideVec3 half_axis;
  Lanes radii;

  /// The separation between A's tangent plane with this normal and a point of B.
  [[nodiscard]] Lanes height_of(const WideVec3& point, const WideVec3& normal) const {
    return dot(pairs.offset + point, normal) - dot(abs(normal), core.half_extents) - radii;
  }

  /// Whether B stays out of A's tangent plane, but for the slop, through the whole step.
  [[nodiscard]] Mask clears(const WideVec3& normal) const {
    return height_of({0.0F, 0.0F, 0.0F}, normal) - abs(dot(half_axis, normal)) +
               min(dot(pairs.displacement, normal), 0.0F) >
           -pairs.slop;
  }

  [[nodiscard]] FaceGaps face_gaps() const {
    return {pairs.offset, pairs.displacement, core.half_extents + abs(half_axis) + WideVec3{radii, radii, radii}};
  }

  /// Reports the points that are near enough, after smoothing over seams.
  ///
  /// B, rolling towards a flush tile, is nearest to the tile's edge and seems about to hit it. Any other tangent plane
  /// of A keeps them apart just as well, so this looks for one that B clears: a face, which works even when B passes
  /// the whole tile within the step, or else the plane that `normal_at_end()` finds at the end of the step.
  template <class NormalAtEnd>
  [[nodiscard]] ManifoldLanes finish(WideVec3 normal, const Lanes& gap, Point first, Point second,
                                     const NormalAtEnd& normal_at_end) const {
    Mask hitting = pairs.at_seam & (-dot(pairs.displacement, normal) > max(gap, least_approach * pairs.slop));
    const auto try_normal = [&](const WideVec3& other) {
      const Mask better = hitting & clears(other);
      hitting = hitting & !better;
      normal = select(better, other, normal);
      first.separation = select(better, height_of(first.position, other), first.separation);
      second.separation =
          select(better & (second.separation < no_point), height_of(second.position, other), second.separation);
    };
    if (Core::has_faces && any(hitting)) try_normal(BoxAxis(face_gaps().least()).facing(pairs.offset));
    if (any(hitting)) try_normal(normal_at_end());
    const Lanes limit = report_limit(pairs, normal);
    return with_two_points(normal, gap, first.within(limit), second.within(limit));
  }
};

template <class Core>
ManifoldLanes collide_with_sphere(const PartPairs& pairs) {
  const Sizes a = sizes_of(pairs.a);
  const WideVec3 zero{0.0F, 0.0F, 0.0F};
  const RoundPair<Core> pair{pairs, {a.half_extents}, zero, a.radius + sizes_of(pairs.b).radius};
  Axis axis = axis_of(pair.core.offset_to(pairs.offset));
  const Mask inside = axis.distance <= tiny;
  if (any(inside)) axis = better_of(inside, best_face_axis(a.half_extents, pairs.offset, zero), axis);
  const Lanes gap = axis.distance - pair.radii;
  return pair.finish(axis.normal, gap, {zero, gap}, Point::absent(),
                     [&] { return axis_of(pair.core.offset_to(pairs.offset + pairs.displacement)).normal; });
}

struct Stretch {
  Lanes from;
  Lanes to;
};

/// The part of a segment that lies over the face or beside the edge that it is nearest to.
template <class Core>
Stretch stretch_alongside(const Core& core, const Segment& segment, const Axis& axis, const Lanes& slop) {
  // Sideways bounds are widened to take in the nearest point with room to spare. The bound along the normal is lifted.
  const WideVec3 lean = abs(axis.normal);
  WideVec3 room = lean * (2.0F * axis.distance) + WideVec3{slop, slop, slop} * Lanes(end_depth_tie);
  if constexpr (Core::has_faces) {
    room += BoxAxis(lean).keep({no_point, no_point, no_point});
  } else {
    room += WideVec3{axis.distance, 0.0F, axis.distance};
  }
  Stretch stretch{-segment.half_length, segment.half_length};
  const auto clip = [&](const Lanes& centre, const Lanes& direction, const Lanes& half) {
    const Lanes rate = reciprocal(direction);
    const Lanes exit = times_sign(half, rate);
    stretch = {max(stretch.from, (-exit - centre) * rate), min(stretch.to, (exit - centre) * rate)};
  };
  clip(segment.centre.x, segment.direction.x, core.half_extents.x + room.x);
  clip(segment.centre.y, segment.direction.y, core.half_extents.y + room.y);
  clip(segment.centre.z, segment.direction.z, core.half_extents.z + room.z);
  return {segment.clamped(stretch.from), segment.clamped(stretch.to)};
}

/// The points of a segment that is clear of the core, and nearest to it at t = `nearest`: that point, and a second one
/// as far away as possible if the segment lies along the core. Separations are the cores' distances less `thickness`.
template <class Core>
std::array<Point, 2> points_along(const Core& core, const Segment& segment, const Lanes& nearest, const Axis& axis,
                                  const Lanes& thickness, const Lanes& slop) {
  const auto [from, to] = stretch_alongside(core, segment, axis, slop);
  const WideVec3 offset_first = core.offset_to(segment.at(from));
  const WideVec3 offset_last = core.offset_to(segment.at(to));
  const Lanes distance_from = length(offset_first);
  const Lanes distance_to = length(offset_last);

  // On a level segment the nearest point is anywhere, so the ends take its place.
  const Lanes level = axis.distance + end_depth_tie * slop;
  const Mask from_first = distance_from <= level;
  const Mask to_first = distance_to <= level;
  const Lanes first = select(from_first, from, select(to_first, to, nearest));
  const Lanes first_distance = select(from_first, distance_from, select(to_first, distance_to, axis.distance));

  const Mask to_second = to - first >= first - from;
  const Lanes second = select(to_second, to, from);
  const Lanes second_distance = select(to_second, distance_to, distance_from);
  const Lanes second_height = select(to_second, dot(offset_last, axis.normal), dot(offset_first, axis.normal));
  const WideVec3 span = cross(segment.direction, axis.normal) * (second - first);
  const Mask useful = (length_squared(span) > same_point_distance * same_point_distance * slop * slop) &
                      (second_height >= least_normal_agreement * second_distance);
  return {Point{segment.direction * first, first_distance - thickness},
          Point{segment.direction * second, second_distance - thickness}.only_if(useful)};
}

template <class Core>
ManifoldLanes collide_with_capsule(const PartPairs& pairs) {
  const Sizes a = sizes_of(pairs.a);
  const Sizes b = sizes_of(pairs.b);
  Segment segment{pairs.offset, basis_of(pairs.rotation).y, b.half_extents.y};
  const RoundPair<Core> pair{pairs, {a.half_extents}, segment.direction * segment.half_length, a.radius + b.radius};
  const Core& core = pair.core;

  Lanes nearest = core.nearest_on(segment);
  Axis axis = axis_of(core.offset_to(segment.at(nearest)));
  // Where the cores intersect, B is lifted clear along the shortest way out, and the lift is taken off again below.
  Lanes lift = 0.0F;
  const Mask inside =
      axis.distance <= least_relative_distance * (largest(abs(pairs.offset)) + segment.half_length) + tiny;
  if (any(inside)) {
    const Axis out = best_axis(a.half_extents, segment);
    lift = select(inside, pair.radii - out.distance, 0.0F);
    segment.centre = select(inside, segment.centre + out.normal * lift, segment.centre);
    nearest = core.nearest_on(segment);
    axis = better_of(inside, {out.normal, pair.radii}, axis);
  }
  const Lanes thickness = pair.radii + lift;
  const Lanes gap = axis.distance - thickness;
  const Mask near = gap <= report_limit(pairs, axis.normal);
  if (!any(near)) return without_points(axis.normal, gap);

  const auto [first, second] = points_along(core, segment, nearest, axis, thickness, pairs.slop);
  return pair.finish(axis.normal, gap, first.only_if(near), second.only_if(near), [&] {
    const Segment moved{pairs.offset + pairs.displacement, segment.direction, segment.half_length};
    return axis_of(core.offset_to(moved.at(core.nearest_on(moved)))).normal;
  });
}

}  // namespace

SCREE_KERNEL ManifoldLanes collide_box_capsule(const PartPairs& pairs) { return collide_with_capsule<BoxCore>(pairs); }
SCREE_KERNEL ManifoldLanes collide_box_sphere(const PartPairs& pairs) { return collide_with_sphere<BoxCore>(pairs); }
SCREE_KERNEL ManifoldLanes collide_capsule_capsule(const PartPairs& pairs) {
  return collide_with_capsule<SegmentCore>(pairs);
}
SCREE_KERNEL ManifoldLanes collide_capsule_sphere(const PartPairs& pairs) {
  return collide_with_sphere<SegmentCore>(pairs);
}

}  // namespace scree::SCREE_ISA
