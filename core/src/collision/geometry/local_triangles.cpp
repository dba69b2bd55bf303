#include "collision/geometry/local_triangles.hpp"

#include <algorithm>
#include <cstddef>
#include <numbers>

#include "collision/geometry/convex.hpp"

namespace scree::geometry {
namespace {

/// Starts from an equilateral triangle in the same plane, around the disc within reach, and cuts it by each side.
void add_trimmed(const Triangle& corners, double reach, std::uint32_t material, Buffer<LocalTriangle>& local) {
  const Vector area = cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (!(length_squared(area) > 0)) return;
  const Basis<double> axes = axes_about(normalized(area));
  const Vector foot = axes.z * dot(axes.z, corners[0]);
  const Vector across = axes.y * (reach * std::numbers::sqrt3);
  // Each cut adds a corner at most, but rounding could make that two.
  using Polygon = std::array<Vector, 9>;
  Polygon polygon{foot + axes.x * (2 * reach), foot - axes.x * reach + across, foot - axes.x * reach - across};
  std::size_t count = 3;
  for (std::size_t side = 0; side < 3 && count != 0; ++side) {
    const Vector out = cross(corners[(side + 1) % 3] - corners[side], axes.z);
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

void localise_triangles(const MeshGeometry& mesh, std::span<const std::uint32_t> triangles, const Position& centre,
                        double reach, double limit, Buffer<LocalTriangle>& local) {
  local.clear();
  limit = std::max(limit, 4 * reach);
  for (const std::uint32_t triangle : triangles) {
    Triangle corners = mesh.corners(triangle);
    for (Vector& corner : corners) corner -= centre;
    if (std::max({length_squared(corners[0]), length_squared(corners[1]), length_squared(corners[2])}) >
        limit * limit) {
      add_trimmed(corners, reach, mesh.material_index(triangle), local);
    } else {
      local.push_back({{narrow(corners[0]), narrow(corners[1]), narrow(corners[2])}, mesh.material_index(triangle)});
    }
  }
}

}  // namespace scree::geometry
