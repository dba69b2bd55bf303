// A hull against a sphere or a capsule: the closest points between the hull and a core, which is a point or a segment.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>

#include "collision/geometry/hull_view.hpp"
#include "collision/narrowphase/hull_pairs.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace hulls;

using Rod = Segment<float>;

struct Nearest {
  Vec3 normal;
  float distance;  ///< negative if the core is in the hull
  float along;     ///< where on a rod
  bool on_face;
  std::size_t feature;  ///< a face, or else an edge
};

Vec3 moved(const Vec3& centre, const Vec3& shift) { return centre + shift; }
Rod moved(const Rod& rod, const Vec3& shift) { return {rod.start + shift, rod.direction, rod.length}; }

/// How far the core's lowest point is above each of a block of faces.
Lanes heights(const HullView& hull, std::size_t block, const Vec3& centre) {
  return hull.heights(block, broadcast(centre));
}

Lanes heights(const HullView& hull, std::size_t block, const Rod& rod) {
  const Lanes rise = dot(hull.normals(block), broadcast(rod.direction * rod.length));
  return hull.heights(block, broadcast(rod.start)) + min(rise, 0.0F);
}

/// The face whose plane the core is furthest above. That height is a lower bound on the distance.
template <class Core>
Nearest highest_face(const HullView& hull, const Core& core) {
  const Maximum face = find_maximum(hull.face_count(), [&](std::size_t block) { return heights(hull, block, core); });
  return {hull.normal(face.index), face.value, 0, true, face.index};
}

/// The rounding error of a height above one of the hull's faces.
float noise_of(const Pair& pair, float height) {
  return 4 * std::numeric_limits<float>::epsilon() * (pair.a.bounding_radius + std::abs(height));
}

bool is_straight_above(const HullView& hull, const Vec3& point, const Nearest& face, float noise) {
  return hull.is_within(point - face.normal * face.distance, noise);
}

template <class T>
Vector3<T> from_edge(const Segment<T>& edge, const Vector3<T>& point) {
  using std::max;
  using std::min;
  const Vector3<T> arm = point - edge.start;
  return arm - edge.direction * min(max(dot(arm, edge.direction), T(0)), edge.length);
}

/// If the closest point is inside a face, that face is the highest. Otherwise it is on an edge.
Nearest find_nearest(const Pair& pair, const HullView& hull, const Vec3& centre, const Nearest& face) {
  const float noise = noise_of(pair, face.distance);
  if (face.distance <= noise || is_straight_above(hull, centre, face, noise)) return face;
  const WideVec3 wide = broadcast(centre);
  const std::size_t edge = find_maximum(hull.edge_count(), [&](std::size_t block) {
                             return -length_squared(from_edge(edges_of(hull, block), wide));
                           }).index;
  const Vec3 between = from_edge(edge_of(hull, edge), centre);
  const float distance = length(between);
  return distance > 0 ? Nearest{between / distance, distance, 0, false, edge} : face;
}

/// For a rod that cuts the hull: the best axis across the rod and an edge on the hull's outline as seen along the rod.
std::optional<Nearest> shallowest_edge(const HullView& hull, const Rod& rod, float to_beat) {
  const WideVec3 along = broadcast(rod.direction);
  const Maximum best = find_maximum(hull.edge_count(), [&](std::size_t block) {
    const Segment<Lanes> edge = edges_of(hull, block);
    const Lanes side = dot(load(hull.geometry.left_normals[block]), along);
    const WideVec3 across = cross(edge.direction, along);
    const Lanes sine_squared = length_squared(across);
    const Mask on_outline = side * dot(load(hull.geometry.right_normals[block]), along) < 0.0F;
    const Lanes separation = times_sign(dot(across, broadcast(rod.start) - edge.start), side) / sqrt(sine_squared);
    return select(on_outline & (sine_squared > parallel_sine_squared), separation, lowest_float);
  });
  if (!(best.value > to_beat)) return std::nullopt;
  const Segment<float> edge = edge_of(hull, best.index);
  const float side = dot(element(hull.geometry.left_normals.data(), best.index), rod.direction);
  const Vec3 normal = normalized(cross(edge.direction, rod.direction)) * std::copysign(1.0F, side);
  return Nearest{normal, best.value, closest_points(edge, rod).second, false, best.index};
}

Nearest find_nearest(const Pair& pair, const HullView& hull, const Rod& rod, Nearest face) {
  const float noise = noise_of(pair, face.distance + rod.length);
  face.along = dot(face.normal, rod.direction) < 0 ? rod.length : 0;
  if (face.distance > 0 && is_straight_above(hull, rod.at(face.along), face, noise)) return face;

  const Segment<Lanes> wide{broadcast(rod.start), broadcast(rod.direction), rod.length};
  std::size_t edge = find_maximum(hull.edge_count(), [&](std::size_t block) {
                       return -length_squared(closest_points(edges_of(hull, block), wide).between);
                     }).index;
  const ClosestPoints<float> closest = closest_points(edge_of(hull, edge), rod);
  const float distance = length(closest.between);
  if (distance > noise) {
    const Vec3 normal = closest.between / distance;
    const float lowest = dot(normal, rod.start) + std::min(dot(normal, rod.direction) * rod.length, 0.0F);
    if (face.distance > 0 || lowest > hull.support(normal).value) {
      // At a vertex all its edges are as near, and the rod can only lie along the flattest.
      if (closest.first <= 0 || closest.first >= hull.length(edge)) {
        const HullEdge& ends = hull.geometry.edges[edge];
        edge = hull.flattest_edge(closest.first <= 0 ? ends.tail : ends.head, normal);
      }
      return {normal, distance, closest.second, false, edge};
    }
  }
  return shallowest_edge(hull, rod, face.distance + pair.tie()).value_or(face);
}

/// A place on a rod, and its distance from the hull along the contact normal.
struct RodPoint {
  float along;
  float distance;
};

/// The two ends of the stretch of a rod that lies over a face or an edge.
struct Stretch {
  RodPoint first;
  RodPoint last;
};

/// What is left of a rod as it is cut by planes.
struct Interval {
  float low;
  float high;

  /// Keeps the places t where excess + rate · t <= 0.
  void cut(float excess, float rate) {
    const float crossing = -excess / rate;
    high = std::min(high, rate > 0 ? crossing : rate == 0 && excess > 0 ? lowest_float : high);
    low = std::max(low, rate < 0 ? crossing : low);
  }
};

std::optional<Stretch> stretch_over_face(const Pair& pair, const HullView& hull, const Rod& rod, std::size_t face,
                                         const Vec3& normal) {
  Interval over{0, rod.length};
  const std::span<const std::uint16_t> corners = hull.geometry.face_vertices[face];
  Vec3 tail = hull.vertex(corners.back());
  for (const std::size_t corner : corners) {
    const Vec3 head = hull.vertex(corner);
    const Vec3 outwards = cross(head - tail, normal);
    over.cut(dot(outwards, rod.start - tail) - pair.tie() * length(outwards), dot(outwards, rod.direction));
    tail = head;
  }
  if (over.high < over.low + pair.spacing()) return std::nullopt;
  const Vec3 up = hull.normal(face);
  const auto point_at = [&](float along) {
    return RodPoint{along, (dot(up, rod.at(along)) - hull.offset(face)) / dot(up, normal)};
  };
  return Stretch{point_at(over.low), point_at(over.high)};
}

std::optional<Stretch> stretch_along_edge(const Pair& pair, const Segment<float>& edge, const Rod& rod,
                                          const Vec3& normal) {
  const float cosine = dot(edge.direction, rod.direction);
  if (std::abs(cosine) < nearly_flat) return std::nullopt;
  const float ahead = dot(edge.direction, rod.start - edge.start);
  Interval beside{0, rod.length};
  beside.cut(-ahead, -cosine);
  beside.cut(ahead - edge.length, cosine);
  if (beside.high < beside.low + pair.spacing()) return std::nullopt;
  const Vec3 first = from_edge(edge, rod.at(beside.low));
  const Vec3 last = from_edge(edge, rod.at(beside.high));
  // At s to one side of the rod, the capsule's surface has curved away from the edge by s² / 2r.
  const float aside_squared = std::max(length_squared(cross(first, normal)), length_squared(cross(last, normal)));
  if (aside_squared > 2 * pair.b.radius * pair.slop) return std::nullopt;
  return Stretch{{beside.low, dot(first, normal)}, {beside.high, dot(last, normal)}};
}

std::optional<Stretch> find_stretch(const Pair& pair, const HullView& hull, const Rod& rod, const Nearest& nearest) {
  std::size_t face = nearest.feature;
  if (!nearest.on_face) {
    if (auto stretch = stretch_along_edge(pair, edge_of(hull, nearest.feature), rod, nearest.normal)) return stretch;
    const Maximum flatter = hull.flatter_face(nearest.feature, nearest.normal);
    if (flatter.value < nearly_flat) return std::nullopt;
    face = flatter.index;
  }
  return stretch_over_face(pair, hull, rod, face, nearest.normal);
}

// These two add the points whose separation is at most `max_separation`, as that of `nearest` must be.

void add_points(const Pair& pair, const HullView& /*hull*/, const Vec3& /*centre*/, const Nearest& nearest,
                float /*max_separation*/, ManifoldPoints& manifold) {
  manifold.add({}, nearest.distance - pair.b.radius);
}

void add_points(const Pair& pair, const HullView& hull, const Rod& rod, const Nearest& nearest, float max_separation,
                ManifoldPoints& manifold) {
  const auto add = [&](const RodPoint& point) {
    const float separation = std::max(point.distance, nearest.distance) - pair.b.radius;
    if (separation <= max_separation) manifold.add(rod.direction * (point.along - rod.length / 2), separation);
  };
  const RodPoint deepest{nearest.along, nearest.distance};
  const std::optional<Stretch> stretch = find_stretch(pair, hull, rod, nearest);
  if (!stretch) return add(deepest);
  const auto& [first, last] = *stretch;
  if (std::min(first.distance, last.distance) <= deepest.distance + pair.slop / 4) {
    add(first);
    add(last);
  } else {
    add(deepest);
    add(deepest.along - first.along > last.along - deepest.along ? first : last);
  }
}

/// For a core that is about to hit an edge, which may be the rim of one of several flush tiles. Tells whether it will
/// only skim the hull, and has then made the manifold.
template <class Core>
bool skims(const Pair& pair, const HullView& hull, const Core& core, ManifoldPoints& manifold) {
  const Vec3& displacement = pair.placement.displacement;
  const Core arrived = moved(core, displacement);
  const Nearest later = find_nearest(pair, hull, arrived, highest_face(hull, arrived));
  const float at_end = later.distance - pair.b.radius;
  const float rise = dot(displacement, later.normal);
  if (std::min(at_end, at_end - rise) > -pair.slop) {
    manifold.normal = later.normal;
    const float max_separation = pair.max_separation(later.normal) + rise;
    if (at_end <= max_separation) add_points(pair, hull, arrived, later, max_separation, manifold);
    manifold.refer_back(displacement);
    return true;
  }
  // A fast core can cross a whole tile in one step, and then only the tile's top shows that it stays clear.
  const auto least_heights = [&](std::size_t block) {
    return min(heights(hull, block, core), heights(hull, block, arrived));
  };
  return length(displacement) > pair.margin &&
         find_maximum(hull.face_count(), least_heights).value - pair.b.radius > -pair.slop;
}

template <class Core>
void collide_round(const Pair& pair, const Core& core, ManifoldPoints& manifold) {
  const HullView hull = view_of_hull(pair.a);
  const auto stays_apart = [&](const Nearest& found) {
    manifold.normal = found.normal;
    manifold.gap = found.distance - pair.b.radius;
    return manifold.gap > pair.max_separation(found.normal);
  };
  const Nearest face = highest_face(hull, core);
  if (stays_apart(face)) return;
  const Nearest nearest = find_nearest(pair, hull, core, face);
  if (stays_apart(nearest)) return;
  const float closing = pair.placement.closing(nearest.normal);
  const bool may_catch = pair.at_seam && !nearest.on_face && closing > std::max(manifold.gap, 0.0F);
  if (may_catch && skims(pair, hull, core, manifold)) return;
  add_points(pair, hull, core, nearest, pair.max_separation(nearest.normal), manifold);
}

}  // namespace

SCREE_KERNEL ManifoldLanes collide_hull_sphere(const PartPairs& pairs) {
  return collide_each(
      pairs, [](const Pair& pair, ManifoldPoints& manifold) { collide_round(pair, pair.placement.origin, manifold); });
}

SCREE_KERNEL ManifoldLanes collide_hull_capsule(const PartPairs& pairs) {
  return collide_each(pairs, [](const Pair& pair, ManifoldPoints& manifold) {
    const Vec3& direction = pair.placement.axes.y;
    const float half_height = pair.b.half_extents.y;
    collide_round(pair, Rod{pair.placement.origin - direction * half_height, direction, 2 * half_height}, manifold);
  });
}

}  // namespace scree::SCREE_ISA
