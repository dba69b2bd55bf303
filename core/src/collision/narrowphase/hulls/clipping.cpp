// The corners of the overlap of two convex polygons are the ends of one's edges, cut to the other, and the other's
// corners that lie within the first. Unlike clipping side by side, that takes eight at a time and hardly branches.
#include "collision/narrowphase/hulls/clipping.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "collision/geometry/frame.hpp"
#include "collision/narrowphase/hulls/candidates.hpp"

namespace scree::SCREE_ISA::hulls {
namespace {

/// A face's corners in the frame of the normal. The first corner is repeated after the last, to the end of the block.
struct Outline {
  using Coordinates = std::array<float, max_hull_vertices + lane_count>;
  Coordinates x;
  Coordinates y;
  Coordinates z;
  std::size_t count;

  /// A vertex v goes to unrotate(frame, v) + shift.
  Outline(const HullView& hull, std::size_t face, const Basis<float>& frame, const Vec3& shift) {
    const std::span<const std::uint16_t> corners = hull.geometry.face_vertices[face];
    count = corners.size();
    for (std::size_t i = 0; i < count; ++i) {
      const Vec3 corner = unrotate(frame, hull.vertex(corners[i])) + shift;
      x[i] = corner.x;
      y[i] = corner.y;
      z[i] = corner.z;
    }
    Lanes(x[0]).store(&x[count]);
    Lanes(y[0]).store(&y[count]);
    Lanes(z[0]).store(&z[count]);
  }

  [[nodiscard]] WideVec3 corners_from(std::size_t first) const {
    return {Lanes::load(&x[first]), Lanes::load(&y[first]), Lanes::load(&z[first])};
  }

  /// How far points are to the right of an edge's line, times the edge's length.
  [[nodiscard]] Lanes right_of(std::size_t edge, const WideVec3& p) const {
    return (p.x - x[edge]) * (y[edge + 1] - y[edge]) - (p.y - y[edge]) * (x[edge + 1] - x[edge]);
  }

  /// Between the edge's length and √2 times that.
  [[nodiscard]] float rough_length(std::size_t edge) const {
    return std::abs(x[edge + 1] - x[edge]) + std::abs(y[edge + 1] - y[edge]);
  }
};

/// A face's plane, as z over x and y.
struct Slope {
  float along_x;
  float along_y;
  float at_origin;

  Slope(const Vec3& normal, float offset)
      : along_x(-normal.x / normal.z), along_y(-normal.y / normal.z), at_origin(offset / normal.z) {}

  template <class T>
  [[nodiscard]] T z_at(const T& x, const T& y) const {
    return x * along_x + y * along_y + at_origin;
  }
};

/// The reference outline is widened by `tie`, so that an edge that runs along one of its own is not cut by noise.
void add_cut_edges(const Outline& incident, const Outline& reference, const Slope& floor, float tie,
                   float max_separation, Candidates& candidates) {
  for (std::size_t first = 0; first < incident.count; first += lane_count) {
    const WideVec3 tail = incident.corners_from(first);
    const WideVec3 head = incident.corners_from(first + 1);
    Lanes enter = 0.0F;
    Lanes leave = 1.0F;
    for (std::size_t side = 0; side < reference.count; ++side) {
      const Lanes widening = tie * reference.rough_length(side);
      const Lanes tail_out = reference.right_of(side, tail) - widening;
      const Lanes head_out = reference.right_of(side, head) - widening;
      const Lanes crossing = tail_out / (tail_out - head_out);
      enter = select(tail_out > 0.0F, max(enter, select(head_out > 0.0F, 2.0F, crossing)), enter);
      leave = select(head_out > 0.0F, min(crossing, leave), leave);
    }
    const auto add = [&](const Mask& wanted, const Lanes& fraction) {
      const WideVec3 p = tail + (head - tail) * fraction;
      const Lanes separation = p.z - floor.z_at(p.x, p.y);
      candidates.add(bits(wanted & (separation <= max_separation)) & used_lanes(incident.count - first), p.x, p.y,
                     separation);
    };
    add(enter <= leave, enter);
    // An uncut head is the next edge's tail.
    add((enter < leave) & (leave < 1.0F), leave);
  }
}

/// The incident face looks the other way, so its inside is to the right of its edges.
void add_covered_corners(const Outline& reference, const Outline& incident, const Slope& ceiling, float max_separation,
                         Candidates& candidates) {
  for (std::size_t first = 0; first < reference.count; first += lane_count) {
    const WideVec3 corner = reference.corners_from(first);
    const Lanes separation = ceiling.z_at(corner.x, corner.y) - corner.z;
    Mask wanted = separation <= max_separation;
    for (std::size_t side = 0; side < incident.count; ++side)
      wanted = wanted & (incident.right_of(side, corner) > 0.0F);
    candidates.add(bits(wanted) & used_lanes(reference.count - first), corner.x, corner.y, separation);
  }
}

/// A hull, and what takes its own coordinates to those of the normal's frame.
struct Framed {
  const HullView& hull;
  Basis<float> frame;
  Vec3 shift;

  [[nodiscard]] Vec3 normal(std::size_t face) const { return unrotate(frame, hull.normal(face)); }
  [[nodiscard]] Slope slope(std::size_t face, const Vec3& n) const { return {n, hull.offset(face) + dot(n, shift)}; }
};

}  // namespace

SCREE_KERNEL void clip_faces(const Pair& pair, const HullView& a, const HullView& b, const FacePair& faces,
                             float max_separation, ManifoldPoints& manifold) {
  // The frame stands at B's origin, and its z leaves the reference face.
  const Basis<float> frame = geometry::axes_about(faces.reference_is_b ? -manifold.normal : manifold.normal);
  const Basis<float>& axes = pair.placement.axes;
  const Framed framed_a{a, frame, -unrotate(frame, pair.placement.origin)};
  const Framed framed_b{b, {unrotate(axes, frame.x), unrotate(axes, frame.y), unrotate(axes, frame.z)}, {}};
  const Framed& below = faces.reference_is_b ? framed_b : framed_a;
  const Framed& above = faces.reference_is_b ? framed_a : framed_b;

  const Outline reference(below.hull, faces.reference, below.frame, below.shift);
  const Outline incident(above.hull, faces.incident, above.frame, above.shift);
  const Slope floor = below.slope(faces.reference, below.normal(faces.reference));
  Candidates candidates;
  add_cut_edges(incident, reference, floor, pair.tie(), max_separation, candidates);
  // A face seen edge on covers nothing that its edges have not given, and its height is ill-conditioned.
  if (const Vec3 normal = above.normal(faces.incident); normal.z < -0.01F) {
    add_covered_corners(reference, incident, above.slope(faces.incident, normal), max_separation, candidates);
  }

  manifold.count = 0;
  for (const Candidate& c : candidates.reduce(pair)) {
    const float z = floor.z_at(c.x, c.y) + (faces.reference_is_b ? 0 : c.separation);
    manifold.add(rotate(frame, Vec3{c.x, c.y, z}), c.separation);
  }
}

}  // namespace scree::SCREE_ISA::hulls
