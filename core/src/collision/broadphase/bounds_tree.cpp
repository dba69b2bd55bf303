// Edits of a tree, one box at a time. tree_packing.cpp has the passes over all of it.
#include "collision/broadphase/bounds_tree.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "collision/broadphase/tree_nodes.hpp"
#include "simd/prefetch.hpp"

namespace scree {

using namespace tree_nodes;

namespace {

/// A branch is regrouped after this many inserts below it, and after four times as many for each level further up.
constexpr std::uint64_t inserts_a_regrouping = 16;
/// Regrouping leaves free slots where it can, so that the next inserts split nothing.
constexpr std::size_t regrouped_size = width - 2;
/// It may lengthen the children's edges by this share for each child that it saves.
constexpr float worth_of_a_node = 0.1F;

std::size_t slot_of(const Node& node, std::uint32_t child) {
  return static_cast<std::size_t>(std::find(node.children.begin(), node.children.end(), child) - node.children.begin());
}

/// By how much a new box would lengthen the tree's edges, for each child of a branch. Lengths, unlike volumes, work for
/// flat boxes too.
class Growths {
 public:
  Growths(const Node& branch, std::size_t height, const Bounds& box, float inherited) {
    // Some of a leaf's present size counts too, or the one that holds a large floor would get every insert.
    const float kept = height == 1 ? 0.875F : 1;
    costs_.fill(inherited);
    for (const std::size_t axis : axes) {
      const float low = along(box.low, axis);
      const float high = along(box.high, axis);
#pragma GCC unroll 1  // Unrolled, it is not vectorised.
      for (std::size_t slot = 0; slot < width; ++slot) {
        const float from = branch.boxes.low[axis][slot];
        const float to = branch.boxes.high[axis][slot];
        costs_[slot] += ((to < high ? high : to) - (low < from ? low : from)) - kept * (to - from);
      }
    }
  }

  /// Of the first `count` slots. No cost is negative, so their bits sort as they do, and this needs no branch.
  [[nodiscard]] std::size_t cheapest(std::size_t count) const {
    std::uint32_t least = ~0U;
    for (std::uint32_t slot = 0; slot < width; ++slot)
      least = std::min(least, slot < count ? (std::bit_cast<std::uint32_t>(costs_[slot]) & ~(width - 1)) | slot : ~0U);
    return least % width;
  }
  [[nodiscard]] float of(std::size_t slot) const { return costs_[slot]; }
  /// Returns a slot's cost, and makes it the dearest.
  float take(std::size_t slot) { return std::exchange(costs_[slot], std::numeric_limits<float>::infinity()); }

 private:
  std::array<float, width> costs_;
};

/// Finds the leaf in which a new box lengthens the tree's edges least, by branch and bound (Bittner, Hapala and Havran,
/// 2013). A greedy descent goes astray where branches overlap, which adds to the overlap.
struct LeafSearch {
  void search(std::uint32_t index, std::size_t height, float inherited) {
    const Node& node = tree.node(index);
    Growths growths(node, height, box, inherited);
    for (std::uint32_t slot = 0; height > 1 && slot < node.size; ++slot) {
      if (growths.of(slot) < cost) prefetch(&tree.node(node.children[slot]), sizeof(Node));
    }
    do {
      const std::size_t slot = growths.cheapest(node.size);
      const float least = growths.take(slot);
      if (leaf != BoundsTree::none && !(least < cost && visits_left > 0)) return;
      if (height == 1) {
        leaf = node.children[slot];
        cost = least;
      } else {
        --visits_left;
        search(node.children[slot], height - 1, least);
      }
    } while (height > 1);
  }

  const BoundsTree& tree;
  Bounds box;
  std::uint32_t leaf = BoundsTree::none;
  float cost = std::numeric_limits<float>::infinity();
  int visits_left = 48;  ///< for crowds in which everything overlaps
};

constexpr std::size_t inserts_in_flight = 16;

/// Loads the nodes that some boxes are likely to go into. They descend together, so that their cache misses overlap.
void prefetch_paths(const BoundsTree& tree, std::size_t height, std::span<const Item> items) {
  std::array<std::uint32_t, inserts_in_flight> places;
  places.fill(tree.root());
  for (; height > 0; --height) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Node& node = tree.node(places[i]);
      places[i] = node.children[Growths(node, height, items[i].box, 0).cheapest(node.size)];
      prefetch(&tree.node(places[i]), sizeof(Node));
    }
  }
}

struct Group {
  std::span<Item> items;
  Bounds box;
};

void split_evenly(std::span<Item> items, std::span<Group> groups) {
  if (groups.size() == 1) {
    groups[0] = {items, items[0].box};
    for (const Item& item : items) groups[0].box = joined(groups[0].box, item.box);
    return;
  }
  const std::size_t lower = groups.size() / 2;
  const std::size_t count = items.size() * lower / groups.size();
  split(items, count);
  split_evenly(items.first(count), groups.first(lower));
  split_evenly(items.subspan(count), groups.subspan(lower));
}

}  // namespace

void BoundsTree::reserve(std::size_t more, std::uint32_t highest_id) {
  places_.grow_to(std::size_t{highest_id} + 1, none);
  loose_.reserve(loose_.size() + more);
}

void BoundsTree::insert(std::uint32_t id, const Bounds& box) {
  reserve(1, id);
  places_.edit(id) = loose_flag | static_cast<std::uint32_t>(loose_.size());
  loose_.push_back({box, id});
  has_waiting_ = true;
}

void BoundsTree::erase(std::uint32_t id) noexcept {
  std::uint32_t index = places_[id];
  if ((index & loose_flag) != 0) return erase_loose(index ^ loose_flag);

  --bounded_count_;
  prefetch(&nodes_[index], sizeof(Node));
  if (index != root_) prefetch(&nodes_[nodes_[index].parent], sizeof(Node));
  std::uint32_t child = id;
  while (nodes_[index].size == 1) {
    child = std::exchange(index, nodes_[index].parent);
    free_node(child);
    if (index == none) {
      root_ = none;
      return;
    }
  }
  remove_slot(nodes_.edit(index), slot_of(nodes_[index], child));
  refit_above(index);
}

void BoundsTree::insert_waiting() {
  for (auto index = static_cast<std::uint32_t>(loose_.size()); index-- > 0;) {
    if (root_ != none && index % inserts_in_flight == inserts_in_flight - 1)
      prefetch_paths(*this, height_, std::span(loose_).first(index + 1).last(inserts_in_flight));
    if (!has_finite_size(loose_[index].box)) continue;
    descend_and_add(loose_[index]);
    erase_loose(index);
    ++bounded_count_;
  }
}

void BoundsTree::clear() noexcept {
  nodes_.clear();
  loose_.clear();
  root_ = first_free_ = none;
  bounded_count_ = 0;
  has_waiting_ = false;
}

void BoundsTree::erase_loose(std::uint32_t index) noexcept {
  const Item last = loose_.back();
  loose_.pop_back();
  if (index == loose_.size()) return;
  loose_[index] = last;
  places_.edit(last.id) = loose_flag | index;
}

void BoundsTree::descend_and_add(const Item& item) {
  // Reserve first, so that running out of memory cannot leave a node half split.
  nodes_.reserve(nodes_.size() + (std::size_t{height_} + 2) * width);
  LeafSearch search{*this, item.box};
  if (height_ > 0) search.search(root_, height_, 0);
  const std::uint32_t index = height_ > 0 ? search.leaf : root_;
  std::array<std::uint32_t, most_levels> path;
  std::size_t depth = 0;
  for (std::uint32_t child = index; child != root_; child = path[depth++]) {
    path[depth] = nodes_[child].parent;
    Node& node = nodes_.edit(path[depth]);
    const std::size_t slot = slot_of(node, child);
    node.boxes.set(slot, joined(node.boxes.get(slot), item.box));
    ++node.recent_inserts;
  }
  add_child(index, item);
  for (std::size_t level = 0; level < depth; ++level) {
    if (nodes_[path[level]].recent_inserts >= inserts_a_regrouping << (2 * level)) regroup(path[level]);
  }
  for (; height_ > 0 && nodes_[root_].size == 1; --height_) {
    free_node(std::exchange(root_, nodes_[root_].children[0]));
    nodes_.edit(root_).parent = none;
  }
}

// Inserts and erases leave nodes overlapping and half empty. Sharing out a branch's grandchildren afresh undoes both at
// a small, fixed cost, and at each level it mixes what the level below could not.
void BoundsTree::regroup(std::uint32_t index) {
  Node& branch = nodes_.edit(index);
  branch.recent_inserts = 0;
  std::array<Item, std::size_t{width} * width> all;
  std::size_t count = 0;
  float gain = 0;
  for (std::uint32_t slot = 0; slot < branch.size; ++slot) {
    const Node& child = nodes_[branch.children[slot]];
    for (std::uint32_t i = 0; i < child.size; ++i) all[count++] = item_of(child, i);
    gain += edges_of(branch.boxes.get(slot));
  }
  std::array<Group, width> room;
  const std::span groups(room.data(), std::min<std::size_t>((count + regrouped_size - 1) / regrouped_size, width));
  split_evenly({all.data(), count}, groups);
  gain *= 1 + worth_of_a_node * (static_cast<float>(branch.size) - static_cast<float>(groups.size()));
  for (const Group& group : groups) gain -= edges_of(group.box);
  if (gain < 0) return;

  const bool of_leaves = nodes_[branch.children[0]].is_leaf;
  for (std::uint32_t slot = 0; slot < branch.size; ++slot) free_node(branch.children[slot]);
  empty_out(branch);
  for (const Group& group : groups) {
    const std::uint32_t child = make_node(of_leaves);
    for (const Item& item : by_id(group.items)) attach(child, item);
    attach(index, {group.box, child});
  }
}

std::uint32_t BoundsTree::make_node(bool is_leaf) {
  std::uint32_t index = first_free_;
  if (index == none) {
    index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.extend(1);
  } else {
    first_free_ = nodes_[index].parent;
  }
  start_node(nodes_.edit(index), is_leaf);
  return index;
}

void BoundsTree::free_node(std::uint32_t index) noexcept {
  Node& node = nodes_.edit(index);
  node.size = 0;
  node.parent = std::exchange(first_free_, index);
}

void BoundsTree::attach(std::uint32_t index, const Item& child) {
  add_slot(nodes_.edit(index), child);
  (nodes_[index].is_leaf ? places_.edit(child.id) : nodes_.edit(child.id).parent) = index;
}

// The boxes of the node's ancestors must already contain the child's.
void BoundsTree::add_child(std::uint32_t index, const Item& child) {
  if (nodes_[index].size < width) return attach(index, child);

  std::array<Item, width + 1> all;
  for (std::uint32_t slot = 0; slot < width; ++slot) all[slot] = item_of(nodes_[index], slot);
  all.back() = child;
  split(all, width / 2);
  const std::uint32_t sibling = make_node(nodes_[index].is_leaf);
  empty_out(nodes_.edit(index));
  for (const Item& item : by_id(std::span(all).first(width / 2))) attach(index, item);
  for (const Item& item : by_id(std::span(all).subspan(width / 2))) attach(sibling, item);

  if (index == root_) {
    root_ = make_node(false);
    ++height_;
    attach(root_, {unused, index});
  }
  const std::uint32_t parent = nodes_[index].parent;
  nodes_.edit(parent).boxes.set(slot_of(nodes_[parent], index), box_of(nodes_[index]));
  add_child(parent, {box_of(nodes_[sibling]), sibling});
}

void BoundsTree::refit_above(std::uint32_t index) noexcept {
  for (; index != root_; index = nodes_[index].parent) {
    const std::uint32_t parent = nodes_[index].parent;
    const std::size_t slot = slot_of(nodes_[parent], index);
    const Bounds before = nodes_[parent].boxes.get(slot);
    const Bounds now = box_of(nodes_[index]);
    if (now.low == before.low && now.high == before.high) return;
    nodes_.edit(parent).boxes.set(slot, now);
  }
}

void BoundsTree::for_each(FunctionRef<void(const Item&)> visit) const {
  for (const Item& item : loose_) visit(item);
  for (const Node& node : nodes_) {
    for (std::uint32_t slot = 0; node.is_leaf && slot < node.size; ++slot) visit(item_of(node, slot));
  }
}

}  // namespace scree
