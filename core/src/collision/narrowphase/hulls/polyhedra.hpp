// Two hulls, or a hull and a box, and the axes that may separate them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "collision/narrowphase/hulls/clipping.hpp"
#include "collision/narrowphase/hulls/separating_axes.hpp"

namespace scree::SCREE_ISA::hulls {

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

  /// The faces whose overlap gives an axis's points. Two edges have none unless a face beside them lies nearly flat.
  [[nodiscard]] std::optional<FacePair> faces_of(const Axis& axis) const {
    const Vec3 down = out_of_b(axis.normal);
    // Going by way of the flattest edge keeps both ends of an edge that lies on the reference face.
    if (axis.kind == AxisKind::FaceOfA)
      return FacePair{false, axis.on_a, b.flatter_face(b.flattest_edge(axis.on_b, down), down).index};
    if (axis.kind == AxisKind::FaceOfB)
      return FacePair{true, axis.on_b, a.flatter_face(a.flattest_edge(axis.on_a, axis.normal), axis.normal).index};
    const Maximum face_a = a.flatter_face(axis.on_a, axis.normal);
    const Maximum face_b = b.flatter_face(axis.on_b, down);
    if (std::max(face_a.value, face_b.value) < nearly_flat) return std::nullopt;
    return face_a.value >= face_b.value ? FacePair{false, face_a.index, face_b.index}
                                        : FacePair{true, face_b.index, face_a.index};
  }

  /// Replaces the manifold's normal and points. Tells whether the points are as deep as the axis says; they are not
  /// when the axis's features lie beside each other rather than opposite.
  bool find_points(const Axis& axis, float max_separation, ManifoldPoints& manifold) const {
    const std::optional<FacePair> faces = faces_of(axis);
    if (!faces) return find_crossing(axis, manifold);
    manifold.normal = axis.normal;
    clip_faces(pair, a, b, *faces, max_separation, manifold);
    return manifold.count > 0 && manifold.separation[0] <= axis.separation + pair.slop;
  }

  /// The same for two edges that have no faces to clip.
  bool find_crossing(const Axis& axis, ManifoldPoints& manifold) const {
    manifold.normal = axis.normal;
    manifold.count = 0;
    const ClosestPoints<float> closest = closest_on_edges(axis);
    if (length_squared(cross(closest.between, axis.normal)) > pair.slop * pair.slop / 64) return false;
    manifold.add(rotate(pair.placement.axes, edge_of(b, axis.on_b).at(closest.second)), axis.separation);
    return true;
  }
};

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

}  // namespace scree::SCREE_ISA::hulls
