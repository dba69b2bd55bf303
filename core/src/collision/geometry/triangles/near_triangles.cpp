#include "collision/geometry/near_triangles.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <new>

#include "collision/geometry/triangle_lanes.hpp"
#include "collision/geometry/triangle_search.hpp"

namespace scree::SCREE_ISA {
namespace {

using meshes::TriangleSearch;

/// Tries separating axes between one part and eight triangles. Each gives a lower bound on their distance from the
/// part's core, all through its displacement. A NaN rules nothing out.
class AxisTests {
 public:
  AxisTests(const meshes::PartLanes& body, const Vec3& displacement)
      : body_(body), displacement_(displacement), local_displacement_(unrotate(body_.axes, displacement)) {}

  /// It stops trying once every lane is beyond `enough`.
  [[nodiscard]] Lanes clearance(const meshes::WideCorners& corners, float enough) const {
    const WideVec3 wound = normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
    const WideVec3 normal = wound * times_sign(-1.0F, dot(wound, corners[0]));
    Lanes best = max(along(normal, corners), -std::numeric_limits<float>::infinity());
    if (all(best > enough)) return best;
    if (body_.part.kind == PartKind::Sphere) return max(along(away_from_sides(corners, wound), corners), best);
    if (!body_.is_round()) best = max(beyond_faces(corners), best);
    if (body_.is_polyhedron()) return best;
    // These lean from the normal out over each edge, by 11° and 53°.
    for (std::size_t i = 0; i < 3; ++i) {
      const WideVec3 out = normalized(cross(corners[meshes::next_corner(i)] - corners[i], wound));
      best = max(along(normal * Lanes(0.9799F) + out * Lanes(0.199F), corners), best);
      best = max(along(normal * Lanes(0.6F) + out * Lanes(0.8F), corners), best);
    }
    return best;
  }

 private:
  /// The direction to the part's origin from the line of the side that it is furthest beyond.
  [[nodiscard]] static WideVec3 away_from_sides(const meshes::WideCorners& corners, const WideVec3& wound) {
    WideVec3 aside{0.0F, 0.0F, 0.0F};
    Lanes furthest = 0.0F;
    for (std::size_t i = 0; i < 3; ++i) {
      const WideVec3 out = cross(corners[meshes::next_corner(i)] - corners[i], wound);
      const Lanes beyond = -dot(out, corners[i]);
      const Lanes share = beyond / length_squared(out);
      const Lanes score = share * abs(beyond);
      aside = select(score > furthest, out * share, aside);
      furthest = max(score, furthest);
    }
    return normalized(aside - wound * dot(wound, corners[0]));
  }

  [[nodiscard]] Lanes along(const WideVec3& axis, const meshes::WideCorners& corners) const {
    return min(dot(axis, broadcast(displacement_)), 0.0F) - body_.depth(axis) - meshes::top_of(corners, axis);
  }

  /// Tries the faces of the part's box, and those of a hull that has not too many.
  [[nodiscard]] Lanes beyond_faces(const meshes::WideCorners& corners) const {
    constexpr std::size_t most_faces = 64;
    const meshes::WideCorners local{body_.to_local(corners[0]), body_.to_local(corners[1]), body_.to_local(corners[2])};
    Lanes best = -std::numeric_limits<float>::infinity();
    for (const std::size_t axis : axes) {
      const auto at = [&](std::size_t i) { return component(local[i], axis); };
      const float half = component(body_.part.half_extents, axis);
      const float travel = component(local_displacement_, axis);
      best = max(min(min(at(0), at(1)), at(2)) - (half + std::max(travel, 0.0F)), best);
      best = max((std::min(travel, 0.0F) - half) - max(max(at(0), at(1)), at(2)), best);
    }
    if (body_.part.kind != PartKind::Hull || body_.part.hull->face_vertices.size() > most_faces) return best;
    const hulls::HullView hull = hulls::view_of_hull(body_.part);
    for (std::size_t block = 0; block < blocks_for(hull.face_count()); ++block) {
      const VectorBlock& normals = hull.geometry.face_normals[block];
      const Lanes travel = max(dot(hull.normals(block), broadcast(local_displacement_)), 0.0F);
      const PerLane<float> reaches = (hulls::load(hull.face_offsets[block]) + travel).values();
      for (std::size_t face = 0; face < std::min(block_size, hull.face_count() - block * block_size); ++face) {
        const WideVec3 normal{normals.x[face], normals.y[face], normals.z[face]};
        best = max(min(min(dot(normal, local[0]), dot(normal, local[1])), dot(normal, local[2])) - reaches[face], best);
      }
    }
    return best;
  }

  const meshes::PartLanes& body_;
  Vec3 displacement_;
  Vec3 local_displacement_;
};

/// Drops the triangles that a separating axis puts beyond the margin, and appends the others to the list.
NearTriangles keep_near(const MeshGeometry& mesh, const TriangleSearch& search, Buffer<std::uint32_t>& list) {
  if (search.reached(list).empty()) return {.gap = search.range};
  list.reserve(list.size() + search.reached(list).size() + lane_count);
  const std::span<const std::uint32_t> triangles = search.reached(list);
  const AxisTests tests(search.body, search.displacement);
  const float thickness = search.radius + length(search.centre) * 1.2e-7F;
  Lanes gap = search.range;
  std::uint32_t* const kept = list.end();
  std::size_t count = 0;
  for (std::size_t first = 0; first < triangles.size(); first += lane_count) {
    const std::size_t used = std::min(lane_count, triangles.size() - first);
    PerLane<std::uint32_t> batch;
    for (std::size_t lane = 0; lane < lane_count; ++lane) batch[lane] = triangles[first + std::min(lane, used - 1)];
    meshes::WideCorners corners = gather_corners(mesh, batch);
    for (WideVec3& corner : corners) corner -= broadcast(search.centre);
    const Lanes rounding =
        sqrt(max(max(length_squared(corners[0]), length_squared(corners[1])), length_squared(corners[2]))) * 1e-6F;
    const Lanes clearance = tests.clearance(corners, search.range + thickness) - (rounding + thickness);
    gap = select(clearance > search.margin, min(clearance, gap), gap);
    const std::uint32_t near = ~bits(clearance > search.margin) & first_lanes(used);
    packed(Integers::load(batch.data()), near).store(kept + count);
    count += static_cast<std::size_t>(std::popcount(near));
  }
  const NearTriangles near{list.size(), count, std::ranges::min(gap.values())};
  list.resize(list.size() + count);
  return near;
}

SCREE_CALLED_KERNEL void search_mesh(const MeshGeometry& mesh, std::span<TriangleSearch> searches,
                                     std::span<NearTriangles> found, Buffer<std::uint32_t>& list) {
  if (mesh.grid) {
    run_searches(*mesh.grid, searches, list);
  } else {
    prefetch_corners(mesh, run_searches(mesh.tree, searches, list));
  }
  for (std::size_t i = 0; i < searches.size(); ++i) found[i] = keep_near(mesh, searches[i], list);
}

}  // namespace

SCREE_CALLED_KERNEL float find_near_triangles(const MeshGeometry& mesh, const geometry::Convex& body,
                                              const geometry::Approach& approach, float lookout,
                                              Buffer<std::uint32_t>& triangles) {
  triangles.clear();
  TriangleSearch search(body, body.frame.origin, approach, lookout);
  NearTriangles near;
  search_mesh(mesh, {&search, 1}, {&near, 1}, triangles);
  std::shift_left(triangles.begin(), triangles.end(), static_cast<std::ptrdiff_t>(near.first));
  triangles.resize(near.count);
  return near.gap;
}

SCREE_CALLED_KERNEL void find_near_triangles(std::span<const geometry::MeshQuery* const> queries,
                                             std::span<NearTriangles> found, Buffer<std::uint32_t>& triangles) {
  triangles.clear();
  Unwritten<TriangleSearch, geometry::MeshQuery::most_at_once> searches;
  for (std::size_t i = 0; i < queries.size(); ++i)
    new (&searches[i])
        TriangleSearch(queries[i]->centred, queries[i]->centre, queries[i]->approach, queries[i]->lookout);
  for (std::size_t first = 0, end = 0; first < queries.size(); first = end) {
    while (end < queries.size() && queries[end]->mesh == queries[first]->mesh) ++end;
    search_mesh(*queries[first]->mesh, {&searches[first], end - first}, found.subspan(first), triangles);
  }
}

}  // namespace scree::SCREE_ISA
