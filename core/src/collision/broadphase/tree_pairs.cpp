#include "collision/broadphase/tree_pairs.hpp"

#include <algorithm>
#include <bit>

#include "collision/broadphase/box_lanes.hpp"

namespace scree::SCREE_ISA {
namespace {

// Bodies that are neighbours in the array are mostly neighbours in space, and share one walk of the tree.
constexpr std::uint32_t group_size = 16;

// visit(id, box) returns false to stop the walk, and these functions then return false.
template <class Visit>
bool walk_below(const BoundsTree& tree, std::uint32_t index, const Bounds& box, const Visit& visit) {
  const BoundsTree::Node& node = tree.node(index);
  for (std::uint32_t slots = overlapping_slots(node.boxes, box); slots != 0; slots &= slots - 1) {
    const auto slot = static_cast<std::size_t>(std::countr_zero(slots));
    const std::uint32_t child = node.children[slot];
    if (!(node.is_leaf ? visit(child, node.boxes.get(slot)) : walk_below(tree, child, box, visit))) return false;
  }
  return true;
}

template <class Visit>
bool walk(const BoundsTree& tree, LooseBoxes loose, const Bounds& box, const Visit& visit) {
  for (const BoundsTree::Item& item : loose) {
    if (overlap(item.box, box) && !visit(item.id, item.box)) return false;
  }
  return tree.root() == BoundsTree::none || walk_below(tree, tree.root(), box, visit);
}

void append_pairs_below(const BoundsTree& tree, std::uint32_t index, const Bounds& box, const Beam& beam,
                        std::uint32_t body, Buffer<BodyPair>& out) {
  const BoundsTree::Node& node = tree.node(index);
  for_each_lane(overlapping_slots(node.boxes, box) & bits(beam.distances(node.boxes) <= 1.0F), [&](std::size_t slot) {
    node.is_leaf ? out.push_back({body, node.children[slot]})
                 : append_pairs_below(tree, node.children[slot], box, beam, body, out);
  });
}

void append_pairs_in_beam(const BoundsTree& tree, LooseBoxes loose, const Bounds& box, const Beam& beam,
                          std::uint32_t body, Buffer<BodyPair>& out) {
  for (const BoundsTree::Item& item : loose) {
    if (overlap(item.box, box)) out.push_back({body, item.id});
  }
  if (tree.root() != BoundsTree::none) append_pairs_below(tree, tree.root(), box, beam, body, out);
}

// The tree's boxes that overlap the box around a group of bodies.
class Shortlist {
 public:
  /// Returns false if there are too many.
  bool fill(const BoundsTree& tree, LooseBoxes loose, const Bounds& around) {
    size_ = 0;
    return walk(tree, loose, around, [&](std::uint32_t id, const Bounds& box) {
      if (size_ == capacity) return false;
      blocks_[size_ / lane_count].set(size_ % lane_count, box);
      ids_[size_++] = id;
      return true;
    });
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }

  template <class Visit>
  void for_each_overlap(const Bounds& box, const Visit& visit) const {
    std::uint64_t mask = 0;
    for (std::size_t first = 0; first < size_; first += lane_count) {
      mask |= std::uint64_t{overlapping_slots(blocks_[first / lane_count], box)} << first;
    }
    for (mask &= ~std::uint64_t{0} >> (capacity - size_); mask != 0; mask &= mask - 1) {
      visit(ids_[static_cast<std::size_t>(std::countr_zero(mask))]);
    }
  }

 private:
  static constexpr std::size_t capacity = 64;

  std::array<BoxBlock, capacity / lane_count> blocks_{};
  std::array<std::uint32_t, capacity> ids_{};
  std::size_t size_ = 0;
};

}  // namespace

void append_tree_pairs(const BoundsTree& tree, LooseBoxes loose, std::span<const Bounds> boxes, BeamOf beam_of,
                       std::uint32_t begin, std::uint32_t end, Buffer<BodyPair>& out) {
  if (tree.empty()) return;
  Shortlist shortlist;
  for (std::uint32_t first = begin; first < end; first += group_size) {
    const std::uint32_t count = std::min(group_size, end - first);
    const bool listed = shortlist.fill(tree, loose,
                                       box_around(
                                           count, [&](std::size_t i) -> auto& { return boxes[first + i]; }));
    if (shortlist.empty()) continue;

    for (std::uint32_t body = first; body < first + count; ++body) {
      const std::size_t start = out.size();
      if (listed) {
        shortlist.for_each_overlap(boxes[body], [&](std::uint32_t id) { out.push_back({body, id}); });
      } else if (const std::optional<Beam> beam = beam_of(body)) {
        append_pairs_in_beam(tree, loose, boxes[body], *beam, body, out);
      } else {
        walk(tree, loose, boxes[body], [&](std::uint32_t id, const Bounds&) {
          out.push_back({body, id});
          return true;
        });
      }
      if (out.size() > start + 1) std::sort(out.begin() + start, out.end());
    }
  }
}

}  // namespace scree::SCREE_ISA
