#include "collision/geometry/triangle_touch.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "collision/geometry/curved_triangles.hpp"
#include "collision/geometry/hull_view.hpp"

namespace scree::SCREE_ISA::meshes {
namespace {

/// The best separating axis among a hull's faces, and its edges crossed with the triangles', in the hull's frame.
/// An axis is kept at any length, and scored by the signed square of its separation.
class HullAxes {
 public:
  HullAxes(const hulls::HullView& hull, const WideCorners& corners) : hull_(hull), corners_(corners) {}

  /// Tries an edge and its two faces.
  void try_edge(std::size_t edge) {
    const HullEdge& sides = hull_.geometry.edges[edge];
    const Face left = try_face(sides.left);
    const Face right = try_face(sides.right);
    for (std::size_t i = 0; i < 3; ++i) {
      // A side of the triangle that rises from one face and falls towards the other is level with a blend of the two.
      const Lanes left_rise = left.heights[next_corner(i)] - left.heights[i];
      const Lanes right_rise = right.heights[next_corner(i)] - right.heights[i];
      const Lanes per_difference = 1.0F / (right_rise - left_rise);
      const Lanes share = right_rise * per_difference;
      const auto height = [&](std::size_t k) {
        return right.heights[k] + (left.heights[k] - right.heights[k]) * share;
      };
      const Lanes gap = min(min(height(0), height(1)), height(2));
      const WideVec3 axis = broadcast(right.normal) + broadcast(left.normal - right.normal) * share;
      const Lanes score = gap * abs(gap) / length_squared(axis);
      const Mask better = (share > 0.0F) & (share < 1.0F) & (score > score_);
      keep(better, score, axis, static_cast<float>(i));
      along_ = select(better, (left.heights[i] - right.heights[i]) * per_difference, along_);
    }
  }

  [[nodiscard]] SeparationLanes best() const {
    const WideVec3 normal = -normalized(axis_);
    const Lanes distance = times_sign(sqrt(abs(score_)), score_);
    WideVec3 on_a = corners_[0];
    for (std::size_t i = 1; i < 3; ++i) on_a = select(dot(corners_[i] - on_a, normal) > 0.0F, corners_[i], on_a);
    for (std::size_t i = 0; i < 3; ++i) {
      on_a = select(equal(side_, static_cast<float>(i)),
                    corners_[i] + (corners_[next_corner(i)] - corners_[i]) * clamp(along_, 0.0F, 1.0F), on_a);
    }
    return {distance, normal, on_a + normal * distance};
  }

 private:
  static constexpr float no_side = -1;

  struct Face {
    Vec3 normal;
    std::array<Lanes, 3> heights;  ///< of the triangles' corners
  };

  Face try_face(std::size_t index) {
    const Vec3 normal = hull_.normal(index);
    const auto height = [&](std::size_t i) { return dot(broadcast(normal), corners_[i]) - hull_.offset(index); };
    const Face face{normal, {height(0), height(1), height(2)}};
    const Lanes gap = min(min(face.heights[0], face.heights[1]), face.heights[2]);
    const Lanes score = gap * abs(gap);
    keep(score > score_, score, broadcast(normal), no_side);
    return face;
  }

  void keep(const Mask& better, const Lanes& score, const WideVec3& axis, float side) {
    score_ = select(better, score, score_);
    axis_ = select(better, axis, axis_);
    side_ = select(better, side, side_);
  }

  const hulls::HullView& hull_;
  const WideCorners& corners_;
  Lanes score_ = hulls::lowest_float;
  WideVec3 axis_{0.0F, 1.0F, 0.0F};
  Lanes side_ = no_side;  ///< of the triangle, for an axis across two edges
  Lanes along_ = 0.0F;    ///< the share of that side at which they cross
};

/// The separating-axis test. Only the edges that come near a triangle's plane, and their faces, can be needed to
/// separate the hull from it, so the cost hardly grows with the hull.
SeparationLanes nearest_to_polyhedron(const MovingPart& body, const WideCorners& corners, const SeparationLanes& plane,
                                      std::uint32_t lanes) {
  hulls::BoxBlocks blocks;
  const hulls::HullView hull = body.part.kind == PartKind::Box ? hulls::view_of_box(body.part, cube_geometry(), blocks)
                                                               : hulls::view_of_hull(body.part);
  const WideCorners local{body.to_local(corners[0]), body.to_local(corners[1]), body.to_local(corners[2])};
  const WideVec3 up = body.to_local(plane.normal);
  const Lanes low = dot(plane.normal, plane.on_b) - min(plane.distance, 0.0F) + (body.margin + body.slop);
  HullAxes search(hull, local);
  std::bitset<max_hull_vertices> done;
  for (std::size_t vertex = 0; vertex < hull.vertex_count(); ++vertex) {
    if ((bits(dot(up, broadcast(hull.vertex(vertex))) <= low) & lanes) == 0) continue;
    for (const std::size_t edge : hull.geometry.vertex_edges[vertex]) {
      const HullEdge& ends = hull.geometry.edges[edge];
      if (!done[ends.tail] && !done[ends.head]) search.try_edge(edge);
    }
    done[vertex] = true;
  }
  const SeparationLanes best = search.best();
  return choose(best.distance > plane.distance + body.tie(),
                {best.distance, body.from_local(best.normal), body.from_local(best.on_b)}, plane);
}

/// The nearest points of a sphere's or a capsule's core and the triangles' sides.
SeparationLanes nearest_to_sides(const MovingPart& body, const WideCorners& corners) {
  const float half = body.part.half_extents.y;
  const hulls::Segment<Lanes> core{broadcast(body.axes.y * -half), broadcast(body.axes.y), 2 * half};
  Lanes least = -hulls::lowest_float;
  Lanes along = 0.0F;
  WideVec3 between{0.0F, 0.0F, 0.0F};
  for (std::size_t i = 0; i < 3; ++i) {
    const WideVec3 side = corners[next_corner(i)] - corners[i];
    const Lanes side_length = length(side);
    const auto points = hulls::closest_points(core, {corners[i], side * (1.0F / side_length), side_length});
    const Lanes squared = length_squared(points.between);
    const Mask nearer = squared < least;
    least = select(nearer, squared, least);
    along = select(nearer, points.first, along);
    between = select(nearer, points.between, between);
  }
  const Lanes distance = sqrt(least);
  return {distance - body.part.radius, between * (-1.0F / distance), core.at(along)};
}

class TouchPredictor {
 public:
  TouchPredictor(const MovingPart& body, const TriangleLanes& triangles, const SeparationLanes& plane)
      : body_(body), triangles_(triangles), plane_(plane), displacement_(broadcast(body.displacement)) {}

  /// The lanes that floats could not settle, as where a capsule's core passes through the triangle.
  [[nodiscard]] std::uint32_t unsettled() const { return unsettled_; }

  std::uint32_t run(std::uint32_t lanes, TouchLanes& touch) {
    const float slop = body_.slop;
    touch.shift = {0.0F, 0.0F, 0.0F};
    const SeparationLanes& now = touch.at = nearest(touch.shift, lanes);
    const Lanes closing = body_.closing(now.normal);
    const Mask near = now.distance <= body_.margin + closing;
    Mask closes = near & (closing > max(now.distance * geometry::nearly_closed, slop / 64)) & (now.distance >= -slop);
    if (const Mask touches = closes & (now.distance <= slop); (bits(touches) & lanes) != 0) {
      // If the part can skim past the triangle, the normal is turned to be at right angles to its motion.
      const WideVec3 across = normalized(now.normal + displacement_ * (closing / length_squared(displacement_)));
      const Mask skims = touches & (length(displacement_) > 8.0F * max(closing, slop)) &
                         (separation_along(across, triangles_.corners) > min(now.distance, 0.0F) - slop / 4);
      touch.at.normal = select(skims, across, now.normal);
      closes = closes & !skims & !(touches & (closing <= 2 * slop));
    }
    return bits(near) & lanes & ~((bits(closes) & lanes) != 0 ? cast(closes, lanes, touch) : 0);
  }

 private:
  [[nodiscard]] Lanes separation_along(const WideVec3& axis, const WideCorners& corners) const {
    return -body_.depth(axis) - top_of(corners, axis) - body_.part.radius;
  }

  /// With the part moved by `shift`.
  SCREE_CALLED_KERNEL SeparationLanes nearest(const WideVec3& shift, std::uint32_t lanes) {
    const WideCorners corners{triangles_.corners[0] - shift, triangles_.corners[1] - shift,
                              triangles_.corners[2] - shift};
    const SeparationLanes plane{plane_.distance + dot(plane_.normal, shift), plane_.normal, plane_.on_b};
    if (body_.is_polyhedron()) return nearest_to_polyhedron(body_, corners, plane, lanes);
    const Mask is_over = triangles_.holds(plane.on_b + shift, 0);
    if (!body_.is_round()) {
      const WideCorners local{body_.to_local(corners[0]), body_.to_local(corners[1]), body_.to_local(corners[2])};
      const CurvedAxes search(body_, local, {plane.distance, body_.to_local(plane.normal), body_.to_local(plane.on_b)},
                              is_over);
      const SeparationLanes& best = search.best();
      const SeparationLanes found{best.distance, body_.from_local(best.normal), body_.from_local(best.on_b)};
      // In an overlap, a proof holds only among nearby axes. Beyond the depth of a rest, another side may be better.
      const Mask is_settled = (search.is_proven() & (found.distance > -2 * body_.slop)) |
                              (found.distance > body_.max_separation(found.normal));
      unsettled_ |= ~bits(is_settled) & lanes;
      return found;
    }
    const SeparationLanes found =
        choose(is_over & (plane.distance > -body_.part.radius), plane, nearest_to_sides(body_, corners));
    unsettled_ |= ~bits(separation_along(found.normal, corners) >= found.distance - body_.slop / 4) & lanes;
    return found;
  }

  /// Conservative advancement, until the part is a slop deep. Returns the lanes in which it misses.
  std::uint32_t cast(const Mask& wanted, std::uint32_t lanes, TouchLanes& touch) {
    constexpr int most_iterations = 32;
    const float depth = std::min(body_.slop, body_.part.inner_radius / 2);
    SeparationLanes at = touch.at;
    Lanes time = 0.0F;
    Mask hits = wanted;
    Mask going = wanted;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      going = going & (at.distance > -depth * (15.0F / 16));
      const Lanes later = time + (at.distance + depth) / body_.closing(at.normal);
      hits = hits & !(going & !(later <= geometry::cast_steps));
      going = going & hits;
      const std::uint32_t left = bits(going) & lanes & ~unsettled_;
      if (left == 0) break;
      time = select(going, later, time);
      at = choose(going, nearest(displacement_ * time, left), at);
    }
    touch.shift = select(hits, displacement_ * time, touch.shift);
    at.distance -= dot(touch.shift, at.normal);
    touch.at = choose(hits, at, touch.at);
    return bits(wanted & !hits);
  }

  const MovingPart& body_;
  const TriangleLanes& triangles_;
  SeparationLanes plane_;
  WideVec3 displacement_;
  std::uint32_t unsettled_ = 0;
};

void set_lane(WideVec3& wide, std::size_t lane, const geometry::Vector& value) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    component(wide, axis).set(lane, static_cast<float>(component(value, axis)));
}

}  // namespace

SCREE_CALLED_KERNEL std::uint32_t predict_touches(const MovingPart& body, const TriangleLanes& triangles,
                                                  std::uint32_t lanes, TouchLanes& touch) {
  std::uint32_t near = 0;
  std::uint32_t singly = lanes;
  if (body.part.kind != PartKind::Curved || body.part.curve != Curve::Custom) {
    TouchPredictor predictor(body, triangles, touch.at);
    near = predictor.run(lanes, touch);
    singly = predictor.unsettled();
    near &= ~singly;
  }
  for_each_lane(singly, [&](std::size_t lane) {
    const geometry::Touch found = geometry::predict_touch(triangles.convex(lane), body.convex, body.approach,
                                                          geometry::widen(lane_of(triangles.normal, lane)));
    touch.at.distance.set(lane, static_cast<float>(found.at.distance));
    set_lane(touch.at.normal, lane, found.at.normal);
    set_lane(touch.at.on_b, lane, found.at.on_b);
    set_lane(touch.shift, lane, found.shift);
    near |= found.is_near ? 1U << lane : 0;
  });
  return near;
}

}  // namespace scree::SCREE_ISA::meshes
