#include "collision/geometry/scenery.hpp"

#include <algorithm>
#include <cmath>

#include "collision/geometry/face_triangles.hpp"
#include "collision/geometry/local_triangles.hpp"
#include "collision/geometry/mesh_tree.hpp"

namespace scree::geometry {
namespace {

/// As the triangle is wound.
Vector wound_normal(const Triangle& corners) {
  return normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
}

double top_above(const Triangle& corners, const Vector& base, const Vector& up) {
  return std::max({dot(corners[0] - base, up), dot(corners[1] - base, up), dot(corners[2] - base, up)});
}

}  // namespace

void add_triangles_near(const PlacedPiece& piece, const Vector& point, double reach, Buffer<Triangle>& found) {
  const auto offer = [&](const Triangle& corners) {
    if (has_area(corners) && distance_to_triangle(corners, wound_normal(corners), point) <= reach)
      found.push_back(corners);
  };
  const Part& part = *piece.part;
  const Frame& frame = piece.frame;
  const Vector local = frame.local(point);
  if (part.kind == PartKind::Mesh) {
    baseline::walk_in_order(baseline::MeshTree{*part.mesh}, baseline::Bubble(local), reach, [&](std::uint32_t index) {
      const auto [a, b, c] = part.mesh->corners(index);
      offer({frame.place(a), frame.place(b), frame.place(c)});
    });
  } else if (part.kind == PartKind::Plane) {
    const auto [a, b, c] = around_foot(frame.axes.y, frame.origin - point, 16 * reach);
    offer({point + a, point + b, point + c});
  } else {
    const auto is_near = [&](const Vector& normal, double offset) {
      return std::abs(dot(normal, local) - offset) <= reach;
    };
    for_each_face_triangle(part, frame, is_near, offer);
  }
}

std::span<const Triangle> Scenery::near(const Vector& point, double reach) const {
  near_.clear();
  for (const PlacedPiece& piece : pieces_) add_triangles_near(piece, point, reach, near_);
  return near_;
}

Vector Scenery::upward(const Triangle& triangle) const {
  const Vector normal = wound_normal(triangle);
  return dot(normal, centre_ - triangle[0]) < 0 ? -normal : normal;
}

std::optional<Vector> Scenery::surface_in_front(const SceneryTouch& touch) const {
  constexpr double least_lean = 0.01;
  std::optional<Vector> found;
  for (const Triangle& corners : near(touch.point, flush())) {
    const Vector up = upward(corners);
    // An edge may end at a wall, so only the faces that run along it count.
    if (std::abs(dot(up, touch.edge)) > 0.02 || length(cross(touch.normal, up)) <= least_lean) continue;
    const bool goes_on = std::ranges::any_of(corners, [&](const Vector& corner) {
      const Vector offset = corner - touch.point;
      return dot(offset, touch.normal) > flush() + least_lean * length(offset - touch.edge * dot(offset, touch.edge));
    });
    if (goes_on && (!found || dot(up, touch.normal) < dot(*found, touch.normal))) found = up;
  }
  return found;
}

bool Scenery::covers(const Triangle& triangle, const Vector& from, const SceneryTouch& to, double sunk) const {
  const Vector way = to.point - from;
  return std::ranges::any_of(near(from + way / 2.0, length(way) / 2 + flush() + sunk), [&](const Triangle& cover) {
    const Vector up = upward(cover);
    const double start = dot(from - cover[0], up);
    const double end = dot(to.point - cover[0], up);
    if (std::abs(dot(up, to.normal)) > 0.5 || start < -sunk - flush() || top_above(triangle, cover[0], up) > flush())
      return false;
    const Vector crossing = start > 0 && end < 0 ? from + way * (start / (start - end)) : to.point - up * end;
    return distance_to_triangle(cover, wound_normal(cover), crossing) <= flush();
  });
}

bool Scenery::is_wall(const Triangle& triangle, const Vector& point, const Vector& up) const {
  return std::abs(dot(wound_normal(triangle), up)) < 0.5 && top_above(triangle, point, up) > flush();
}

bool Scenery::rises_from(const Vector& point, const Vector& up) const {
  return std::ranges::any_of(near(point, flush()), [&](const Triangle& wall) { return is_wall(wall, point, up); });
}

void level_wedge(const Vec3& up, Vec3& normal, float& separation) {
  const Vec3 level = normal - up * std::min(dot(normal, up), 0.0F);
  const float share = length(level);
  if (share < 0.01F) return;
  normal = level / share;
  separation /= share;
}

}  // namespace scree::geometry
