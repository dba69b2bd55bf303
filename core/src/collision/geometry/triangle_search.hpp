// Walks the tree of a mesh or a height field, to list the triangles whose boxes a moving part may come near.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>

#include "collision/broadphase/tree_walk.hpp"
#include "collision/geometry/hull_view.hpp"
#include "collision/geometry/manifold_points.hpp"
#include "collision/geometry/mesh_tree.hpp"
#include "collision/geometry/part_lanes.hpp"
#include "simd/integers.hpp"

namespace scree::SCREE_ISA::meshes {

/// Planes that hold a part through its displacement: a small hull's faces, or else those of the part's own box.
class Enclosure {
 public:
  Enclosure(const PartLanes& body, const Vec3& centre, const Vec3& displacement, float swell) : centre_(centre) {
    const auto add = [&](const Vec3& normal, float offset) {
      planes_[count_++] = {normal, abs(normal), offset + std::max(dot(normal, displacement), 0.0F) + swell};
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
      const Plane& plane = planes_[i];
      beyond = max(dot(broadcast(plane.normal), middle) - dot(broadcast(plane.slopes), half) - plane.offset, beyond);
    }
    return beyond > (half.x + half.y + half.z) * 1e-6F;
  }

 private:
  static constexpr std::size_t most_planes = 12;

  struct Plane {
    Vec3 normal;
    Vec3 slopes;  ///< the sizes of its components
    float offset = 0;
  };

  Vec3 centre_;
  Unwritten<Plane, most_planes> planes_;
  std::size_t count_ = 0;
};

/// The tightest box and the sphere around a part's motion, with `swell` more all round.
class Surroundings {
 public:
  Surroundings(const PartLanes& body, const Vec3& centre, const Vec3& displacement, float swell) {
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
    return {(geometry::widen(start_.low) + geometry::widen(start_.high)) / 2.0,
            (geometry::widen(start_.high) - geometry::widen(start_.low)) / 2.0, geometry::widen(displacement)};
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

inline WideVec3 load_corners(const PerAxis<std::array<float, lane_count>>& at) {
  return {Lanes::load(at[0].data()), Lanes::load(at[1].data()), Lanes::load(at[2].data())};
}

/// One part's walk, which goes down a level at a time. Several share one list, to which each appends what it reaches.
class TriangleSearch {
 public:
  /// The part's own origin is ignored. It looks `lookout` beyond the margin.
  TriangleSearch(const geometry::Convex& convex, const Position& at, const geometry::Approach& approach, float lookout)
      : body(convex),
        centre(geometry::narrow(at)),
        displacement(geometry::narrow(approach.displacement)),
        radius(static_cast<float>(convex.radius)),
        margin(static_cast<float>(approach.margin)),
        range(std::max(margin, 0.0F) + lookout),
        swell_(body.part.radius + range + (body.part.bounding_radius + length(displacement)) * 1e-6F +
               length(centre) * 3e-7F),
        around_(body, centre, displacement, swell_) {
    if (length(displacement) > body.part.bounding_radius) beam_ = around_.beam(displacement);
  }

  template <class Tree>
  void start(const Tree& tree, Buffer<std::uint32_t>& list) {
    first_ = list.size();
    list_first_nodes(tree, around_.box(), list);
    end_ = list.size();
  }

  [[nodiscard]] bool is_done() const { return has_triangles_ || first_ == end_; }

  /// Goes from its nodes to those of their children that the part may touch.
  template <class Tree>
  void descend(const Tree& tree, Buffer<std::uint32_t>& list) {
    // The box fits a long way badly, and a slanting part too. Planes pay for themselves once it spans many nodes.
    constexpr std::size_t many_nodes = 6;
    if (end_ - first_ > many_nodes && !enclosure_ && body.part.kind != PartKind::Sphere)
      enclosure_.emplace(body, centre, displacement, swell_);
    const std::size_t start = list.size();
    list.reserve(start + (end_ - first_) * lane_count);
    std::uint32_t* next = list.end();
    bool leaves = false;
    BoundsTree::Node room;
    for (const std::uint32_t index : reached(list)) {
      const BoundsTree::Node& node = node_of(tree, index, room);
      leaves = node.is_leaf;
      next = append_lanes(Integers::load(node.children.data()), touched_slots(node), next);
    }
    has_triangles_ = leaves;
    first_ = start;
    end_ = static_cast<std::size_t>(next - list.data());
    list.resize(end_);
  }

  /// Its nodes, or once it is done, its triangles.
  [[nodiscard]] std::span<const std::uint32_t> reached(const Buffer<std::uint32_t>& list) const {
    return {list.data() + first_, list.data() + end_};
  }

  PartLanes body;
  Vec3 centre;
  Vec3 displacement;
  float radius;
  float margin;
  float range;

 private:
  [[nodiscard]] std::uint32_t touched_slots(const BoundsTree::Node& node) const {
    const WideVec3 low = load_corners(node.boxes.low);
    const WideVec3 high = load_corners(node.boxes.high);
    std::uint32_t touched = bits(around_.box_meets(low, high));
    if (beam_) touched &= bits(beam_->distances(node.boxes) <= 1.0F);
    if (enclosure_) touched &= ~bits(enclosure_->excludes(low, high));
    if (node.is_leaf) touched &= bits(around_.sphere_meets(low, high));
    return touched;
  }

  float swell_;
  Surroundings around_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  bool has_triangles_ = false;
  std::optional<Beam> beam_;
  std::optional<Enclosure> enclosure_;
};

/// The searches take each level in turn, so that all their nodes of the next are on the way from memory together.
/// Returns what the last turn listed, which in a stored tree is all their triangles.
template <class Tree>
SCREE_CALLED_KERNEL std::span<const std::uint32_t> run_searches(const Tree& tree, std::span<TriangleSearch> searches,
                                                                Buffer<std::uint32_t>& list) {
  for (TriangleSearch& search : searches) search.start(tree, list);
  for (;;) {
    const std::size_t first = list.size();
    bool goes_on = false;
    for (TriangleSearch& search : searches) {
      if (search.is_done()) continue;
      search.descend(tree, list);
      goes_on |= !search.is_done();
    }
    const std::span<const std::uint32_t> listed(list.data() + first, list.end());
    if (!goes_on) return listed;
    for (const std::uint32_t node : listed) prefetch_node(tree, node);
  }
}

}  // namespace scree::SCREE_ISA::meshes
