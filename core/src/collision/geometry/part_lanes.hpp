// One convex part, as it is seen along eight directions at once.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/math/wide.hpp"
#include "collision/geometry/convex.hpp"
#include "model/shapes/hull_geometry.hpp"

namespace scree::SCREE_ISA::meshes {

/// Directions are unit vectors in the mesh's axes, and points are measured from the part's origin.
struct PartLanes {
  const Part& part;
  Basis<float> axes;

  explicit PartLanes(const geometry::Convex& convex)
      : part(*convex.part),
        axes{geometry::narrow(convex.frame.axes.x), geometry::narrow(convex.frame.axes.y),
             geometry::narrow(convex.frame.axes.z)} {}

  [[nodiscard]] bool is_round() const { return part.kind == PartKind::Sphere || part.kind == PartKind::Capsule; }
  [[nodiscard]] bool is_polyhedron() const { return part.kind == PartKind::Box || part.kind == PartKind::Hull; }

  [[nodiscard]] WideVec3 to_local(const WideVec3& v) const { return unrotate(wide_axes(), v); }
  [[nodiscard]] WideVec3 from_local(const WideVec3& v) const { return rotate(wide_axes(), v); }

  /// How far the core reaches against a direction. For a custom shape this is only a bound.
  [[nodiscard]] Lanes depth(const WideVec3& up) const {
    if (part.kind == PartKind::Sphere) return 0.0F;
    if (part.kind == PartKind::Capsule) return abs(dot(broadcast(axes.y), up)) * part.half_extents.y;
    return local_depth(to_local(up));
  }

  /// The same in the part's own axes, unless it is round.
  [[nodiscard]] Lanes local_depth(const WideVec3& local) const {
    const Vec3& half = part.half_extents;
    if (part.kind == PartKind::Hull) {
      Lanes least = 0.0F;
      for_each_vertex([&](const WideVec3& vertex) { least = min(dot(local, vertex), least); });
      return -least;
    }
    if (part.kind == PartKind::Box || part.curve == Curve::Custom)
      return min(dot(abs(local), broadcast(half)), part.bounding_radius);
    if (part.curve == Curve::Ellipsoid) return length(scale(local, broadcast(half)));
    const Lanes rim = sqrt(local.x * local.x + local.z * local.z) * half.x;
    return part.curve == Curve::Cone ? max(rim + local.y * half.y, -local.y * half.y) : rim + abs(local.y) * half.y;
  }

  /// A point of the core that is furthest against a direction. Only the given lanes need be right.
  [[nodiscard]] WideVec3 lowest(const WideVec3& up, std::uint32_t lanes) const {
    if (part.kind == PartKind::Sphere) return {0.0F, 0.0F, 0.0F};
    const Vec3& half = part.half_extents;
    if (part.kind == PartKind::Capsule) return broadcast(axes.y) * times_sign(-half.y, dot(broadcast(axes.y), up));
    const WideVec3 local = to_local(up);
    if (part.kind == PartKind::Box)
      return from_local({times_sign(-half.x, local.x), times_sign(-half.y, local.y), times_sign(-half.z, local.z)});
    if (part.kind == PartKind::Hull) return from_local(lowest_vertex(local));
    if (part.curve != Curve::Custom) return from_local(lowest_on_curve(local));
    PerLane<std::array<float, 4>> points{};
    for_each_lane(lanes, [&](std::size_t lane) {
      const Vec3 point = geometry::narrow(geometry::support_of(part, -geometry::widen(lane_of(local, lane))));
      points[lane] = {point.x, point.y, point.z, 0};
    });
    return from_local(xyz(gather([&](std::size_t lane) { return points[lane].data(); })));
  }

  /// The lowest point of a cylinder, a cone or an ellipsoid, in its own axes. `up` may have any length near 1.
  [[nodiscard]] WideVec3 lowest_on_curve(const WideVec3& up) const {
    const Vec3& half = part.half_extents;
    if (part.curve == Curve::Ellipsoid) return scale(broadcast(-half), normalized(scale(broadcast(half), up)));
    const Lanes level = sqrt(up.x * up.x + up.z * up.z);
    const Mask leans = level > 1e-12F;
    const Lanes outwards = -half.x / level;
    const WideVec3 rim{select(leans, up.x * outwards, half.x), -half.y, select(leans, up.z * outwards, 0.0F)};
    if (part.curve == Curve::Cylinder) return {rim.x, times_sign(rim.y, up.y), rim.z};
    return select(up.y * half.y < dot(up, rim), {0.0F, half.y, 0.0F}, rim);
  }

 private:
  [[nodiscard]] WideBasis wide_axes() const { return {broadcast(axes.x), broadcast(axes.y), broadcast(axes.z)}; }

  /// Goes four at a time, which is much quicker than singly, so the last vertex may come again.
  template <class Visit>
  void for_each_vertex(const Visit& visit) const {
    constexpr std::size_t four = block_size / 2;
    const std::size_t count = part.hull->vertex_edges.size();
    for (std::size_t first = 0; first < count; first += four) {
      const VectorBlock& block = part.hull->vertices[first / block_size];
      const std::size_t start = first % block_size;
      for (std::size_t i = 0; i < four; ++i)
        visit(WideVec3{block.x[start + i], block.y[start + i], block.z[start + i]});
    }
  }

  [[nodiscard]] WideVec3 lowest_vertex(const WideVec3& up) const {
    WideVec3 best = broadcast(element(part.hull->vertices.data(), 0));
    Lanes least = dot(up, best);
    for_each_vertex([&](const WideVec3& vertex) {
      const Lanes height = dot(up, vertex);
      best = select(height < least, vertex, best);
      least = min(height, least);
    });
    return best;
  }
};

}  // namespace scree::SCREE_ISA::meshes
