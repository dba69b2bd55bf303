#include "collision/geometry/local_triangles.hpp"

#include <algorithm>
#include <cstddef>
#include <numbers>

#include "collision/geometry/face_triangles.hpp"

namespace scree::geometry {
namespace {

/// Starts from the triangle around the foot, and cuts it by each side.
SCREE_NOINLINE void add_trimmed(const Triangle& corners, double reach, std::uint32_t material,
                                Buffer<LocalTriangle>& local) {
  const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (!(length_squared(area) > 0)) return;
  const Vector normal = normalized(area);
  const Triangle start = around_foot(normal, corners[0], reach);
  // Each cut adds a corner at most, but rounding could make that two.
  using Polygon = std::array<Vector, 9>;
  Polygon polygon{start[0], start[1], start[2]};
  std::size_t count = 3;
  for (std::size_t side = 0; side < 3 && count != 0; ++side) {
    const Vector out = cross(corners[(side + 1) % 3] - corners[side], normal);
    const Polygon whole = polygon;
    std::size_t kept = 0;
    for (std::size_t last = count - 1, i = 0; i < count && kept + 2 <= polygon.size(); last = i++) {
      const double tail = dot(out, whole[last] - corners[side]);
      const double head = dot(out, whole[i] - corners[side]);
      if ((tail > 0) != (head > 0)) polygon[kept++] = whole[last] + (whole[i] - whole[last]) * (tail / (tail - head));
      if (head <= 0) polygon[kept++] = whole[i];
    }
    count = kept;
  }
  for (std::size_t i = 2; i < count; ++i)
    local.push_back({{narrow(polygon[0]), narrow(polygon[i - 1]), narrow(polygon[i])}, material});
}

}  // namespace

Triangle around_foot(const Vector& normal, const Vector& point, double reach) {
  const Basis<double> axes = axes_about(normal);
  const Vector foot = axes.z * dot(axes.z, point);
  const Vector across = axes.y * (reach * std::numbers::sqrt3);
  return {foot + axes.x * (2 * reach), foot - axes.x * reach + across, foot - axes.x * reach - across};
}

void add_local_triangle(const Triangle& corners, const Locality& locality, std::uint32_t material,
                        Buffer<LocalTriangle>& local) {
  if (std::max({length_squared(corners[0]), length_squared(corners[1]), length_squared(corners[2])}) >
      locality.limit * locality.limit) {
    add_trimmed(corners, locality.reach, material, local);
  } else {
    local.push_back({{narrow(corners[0]), narrow(corners[1]), narrow(corners[2])}, material});
  }
}

void add_near_faces(const Convex& solid, const Vector& displacement, const Locality& locality, std::uint32_t material,
                    Buffer<LocalTriangle>& local) {
  const Frame& frame = solid.frame;
  if (solid.is(PartKind::Plane))
    return add_local_triangle(around_foot(frame.axes.y, frame.origin, locality.reach), locality, material, local);
  const Vector origin = frame.local(Vector{});
  const Vector travel = unrotate(frame.axes, displacement);
  const auto is_near = [&](const Vector& normal, double offset) {
    const double height = dot(normal, origin) - offset;
    return height <= locality.reach && height + std::max(dot(normal, travel), 0.0) >= 0;
  };
  for_each_face_triangle(*solid.part, frame, is_near,
                         [&](const Triangle& corners) { add_local_triangle(corners, locality, material, local); });
}

SCREE_KERNEL void localise_triangles(const MeshGeometry& mesh, std::span<const std::uint32_t> triangles,
                                     const Position& centre, double reach, double limit, Buffer<LocalTriangle>& local) {
  local.clear();
  const Locality locality{reach, std::max(limit, 4 * reach)};
  for (const std::uint32_t triangle : triangles) {
    Triangle corners = mesh.corners(triangle);
    for (Vector& corner : corners) corner -= centre;
    add_local_triangle(corners, locality, mesh.material_index(triangle), local);
  }
}

}  // namespace scree::geometry
