// A hull against a hull or a box.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/math/unwritten.hpp"
#include "collision/narrowphase/hull_pairs.hpp"
#include "collision/narrowphase/hulls/axis_walk.hpp"
#include "collision/narrowphase/hulls/clipping_lanes.hpp"
#include "collision/narrowphase/hulls/polyhedra.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace hulls;

/// For features that do not face each other now, but may once the gap has closed.
void find_points_at_impact(const Polyhedra& now, const Axis& axis, ManifoldPoints& manifold) {
  const float closing = now.pair.placement.closing(axis.normal);
  if (closing <= axis.separation) return;
  const Vec3 shift = now.pair.placement.displacement * (axis.separation / closing);
  Pair moved = now.pair;
  moved.placement.origin += shift;
  Axis touching = axis;
  touching.separation = 0;
  ManifoldPoints later = manifold;
  Polyhedra{moved, now.a, now.b}.find_points(touching, now.pair.max_separation(axis.normal) - axis.separation, later);
  later.refer_back(shift);
  if (later.count > 0 && (manifold.count == 0 || later.separation[0] < manifold.separation[0])) manifold = later;
}

SCREE_CALLED_KERNEL void fill_manifold(const Polyhedra& solids, const Choice& choice, ManifoldPoints& manifold) {
  const auto& [best, preferred] = choice;
  const auto find_points = [&](const Axis& axis) {
    return solids.find_points(axis, solids.pair.max_separation(axis.normal), manifold);
  };
  if (find_points(preferred) || (best.kind != preferred.kind && find_points(best))) return;
  if (best.separation > 0) {
    find_points_at_impact(solids, best, manifold);
  } else {
    manifold.count = 0;
    manifold.add(solids.deepest_point(best), best.separation);
  }
}

bool has_hint(const Pair& pair) { return length_squared(pair.hint) > 0.5F; }

/// The hint, or else the line between the origins.
Vec3 first_guess(const Pair& pair) {
  if (has_hint(pair)) return pair.hint;
  const Vec3& origin = pair.placement.origin;
  return length_squared(origin) > pair.slop * pair.slop ? normalized(origin) : Vec3{0, 1, 0};
}

/// Records an axis in the manifold. Tells whether the pair stays apart along it, so that nothing is left to do.
bool stays_apart(const Pair& pair, const Vec3& normal, float separation, ManifoldPoints& manifold) {
  manifold.normal = normal;
  manifold.gap = separation;
  return separation > pair.max_separation(normal);
}

bool stays_apart(const Pair& pair, const Axis& axis, ManifoldPoints& manifold) {
  return stays_apart(pair, axis.normal, axis.separation, manifold);
}

/// Searches all axes. Gives none if the pair stays apart or only grazes.
SCREE_CALLED_KERNEL std::optional<Choice> search_axes(const Polyhedra& solids, const Polyhedra::Span& guess,
                                                      ManifoldPoints& manifold) {
  const auto& [pair, a, b] = solids;
  FaceSearch search_a(a, b, pair.placement);
  const FaceAxis face_a = search_a.run(guess.vertex_b, lowest_float, pair.margin);
  Choice choice(solids.axis_of_a(face_a));
  if (stays_apart(pair, choice.best, manifold)) return std::nullopt;
  bool settled = search_a.is_unbeatable(face_a, pair.tie());
  if (settled && !pair.at_seam) return choice;

  const Placement reversed = pair.placement.reversed();
  FaceSearch search_b(b, a, reversed);
  const FaceAxis face_b = search_b.run(guess.vertex_a, face_a.separation, pair.margin);
  if (stays_apart(pair, solids.axis_of_b(face_b), manifold)) return std::nullopt;
  if (face_b.separation > face_a.separation) {
    choice.offer(solids.axis_of_b(face_b), pair.slop / 4);
    settled = settled || search_b.is_unbeatable(face_b, pair.tie());
  }

  if (!settled) {
    const float floor = std::min(choice.best.separation, 0.0F) + pair.tie();
    EdgeSet edges_a;
    EdgeSet edges_b;
    search_a.find_hopeful_edges(floor, edges_a);
    if (edges_a.count > 0) search_b.find_hopeful_edges(floor, edges_b);
    const EdgeAxis edges = best_edge_axis(a, edges_a, b, edges_b, pair.placement);
    if (edges.separation > choice.best.separation) {
      // Measured again over all vertices, since rounding can let a pair of edges through that do not face each other.
      const float separation = solids.span_along(edges.normal).separation;
      choice.offer({AxisKind::Edges, separation, edges.normal, edges.edge_a, edges.edge_b}, pair.slop / 2);
    }
  }

  if (stays_apart(pair, choice.best, manifold)) return std::nullopt;
  const Vec3& normal = choice.preferred.normal;
  const bool grazes = pair.at_seam && (search_a.only_grazes(normal, pair.slop) ||
                                       search_b.only_grazes(solids.out_of_b(normal), pair.slop));
  return grazes ? std::nullopt : std::optional(choice);
}

std::optional<Choice> choose_axis(const Polyhedra& solids, ManifoldPoints& manifold) {
  const Pair& pair = solids.pair;
  const Vec3 guess = first_guess(pair);
  const Polyhedra::Span span = solids.span_along(guess);
  if (stays_apart(pair, guess, span.separation, manifold)) return std::nullopt;
  if (has_hint(pair) && !pair.at_seam) {
    if (const std::optional<Choice> choice = AxisWalk(solids).from_hint(span))
      return stays_apart(pair, choice->best, manifold) ? std::nullopt : choice;
  }
  return search_axes(solids, span, manifold);
}

/// At most one part of each pair is a box.
SCREE_KERNEL ManifoldLanes collide_polyhedra(const PartPairs& pairs) {
  const HullGeometry& cube = cube_geometry();
  BoxBlocks box;
  const auto view_of = [&](const Part& part) {
    return part.kind == PartKind::Box ? view_of_box(part, cube, box) : view_of_hull(part);
  };
  FaceBatch batch;
  Unwritten<Choice, lane_count> choices;
  ManifoldLanes manifolds = collide_each(pairs, [&](const Pair& pair, ManifoldPoints& manifold) {
    const HullView a = view_of(pair.a);
    const HullView b = view_of(pair.b);
    const Polyhedra solids{pair, a, b};
    const std::optional<Choice> choice = choose_axis(solids, manifold);
    if (!choice) return;
    const Axis& axis = choice->preferred;
    const std::optional<FacePair> faces = solids.faces_of(axis);
    if (faces && batch.add(pair.lane, a, b, *faces, axis.separation)) {
      manifold.normal = axis.normal;
      choices[pair.lane] = *choice;
    } else if (faces || !solids.find_crossing(axis, manifold)) {
      fill_manifold(solids, *choice, manifold);
    }
  });

  const std::uint32_t unsettled = batch.clip(pairs, manifolds);
  if (unsettled == 0) return manifolds;
  const Lanes gap = manifolds.gap;
  manifolds.take(mask_of(unsettled), collide_each(pairs, unsettled, [&](const Pair& pair, ManifoldPoints& manifold) {
                   const HullView a = view_of(pair.a);
                   const HullView b = view_of(pair.b);
                   manifold.gap = gap[pair.lane];
                   fill_manifold({pair, a, b}, choices[pair.lane], manifold);
                 }));
  return manifolds;
}

}  // namespace

ManifoldLanes collide_hull_hull(const PartPairs& pairs) { return collide_polyhedra(pairs); }
ManifoldLanes collide_hull_box(const PartPairs& pairs) { return collide_polyhedra(pairs); }
ManifoldLanes collide_box_hull(const PartPairs& pairs) { return collide_polyhedra(pairs); }

}  // namespace scree::SCREE_ISA
