#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

#include "base/math/bounds.hpp"
#include "collision/broadphase/axes.hpp"
#include "parallel/buffer.hpp"
#include "parallel/function_ref.hpp"
#include "parallel/tracked.hpp"

namespace scree {

class Team;

/// Eight boxes laid out for lanes. An unused slot holds NaNs, which overlap nothing.
struct BoxBlock {
  static constexpr std::uint32_t width = 8;

  PerAxis<std::array<float, width>> low;
  PerAxis<std::array<float, width>> high;

  [[nodiscard]] Bounds get(std::size_t slot) const {
    return {{low[0][slot], low[1][slot], low[2][slot]}, {high[0][slot], high[1][slot], high[2][slot]}};
  }

  void set(std::size_t slot, const Bounds& box) {
    for (const std::size_t axis : axes) {
      low[axis][slot] = along(box.low, axis);
      high[axis][slot] = along(box.high, axis);
    }
  }
};

/// A bounding volume hierarchy over boxes with small integer ids: an R-tree (Guttman, 1984) with eight children per
/// node. A new box waits in a plain list, which queries scan, until `tidy` moves it into the tree. Inserts regroup
/// the branches that they pass through, so a tree keeps its quality under any number of edits, and is never rebuilt for
/// that. A `Team` may be null.
class BoundsTree {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  /// A bound on the tree's height, since each split at one level takes at least four at the level below.
  static constexpr std::size_t most_levels = 32;

  struct alignas(cache_line) Node {
    BoxBlock boxes;
    std::array<std::uint32_t, BoxBlock::width> children;  ///< ids in a leaf, otherwise nodes
    std::uint32_t size;                                   ///< 0 in a free node
    std::uint32_t parent;
    std::uint32_t recent_inserts;  ///< below a branch, since it was last regrouped
    bool is_leaf;
  };

  struct Item {
    Bounds box;
    std::uint32_t id;
  };

  /// May change an id's box, and returns whether to keep it. Several threads may call it at once.
  using Revise = FunctionRef<bool(std::uint32_t id, Bounds& box)>;

  explicit BoundsTree(Memory* memory)
      : nodes_(memory), places_(memory), loose_(memory), items_(memory), table_(memory) {}

  /// After this, `more` inserts with ids up to `highest_id` cannot throw.
  void reserve(std::size_t more, std::uint32_t highest_id);
  /// The id must not be in the tree. If this throws, the tree is unchanged.
  void insert(std::uint32_t id, const Bounds& box);
  /// Inserts item_at(i) for each i below `count`, for which room must have been reserved.
  void insert_all(std::size_t count, FunctionRef<Item(std::size_t)> item_at, Team* team);
  /// The id must be in the tree.
  void erase(std::uint32_t id) noexcept;
  [[nodiscard]] bool empty() const { return root_ == none && loose_.empty(); }
  [[nodiscard]] std::size_t size() const { return bounded_count_ + loose_.size(); }

  /// Moves the waiting boxes into the tree, one by one, or by a rebuild if so many wait that it is quicker. This
  /// affects only speed, even if it throws, and costs nothing when no box waits.
  void tidy(Team* team = nullptr);
  /// Tidies a tree that will never change again, and frees what only changes need.
  void freeze();
  void clear() noexcept;
  /// Revises every box, and keeps the tree's shape. Returns the summed sizes of the leaves over the number of boxes,
  /// which grows as the tree's quality falls. It needs no memory.
  double refit(Revise revise, Team* team);

  /// Calls visit(id) for each box that overlaps. The order follows from the edits made, and is the same everywhere.
  template <class Visit>
  void for_each_overlap(const Bounds& box, const Visit& visit) const {
    std::ignore = any_overlap(box, [&](std::uint32_t id) {
      visit(id);
      return false;
    });
  }
  /// The same until test(id) returns true. Returns whether it did.
  template <class Test>
  [[nodiscard]] bool any_overlap(const Bounds& box, const Test& test) const {
    for (const Item& item : loose_) {
      if (overlap(item.box, box) && test(item.id)) return true;
    }
    return root_ != none && any_overlap_below(nodes_[root_], box, test);
  }

  /// Calls visit(item) for every box.
  void for_each(FunctionRef<void(const Item&)> visit) const;

  // For kernels that walk the tree themselves.
  [[nodiscard]] std::uint32_t root() const { return root_; }
  [[nodiscard]] const Node& node(std::uint32_t index) const { return nodes_[index]; }
  /// The boxes outside the tree: those that wait for `tidy`, and infinite ones, which would make their ancestors
  /// infinite too.
  [[nodiscard]] std::span<const Item> loose() const { return loose_; }

  static constexpr auto state() {
    using T = BoundsTree;
    return std::tuple(&T::nodes_, &T::places_, &T::loose_, &T::root_, &T::height_, &T::first_free_, &T::bounded_count_,
                      &T::has_waiting_);
  }

 private:
  static constexpr std::uint32_t loose_flag = 1U << 31;

  template <class Test>
  [[nodiscard]] bool any_overlap_below(const Node& node, const Bounds& box, const Test& test) const {
    for (std::uint32_t slot = 0; slot < node.size; ++slot) {
      if (!overlap(node.boxes.get(slot), box)) continue;
      const std::uint32_t child = node.children[slot];
      if (node.is_leaf ? test(child) : any_overlap_below(nodes_[child], box, test)) return true;
    }
    return false;
  }

  void erase_loose(std::uint32_t index) noexcept;
  void insert_waiting();
  void descend_and_add(const Item& item);
  void regroup(std::uint32_t index);
  std::uint32_t make_node(bool is_leaf);
  void free_node(std::uint32_t index) noexcept;
  void attach(std::uint32_t index, const Item& child);
  void add_child(std::uint32_t index, const Item& child);
  void refit_above(std::uint32_t index) noexcept;
  void pack(Team* team);
  /// Builds the subtrees of the cells that end at these places in `items_`, and returns their roots.
  std::span<Item> pack_cells(std::span<const std::size_t> ends, std::span<Item> roots, Team* team);

  Tracked<Node> nodes_;
  /// Each id's leaf, or `loose_flag` and its index in `loose_`.
  Tracked<std::uint32_t> places_;
  Buffer<Item> loose_;
  /// These two are scratch for `pack`.
  Buffer<Item> items_;
  Buffer<std::uint32_t> table_;
  std::uint32_t root_ = none;
  std::uint32_t height_ = 0;  ///< of the root over the leaves
  /// Free nodes are chained through `parent`.
  std::uint32_t first_free_ = none;
  std::size_t bounded_count_ = 0;
  bool has_waiting_ = false;
};

}  // namespace scree
