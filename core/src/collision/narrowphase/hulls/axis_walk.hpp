// Follows the best axis of two hulls from one step to the next.
//
// Each face of the Minkowski difference is a face of one hull with a vertex of the other, or an edge of each. The best
// axis is the normal of the one that the origin lies over. Most pairs keep theirs, and it can be read off the hint's
// two vertices. In most others the origin has moved to a neighbour, which is found by turning the normal about the
// side that it has crossed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

#include "collision/narrowphase/hulls/polyhedra.hpp"

namespace scree::SCREE_ISA::hulls {

class AxisWalk {
 public:
  explicit AxisWalk(const Polyhedra& solids) : solids_(solids), pair_(solids.pair), a_(solids.a), b_(solids.b) {}

  /// Gives an axis that can be shown to be the best of all, or along which the pair stays apart.
  std::optional<Choice> from_hint(const Polyhedra::Span& span) {
    constexpr int most_turns = 4;
    start(span);
    Choice choice(axis_);
    for (int turns = 0; axis_.separation <= pair_.max_separation(axis_.normal); ++turns) {
      if (is_unbeatable()) return choice;
      if (turns == most_turns || !turn()) return std::nullopt;
      // The origin is then nearest to a side or a corner.
      if (axis_.separation < choice.best.separation - pair_.tie()) return std::nullopt;
      const AxisKind held = choice.preferred.kind;
      const bool changes_hull = held != AxisKind::Edges && held != axis_.kind;
      choice.offer(axis_, pair_.slop * (axis_.kind == AxisKind::Edges ? 0.5F : changes_hull ? 0.25F : 0));
    }
    return Choice(axis_);
  }

 private:
  /// Below this sine, the axis across two edges is left to the full search.
  static constexpr float least_sine = 0.01F;

  void start(const Polyhedra::Span& span) {
    const Vec3 down = solids_.out_of_b(pair_.hint);
    const std::size_t edge_a = a_.flattest_edge(span.vertex_a, pair_.hint);
    const std::size_t edge_b = b_.flattest_edge(span.vertex_b, down);
    const Maximum face_a = a_.flatter_face(edge_a, pair_.hint);
    const Maximum face_b = b_.flatter_face(edge_b, down);
    // Cosines closer than this are a tie, which goes to a face, and first to A's.
    constexpr float lead = 1e-6F;
    if (take_edges(edge_a, edge_b, pair_.hint, std::max(face_a.value, face_b.value) + lead)) return;
    const bool of_b = face_b.value > face_a.value + lead;
    take_face(of_b, of_b ? face_b.index : face_a.index);
  }

  /// Takes the axis across two edges, if they face each other and it is within a cosine of `towards`.
  bool take_edges(std::size_t edge_a, std::size_t edge_b, const Vec3& towards, float least_cosine) {
    const Vec3 along_a = a_.direction(edge_a);
    const Vec3 along_b = rotate(pair_.placement.axes, b_.direction(edge_b));
    const Vec3 across = cross(along_a, along_b);
    const float sine = length(across);
    const float agreement = dot(across, towards);
    if (!(sine > least_sine && std::abs(agreement) > sine * least_cosine)) return false;
    const Vec3 normal = across * std::copysign(1 / sine, agreement);
    if (!a_.is_extreme(edge_a, normal) || !b_.is_extreme(edge_b, solids_.out_of_b(normal))) return false;

    const Vec3 apart = pair_.placement.place(b_.tail(edge_b)) - a_.tail(edge_a);
    const Vec3 turned = cross(across, apart) * (1 / (sine * sine));
    crossing_a_ = dot(turned, along_b);
    crossing_b_ = dot(turned, along_a);
    sine_ = sine;
    // Measured where they cross, since an error in the normal would count for more at the tails.
    const Vec3 between = apart + along_b * crossing_b_ - along_a * crossing_a_;
    axis_ = {AxisKind::Edges, dot(between, normal), normal, edge_a, edge_b};
    return true;
  }

  void take_face(bool of_b, std::size_t face) {
    const Placement& placement = pair_.placement;
    const HullView& own = of_b ? b_ : a_;
    const HullView& other = of_b ? a_ : b_;
    const Vec3 normal = own.normal(face);
    const Vec3 inward = -(of_b ? rotate(placement.axes, normal) : unrotate(placement.axes, normal));
    const std::size_t vertex = other.support(inward).index;
    lowest_ = of_b ? unrotate(placement.axes, other.vertex(vertex) - placement.origin)
                   : placement.place(other.vertex(vertex));
    const float separation = dot(normal, lowest_) - own.offset(face);
    axis_ = of_b ? Axis{AxisKind::FaceOfB, separation, inward, vertex, face}
                 : Axis{AxisKind::FaceOfA, separation, normal, face, vertex};
  }

  /// How far the edges' crossing is beyond the nearer end of each.
  [[nodiscard]] float beyond_a() const { return std::max(-crossing_a_, crossing_a_ - a_.length(axis_.on_a)); }
  [[nodiscard]] float beyond_b() const { return std::max(-crossing_b_, crossing_b_ - b_.length(axis_.on_b)); }

  [[nodiscard]] bool is_unbeatable() const {
    if (axis_.kind != AxisKind::Edges) {
      const bool of_b = axis_.kind == AxisKind::FaceOfB;
      return is_best_face(of_b ? b_ : a_, of_b ? axis_.on_b : axis_.on_a, lowest_, axis_.separation, pair_.tie());
    }
    // The edges span a parallelogram on the Minkowski difference, which holds a disc about the closest point. So the
    // difference holds the cone from that disc to the difference of the origins. If a ball as large as the depth fits
    // in that cone, there is no shorter way out.
    const float disc = -sine_ * std::max(beyond_a(), beyond_b());
    const float depth = std::max(-axis_.separation, 0.0F);
    const Vec3& apex = pair_.placement.origin;
    return disc > 0 && disc * dot(apex, axis_.normal) > depth * (2 * length(apex) + depth + disc);
  }

  /// Moves to the neighbour on the side where the origin is. Returns false if there is none.
  bool turn() {
    if (axis_.kind != AxisKind::Edges) return leave_face(axis_.kind == AxisKind::FaceOfB);
    if (!(std::max(beyond_a(), beyond_b()) > 0)) return false;
    // One edge ends short of the other, and the normal turns about the other.
    const bool about_b = beyond_a() > beyond_b();
    const HullView& own = about_b ? b_ : a_;
    const HullView& other = about_b ? a_ : b_;
    const std::size_t edge = about_b ? axis_.on_b : axis_.on_a;
    const std::size_t ending = about_b ? axis_.on_a : axis_.on_b;
    const bool at_tail = (about_b ? crossing_a_ : crossing_b_) < 0;
    const HullEdge& sides = own.geometry.edges[edge];
    const bool rises_leftwards =
        (dot(other.direction(ending), into_other(about_b, own.normal(sides.left))) > 0) == at_tail;
    const HullEdge& ends = other.geometry.edges[ending];
    return turn_about(about_b, edge, rises_leftwards ? sides.left : sides.right, at_tail ? ends.tail : ends.head);
  }

  bool leave_face(bool of_b) {
    const HullView& own = of_b ? b_ : a_;
    const std::size_t face = of_b ? axis_.on_b : axis_.on_a;
    const std::span<const std::uint16_t> corners = own.geometry.face_vertices[face];
    const Vec3 normal = own.normal(face);
    float furthest = 0;
    HullEdge side;
    for (std::size_t last = corners.size() - 1, i = 0; i < corners.size(); last = i++) {
      const Vec3 tail = own.vertex(corners[last]);
      const Vec3 outward = cross(own.vertex(corners[i]) - tail, normal);
      const float beyond = dot(outward, lowest_ - tail);
      const float score = beyond * std::abs(beyond) / length_squared(outward);
      side = score > furthest ? HullEdge{corners[last], corners[i]} : side;
      furthest = std::max(furthest, score);
    }
    if (!(furthest > 0)) return false;
    for (const std::size_t edge : own.geometry.vertex_edges[side.tail]) {
      const HullEdge& found = own.geometry.edges[edge];
      if (found.tail == side.head || found.head == side.head)
        return turn_about(of_b, edge, found.left == face ? found.right : found.left, of_b ? axis_.on_a : axis_.on_b);
    }
    return false;
  }

  /// Turns the normal about an edge of one hull towards a face beside it, unless an edge at the other's lowest vertex
  /// comes to lie flat first.
  bool turn_about(bool of_b, std::size_t edge, std::size_t face, std::size_t vertex) {
    const HullView& other = of_b ? a_ : b_;
    const Vec3 from = of_b ? -axis_.normal : unrotate(pair_.placement.axes, axis_.normal);
    const Vec3 to = into_other(of_b, (of_b ? b_ : a_).normal(face));
    float soonest = 1;
    std::size_t flat = 0;
    for (const std::size_t candidate : other.geometry.vertex_edges[vertex]) {
      const float sense = other.geometry.edges[candidate].tail == vertex ? 1 : -1;
      const float first_rise = std::max(sense * dot(other.direction(candidate), from), 0.0F);
      const float last_rise = sense * dot(other.direction(candidate), to);
      const float share = last_rise < 0 ? first_rise / (first_rise - last_rise) : 1;
      flat = share < soonest ? candidate : flat;
      soonest = std::min(soonest, share);
    }
    if (soonest < 1) return take_edges(of_b ? flat : edge, of_b ? edge : flat, axis_.normal, 0);
    take_face(of_b, face);
    return true;
  }

  /// From the axes of B, or else of A, to those of the other.
  [[nodiscard]] Vec3 into_other(bool from_b, const Vec3& v) const {
    return from_b ? rotate(pair_.placement.axes, v) : unrotate(pair_.placement.axes, v);
  }

  const Polyhedra& solids_;
  const Pair& pair_;
  const HullView& a_;
  const HullView& b_;
  Axis axis_{};
  Vec3 lowest_;           ///< for a face: the other hull's vertex, in the face's frame
  float crossing_a_ = 0;  ///< for edges: how far along each they cross, seen along the normal
  float crossing_b_ = 0;
  float sine_ = 0;
};

}  // namespace scree::SCREE_ISA::hulls
