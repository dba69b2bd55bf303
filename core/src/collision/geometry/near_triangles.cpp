#include "collision/geometry/near_triangles.hpp"

#include <array>
#include <limits>

#include "base/math/wide.hpp"
#include "collision/broadphase/tree_walk.hpp"
#include "model/shapes/hull_geometry.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::narrow;

void list_touched_boxes(const MeshGeometry& mesh, const Beam& beam, Buffer<std::uint32_t>& triangles) {
  // Level by level, so that each node is on its way from memory while those before it are tested.
  triangles.assign(1, mesh.tree.root());
  std::size_t first = 0;
  for (bool leaves = false; !leaves && first < triangles.size();) {
    const std::size_t end = triangles.size();
    for (; first < end; ++first) {
      const BoundsTree::Node& node = mesh.tree.node(triangles[first]);
      leaves = node.is_leaf;
      for_each_lane(bits(beam.distances(node.boxes) <= 1.0F), [&](std::size_t slot) {
        const std::uint32_t child = node.children[slot];
        leaves ? prefetch(&mesh.triangles[child]) : prefetch(&mesh.tree.node(child), sizeof(BoundsTree::Node));
        triangles.push_back(child);
      });
    }
  }
  triangles.resize(static_cast<std::size_t>(
      std::shift_left(triangles.begin(), triangles.end(), static_cast<std::ptrdiff_t>(first)) - triangles.begin()));
}

/// Tries separating axes between one solid and eight triangles.
class AxisTests {
 public:
  AxisTests(const geometry::Convex& body, const geometry::Approach& approach)
      : part_(*body.part),
        axes_{broadcast(narrow(body.frame.axes.x)), broadcast(narrow(body.frame.axes.y)),
              broadcast(narrow(body.frame.axes.z))},
        centre_(narrow(body.frame.origin)),
        displacement_(broadcast(narrow(approach.displacement))),
        turn_(broadcast(narrow(approach.turn))),
        turns_(approach.turning > approach.slop),
        thickness_(static_cast<float>(body.radius + approach.slop +
                                      approach.turning * (turns_ ? std::min(length(approach.turn), 1.0) : 1)) +
                   length(centre_) * 5e-7F) {}

  /// A lower bound on the distance all through the step. It stops trying once every lane is beyond `enough`.
  [[nodiscard]] Lanes clearance(std::array<WideVec3, 3> corners, float enough) const {
    for (WideVec3& corner : corners) corner -= broadcast(centre_);
    const WideVec3 wound = normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
    const WideVec3 normal = wound * times_sign(-1.0F, dot(wound, corners[0]));
    // Every corner counts, so an axis that rounding has spoilt is only a poor one. A NaN rules nothing out.
    Lanes best = -std::numeric_limits<float>::infinity();
    const auto try_axis = [&](const WideVec3& axis) {
      const Lanes top = max(max(dot(axis, corners[0]), dot(axis, corners[1])), dot(axis, corners[2]));
      const Lanes depth = depth_along(axis);
      const Lanes depth_at_end = (turns_ ? depth_along(axis - cross(turn_, axis)) : depth) - dot(axis, displacement_);
      best = max(-max(depth, depth_at_end) - top - thickness_, best);
    };
    try_axis(normal);
    // These lean from the normal out over each edge, by 11° and 53°.
    for (std::size_t i = 0; i < 3 && !all(best > enough); ++i) {
      const WideVec3 out = normalized(cross(corners[(i + 1) % 3] - corners[i], wound));

      try_axis(normal * Lanes(0.98F) + out * Lanes(0.199F));
      try_axis(normal * Lanes(0.6F) + out * Lanes(0.8F));
    }
    return best;
  }

 private:
  /// A bound on how far the core reaches against a unit vector.
  [[nodiscard]] Lanes depth_along(const WideVec3& axis) const {
    constexpr std::size_t most_vertices = 32;
    if (part_.kind == PartKind::Sphere) return 0.0F;
    if (part_.kind == PartKind::Capsule) return abs(dot(axes_.y, axis)) * part_.half_extents.y;
    const WideVec3 local = unrotate(axes_, axis);
    if (part_.kind != PartKind::Hull || part_.hull->vertex_edges.size() > most_vertices) {
      return min(dot(abs(local), broadcast(part_.half_extents)), part_.bounding_radius);
    }
    Lanes lowest = 0.0F;
    for (std::size_t i = 0; i < part_.hull->vertex_edges.size(); ++i)
      lowest = min(dot(local, broadcast(element(part_.hull->vertices.data(), i))), lowest);
    return -lowest;
  }

  const Part& part_;
  WideBasis axes_;
  Vec3 centre_;
  WideVec3 displacement_;
  WideVec3 turn_;
  bool turns_;
  Lanes thickness_;  ///< with room for rounding, and for the arc between the two poses
};

}  // namespace

SCREE_KERNEL void find_near_triangles(const MeshGeometry& mesh, const geometry::Convex& body,
                                      const geometry::Approach& approach, Buffer<std::uint32_t>& triangles) {
  const Position margins{approach.margin, approach.margin, approach.margin};
  list_touched_boxes(mesh, Beam(body.frame.origin, body.half_extents() + margins, approach.displacement), triangles);
  if (triangles.empty()) return;

  for (const std::uint32_t triangle : triangles) {
    for (const std::uint32_t vertex : mesh.triangles[triangle]) prefetch(&mesh.vertices[vertex]);
  }
  const AxisTests tests(body, approach);
  std::size_t kept = 0;
  for (std::size_t first = 0; first < triangles.size(); first += lane_count) {
    const std::size_t count = std::min(lane_count, triangles.size() - first);
    PerLane<std::uint32_t> batch;
    for (std::size_t lane = 0; lane < lane_count; ++lane) batch[lane] = triangles[first + std::min(lane, count - 1)];
    const auto corner = [&](std::size_t i) {
      return xyz(gather([&](std::size_t lane) { return &mesh.vertices[mesh.triangles[batch[lane]][i]]; }));
    };
    const auto margin = static_cast<float>(approach.margin - approach.turning);
    const Lanes clearance = tests.clearance({corner(0), corner(1), corner(2)}, margin);
    const std::uint32_t safe = bits(clearance > static_cast<float>(approach.falling));
    for_each_lane(bits(clearance <= margin) & first_lanes(count),
                  [&](std::size_t lane) { triangles[kept++] = batch[lane] | (safe >> lane & 1U) * out_of_reach; });
  }
  triangles.resize(kept);
}

}  // namespace scree::SCREE_ISA
