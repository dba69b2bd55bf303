// What the editing and the packing of a `BoundsTree` share.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "collision/broadphase/bounds_tree.hpp"

namespace scree::tree_nodes {

using Node = BoundsTree::Node;
using Item = BoundsTree::Item;

constexpr std::uint32_t width = BoxBlock::width;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr Bounds unused{{nan, nan, nan}, {nan, nan, nan}};

inline Bounds box_of(const Node& node) {
  Bounds box = node.boxes.get(0);
  for (std::uint32_t slot = 1; slot < node.size; ++slot) box = joined(box, node.boxes.get(slot));
  return box;
}

inline float edges_of(const Bounds& box) { return extent(box, 0) + extent(box, 1) + extent(box, 2); }

inline Item item_of(const Node& node, std::size_t slot) { return {node.boxes.get(slot), node.children[slot]}; }

inline void empty_out(Node& node) {
  node.size = 0;
  for (std::uint32_t slot = 0; slot < width; ++slot) node.boxes.set(slot, unused);
}

inline void start_node(Node& node, bool is_leaf) {
  node = {.parent = BoundsTree::none, .is_leaf = is_leaf};
  empty_out(node);
}

inline void add_slot(Node& node, const Item& child) {
  node.boxes.set(node.size, child.box);
  node.children[node.size++] = child.id;
}

/// The last child takes its place.
inline void remove_slot(Node& node, std::size_t slot) {
  const std::uint32_t last = --node.size;
  node.children[slot] = node.children[last];
  node.boxes.set(slot, node.boxes.get(last));
  node.boxes.set(last, unused);
}

/// A total order, so that a split does not depend on the order of its items.
inline std::pair<float, std::uint32_t> rank_along(const Item& item, std::size_t axis) {
  return {along(item.box.low, axis) * 0.5F + along(item.box.high, axis) * 0.5F, item.id};
}

/// Moves the `count` lowest items to the front, along the axis on which the centres are most spread out. Returns that.
inline std::size_t split(std::span<Item> items, std::size_t count) {
  const auto centre_of = [](const Item& item) { return item.box.low * 0.5F + item.box.high * 0.5F; };
  Bounds centres{centre_of(items[0]), centre_of(items[0])};
  for (const Item& item : items) centres = joined(centres, {centre_of(item), centre_of(item)});
  const std::size_t axis = *std::max_element(
      axes.begin(), axes.end(), [&](std::size_t a, std::size_t b) { return extent(centres, a) < extent(centres, b); });
  std::nth_element(items.data(), items.data() + count, items.data() + items.size(),
                   [&](const Item& a, const Item& b) { return rank_along(a, axis) < rank_along(b, axis); });
  return axis;
}

/// Standard libraries differ in the order that `split` leaves within each part.
inline std::span<Item> by_id(std::span<Item> items) {
  std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.id < b.id; });
  return items;
}

}  // namespace scree::tree_nodes
