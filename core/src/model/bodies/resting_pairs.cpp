#include "model/bodies/resting_pairs.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "collision/broadphase/pair_tree_search.hpp"
#include "collision/broadphase/sample.hpp"
#include "collision/broadphase/tree_pairs.hpp"
#include "model/bodies/colliders.hpp"

namespace scree::SCREE_ISA {
namespace {

using HalfSpace = RestingSearch::HalfSpace;

// Putting a body in a pair tree, or searching for one, costs about as much as listing and dropping this many pairs.
constexpr std::size_t pairs_a_tree_entry = 32;

bool filters_waste_many_pairs(const Bodies& bodies, std::span<const Bounds> boxes, const BoundsTree& tree) {
  const std::size_t affordable = pairs_a_tree_entry * (boxes.size() + tree.size());
  if (boxes.size() * tree.size() <= affordable) return false;
  std::array<std::size_t, 9> wasted{};
  for (std::size_t i = 0; i < wasted.size(); ++i) {
    const auto index = static_cast<BodyIndex>(sample_index(i, boxes.size()));
    const Collider awake = collider_anywhere(bodies, index);
    if (!awake.is_fixed && !bodies.filters.in_use() && bodies.sensors.empty()) continue;
    tree.for_each_overlap(boxes[index], [&](Slot slot) {
      const Collider resting = collider_anywhere(bodies, bodies.slots[slot].index);
      wasted[i] += (awake.is_fixed && resting.is_fixed) || !filters_allow(awake.filter, resting.filter) ? 1 : 0;
    });
  }
  std::ranges::sort(wasted);
  // The two largest may be of rare, large bodies.
  return wasted[wasted.size() - 3] * boxes.size() > affordable;
}

void fill_pair_tree(const Bodies& bodies, const BoundsTree& tree, PairTree& pair_tree, Team& team) {
  pair_tree.clear();
  tree.for_each([&](const BoundsTree::Item& item) {
    const Vec3 centre = has_finite_size(item.box) ? item.box.low * 0.5F + item.box.high * 0.5F : Vec3{};
    pair_tree.add(item.id, item.box, collider_anywhere(bodies, bodies.slots[item.id].index, centre));
  });
  pair_tree.build(team);
}

/// The box around a long, slanting path is mostly empty.
std::optional<Beam> beam_if_fast(const Bodies& bodies, const StepParameters& step, BodyIndex index) {
  const Pose& pose = bodies.poses[index];
  const Vec3 displacement = bodies.velocities[index].linear * step.dt;
  const double reach =
      pose.bounding_radius + step.tolerances.margin(pose.bounding_radius, std::numeric_limits<float>::infinity());
  if (!(length(displacement) > 8 * reach)) return std::nullopt;
  return Beam(pose.origin, {reach, reach, reach}, vector_cast<double>(displacement));
}

HalfSpace half_space_of(const Pose& pose, const Part& part) {
  if (part.kind != PartKind::Plane) return {{}, 1, pose.slot};
  const Position normal = vector_cast<double>(basis_of(pose.orientation * part.orientation).y);
  const Vec3 shift = rotate(pose.orientation, part.position);
  return {normal, dot(normal, pose.origin + vector_cast<double>(shift)), pose.slot};
}

/// A complete tree of boxes over a run of awake bodies, which hold all that each can reach of a plane in this step.
class ReachTree {
 public:
  static constexpr std::uint32_t capacity = 512;

  ReachTree(const Bodies& bodies, const StepParameters& step, BodyIndex first, std::uint32_t count) : first_(first) {
    for (std::uint32_t i = 0; i < capacity; ++i) {
      boxes_[capacity + i] = i < count ? reach_of(bodies, step, first + i) : nowhere;
    }
    for (std::size_t node = capacity - 1; node > 0; --node)
      boxes_[node] = joined(boxes_[2 * node], boxes_[2 * node + 1]);
  }

  void append_pairs_with(const HalfSpace& plane, Buffer<BodyPair>& out, std::size_t node = 1) const {
    const auto& [low, high] = boxes_[node];
    if (low.x > high.x) return;
    const Position& normal = plane.normal;
    const Position deepest{normal.x < 0 ? high.x : low.x, normal.y < 0 ? high.y : low.y, normal.z < 0 ? high.z : low.z};
    // The normal was turned in floats, and an error in it grows with distance.
    const double rounding = 1e-6 * (std::abs(plane.offset) + dot(abs(deepest), Position{1, 1, 1}));
    if (dot(normal, deepest) > plane.offset + rounding) return;
    if (node >= capacity) return out.push_back({first_ + static_cast<BodyIndex>(node - capacity), plane.slot});
    append_pairs_with(plane, out, 2 * node);
    append_pairs_with(plane, out, 2 * node + 1);
  }

 private:
  static constexpr float far = std::numeric_limits<float>::infinity();
  static constexpr Bounds nowhere{{far, far, far}, {-far, -far, -far}};

  /// As in `cull_by_boxes`.
  static Bounds reach_of(const Bodies& bodies, const StepParameters& step, BodyIndex index) {
    const Velocity& velocity = bodies.velocities[index];
    const float radius = bodies.poses[index].bounding_radius;
    const float reach = radius * (1 + 2 * length(velocity.angular) * step.dt) + length(velocity.linear) * step.dt +
                        step.tolerances.margin(radius, far);
    const Vec3 centre = vector_cast<float>(bodies.poses[index].origin);
    const Vec3 half = Vec3{reach, reach, reach} + rounding_allowance(centre);
    const Bounds box{centre - half, centre + half};
    return overlap(box, box) && !bodies.traits[index].has(Traits::Fixed) ? box : nowhere;
  }

  BodyIndex first_;
  std::array<Bounds, std::size_t{2} * capacity> boxes_;  ///< node n has the children 2n and 2n + 1
};

}  // namespace

const RestingSearch& prepare_resting_search(const Bodies& bodies, const ShapeTable& shapes,
                                            std::span<const Bounds> boxes, const BoundsTree& tree,
                                            RestingSearch& search, Team& team) {
  constexpr std::size_t few_planes = 8;
  search.tree = &tree;
  search.half_spaces.clear();
  search.is_filtered = filters_waste_many_pairs(bodies, boxes, tree);
  if (search.is_filtered) {
    fill_pair_tree(bodies, tree, search.pair_tree, team);
  } else if (tree.loose().size() > few_planes) {
    for (const BoundsTree::Item& item : tree.loose()) {
      const Pose& pose = bodies.poses[bodies.slots[item.id].index];
      if (overlap(item.box, item.box))
        search.half_spaces.push_back(half_space_of(pose, shapes.records()[pose.shape].parts[0]));
    }
  }
  return search;
}

void find_resting_pairs(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes,
                        const RestingSearch& search, std::uint32_t tile, Buffer<BodyPair>& pairs) {
  const BodyIndex begin = bodies.tiles().begin(tile);
  const BodyIndex end = bodies.tiles().end(tile);
  const auto beam_of = [&](BodyIndex index) { return beam_if_fast(bodies, step, index); };
  pairs.clear();
  if (search.is_filtered) {
    for (BodyIndex index = begin; index < end; ++index) {
      PairTree::for_each_entry(
          index, boxes[index], collider_anywhere(bodies, index), [&](const PairTree::Entry& entry) {
            search_pair_tree(search.pair_tree, entry, 0, [&](Slot slot) { pairs.push_back({index, slot}); });
          });
    }
    std::ranges::sort(pairs);
  } else if (search.half_spaces.empty()) {
    append_tree_pairs(*search.tree, search.tree->loose(), boxes, beam_of, begin, end, pairs);
  } else {
    append_tree_pairs(*search.tree, {}, boxes, beam_of, begin, end, pairs);
    for (BodyIndex first = begin; first < end; first += ReachTree::capacity) {
      const ReachTree reaches(bodies, step, first, std::min(ReachTree::capacity, end - first));
      for (const HalfSpace& plane : search.half_spaces) reaches.append_pairs_with(plane, pairs);
    }
    std::ranges::sort(pairs);
  }
  for (BodyPair& pair : pairs) pair.b = bodies.slots[pair.b].index;
}

}  // namespace scree::SCREE_ISA
