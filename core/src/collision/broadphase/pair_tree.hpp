// Where many boxes overlap, few of their bodies may be able to collide: they travel together, or are filtered apart, or
// are all kinematic. This tree knows motion and filters too, so it passes over such pairs a branch at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "collision/broadphase/bounds_tree.hpp"
#include "parallel/team.hpp"
#include "scree/body.hpp"

namespace scree {

/// What decides whether a body can meet another in this step, besides its box.
struct Collider {
  /// It stays inside a sphere that moves evenly from `start` to `end`.
  Vec3 start;
  Vec3 end;
  float radius = std::numeric_limits<float>::infinity();
  CollisionFilter filter;
  bool is_fixed = false;
};

/// A complete tree with eight children to a node, which is filled afresh for each step. A node has a box for each end
/// of the step, and the boxes between those hold its bodies' spheres (as for motion blur in ray tracing).
class PairTree {
 public:
  static constexpr std::size_t width = BoxBlock::width;

  /// The filters of a set of entries. Only entries of one layer pair up. Layer 0 goes by categories and masks, and the
  /// bodies of a positive group, which meet whatever their masks, have second entries in the layer of that number.
  struct FilterSummary {
    std::int32_t first_layer = 0;
    std::int32_t last_layer = 0;
    std::uint32_t categories = 0;
    std::uint32_t masks = 0;
    std::int32_t common_group = 0;  ///< whose members do not pair up in this layer; 0 if there is none
    bool all_fixed = false;

    friend bool operator==(const FilterSummary&, const FilterSummary&) = default;

    /// Exact if this too is of one entry. Otherwise it is false only if none of the set may meet `one`.
    [[nodiscard]] bool may_meet(const FilterSummary& one) const {
      return first_layer <= one.first_layer && one.first_layer <= last_layer && (categories & one.masks) != 0 &&
             (masks & one.categories) != 0 && (common_group == 0 || common_group != one.common_group) &&
             !(all_fixed && one.all_fixed);
    }
  };

  struct Entry {
    Bounds box;
    Vec3 start;
    Vec3 end;
    float radius;
    std::uint32_t id;
    FilterSummary filter;
    std::uint32_t arrival = 0;  ///< how many were added before it
  };

  struct Node {
    BoxBlock boxes;
    BoxBlock at_start;
    BoxBlock at_end;
    std::array<FilterSummary, width> filters;
  };

  /// Calls visit(entry) for each entry that a body has: none, one or two.
  template <class Visit>
  static void for_each_entry(std::uint32_t id, const Bounds& box, const Collider& collider, const Visit& visit) {
    if (!overlap(box, box)) return;
    const auto [category, mask, group] = collider.filter;
    Entry entry{
        box, collider.start, collider.end, collider.radius, id, {0, 0, category, mask, group, collider.is_fixed}};
    if (category != 0 && mask != 0) visit(entry);
    entry.filter = {group, group, 1, 1, 0, collider.is_fixed};
    if (group > 0) visit(entry);
  }

  explicit PairTree(Memory* memory) : entries_(memory), places_(memory), nodes_(memory) {}

  /// Starts again with no entries.
  void clear() { arrivals_ = 0; }
  /// The collider's `start` and `end` must be finite.
  void add(std::uint32_t id, const Bounds& box, const Collider& collider);
  /// Call this after the last `add`. It is much quicker if the bodies are those of the last time, in the same order.
  void build(Team& team);

  [[nodiscard]] const Buffer<Entry>& entries() const { return entries_; }
  /// Slot s of node n stands for node 8n + s of the level below, or in level 0 for that entry. The top level has one
  /// node, unless there are no entries and so no levels.
  [[nodiscard]] const Node& node(std::size_t level, std::size_t index) const { return nodes_[starts_[level] + index]; }
  [[nodiscard]] std::size_t levels() const { return levels_; }

 private:
  void order_entries(Team& team);
  void fill_node(std::size_t level, std::size_t index, std::size_t children);

  Buffer<Entry> entries_;
  std::uint32_t arrivals_ = 0;
  Buffer<std::uint32_t> places_;  ///< in `entries_`, by order of arrival
  std::size_t builds_to_keep_order_ = 0;
  double ordered_scatter_ = 0;  ///< of the entries, when they had just been put in order

  Buffer<Node> nodes_;
  std::array<std::size_t, BoundsTree::most_levels> starts_{};
  std::size_t levels_ = 0;
};

}  // namespace scree
