// A hull against a hull or a box.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "collision/narrowphase/hull_pairs.hpp"
#include "collision/narrowphase/hulls/clipping.hpp"
#include "collision/narrowphase/hulls/separating_axes.hpp"

namespace scree::SCREE_ISA {
namespace {

using namespace hulls;

enum class AxisKind : std::uint8_t { FaceOfA, FaceOfB, Edges };

struct Axis {
  AxisKind kind;
  float separation;
  Vec3 normal;  ///< from A to B, in A's frame
  /// A face and the other hull's lowest vertex, or two edges.
  std::size_t on_a;
  std::size_t on_b;
};

struct Polyhedra {
  const Pair& pair;
  const HullView& a;
  const HullView& b;

  /// In B's frame, the direction from B to A.
  [[nodiscard]] Vec3 out_of_b(const Vec3& normal) const { return -unrotate(pair.placement.axes, normal); }

  [[nodiscard]] Axis axis_of_a(const FaceAxis& found) const {
    return {AxisKind::FaceOfA, found.separation, a.normal(found.face), found.face, found.vertex};
  }

  [[nodiscard]] Axis axis_of_b(const FaceAxis& found) const {
    return {AxisKind::FaceOfB, found.separation, -rotate(pair.placement.axes, b.normal(found.face)), found.vertex,
            found.face};
  }

  /// The separation along any unit vector, with the two vertices that set it.
  struct Span {
    float separation;
    std::size_t vertex_a;
    std::size_t vertex_b;
  };

  [[nodiscard]] Span span_along(const Vec3& normal) const {
    const Maximum top = a.support(normal);
    const Maximum bottom = b.support(out_of_b(normal));
    return {dot(normal, pair.placement.origin) - top.value - bottom.value, top.index, bottom.index};
  }

  [[nodiscard]] ClosestPoints<float> closest_on_edges(const Axis& axis) const {
    const Placement& placement = pair.placement;
    return closest_points(edge_of(a, axis.on_a), {placement.place(b.tail(axis.on_b)),
                                                  rotate(placement.axes, b.direction(axis.on_b)), b.length(axis.on_b)});
  }

  /// The point on B where the axis's own features come closest.
  [[nodiscard]] Vec3 deepest_point(const Axis& axis) const {
    const Placement& placement = pair.placement;
    if (axis.kind == AxisKind::FaceOfA) return rotate(placement.axes, b.vertex(axis.on_b));
    if (axis.kind == AxisKind::FaceOfB) return a.vertex(axis.on_a) - placement.origin + axis.normal * axis.separation;
    return rotate(placement.axes, edge_of(b, axis.on_b).at(closest_on_edges(axis).second));
  }

  /// Replaces the manifold's normal and points. Tells whether the points are as deep as the axis says; they are not
  /// when the axis's features lie beside each other rather than opposite.
  bool find_points(const Axis& axis, float max_separation, ManifoldPoints& manifold) const {
    manifold.normal = axis.normal;
    manifold.count = 0;
    const Vec3 down = out_of_b(axis.normal);
    FacePair faces{};
    if (axis.kind == AxisKind::FaceOfA) {
      // Going by way of the flattest edge keeps both ends of an edge that lies on the reference face.
      faces = {false, axis.on_a, b.flatter_face(b.flattest_edge(axis.on_b, down), down).index};
    } else if (axis.kind == AxisKind::FaceOfB) {
      faces = {true, axis.on_b, a.flatter_face(a.flattest_edge(axis.on_a, axis.normal), axis.normal).index};
    } else {
      const Maximum face_a = a.flatter_face(axis.on_a, axis.normal);
      const Maximum face_b = b.flatter_face(axis.on_b, down);
      if (std::max(face_a.value, face_b.value) < nearly_flat) {
        const ClosestPoints<float> closest = closest_on_edges(axis);
        if (length_squared(cross(closest.between, axis.normal)) > pair.slop * pair.slop / 64) return false;
        manifold.add(rotate(pair.placement.axes, edge_of(b, axis.on_b).at(closest.second)), axis.separation);
        return true;
      }
      faces = face_a.value >= face_b.value ? FacePair{false, face_a.index, face_b.index}
                                           : FacePair{true, face_b.index, face_a.index};
    }
    clip_faces(pair, a, b, faces, max_separation, manifold);
    return manifold.count > 0 && manifold.separation[0] <= axis.separation + pair.slop;
  }
};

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

void fill_manifold(const Polyhedra& solids, const Axis& preferred, const Axis& best, ManifoldPoints& manifold) {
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

/// The axis across two edges, if it can be shown to be the best of all.
std::optional<Axis> unbeatable_edges(const Polyhedra& solids, std::size_t edge_a, std::size_t edge_b,
                                     const Vec3& normal) {
  const auto& [pair, a, b] = solids;
  if (!a.is_extreme(edge_a, normal) || !b.is_extreme(edge_b, solids.out_of_b(normal))) return std::nullopt;
  Axis axis{AxisKind::Edges, 0, normal, edge_a, edge_b};
  const ClosestPoints<float> closest = solids.closest_on_edges(axis);
  axis.separation = dot(closest.between, normal);

  // The edges span a parallelogram on the Minkowski difference, which holds a disc about the closest point. So the
  // difference holds the cone from that disc to the difference of the origins. If a ball as large as the depth fits in
  // that cone, there is no shorter way out.
  const float sine = length(cross(a.direction(edge_a), rotate(pair.placement.axes, b.direction(edge_b))));
  const float disc = sine * std::min(std::min(closest.first, a.length(edge_a) - closest.first),
                                     std::min(closest.second, b.length(edge_b) - closest.second));
  const float depth = std::max(-axis.separation, 0.0F);
  const Vec3& apex = pair.placement.origin;
  if (disc * dot(apex, normal) > depth * (2 * length(apex) + depth + disc)) return axis;
  return std::nullopt;
}

/// Most pairs touch with the same features from step to step, and those can be read off the hint's two vertices. Gives
/// their axis if it can be shown to be the best of all.
std::optional<Axis> follow_hint(const Polyhedra& solids, const Polyhedra::Span& span) {
  const auto& [pair, a, b] = solids;
  const Vec3 down = solids.out_of_b(pair.hint);
  const std::size_t edge_a = a.flattest_edge(span.vertex_a, pair.hint);
  const std::size_t edge_b = b.flattest_edge(span.vertex_b, down);
  const Maximum face_a = a.flatter_face(edge_a, pair.hint);
  const Maximum face_b = b.flatter_face(edge_b, down);
  // Cosines closer than this are a tie, which goes to a face, and first to A's.
  constexpr float lead = 1e-6F;

  const Vec3 across = cross(a.direction(edge_a), rotate(pair.placement.axes, b.direction(edge_b)));
  const float sine = length(across);
  const float agreement = dot(across, pair.hint);
  if (sine > 0.01F && std::abs(agreement) > sine * (std::max(face_a.value, face_b.value) + lead)) {
    return unbeatable_edges(solids, edge_a, edge_b, across * std::copysign(1 / sine, agreement));
  }
  if (face_b.value > face_a.value + lead) {
    const Placement reversed = pair.placement.reversed();
    const FaceSearch search(b, a, reversed);
    const FaceAxis face = search.measure(face_b.index);
    return search.is_unbeatable(face, pair.tie()) ? std::optional(solids.axis_of_b(face)) : std::nullopt;
  }
  const FaceSearch search(a, b, pair.placement);
  const FaceAxis face = search.measure(face_a.index);
  return search.is_unbeatable(face, pair.tie()) ? std::optional(solids.axis_of_a(face)) : std::nullopt;
}

/// Keeps the axis with the largest separation, and the one to use: a later axis displaces that only by a clear lead.
struct Choice {
  Axis best;
  Axis preferred;

  explicit Choice(const Axis& first) : best(first), preferred(first) {}

  void offer(const Axis& axis, float lead) {
    if (axis.separation > best.separation) best = axis;
    if (axis.separation > preferred.separation + lead) preferred = axis;
  }
};

/// Searches all axes. Gives none if the pair stays apart or only grazes.
std::optional<Choice> search_axes(const Polyhedra& solids, const Polyhedra::Span& guess, ManifoldPoints& manifold) {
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
    if (const std::optional<Axis> axis = follow_hint(solids, span)) {
      return stays_apart(pair, *axis, manifold) ? std::nullopt : std::optional(Choice(*axis));
    }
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
  return collide_each(pairs, [&](const Pair& pair, ManifoldPoints& manifold) {
    const HullView a = view_of(pair.a);
    const HullView b = view_of(pair.b);
    const Polyhedra solids{pair, a, b};
    if (const std::optional<Choice> choice = choose_axis(solids, manifold))
      fill_manifold(solids, choice->preferred, choice->best, manifold);
  });
}

}  // namespace

ManifoldLanes collide_hull_hull(const PartPairs& pairs) { return collide_polyhedra(pairs); }
ManifoldLanes collide_hull_box(const PartPairs& pairs) { return collide_polyhedra(pairs); }
ManifoldLanes collide_box_hull(const PartPairs& pairs) { return collide_polyhedra(pairs); }

}  // namespace scree::SCREE_ISA
