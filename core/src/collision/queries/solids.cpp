// The query is brought into each body's frame, where the body's triangles and parts already are.
#include "collision/queries/solids.hpp"

#include <algorithm>

#include "collision/geometry/pieces.hpp"
#include "collision/geometry/separation.hpp"

namespace scree::query {
namespace {

using baseline::Beam;
using baseline::BoxCast;
using baseline::Bubble;
using baseline::for_each_body;
using baseline::for_each_piece;
using geometry::Convex;
using geometry::Frame;
using geometry::Separation;

Frame frame_of(const Pose& pose) { return Frame::at(pose.origin, pose.orientation); }

Convex seen_from(const Frame& frame, Convex solid) {
  solid.frame = frame.local(solid.frame);
  if (solid.part != nullptr) return solid;
  for (Vector& corner : solid.corners) corner = unrotate(frame.axes, corner);
  return solid;
}

BoxCast world_beam(const Scope& scope, const Convex& solid, const Vector& direction = {}) {
  return {solid.frame.origin, scope.padded(solid.half_extents(), {}), direction};
}

/// Calls visit(a `Convex` in the world) for each convex part and each triangle, but for sensors beside solid parts.
template <class Visit>
void for_each_part(const Scope& scope, const PlacedShape& placed, const Visit& visit) {
  const ShapeRecord& shape = scope.shapes.records()[placed.shape.index];
  const Frame frame = Frame::at(placed.position, placed.orientation);
  const ChildTable* const children = scope.shapes[placed.shape.index].children.get();
  for (std::uint32_t index = 0; index < shape.part_count; ++index) {
    const Part& part = shape.parts[index];
    if (children != nullptr && children->is_immaterial(index)) continue;
    if (part.kind != PartKind::Mesh) {
      visit(Convex::of(part, frame));
      continue;
    }
    const Frame own = frame.place(geometry::frame_of(part));
    part.mesh->tree.for_each([&](const BoundsTree::Item& triangle) {
      const auto [a, b, c] = part.mesh->corners(triangle.id);
      visit(Convex::of({own.place(a), own.place(b), own.place(c)}));
    });
  }
}

/// The closest hit, with its point and normal in the world.
struct ClosestTouch : Closest {
  using Closest::Closest;

  void offer(double at, const Pose& pose, std::uint32_t index, const Frame& frame, const Separation& gap,
             const Convex& solid) {
    if (!Closest::offer(at, pose.slot, index, at == 0 ? gap.distance : 0)) return;
    point = frame.place(gap.surface_a(solid));
    normal = rotate(frame.axes, gap.normal);
  }

  [[nodiscard]] std::optional<Hit> result(const Scope& scope) const {
    return found() ? std::optional(hit(scope, point, normal)) : std::nullopt;
  }

  Position point;
  Vector normal;
};

double tolerance_between(const Scope& scope, const Pose& pose, const Convex& solid) {
  const float radius =
      solid.part != nullptr ? solid.part->bounding_radius : static_cast<float>(length(solid.half_extents()));
  return std::min(scope.tolerance_for(pose.bounding_radius), scope.tolerance_for(radius));
}

bool touches(const Scope& scope, const Pose& pose, const Convex& in_world) {
  const ShapeRecord& shape = scope.shape_of(pose);
  const Convex solid = seen_from(frame_of(pose), in_world);
  const double near = tolerance_between(scope, pose, solid);
  double limit = 0;
  for_each_piece(shape, Beam(solid.frame.origin, scope.padded(solid.half_extents(), shape)), limit,
                 [&](const Convex& piece, std::uint32_t index) {
                   if (!scope.admits_piece(pose, index)) return;
                   if (geometry::separation(piece, solid, near / 4, {}, near).distance <= near) limit = -1;
                 });
  return limit < 0;
}

bool touches(const Scope& scope, const Pose& pose, const WorldBox& box) {
  if (const Part& part = scope.shape_of(pose).parts[0]; part.kind == PartKind::Plane) {
    const Frame plane = Convex::of(part, frame_of(pose)).frame;
    const Vector& up = plane.axes.y;
    const Position lowest{(up.x > 0 ? box.low : box.high).x, (up.y > 0 ? box.low : box.high).y,
                          (up.z > 0 ? box.low : box.high).z};
    return dot(lowest - plane.origin, up) <= scope.tolerance;
  }
  // Only what is near the body matters, and a vast box would lose its faces to rounding.
  const double reach = pose.bounding_radius * 1.001 + 2 * scope.tolerance;
  Vector low = box.low - pose.origin;
  Vector high = box.high - pose.origin;
  for (const std::size_t axis : axes) {
    component(low, axis) = std::max(component(low, axis), -reach);
    component(high, axis) = std::min(component(high, axis), reach);
    if (component(low, axis) > component(high, axis)) return false;
  }
  if (high == Vector{reach, reach, reach} && low == -high) return true;
  const Part clipped{.half_extents = geometry::narrow((high - low) / 2.0),
                     .bounding_radius = std::numeric_limits<float>::infinity(),
                     .kind = PartKind::Box};
  return touches(scope, pose, Convex::of(clipped, {pose.origin + (low + high) / 2.0}));
}

std::vector<BodyId> in_order(std::vector<BodyId> bodies) {
  std::ranges::sort(bodies);
  bodies.erase(std::unique(bodies.begin(), bodies.end()), bodies.end());
  return bodies;
}

}  // namespace

std::optional<Hit> cast_closest(const Scope& scope, const ShapeCast& cast) {
  const Vector heading = normalized(geometry::widen(cast.direction));
  ClosestTouch closest(cast.max_distance);
  for_each_part(scope, cast.start, [&](const Convex& part) {
    for_each_body(scope, world_beam(scope, part, heading), closest.limit, [&](const Pose& pose) {
      const ShapeRecord& shape = scope.shape_of(pose);
      const Frame frame = frame_of(pose);
      const Convex solid = seen_from(frame, part);
      const Vector direction = unrotate(frame.axes, heading);
      const Beam beam(solid.frame.origin, scope.padded(solid.half_extents(), shape), direction);
      const double tolerance = tolerance_between(scope, pose, solid);
      for_each_piece(shape, beam, closest.limit, [&](const Convex& piece, std::uint32_t index) {
        if (!scope.admits_piece(pose, index)) return;
        const auto arrival = geometry::cast(piece, solid, direction, closest.limit, tolerance);
        if (!arrival) return;
        // Otherwise a shape could never leave the place where a cast had put it.
        const bool is_leaving =
            arrival->time == 0 && arrival->at.distance >= -tolerance && dot(direction, arrival->at.normal) > 0;
        if (!is_leaving) closest.offer(arrival->time, pose, index, frame, arrival->at, solid);
      });
    });
  });
  return closest.result(scope);
}

std::optional<Hit> nearest(const Scope& scope, const PointProbe& probe) {
  ClosestTouch closest(probe.max_distance);
  for_each_body(scope, baseline::PointSearch{probe.point, 2 * scope.tolerance, probe.max_distance}, closest.limit,
                [&](const Pose& pose) {
                  const ShapeRecord& shape = scope.shape_of(pose);
                  const Frame frame = frame_of(pose);
                  // On a curved surface the point is only as good as the square root of the distance's error.
                  const double fine = scope.tolerance_for(pose.bounding_radius) / 256;
                  const Convex point = Convex::ball(frame.local(probe.point));
                  for_each_piece(shape, Bubble(point.frame.origin, scope.padded({}, shape).x), closest.limit,
                                 [&](const Convex& piece, std::uint32_t index) {
                                   if (!scope.admits_piece(pose, index)) return;
                                   const Separation gap =
                                       geometry::separation(piece, point, fine, {}, closest.limit + scope.tolerance);
                                   closest.offer(std::max(0.0, gap.distance), pose, index, frame, gap, point);
                                 });
                });
  return closest.result(scope);
}

std::vector<BodyId> within_box(const Scope& scope, const WorldBox& box) {
  std::vector<BodyId> found;
  const BoxCast beam{(box.low + box.high) / 2.0,
                     scope.padded(scope.bodies.space.one_period_of((box.high - box.low) / 2.0), {})};
  for_each_body(scope, beam, 0, [&](const Pose& pose) {
    if (touches(scope, pose, box)) found.push_back(scope.bodies.id_of(pose.slot));
  });
  return in_order(std::move(found));
}

std::vector<BodyId> within_shape(const Scope& scope, const PlacedShape& shape) {
  std::vector<BodyId> found;
  for_each_part(scope, shape, [&](const Convex& part) {
    for_each_body(scope, world_beam(scope, part), 0, [&](const Pose& pose) {
      if (touches(scope, pose, part)) found.push_back(scope.bodies.id_of(pose.slot));
    });
  });
  return in_order(std::move(found));
}

}  // namespace scree::query
