#include "collision/broadphase/bounds_tree.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace scree {
namespace {

using Node = BoundsTree::Node;
using Item = BoundsTree::Item;

constexpr std::uint32_t width = BoxBlock::width;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr Bounds unused{{nan, nan, nan}, {nan, nan, nan}};

Bounds box_of(const Node& node) {
  Bounds box = node.boxes.get(0);
  for (std::uint32_t slot = 1; slot < node.size; ++slot) box = joined(box, node.boxes.get(slot));
  return box;
}

std::size_t slot_of(const Node& node, std::uint32_t child) {
  return static_cast<std::size_t>(std::find(node.children.begin(), node.children.end(), child) - node.children.begin());
}

void empty_out(Node& node) {
  node.size = 0;
  for (std::uint32_t slot = 0; slot < width; ++slot) node.boxes.set(slot, unused);
}

// The child whose edge lengths grow least. Unlike volume, that works for flat boxes too. A little of the present size
// is added to the cost, or the child that holds a large floor would get every insert.
std::size_t best_slot(const Node& node, const Bounds& box) {
  std::array<float, width> cost{};
  for (const std::size_t axis : axes) {
    const float low = along(box.low, axis);
    const float high = along(box.high, axis);
    for (std::size_t slot = 0; slot < width; ++slot) {
      const float from = node.boxes.low[axis][slot];
      const float to = node.boxes.high[axis][slot];
      cost[slot] += (std::max(to, high) - std::min(from, low)) - 0.995F * (to - from);
    }
  }
  return static_cast<std::size_t>(std::min_element(cost.begin(), cost.begin() + node.size) - cost.begin());
}

Vec3 centre_of(const Item& item) { return item.box.low * 0.5F + item.box.high * 0.5F; }

// Moves the `count` lowest items to the front, along the axis on which the centres are most spread out.
void split(std::span<Item> items, std::size_t count) {
  Bounds centres{centre_of(items[0]), centre_of(items[0])};
  for (const Item& item : items) centres = joined(centres, {centre_of(item), centre_of(item)});
  const std::size_t axis = *std::max_element(
      axes.begin(), axes.end(), [&](std::size_t a, std::size_t b) { return extent(centres, a) < extent(centres, b); });
  const auto rank = [&](const Item& item) {
    return std::pair(along(item.box.low, axis) * 0.5F + along(item.box.high, axis) * 0.5F, item.id);
  };
  std::nth_element(items.data(), items.data() + count, items.data() + items.size(),
                   [&](const Item& a, const Item& b) { return rank(a) < rank(b); });
}

// Standard libraries differ in the order that `split` leaves within each part.
std::span<Item> by_id(std::span<Item> items) {
  std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.id < b.id; });
  return items;
}

}  // namespace

void BoundsTree::reserve(std::size_t more, std::uint32_t highest_id) {
  if (highest_id >= places_.size()) places_.resize(std::size_t{highest_id} + 1);
  loose_.reserve(loose_.size() + more);
}

void BoundsTree::insert(std::uint32_t id, const Bounds& box) {
  reserve(1, id);
  places_[id] = loose_flag | static_cast<std::uint32_t>(loose_.size());
  loose_.push_back({box, id});
  has_waiting_ = true;
}

void BoundsTree::erase(std::uint32_t id) noexcept {
  std::uint32_t index = places_[id];
  if ((index & loose_flag) != 0) return erase_loose(index ^ loose_flag);

  --bounded_count_;
  std::uint32_t child = id;
  while (nodes_[index].size == 1) {
    child = std::exchange(index, nodes_[index].parent);
    nodes_[child].parent = std::exchange(first_free_, child);
    if (index == none) {
      root_ = none;
      return;
    }
  }
  Node& node = nodes_[index];
  const std::size_t slot = slot_of(node, child);
  const std::uint32_t last = --node.size;
  node.children[slot] = node.children[last];
  node.boxes.set(slot, node.boxes.get(last));
  node.boxes.set(last, unused);
  refit_above(index);
}

void BoundsTree::tidy() {
  if (!has_waiting_) return;
  const auto waiting = static_cast<std::size_t>(
      std::count_if(loose_.begin(), loose_.end(), [](const Item& item) { return has_finite_size(item.box); }));
  const std::size_t total = bounded_count_ + waiting;
  if (waiting > 0 && 2 * (recent_inserts_ + waiting) >= total) {
    pack(total);
  } else {
    take_waiting([&](const Item& item) { descend_and_add(item); });
  }
  has_waiting_ = false;
}

void BoundsTree::freeze() {
  tidy();
  places_.shrink_to_fit(0);
  items_.shrink_to_fit(0);
  loose_.shrink_to_fit(loose_.size());
}

void BoundsTree::clear() noexcept {
  nodes_.clear();
  loose_.clear();
  root_ = first_free_ = none;
  bounded_count_ = recent_inserts_ = 0;
  has_waiting_ = false;
}

double BoundsTree::refit(FunctionRef<Bounds(std::uint32_t)> box_for) {
  for (Item& item : loose_) item.box = box_for(item.id);
  double leaf_sizes = 0;
  if (root_ != none) refit_below(root_, box_for, leaf_sizes);
  return leaf_sizes;
}

Bounds BoundsTree::refit_below(std::uint32_t index, FunctionRef<Bounds(std::uint32_t)> box_for, double& leaf_sizes) {
  Node& node = nodes_[index];
  for (std::uint32_t slot = 0; slot < node.size; ++slot) {
    const Bounds box =
        node.is_leaf ? box_for(node.children[slot]) : refit_below(node.children[slot], box_for, leaf_sizes);
    // A NaN would hide the whole branch.
    if (overlap(box, box)) node.boxes.set(slot, box);
  }
  const Bounds box = box_of(node);
  if (node.is_leaf) leaf_sizes += extent(box, 0) + extent(box, 1) + extent(box, 2);
  return box;
}

void BoundsTree::erase_loose(std::uint32_t index) noexcept {
  const Item last = loose_.back();
  loose_.pop_back();
  if (index == loose_.size()) return;
  loose_[index] = last;
  places_[last.id] = loose_flag | index;
}

template <class Take>
void BoundsTree::take_waiting(const Take& take) {
  for (auto index = static_cast<std::uint32_t>(loose_.size()); index-- > 0;) {
    if (!has_finite_size(loose_[index].box)) continue;
    take(loose_[index]);
    erase_loose(index);
    ++bounded_count_;
  }
}

void BoundsTree::descend_and_add(const Item& item) {
  // Reserve first, so that running out of memory cannot leave a node half split.
  nodes_.reserve(nodes_.size() + most_levels);
  std::uint32_t index = root_;
  while (!nodes_[index].is_leaf) {
    Node& node = nodes_[index];
    const std::size_t slot = best_slot(node, item.box);
    node.boxes.set(slot, joined(node.boxes.get(slot), item.box));
    index = node.children[slot];
  }
  add_child(index, item);
  ++recent_inserts_;
}

void BoundsTree::pack(std::size_t count) {
  // Every node but the last of each level will be full.
  std::size_t capacity = width;
  std::size_t node_count = 1;
  for (; capacity < count; capacity *= width) node_count += (count + capacity - 1) / capacity;
  nodes_.reserve(node_count);
  items_.clear();
  items_.reserve(count);

  const auto collect = [&](const Item& item) { items_.push_back(item); };
  if (root_ != none) for_each_below(root_, collect);
  take_waiting(collect);
  nodes_.clear();
  first_free_ = none;
  recent_inserts_ = 0;
  root_ = build(items_, capacity).id;
}

std::uint32_t BoundsTree::make_node(bool is_leaf) {
  std::uint32_t index = first_free_;
  if (index == none) {
    index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.extend(1);
  } else {
    first_free_ = nodes_[index].parent;
  }
  Node& node = nodes_[index];
  empty_out(node);
  node.parent = none;
  node.is_leaf = is_leaf;
  return index;
}

void BoundsTree::attach(std::uint32_t index, const Item& child) {
  Node& node = nodes_[index];
  node.boxes.set(node.size, child.box);
  node.children[node.size++] = child.id;
  (node.is_leaf ? places_[child.id] : nodes_[child.id].parent) = index;
}

// The boxes of the node's ancestors must already contain the child's.
void BoundsTree::add_child(std::uint32_t index, const Item& child) {
  if (nodes_[index].size < width) return attach(index, child);

  std::array<Item, width + 1> all;
  for (std::uint32_t slot = 0; slot < width; ++slot) {
    all[slot] = {nodes_[index].boxes.get(slot), nodes_[index].children[slot]};
  }
  all.back() = child;
  split(all, width / 2);
  const std::uint32_t sibling = make_node(nodes_[index].is_leaf);
  empty_out(nodes_[index]);
  for (const Item& item : by_id(std::span(all).first(width / 2))) attach(index, item);
  for (const Item& item : by_id(std::span(all).subspan(width / 2))) attach(sibling, item);

  if (index == root_) {
    root_ = make_node(false);
    attach(root_, {unused, index});
  }
  const std::uint32_t parent = nodes_[index].parent;
  nodes_[parent].boxes.set(slot_of(nodes_[parent], index), box_of(nodes_[index]));
  add_child(parent, {box_of(nodes_[sibling]), sibling});
}

void BoundsTree::refit_above(std::uint32_t index) noexcept {
  for (; index != root_; index = nodes_[index].parent) {
    Node& parent = nodes_[nodes_[index].parent];
    const std::size_t slot = slot_of(parent, index);
    const Bounds before = parent.boxes.get(slot);
    const Bounds now = box_of(nodes_[index]);
    if (now.low == before.low && now.high == before.high) return;
    parent.boxes.set(slot, now);
  }
}

void BoundsTree::for_each(FunctionRef<void(const Item&)> visit) const {
  for (const Item& item : loose_) visit(item);
  if (root_ != none) for_each_below(root_, visit);
}

void BoundsTree::for_each_below(std::uint32_t index, FunctionRef<void(const Item&)> visit) const {
  const Node& node = nodes_[index];
  for (std::uint32_t slot = 0; slot < node.size; ++slot) {
    if (node.is_leaf) {
      visit({node.boxes.get(slot), node.children[slot]});
    } else {
      for_each_below(node.children[slot], visit);
    }
  }
}

// Makes a subtree of the height that holds `capacity` items.
Item BoundsTree::build(std::span<Item> items, std::size_t capacity) {
  const std::uint32_t index = make_node(capacity == width);
  if (capacity == width) {
    for (const Item& item : by_id(items)) attach(index, item);
  } else {
    build_children(index, items, capacity / width);
  }
  return {box_of(nodes_[index]), index};
}

void BoundsTree::build_children(std::uint32_t index, std::span<Item> items, std::size_t child_capacity) {
  if (items.size() <= child_capacity) return attach(index, build(items, child_capacity));
  const std::size_t children = (items.size() + child_capacity - 1) / child_capacity;
  const std::size_t count = children / 2 * child_capacity;
  split(items, count);
  build_children(index, items.first(count), child_capacity);
  build_children(index, items.subspan(count), child_capacity);
}

}  // namespace scree
