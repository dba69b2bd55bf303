// What all queries share: the bodies that they may see, and the rule for which hit is the closest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <tuple>

#include "collision/broadphase/tree_walk.hpp"
#include "collision/geometry/frame.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "model/bodies/images.hpp"
#include "model/bodies/world_view.hpp"
#include "scree/queries.hpp"

namespace scree::query {

using geometry::Vector;

/// A world as it stands, seen through a filter.
struct Scope {
  Scope(const WorldView& view, const QueryFilter& chosen)
      : bodies(view.bodies),
        shapes(view.shapes),
        trees(view.query_trees.trees()),
        filter(chosen),
        tolerance(1e-5 * view.settings.length_scale) {}

  [[nodiscard]] bool admits(Slot slot, BodyIndex index) const {
    const CollisionFilter own = has_child_filters ? bodies.outer_filter(index) : bodies.filters.of(slot);
    return (own.category & filter.mask) != 0 && bodies.id_of(slot) != filter.ignore &&
           (bodies.sensors.empty() || filter.sensors || !bodies.traits[index].has(Traits::Sensor)) &&
           (!filter.accept || filter.accept(bodies.id_of(slot)));
  }

  /// For a piece of a body that is admitted.
  [[nodiscard]] bool admits_piece(const Pose& pose, std::uint32_t piece) const {
    if (!has_child_filters) return true;
    const BodyPart part = part_of(pose.slot, piece);
    return (parts().filter(part).category & filter.mask) != 0 && (filter.sensors || !parts().is_sensor(part));
  }

  /// Awake bodies go first, since they seldom lie behind the ground and often spare a walk through its triangles.
  template <class Visit>
  void for_each_tree(const Visit& visit) const {
    const std::array all{&trees.awake, &trees.sleepers, &trees.statics};
    for (std::size_t tree = filter.movers ? 0 : 2; tree < (filter.statics ? 3U : 2U); ++tree) visit(*all[tree]);
  }

  [[nodiscard]] const Pose& pose_of(Slot slot) const { return bodies.poses[bodies.slots[slot].index]; }
  [[nodiscard]] const ShapeRecord& shape_of(const Pose& pose) const { return shapes.records()[pose.shape]; }

  [[nodiscard]] BodyParts parts() const { return {bodies, shapes}; }
  [[nodiscard]] BodyPart part_of(Slot slot, std::uint32_t piece) const {
    return parts().of_piece(bodies.slots[slot].index, piece);
  }

  /// m: the tolerance where a shape of this bounding radius is involved.
  [[nodiscard]] double tolerance_for(float radius) const {
    return radius > 0 ? std::min(2e-5 * radius, tolerance) : tolerance;
  }

  /// Half extents for a probe of a shape's own tree, whose boxes were rounded to floats.
  [[nodiscard]] Vector padded(const Vector& half_extents, const ShapeRecord& shape) const {
    const Vec3 size = abs(shape.core_centre) + shape.core_half_extents;
    const double padding = 2 * tolerance + (shape.part_tree != nullptr ? 1e-6 * (size.x + size.y + size.z) : 0);
    return half_extents + Vector{padding, padding, padding};
  }

  const Bodies& bodies;
  const ShapeTable& shapes;
  QueryTrees::Trees trees;
  const QueryFilter& filter;
  double tolerance;  ///< m: for whatever is found by iteration, at most
  bool has_child_filters = bodies.ever_seen.has(Traits::ChildFilters);
};

/// The best hit so far. Each candidate is worked out on its own and ranked in a total order, and a walk passes over
/// only what must rank lower. So the winner does not depend on the order of the visits.
struct Closest {
  explicit Closest(float max_distance) { narrow_to(std::min(max_distance, std::numeric_limits<float>::max())); }

  /// Returns whether the candidate is the new best. `gap` is negative in overlap, and picks a body's deepest piece.
  bool offer(double at, Slot body, std::uint32_t index, double gap = 0) {
    if (!(at <= limit)) return false;
    // Ranking what users see keeps the promise about equal distances.
    const auto rounded = static_cast<float>(at);
    if (std::tie(rounded, body, gap, index) >= std::tie(distance, slot, overlap, piece)) return false;
    narrow_to(rounded);
    slot = body;
    overlap = gap;
    piece = index;
    return true;
  }

  [[nodiscard]] bool found() const { return slot != none; }

  [[nodiscard]] Hit hit(const Scope& scope, const Position& point, const Vector& normal) const {
    const BodyPart part = scope.part_of(slot, piece);
    return {.body = scope.bodies.id_of(slot),
            .distance = distance,
            .point = point,
            .normal = geometry::narrow(normal),
            .part = scope.shape_of(scope.pose_of(slot)).is_mesh() ? piece : part.part,
            .material = scope.parts().material(part).id,
            .child = scope.parts().child(part)};
  }

  double limit = 0;  ///< nothing beyond this can win
  float distance = 0;
  Slot slot = none;
  double overlap = 0;
  std::uint32_t piece = 0;

 private:
  void narrow_to(float value) {
    distance = value;
    limit = value * (1 + 0x1p-24);
  }
};

}  // namespace scree::query

namespace scree::SCREE_ISA {

/// A box that is cast along a line, as for a `Beam`.
struct BoxCast {
  Position centre;
  Position half;
  Position direction;

  [[nodiscard]] Beam probe(const Position& at) const { return {at, half, direction}; }
  [[nodiscard]] Position reach(const PeriodicSpace& /*space*/) const { return half; }
};

/// A search outwards from a point, as for a `Bubble`.
struct PointSearch {
  static constexpr Position direction{};

  Position centre;
  double padding = 0;
  double distance = 0;

  [[nodiscard]] Bubble probe(const Position& at) const { return Bubble(at, padding); }
  [[nodiscard]] Position reach(const PeriodicSpace& space) const {
    return space.clipped(Position{1, 1, 1} * ((distance + padding) / 2)) * 2.0;
  }
};

template <class Search>
SCREE_NOINLINE void for_each_body_image(const query::Scope& scope, const Search& search, const double& limit,
                                        FunctionRef<void(const Pose&)> visit) {
  const Bodies& bodies = scope.bodies;
  const auto walk = [&](const Image& image) {
    scope.for_each_tree([&](const BoundsTree& tree) {
      walk_in_order(tree, search.probe(search.centre - image.shift), limit, [&](Slot slot) {
        const BodyIndex index = bodies.slots[slot].index;
        if ((!image.is_shifted || has_images(bodies, index)) && scope.admits(slot, index))
          visit(pose_in(image, bodies.poses[index]));
      });
    });
  };
  CentredBox contents;
  scope.for_each_tree([&](const BoundsTree& tree) { contents = contents.joined(centred_box_of(tree)); });
  bodies.space.for_each_image_along({search.centre, search.reach(bodies.space)}, search.direction, limit, contents,
                                    walk);
}

/// Calls visit(its `Pose`) for each body in scope that a search may reach, as in `walk_in_order`. In periodic space it
/// does so for each image.
template <class Search, class Visit>
void for_each_body(const query::Scope& scope, const Search& search, const double& limit, const Visit& visit) {
  if (scope.bodies.space.is_on()) [[unlikely]]
    return for_each_body_image(scope, search, limit, visit);
  const auto probe = search.probe(search.centre);
  const auto visit_slot = [&](Slot slot) {
    const BodyIndex index = scope.bodies.slots[slot].index;
    if (scope.admits(slot, index)) visit(scope.bodies.poses[index]);
  };
  scope.for_each_tree([&](const BoundsTree& tree) {
    walk_in_order(tree, probe, limit, visit_slot, [&](Slot slot) { prefetch(&scope.pose_of(slot)); });
  });
}

}  // namespace scree::SCREE_ISA
