// Walks a tree nearest first for many beams at once. One beam's walk waits for each node's result and mispredicts most
// of its branches. Here all take one step in turn, with no branch, so the processor overlaps their work.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "collision/broadphase/tree_walk.hpp"
#include "simd/gather.hpp"

namespace scree::SCREE_ISA {

class WavefrontWalk {
 public:
  static constexpr std::size_t most_beams = 128;
  static constexpr std::size_t most_levels = 8;

  /// A beam has come to the box with this id.
  struct Meeting {
    std::uint32_t beam;
    std::uint32_t id;
  };

  [[nodiscard]] static bool can_walk(const BoundsTree& tree) { return levels_of(tree) <= most_levels; }

  /// Beams are numbered from 0 as they are added. `limit` is as for `walk_in_order`.
  void add(const Beam& beam, double limit) {
    Walker& walker = walkers_[count_++];
    walker.beam = beam;
    walker.bound = float_bound(limit);
    walker.size = 0;
  }

  /// From now on, the beam meets no box that is beyond `limit`.
  void shorten(std::size_t beam, double limit) {
    Walker& walker = walkers_[beam];
    walker.bound = float_bound(limit);
    std::uint64_t near = 0;
    for (std::uint32_t first = 0; first < walker.size; first += width) {
      near |= std::uint64_t{bits(without_tags(Lanes::load(&walker.stack[first])) <= walker.bound)} << first;
    }
    near &= (std::uint64_t{1} << walker.size) - 1;
    for (walker.size = 0; near != 0; near &= near - 1)
      walker.stack[walker.size++] = walker.stack[std::countr_zero(near)];
  }

  /// Calls visit(meetings), with at most one for each beam, until all have met each box that they reach. The visitor
  /// may shorten beams. Loose boxes are left out.
  template <class Visit>
  void walk(const BoundsTree& tree, const Visit& visit) {
    if (tree.root() == BoundsTree::none) return;
    const std::uint32_t levels = levels_of(tree);
    std::array<Meeting, most_beams> at_nodes;  // with the index of a node as the id
    std::array<Meeting, most_beams> at_boxes;
    std::array<Meeting, most_beams> walking;
    for (std::uint32_t beam = 0; beam < count_; ++beam) {
      at_nodes[beam] = {beam, tree.root()};
      walkers_[beam].level = 0;
    }
    for (std::size_t nodes = count_, boxes = 0; nodes + boxes > 0;) {
      push_children(tree, {at_nodes.data(), nodes});
      if (boxes > 0) visit(std::span<const Meeting>(at_boxes.data(), boxes));
      std::size_t count = 0;
      for (const std::span<const Meeting> list : {std::span(at_nodes).first(nodes), std::span(at_boxes).first(boxes)}) {
        for (const Meeting& meeting : list) {
          walking[count] = meeting;
          count += walkers_[meeting.beam].size != 0 ? 1 : 0;
        }
      }
      // Each beam is written to both lists, and counted in the right one.
      nodes = 0;
      for (std::size_t i = 0; i < count; ++i) {
        Walker& walker = walkers_[walking[i].beam];
        const Meeting next{walking[i].beam, pop(tree, walker)};
        at_nodes[nodes] = next;
        at_boxes[i - nodes] = next;
        nodes += walker.level < levels ? 1 : 0;
      }
      boxes = count - nodes;
    }
  }

 private:
  static constexpr std::size_t width = BoxBlock::width;
  static constexpr std::uint32_t tag_bits = 63;
  static_assert(most_levels * width == tag_bits + 1);

  /// A key is the distance to a box, with the lowest bits replaced by the level of its node and its slot there.
  struct alignas(cache_line) Walker {
    Beam beam;
    float bound;
    std::uint32_t size;
    std::uint32_t level;                           ///< of the node that it is at
    std::array<std::uint32_t, most_levels> path;   ///< the nodes down to there
    std::array<float, most_levels * width> stack;  ///< of keys, with the nearest of the deepest node on top
  };

  /// All leaves are equally deep.
  static std::uint32_t levels_of(const BoundsTree& tree) {
    std::uint32_t levels = 0;
    for (std::uint32_t index = tree.root(); index != BoundsTree::none; ++levels) {
      index = tree.node(index).is_leaf ? BoundsTree::none : tree.node(index).children[0];
    }
    return levels;
  }

  static Lanes without_tags(const Lanes& keys) {
    const Lanes low_bits = std::bit_cast<float>(tag_bits);
    return from_registers<Lanes>(
        [&](std::size_t i) { return (keys.registers[i] | low_bits.registers[i]) ^ low_bits.registers[i]; });
  }

  static Lanes keys_of(const Lanes& distances, std::uint32_t level) {
    static constexpr auto tags = [] {
      std::array<float, most_levels * width> all{};
      for (std::uint32_t i = 0; i < all.size(); ++i) all[i] = std::bit_cast<float>(i);
      return all;
    }();
    const Lanes tag = Lanes::load(&tags[level * width]);
    const Lanes rounded = without_tags(distances);
    return from_registers<Lanes>([&](std::size_t i) { return rounded.registers[i] | tag.registers[i]; });
  }

  /// Sorts eight values in each lane, largest first, by Batcher's odd-even merge.
  SCREE_INLINE static void sort_down(Quad& first, Quad& second) {
    const auto order = [](Lanes& a, Lanes& b) { b = min(std::exchange(a, max(a, b)), b); };
    for (Quad* quad : {&first, &second}) {
      auto& [a, b, c, d] = *quad;
      order(a, b);
      order(c, d);
      order(a, c);
      order(b, d);
      order(b, c);
    }
    order(first[0], second[0]);
    order(first[1], second[1]);
    order(first[2], second[2]);
    order(first[3], second[3]);
    order(first[2], second[0]);
    order(first[3], second[1]);
    order(first[1], first[2]);
    order(first[3], second[0]);
    order(second[1], second[2]);
  }

  /// Puts the boxes that each beam reaches in its node on its stack. Those that it misses sort last, beyond the top.
  SCREE_CALLED_KERNEL void push_children(const BoundsTree& tree, std::span<const Meeting> at_nodes) {
    const std::size_t count = at_nodes.size();
    std::array<PerLane<float>, most_beams> keys;
    std::array<float*, most_beams> tops;
    for (std::size_t i = 0; i < count; ++i) {
      Walker& walker = walkers_[at_nodes[i].beam];
      walker.path[walker.level] = at_nodes[i].id;
      const Lanes distances = walker.beam.distances(tree.node(at_nodes[i].id).boxes);
      prefetch(&tree.node(at_nodes[i].id).children);
      const Mask reached = distances <= walker.bound;
      select(reached, keys_of(distances, walker.level), -1.0F).store(keys[i].data());
      tops[i] = &walker.stack[walker.size];
      walker.size += static_cast<std::uint32_t>(std::popcount(bits(reached)));
    }
    for (std::size_t i = count; i % lane_count != 0; ++i) {
      keys[i] = {};
      tops[i] = keys[i].data();
    }
    for (std::size_t i = 0; i < count; i += lane_count) {
      Quad first = gather([&](std::size_t lane) { return keys[i + lane].data(); });
      Quad second = gather([&](std::size_t lane) { return keys[i + lane].data() + 4; });
      sort_down(first, second);
      scatter_pair([&](std::size_t lane) { return tops[i + lane]; }, first, second);
    }
  }

  /// Takes the top of the stack, and returns the node or the id that it stands for.
  static std::uint32_t pop(const BoundsTree& tree, Walker& walker) {
    const std::uint32_t tag = std::bit_cast<std::uint32_t>(walker.stack[--walker.size]) & tag_bits;
    walker.level = tag / width + 1;
    return tree.node(walker.path[tag / width]).children[tag % width];
  }

  std::array<Walker, most_beams> walkers_;
  std::uint32_t count_ = 0;
};

}  // namespace scree::SCREE_ISA
