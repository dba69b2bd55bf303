// The passes over a whole `BoundsTree`, which a team can share: building it from the top down, and refitting it.
#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "collision/broadphase/tree_nodes.hpp"
#include "parallel/collect.hpp"

namespace scree {

using namespace tree_nodes;

namespace {

/// A task builds subtrees of this many boxes, for a cell of space that has several of them.
constexpr std::size_t subtree_capacity = std::size_t{width} * width * width;
constexpr std::size_t least_a_cell = 4 * subtree_capacity;
constexpr std::size_t samples_a_cell = 16;

std::size_t capacity_for(std::size_t count) {
  std::size_t capacity = width;
  while (capacity < count) capacity *= width;
  return capacity;
}

/// Every node but the last of each level is full.
std::size_t nodes_for(std::size_t count, std::size_t capacity) {
  std::size_t nodes = 0;
  for (std::size_t below = width; below <= capacity; below *= width) nodes += (count + below - 1) / below;
  return nodes;
}

/// Builds subtrees in consecutive nodes.
struct Packer {
  /// Makes a subtree of the height that holds `capacity` items.
  Item build(std::span<Item> items, std::size_t capacity) {
    const std::uint32_t index = next++;
    Node& node = nodes[index];
    start_node(node, capacity == width && places != nullptr);
    const auto attach = [&](const Item& child) {
      add_slot(node, child);
      (node.is_leaf ? places[child.id] : nodes[child.id].parent) = index;
    };
    if (capacity == width) {
      std::ranges::for_each(by_id(items), attach);
    } else {
      build_each(items, capacity / width, attach);
    }
    return {box_of(node), index};
  }

  /// Makes as few such subtrees as hold the items.
  void build_each(std::span<Item> items, std::size_t capacity, FunctionRef<void(const Item&)> take) {
    if (items.size() <= capacity) return take(build(items, capacity));
    const std::size_t count = (items.size() + capacity - 1) / capacity / 2 * capacity;
    split(items, count);
    build_each(items.first(count), capacity, take);
    build_each(items.subspan(count), capacity, take);
  }

  Node* nodes;
  std::uint32_t* places;  ///< null if the items are themselves nodes
  std::uint32_t next;
};

/// Cuts space into cells of about equal load, at the medians of a sample. Infinite boxes go in one more cell.
class Cells {
 public:
  /// The sample is overwritten.
  Cells(std::span<const Item> items, std::size_t count, std::span<Item> sample) : count_(count) {
    if (count == 1) return;
    sample = sample.first(samples_a_cell * count);
    const std::size_t stride = items.size() / sample.size();
    for (std::size_t i = 0; i < sample.size(); ++i) {
      // The offset varies, or the sample of a lattice might be a single row.
      const Item& item = items[i * items.size() / sample.size() + (i * 0x9E3779B1U >> 8U) % stride];
      sample[i] = has_finite_size(item.box) ? item : Item{{}, item.id};
    }
    cut(1, sample);
  }

  [[nodiscard]] std::size_t of(const Item& item) const {
    if (!has_finite_size(item.box)) return count_;
    std::size_t cell = 1;
    while (cell < count_) cell = 2 * cell + (rank_along(item, cuts_[cell].axis) < cuts_[cell].rank ? 0 : 1);
    return cell - count_;
  }

 private:
  struct Cut {
    std::size_t axis;
    std::pair<float, std::uint32_t> rank;
  };

  void cut(std::size_t cell, std::span<Item> sample) {
    if (cell >= count_) return;
    const std::size_t half = sample.size() / 2;
    const std::size_t axis = split(sample, half);
    cuts_[cell] = {axis, rank_along(sample[half], axis)};
    cut(2 * cell, sample.first(half));
    cut(2 * cell + 1, sample.subspan(half));
  }

  std::size_t count_;
  std::array<Cut, Blocks::most> cuts_;  ///< cut n has the halves 2n and 2n + 1
};

/// Sorts `from` into `to` by cell, and returns where each cell ends. `table` must have room for each block and cell.
Blocks::Each<std::size_t> sort_by_cell(std::span<const Item> from, std::span<Item> to, std::size_t cell_count,
                                       std::span<std::uint32_t> table, Team* team) {
  const Cells cells(from, cell_count, to);
  const Blocks blocks(from.size());
  const auto row = [&](std::size_t block) { return table.subspan(block * (cell_count + 1), cell_count + 1); };
  blocks.run(team, "count boxes", [&](std::size_t begin, std::size_t end, std::size_t block) {
    std::ranges::fill(row(block), 0);
    for (std::size_t i = begin; i < end; ++i) ++row(block)[cells.of(from[i])];
  });
  Blocks::Each<std::size_t> ends;
  std::uint32_t total = 0;
  for (std::size_t cell = 0; cell <= cell_count; ++cell) {
    for (std::size_t block = 0; block < blocks.count(); ++block) total += std::exchange(row(block)[cell], total);
    ends[cell] = total;
  }
  blocks.run(team, "sort boxes", [&](std::size_t begin, std::size_t end, std::size_t block) {
    for (std::size_t i = begin; i < end; ++i) to[row(block)[cells.of(from[i])]++] = from[i];
  });
  return ends;
}

/// Refits a subtree, and drops the boxes that are not to be kept.
struct Refitter {
  /// Nodes `levels` below this one are taken as done.
  void refit(std::uint32_t index, std::size_t levels, Tracked<Node>& nodes, BoundsTree::Revise revise) {
    if (levels == 0) return;
    Node& node = nodes.edit(index);
    for (std::uint32_t slot = node.size; slot-- > 0;) {
      const std::uint32_t child = node.children[slot];
      Bounds box = node.boxes.get(slot);
      if (node.is_leaf ? !revise(child, box) : !refit_child(child, levels - 1, nodes, revise, box)) {
        remove_slot(node, slot);
        dropped += node.is_leaf ? 1 : 0;
      } else if (overlap(box, box)) {  // A NaN would hide the whole branch.
        node.boxes.set(slot, box);
      }
    }
    if (node.is_leaf && node.size != 0) leaf_sizes += edges_of(box_of(node));
  }

  bool refit_child(std::uint32_t index, std::size_t levels, Tracked<Node>& nodes, BoundsTree::Revise revise,
                   Bounds& box) {
    refit(index, levels, nodes, revise);
    box = box_of(nodes[index]);
    if (nodes[index].size != 0) return true;
    if (first_freed == BoundsTree::none) last_freed = index;
    nodes.edit(index).parent = std::exchange(first_freed, index);
    return false;
  }

  double leaf_sizes = 0;
  std::size_t dropped = 0;
  std::uint32_t first_freed = BoundsTree::none;
  std::uint32_t last_freed = BoundsTree::none;
};

}  // namespace

void BoundsTree::insert_all(std::size_t count, FunctionRef<Item(std::size_t)> item_at, Team* team) {
  const std::size_t first = loose_.size();
  loose_.extend(count);
  for_each_index(team, "add boxes", count, [&](std::size_t i) {
    const Item& item = loose_[first + i] = item_at(i);
    places_.edit(item.id) = loose_flag | static_cast<std::uint32_t>(first + i);
  });
  has_waiting_ = has_waiting_ || count != 0;
}

void BoundsTree::tidy(Team* team) {
  if (!has_waiting_) return;
  std::atomic<std::size_t> waiting{0};
  Blocks(loose_.size()).run(team, "count new boxes", [&](std::size_t begin, std::size_t end, std::size_t) {
    waiting += static_cast<std::size_t>(std::count_if(loose_.data() + begin, loose_.data() + end,
                                                      [](const Item& item) { return has_finite_size(item.box); }));
  });
  // An insert costs a few times as much as packing a box, and cannot be shared out.
  const std::size_t threads = team != nullptr && waiting >= least_a_cell ? team->size() : 1;
  if (waiting > 0 && waiting * (2 + threads) >= bounded_count_) {
    // Edits settle at nodes that are little more than half full. Room that is never used is never paged in.
    const std::size_t count = bounded_count_ + waiting;
    nodes_.reserve(2 * nodes_for(count, capacity_for(count)));
    pack(team);
  } else {
    insert_waiting();
  }
  has_waiting_ = false;
}

void BoundsTree::freeze() {
  if (std::exchange(has_waiting_, false)) pack(nullptr);
  places_.edit_all().shrink_to_fit(0);
  items_.shrink_to_fit(0);
  table_.shrink_to_fit(0);
  loose_.shrink_to_fit(loose_.size());
}

void BoundsTree::pack(Team* team) {
  const std::size_t count = size();
  const std::size_t cells =
      team == nullptr ? 1 : std::bit_floor(std::clamp<std::size_t>(count / least_a_cell, 1, Blocks::most));
  const std::size_t most_subtrees = cells == 1 ? 0 : count / subtree_capacity + cells;
  nodes_.reserve(nodes_for(count, capacity_for(count)) + 4 * most_subtrees);
  loose_.reserve(count);
  items_.clear();
  items_.resize(count + most_subtrees);
  table_.resize(Blocks(count).count() * (cells + 1));

  collect(team, "list boxes", nodes_.size(), loose_, [&](std::size_t index, const auto& emit) {
    const Node& node = nodes_[index];
    for (std::uint32_t slot = 0; node.is_leaf && slot < node.size; ++slot) emit(item_of(node, slot));
  });
  const Blocks::Each<std::size_t> ends = sort_by_cell(loose_, items_, cells, table_, team);
  clear();
  bounded_count_ = ends[cells - 1];
  std::uint32_t* const places = places_.edit_all().data();
  for (std::size_t i = bounded_count_; i < count; ++i) {
    places[items_[i].id] = loose_flag | static_cast<std::uint32_t>(loose_.size());
    loose_.push_back(items_[i]);
  }
  if (bounded_count_ == 0) return;

  const std::span<Item> top = cells == 1
                                  ? std::span(items_).first(bounded_count_)
                                  : pack_cells(std::span(ends).first(cells), std::span(items_).subspan(count), team);
  const auto first = static_cast<std::uint32_t>(nodes_.size());
  nodes_.extend(nodes_for(top.size(), capacity_for(top.size())));
  Packer packer{nodes_.edit_all().data(), cells == 1 ? places : nullptr, first};
  root_ = packer.build(top, capacity_for(top.size())).id;
  height_ = 0;
  for (std::uint32_t index = root_; !nodes_[index].is_leaf; index = nodes_[index].children[0]) ++height_;
}

std::span<Item> BoundsTree::pack_cells(std::span<const std::size_t> ends, std::span<Item> roots, Team* team) {
  struct Task {
    std::span<Item> items;
    std::uint32_t first_node;
    std::size_t first_root;
  };
  Blocks::Each<Task> tasks;
  std::size_t root_count = 0;
  for (std::size_t cell = 0, begin = 0; cell < ends.size(); begin = ends[cell++]) {
    const std::size_t count = ends[cell] - begin;
    tasks[cell] = {{items_.data() + begin, count}, static_cast<std::uint32_t>(nodes_.size()), root_count};
    nodes_.extend(nodes_for(count, subtree_capacity));
    root_count += (count + subtree_capacity - 1) / subtree_capacity;
  }
  const Packer start{nodes_.edit_all().data(), places_.edit_all().data(), 0};
  team->for_each("build tree", ends.size(), [&](std::size_t cell, std::size_t) {
    Task task = tasks[cell];
    Packer packer{start.nodes, start.places, task.first_node};
    if (!task.items.empty())
      packer.build_each(task.items, subtree_capacity, [&](const Item& root) { roots[task.first_root++] = root; });
  });
  return roots.first(root_count);
}

double BoundsTree::refit(Revise revise, Team* team) {
  for (auto index = static_cast<std::uint32_t>(loose_.size()); index-- > 0;) {
    if (!revise(loose_[index].id, loose_[index].box)) erase_loose(index);
  }
  if (root_ == none) return 0;

  // Each task takes one of the branches at the first level that has enough of them.
  constexpr std::size_t enough = 64;
  std::array<std::uint32_t, enough * width> branches;
  branches[0] = root_;
  std::size_t count = 1;
  std::size_t depth = 0;
  const bool is_shared = team != nullptr && bounded_count_ >= least_a_cell;
  for (; is_shared && count < enough && !nodes_[branches[0]].is_leaf; ++depth) {
    std::array<std::uint32_t, enough> above;
    const std::size_t above_count = std::exchange(count, 0);
    std::copy_n(branches.begin(), above_count, above.begin());
    for (const std::uint32_t index : std::span(above).first(above_count)) {
      for (std::uint32_t slot = 0; slot < nodes_[index].size; ++slot) branches[count++] = nodes_[index].children[slot];
    }
  }

  double leaf_sizes = 0;
  const auto take_results = [&](const Refitter& done) {
    leaf_sizes += done.leaf_sizes;
    bounded_count_ -= done.dropped;
    if (done.first_freed != none) nodes_.edit(done.last_freed).parent = std::exchange(first_free_, done.first_freed);
  };
  const Blocks blocks(count, 1);
  Blocks::Each<Refitter> results;
  blocks.run(team, "refit tree", [&](std::size_t begin, std::size_t end, std::size_t block) {
    Refitter refitter;
    for (std::size_t i = begin; i < end; ++i) refitter.refit(branches[i], most_levels, nodes_, revise);
    results[block] = refitter;
  });
  std::for_each_n(results.begin(), blocks.count(), take_results);
  Refitter top;
  top.refit(root_, depth, nodes_, revise);
  take_results(top);
  if (bounded_count_ != 0) return leaf_sizes / static_cast<double>(bounded_count_);
  nodes_.clear();
  root_ = first_free_ = none;
  return 0;
}

}  // namespace scree
