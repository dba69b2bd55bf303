#include "collision/geometry/near_triangles.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "collision/broadphase/tree_walk.hpp"
#include "collision/geometry/hull_view.hpp"
#include "collision/geometry/mesh_tree.hpp"
#include "collision/geometry/part_lanes.hpp"
#include "collision/geometry/triangle_lanes.hpp"

namespace scree::SCREE_ISA {
namespace {

using geometry::narrow;
using geometry::widen;

/// Planes that hold a part through its displacement: a small hull's faces, or else those of the part's own box.
class Enclosure {
 public:
  Enclosure(const meshes::PartLanes& body, const Vec3& centre, const Vec3& displacement, float swell)
      : centre_(centre) {
    const auto add = [&](const Vec3& normal, float offset) {
      planes_[count_++] = {normal, offset + std::max(dot(normal, displacement), 0.0F) + swell};
    };
    if (body.part.kind == PartKind::Hull && body.part.hull->face_vertices.size() <= most_planes) {
      const hulls::HullView hull = hulls::view_of_hull(body.part);
      for (std::size_t face = 0; face < hull.face_count(); ++face)
        add(rotate(body.axes, hull.normal(face)), hull.offset(face));
      return;
    }
    for (const float sense : {-1.0F, 1.0F}) {
      add(body.axes.x * sense, body.part.half_extents.x);
      add(body.axes.y * sense, body.part.half_extents.y);
      add(body.axes.z * sense, body.part.half_extents.z);
    }
  }

  [[nodiscard]] Mask excludes(const WideVec3& low, const WideVec3& high) const {
    const WideVec3 half = (high - low) * Lanes(0.5F);
    const WideVec3 middle = (low - broadcast(centre_)) + half;
    Lanes beyond = -std::numeric_limits<float>::infinity();
    for (std::size_t i = 0; i < count_; ++i) {
      const WideVec3 normal = broadcast(planes_[i].normal);
      beyond = max(dot(normal, middle) - dot(abs(normal), half) - planes_[i].offset, beyond);
    }
    return beyond > (half.x + half.y + half.z) * 1e-6F;
  }

 private:
  static constexpr std::size_t most_planes = 12;

  struct Plane {
    Vec3 normal;
    float offset = 0;
  };

  Vec3 centre_;
  Unwritten<Plane, most_planes> planes_;
  std::size_t count_ = 0;
};

/// The tightest box and the sphere around a part's motion, with `swell` more all round.
class Surroundings {
 public:
  Surroundings(const meshes::PartLanes& body, const Vec3& centre, const Vec3& displacement, float swell) {
    static constexpr std::array<float, lane_count + 2> units{0, 0, 1, 0, 0, -1, 0, 0, 0, 0};
    const PerLane<float> depths =
        (body.depth({Lanes::load(&units[2]), Lanes::load(&units[1]), Lanes::load(units.data())}) + swell).values();
    const Vec3 below{depths[0], depths[1], depths[2]};
    const Vec3 above{depths[3], depths[4], depths[5]};
    const Vec3 middle = centre + displacement / 2;
    const Vec3 half = abs(displacement) / 2;
    const float radius = body.part.bounding_radius - body.part.radius + length(half) + swell;
    start_ = {centre - below, centre + above};
    low_ = broadcast(middle - (half + below));
    high_ = broadcast(middle + (half + above));
    middle_ = broadcast(middle);
    squared_radius_ = radius * radius;
  }

  [[nodiscard]] Beam beam(const Vec3& displacement) const {
    return {(widen(start_.low) + widen(start_.high)) / 2.0, (widen(start_.high) - widen(start_.low)) / 2.0,
            widen(displacement)};
  }

  [[nodiscard]] Bounds box() const { return {lane_of(low_, 0), lane_of(high_, 0)}; }

  [[nodiscard]] Mask box_meets(const WideVec3& low, const WideVec3& high) const {
    return ((low.x <= high_.x) & (low_.x <= high.x)) & ((low.y <= high_.y) & (low_.y <= high.y)) &
           ((low.z <= high_.z) & (low_.z <= high.z));
  }

  [[nodiscard]] Mask sphere_meets(const WideVec3& low, const WideVec3& high) const {
    const WideVec3 nearest{clamp(middle_.x, low.x, high.x), clamp(middle_.y, low.y, high.y),
                           clamp(middle_.z, low.z, high.z)};
    return length_squared(nearest - middle_) <= squared_radius_;
  }

 private:
  Bounds start_;
  WideVec3 low_;
  WideVec3 high_;
  WideVec3 middle_;
  Lanes squared_radius_;
};

WideVec3 load_corners(const PerAxis<std::array<float, lane_count>>& at) {
  return {Lanes::load(at[0].data()), Lanes::load(at[1].data()), Lanes::load(at[2].data())};
}

/// Lists the triangles whose boxes may come within `range` of a part.
template <class Tree>
SCREE_CALLED_KERNEL void list_touched_boxes(const Tree& tree, const meshes::PartLanes& body, const Vec3& centre,
                                            const Vec3& displacement, float range, Buffer<std::uint32_t>& triangles) {
  const float travel = length(displacement);
  const float swell = body.part.radius + range + (body.part.bounding_radius + travel) * 1e-6F + length(centre) * 3e-7F;
  const Surroundings around(body, centre, displacement, swell);
  // The box fits a long way badly, and a slanting part too. Planes pay for themselves once it spans many nodes.
  constexpr std::size_t many_nodes = 6;
  std::optional<Beam> beam;
  std::optional<Enclosure> enclosure;
  if (travel > body.part.bounding_radius) beam = around.beam(displacement);

  // Level by level, so that each node is on its way from memory while those before it are tested.
  BoundsTree::Node room;
  list_first_nodes(tree, around.box(), triangles);
  std::size_t first = 0;
  for (bool leaves = false; !leaves && first < triangles.size();) {
    const std::size_t end = triangles.size();
    if (end - first > many_nodes && !enclosure && body.part.kind != PartKind::Sphere)
      enclosure.emplace(body, centre, displacement, swell);
    triangles.reserve(end + (end - first) * lane_count);
    std::uint32_t* const list = triangles.data();
    std::size_t size = end;
    for (; first < end; ++first) {
      const BoundsTree::Node& node = node_of(tree, list[first], room);
      leaves = node.is_leaf;
      const WideVec3 low = load_corners(node.boxes.low);
      const WideVec3 high = load_corners(node.boxes.high);
      std::uint32_t touched = bits(around.box_meets(low, high));
      if (beam) touched &= bits(beam->distances(node.boxes) <= 1.0F);
      if (enclosure) touched &= ~bits(enclosure->excludes(low, high));
      if (!leaves) {
        for_each_lane(touched, [&](std::size_t slot) {
          prefetch_node(tree, node.children[slot]);
          list[size++] = node.children[slot];
        });
        continue;
      }
      // No branch depends on which triangles are touched, since none could be predicted.
      touched &= bits(around.sphere_meets(low, high));
      for (std::size_t slot = 0; slot < lane_count; ++slot) {
        list[size] = node.children[slot];
        size += touched >> slot & 1U;
      }
    }
    triangles.resize(size);
  }
  triangles.resize(static_cast<std::size_t>(
      std::shift_left(triangles.begin(), triangles.end(), static_cast<std::ptrdiff_t>(first)) - triangles.begin()));
}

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
    for (std::size_t face = 0; face < hull.face_count(); ++face) {
      const Vec3 normal = hull.normal(face);
      const auto height = [&](std::size_t i) { return dot(broadcast(normal), local[i]); };
      const float reach = hull.offset(face) + std::max(dot(normal, local_displacement_), 0.0F);
      best = max(min(min(height(0), height(1)), height(2)) - reach, best);
    }
    return best;
  }

  const meshes::PartLanes& body_;
  Vec3 displacement_;
  Vec3 local_displacement_;
};

}  // namespace

SCREE_CALLED_KERNEL float find_near_triangles(const MeshGeometry& mesh, const geometry::Convex& body,
                                              const geometry::Approach& approach, float lookout,
                                              Buffer<std::uint32_t>& triangles) {
  const auto margin = static_cast<float>(approach.margin);
  const float range = std::max(margin, 0.0F) + lookout;
  const meshes::PartLanes lanes(body);
  const Vec3 centre = narrow(body.frame.origin);
  const auto search = [&](const auto& tree) {
    list_touched_boxes(tree, lanes, centre, narrow(approach.displacement), range, triangles);
  };
  mesh.grid ? search(*mesh.grid) : search(mesh.tree);
  if (triangles.empty()) return range;

  prefetch_corners(mesh, triangles);
  const AxisTests tests(lanes, narrow(approach.displacement));
  const float thickness = static_cast<float>(body.radius) + length(centre) * 1.2e-7F;
  Lanes gap = range;
  std::size_t kept = 0;
  for (std::size_t first = 0; first < triangles.size(); first += lane_count) {
    const std::size_t count = std::min(lane_count, triangles.size() - first);
    PerLane<std::uint32_t> batch;
    for (std::size_t lane = 0; lane < lane_count; ++lane) batch[lane] = triangles[first + std::min(lane, count - 1)];
    meshes::WideCorners corners = gather_corners(mesh, batch);
    for (WideVec3& corner : corners) corner -= broadcast(centre);
    const Lanes rounding =
        sqrt(max(max(length_squared(corners[0]), length_squared(corners[1])), length_squared(corners[2]))) * 1e-6F;
    const Lanes clearance = tests.clearance(corners, range + thickness) - (rounding + thickness);
    gap = select(clearance > margin, min(clearance, gap), gap);
    const std::uint32_t near = ~bits(clearance > margin) & first_lanes(count);
    for (std::size_t lane = 0; lane < count; ++lane) {
      triangles[kept] = batch[lane];
      kept += near >> lane & 1U;
    }
  }
  triangles.resize(kept);
  return std::ranges::min(gap.values());
}

}  // namespace scree::SCREE_ISA
