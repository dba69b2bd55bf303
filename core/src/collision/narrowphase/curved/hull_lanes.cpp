#include "collision/narrowphase/curved/hull_lanes.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "collision/geometry/hull_view.hpp"

namespace scree::SCREE_ISA::curved {
namespace {

using hulls::HullView;
using hulls::view_of_hull;

struct VectorAndNumber {
  Vec3 vector;
  float number = 0;
};

Quad quad_from(const PerLane<VectorAndNumber>& records) {
  return gather([&](std::size_t lane) { return &records[lane]; });
}

std::size_t top_edge(const HullView& hull, const Vec3& up) { return hull.flattest_edge(hull.support(up).index, up); }

std::size_t nearest_edge(const HullView& hull, const Vec3& point) {
  const auto nearness = [&](std::size_t block) {
    const hulls::Segment<Lanes> edges = hulls::edges_of(hull, block);
    const WideVec3 arm = broadcast(point) - edges.start;
    return -length_squared(arm - edges.direction * clamp(dot(arm, edges.direction), 0.0F, edges.length));
  };
  return hulls::find_maximum(hull.edge_count(), nearness).index;
}

/// The five sides of a face that a point is least far within, nearest first, each by its first corner. A face with
/// fewer repeats one, at an endless distance.
std::array<std::pair<float, std::size_t>, 5> nearest_sides(const HullView& hull, std::size_t face, const Vec3& point) {
  const std::span<const std::uint16_t> corners = hull.geometry.face_vertices[face];
  std::array<std::pair<float, std::size_t>, 5> nearest;
  nearest.fill({no_point, 0});
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3 tail = hull.vertex(corners[i]);
    const Vec3 span = hull.vertex(corners[i + 1 < corners.size() ? i + 1 : 0]) - tail;
    std::pair side{dot(cross(hull.normal(face), span), point - tail) / length(span), i};
    for (auto& kept : nearest) {
      if (side.first < kept.first) std::swap(side, kept);
    }
  }
  return nearest;
}

}  // namespace

SCREE_CALLED_KERNEL Lanes hull_extents(const PerLane<const Part*>& hulls, const WideVec3& up) {
  return Lanes::generate([&](std::size_t lane) { return view_of_hull(*hulls[lane]).support(lane_of(up, lane)).value; });
}

SCREE_CALLED_KERNEL WideVec3 hull_normals_towards(const PerLane<const Part*>& hulls, const WideVec3& point) {
  PerLane<VectorAndNumber> normals;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const HullView hull = view_of_hull(*hulls[lane]);
    const WideVec3 wide = broadcast(lane_of(point, lane));
    const auto heights = [&](std::size_t block) { return hull.heights(block, wide); };
    normals[lane].vector = hull.normal(hulls::find_maximum(hull.face_count(), heights).index);
  }
  return xyz(quad_from(normals));
}

SCREE_CALLED_KERNEL Line hull_edges(const PerLane<const Part*>& hulls, const WideVec3& up, const WideVec3& point,
                                    const Mask& by_point) {
  PerLane<VectorAndNumber> tails;
  PerLane<VectorAndNumber> spans;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const HullView hull = view_of_hull(*hulls[lane]);
    const std::size_t edge = (bits(by_point) >> lane & 1U) != 0 ? nearest_edge(hull, lane_of(point, lane))
                                                                : top_edge(hull, lane_of(up, lane));
    tails[lane].vector = hull.tail(edge);
    spans[lane] = {hull.direction(edge), hull.length(edge)};
  }
  const Quad span = quad_from(spans);
  return {xyz(quad_from(tails)), xyz(span), 0.0F, span[3]};
}

SCREE_CALLED_KERNEL Face hull_faces(const PerLane<const Part*>& hulls, const WideVec3& up, const WideVec3& point,
                                    const Lanes& reach) {
  PerLane<VectorAndNumber> normals;
  std::array<PerLane<VectorAndNumber>, 4> tails;
  std::array<PerLane<VectorAndNumber>, 4> heads;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const HullView hull = view_of_hull(*hulls[lane]);
    const std::size_t face = hull.flatter_face(top_edge(hull, lane_of(up, lane)), lane_of(up, lane)).index;
    const std::span<const std::uint16_t> corners = hull.geometry.face_vertices[face];
    const auto sides = nearest_sides(hull, face, lane_of(point, lane));
    normals[lane] = {hull.normal(face), sides.back().first};
    for (std::size_t i = 0; i < tails.size(); ++i) {
      const std::size_t corner = sides[i].second;
      tails[i][lane].vector = hull.vertex(corners[corner]);
      heads[i][lane].vector = hull.vertex(corners[corner + 1 < corners.size() ? corner + 1 : 0]);
    }
  }
  const Quad normal = quad_from(normals);
  const auto side = [&](std::size_t i) {
    const WideVec3 tail = xyz(quad_from(tails[i]));
    const WideVec3 span = xyz(quad_from(heads[i])) - tail;
    const Lanes distance = length(span);
    return Line{tail, span / distance, 0.0F, distance};
  };
  return {xyz(normal), side(0).origin, normal[3] > reach, false, 0.0F, {side(0), side(1), side(2), side(3)}};
}

}  // namespace scree::SCREE_ISA::curved
