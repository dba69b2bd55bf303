// A *rim* is a triangle that a part touches at an edge or a corner. These tests find the rims that the surface around
// them makes false.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "collision/geometry/mesh_manifolds.hpp"
#include "collision/geometry/triangle_batch.hpp"

namespace scree::SCREE_ISA::meshes {

class RimTests {
 public:
  using Barrier = geometry::Barrier;

  RimTests(const MovingPart& body, std::span<const TriangleBatch> batches, const Buffer<Barrier>& barriers)
      : body_(body), batches_(batches), barriers_(barriers) {}

  /// A rod that has pierced a wall near its foot is soonest freed by going under that wall, and so through the floor.
  /// One that has pierced a floor near an inner edge is soonest freed by going past that edge. Returns whether the way
  /// out runs against a triangle that makes a concave corner with this one, or does not lead up from the floor under
  /// the centre.
  [[nodiscard]] bool leads_through_a_neighbour(const Pick& rim) const {
    if (!(rim.distance() < -body_.part.inner_radius)) return false;
    const auto& [a, b, c] = rim.triangle().corners;
    const WideCorners wall{broadcast(a), broadcast(b), broadcast(c)};
    const WideVec3 inwards = broadcast(lane_of(rim.batch->triangles.normal, rim.lane));
    const WideVec3 out = broadcast(rim.normal());
    const WideVec3 edge = broadcast(rim.on_b() - rim.normal() * (body_.part.radius + rim.distance()));
    return std::ranges::any_of(batches_, [&](const TriangleBatch& batch) {
      const TriangleLanes& floor = batch.triangles;
      // The side that the centre is really on, since the viewpoint may have followed this same way out.
      const WideVec3 up = select(dot(floor.normal, floor.corners[0]) > 0.0F, -floor.normal, floor.normal);
      const Mask opposes = dot(up, out) < -0.5F;
      const Mask bears_wall = -top_of(wall, -up) - dot(floor.corners[0], up) <= body_.slop;
      const Mask is_in_front = top_of(floor.corners, inwards) - dot(wall[0], inwards) > body_.slop;
      const Mask bears_centre = (abs(dot(up, inwards)) > 0.9F) & floor.holds(broadcast(Vec3{}), body_.slop) &
                                (abs(dot(edge - floor.corners[0], up)) < body_.part.inner_radius);
      return (bits((opposes & bears_wall & is_in_front) | (bears_centre & (dot(up, out) < 0.5F))) & batch.wide) != 0;
    });
  }

  /// Whether the triangle comes nearest just where it rises out of a barrier. A body that runs up to a slope is nearest
  /// to the crease, but will meet the face. The edge of a pillar is different: all of it is as near as its foot.
  [[nodiscard]] bool is_foot_of_slope(const Pick& rim) const {
    constexpr float least_lean = 0.02F;
    const Vec3 normal = rim.normal();
    const Vec3 foot = rim.foot(body_.part.radius);
    return std::ranges::any_of(barriers_, [&](const Barrier& barrier) {
      if (barrier.height_of(foot) > body_.slop || dot(barrier.side.up, normal) > same_normal) return false;
      return std::ranges::all_of(rim.triangle().corners, [&](const Vec3& corner) {
        return barrier.height_of(corner) <= body_.slop ||
               dot(normal, corner - foot) < -least_lean * length(corner - foot);
      });
    });
  }

  /// Whether a surface that bears the part goes on smoothly from where the triangle is touched, and in front of the
  /// contact's plane. The part would have to pass through it to get there, as a straight path does on ground that
  /// rises.
  [[nodiscard]] bool is_inner_edge(const Pick& rim) const {
    constexpr float least_lean = 0.25F;
    constexpr float smooth = 0.9F;
    const Vec3 normal = rim.normal();
    const Vec3 face = lane_of(rim.batch->triangles.normal, rim.lane);
    if (dot(normal, face) > 0.97F || rim.distance() < -body_.part.inner_radius) return false;
    const auto bears_part = [&](const Barrier& barrier) { return dot(barrier.side.up, face) > smooth; };
    if (std::ranges::none_of(barriers_, bears_part)) return false;
    // The middle of the corner or the edge that leads.
    const std::array<Vec3, 3>& corners = rim.triangle().corners;
    const Vec3 top = std::ranges::max(corners, {}, [&](const Vec3& corner) { return dot(corner, normal); });
    Vec3 sum;
    float count = 0;
    for (const Vec3& corner : corners) {
      if (dot(top - corner, normal) > 0.02F * length(top - corner)) continue;
      sum += corner;
      ++count;
    }
    const WideVec3 point = broadcast(sum / count);
    const WideVec3 front = broadcast(normal);
    return std::ranges::any_of(batches_, [&](const TriangleBatch& batch) {
      const TriangleLanes& next = batch.triangles;
      const Mask meets = (dot(next.normal, broadcast(face)) > smooth) & next.holds(point, body_.slop) &
                         (abs(dot(point - next.corners[0], next.normal)) <= body_.slop);
      if ((bits(meets) & batch.wide) == 0) return false;
      const WideVec3 onwards = front - next.normal * dot(front, next.normal);
      const Lanes lean = length(onwards);
      Mask goes_on = (lean > least_lean) & next.holds(point + onwards * (8 * body_.slop / lean), body_.slop);
      for (const WideVec3& corner : next.corners)
        goes_on = goes_on | (dot(corner - point, front) > length(corner - point) * least_lean + body_.slop);
      return (bits(meets & goes_on) & batch.wide) != 0;
    });
  }

  /// Whether a round part touches an edge of a smooth hollow, such as a half-pipe. The next triangle would lift it over
  /// that edge, so it meets only the face. The edge's own normal leans further, and would throw it off the surface.
  /// `nearest` is the least distance of a barrier.
  [[nodiscard]] bool is_crease_of_hollow(const Pick& rim, float nearest) const {
    constexpr float smooth = 0.9F;
    constexpr float least_lean = 1e-3F;
    if (body_.is_polyhedron() || rim.distance() < -body_.part.inner_radius / 2) return false;
    const Vec3 normal = rim.normal();
    const Vec3 face = lane_of(rim.batch->triangles.normal, rim.lane);
    if (dot(normal, face) < smooth) return false;
    // In a hollow, no triangle's plane is nearer than the surface.
    const float height = separation_from_planes(body_, rim.batch->triangles, 1U << rim.lane).distance[rim.lane];
    if (height < std::min(nearest, rim.distance()) - body_.slop / 4) return false;
    const WideVec3 foot = broadcast(rim.foot(body_.part.radius));
    const WideVec3 front = broadcast(normal);
    return std::ranges::any_of(batches_, [&](const TriangleBatch& batch) {
      const TriangleLanes& next = batch.triangles;
      const WideVec3 onwards = front - next.normal * dot(front, next.normal);
      const Lanes lean = length(onwards);
      const Mask meets = (dot(next.normal, broadcast(face)) > smooth) & (lean > least_lean) &
                         (abs(dot(foot - next.corners[0], next.normal)) <= body_.slop / 2);
      return (bits(meets) & batch.wide) != 0 &&
             (bits(meets & next.holds(foot, body_.slop) & next.holds(foot + onwards * (2 * body_.slop / lean), 0)) &
              batch.wide) != 0;
    });
  }

 private:
  const MovingPart& body_;
  std::span<const TriangleBatch> batches_;
  const Buffer<Barrier>& barriers_;
};

}  // namespace scree::SCREE_ISA::meshes
