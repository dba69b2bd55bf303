#include "collision/narrowphase/part_pairs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/math/unwritten.hpp"
#include "collision/geometry/near_parts.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "collision/narrowphase/primitives/common.hpp"
#include "collision/narrowphase/recycling.hpp"
#include "collision/narrowphase/relative_motion.hpp"

namespace scree::SCREE_ISA {
namespace {

/// The larger body first. Its frame is the one in which the other moves.
BodyPair by_size(const Bodies& bodies, const BodyPair& pair) {
  return bodies.poses[pair.a].bounding_radius >= bodies.poses[pair.b].bounding_radius ? pair : BodyPair{pair.b, pair.a};
}

/// Whether one is a compound, and both are bounded, made of convex parts and have one image.
bool has_plain_parts(const Bodies& bodies, const BodyPair& pair) {
  const Traits a = bodies.traits[pair.a];
  const Traits b = bodies.traits[pair.b];
  return (a.has(Traits::Compound) || b.has(Traits::Compound)) && ((a.flags | b.flags) & Traits::Wide) == 0 &&
         std::min(a.kind, b.kind) > PartKind::Mesh;
}

/// Whether A is a compound so much larger than B that B can be near only a few of its parts.
bool dwarfs(const NarrowInputs& in, const BodyPair& pair) {
  return in.bodies.poses[pair.a].bounding_radius > 4 * in.bodies.poses[pair.b].bounding_radius &&
         in.shape_of(pair.a).part_tree != nullptr;
}

bool suits_lanes(const NarrowInputs& in, const BodyPair& unordered) {
  if (!has_plain_parts(in.bodies, unordered)) return false;
  const BodyPair pair = by_size(in.bodies, unordered);
  return in.shape_of(pair.b).part_count <= PartPairFinder::most_parts &&
         (in.shape_of(pair.a).part_count <= PartPairFinder::most_parts || dwarfs(in, pair));
}

/// Eight boxes, each to be looked up in a tree of its own.
class TreeProbes {
 public:
  TreeProbes(const WideVec3& low, const WideVec3& high) {
    for (const std::size_t axis : axes) {
      component(low, axis).store(boxes_.low[axis].data());
      component(high, axis).store(boxes_.high[axis].data());
    }
  }

  /// Calls visit(id) for the boxes of a tree that one lane's overlaps, until it returns true. Returns whether it did.
  template <class Visit>
  bool find(std::size_t lane, const BoundsTree& tree, const Visit& visit) const {
    std::array<std::uint32_t, std::size_t{BoxBlock::width} * BoundsTree::most_levels> stack;
    std::size_t size = 0;
    for (std::uint32_t next = tree.root();; next = stack[--size]) {
      const BoundsTree::Node& node = tree.node(next);
      for (std::uint32_t met = overlapping(lane, node.boxes); met != 0; met &= met - 1) {
        const std::uint32_t child = node.children[static_cast<std::size_t>(std::countr_zero(met))];
        if (!node.is_leaf) {
          stack[size++] = child;
        } else if (visit(child)) {
          return true;
        }
      }
      if (size == 0) return false;
    }
  }

 private:
  [[nodiscard]] std::uint32_t overlapping(std::size_t lane, const BoxBlock& others) const {
    const auto along_axis = [&](std::size_t axis) {
      return (Lanes::load(others.low[axis].data()) <= boxes_.high[axis][lane]) &
             (Lanes::load(others.high[axis].data()) >= boxes_.low[axis][lane]);
    };
    return bits(along_axis(0) & along_axis(1) & along_axis(2));
  }

  BoxBlock boxes_;
};

/// The boxes around the cores of eight parts, each with its longest axis as x.
struct PartBoxes {
  WideVec3 centre;
  WideBasis axes;
  WideVec3 half;
  WideVec3 displacement;  ///< of the centre
  Lanes reach;            ///< how far beyond its box the part counts as touching
};

/// Eight pairs of bodies, in the frame of the first of each.
class BodyPairLanes {
 public:
  /// `image` is that of the second body, for a pair with a wide one.
  BodyPairLanes(const NarrowInputs& in, const PerLane<BodyIndex>& a, const PerLane<BodyIndex>& b,
                const Image& image = {})
      : pose_(in.bodies, a, b, [&](std::size_t) { return image; }), motion_(in.bodies, a, b, pose_, in.step.dt) {
    const Lanes radius_a = gather_bounding_radius(in.bodies, a);
    const Lanes rounding = (length(pose_.offset) + motion_.bounding_radius) * 4e-6F;
    const Lanes size = in.step.tolerances.size(radius_a, motion_.bounding_radius);
    const Lanes widest_part = Lanes::generate(
        [&](std::size_t lane) { return std::min(in.shape_of(a[lane]).widest_part, in.shape_of(b[lane]).widest_part); });
    margin_ = in.step.tolerances.margin(radius_a, motion_.bounding_radius) -
              Tolerances::standing_margin(size - size_of_part(size, widest_part)) + motion_.hidden_approach + rounding;
  }

  [[nodiscard]] static PartBoxes boxes_of_a(const PerLane<const Part*>& parts) {
    const Quad size = read(parts, &Part::half_extents);
    const primitives::BoxAxis longest(xyz(size));
    return {xyz(read(parts, &Part::position)),
            longest.put_first(basis_of(xyzw(read(parts, &Part::orientation)))),
            longest.put_first(xyz(size)),
            {0.0F, 0.0F, 0.0F},
            size[3]};
  }

  [[nodiscard]] PartBoxes boxes_of_b(const PerLane<const Part*>& parts) const {
    const Quad size = read(parts, &Part::half_extents);
    const Quad place = read(parts, &Part::position);
    const WideVec3 arm = rotate(pose_.rotation, xyz(place));
    const primitives::BoxAxis longest(xyz(size));
    return {pose_.offset + arm, longest.put_first(basis_of(pose_.rotation * xyzw(read(parts, &Part::orientation)))),
            longest.put_first(xyz(size)), motion_.displacement + cross(motion_.turn, arm),
            size[3] + margin_ + min(length(motion_.turn), 1.0F) * (place[3] - size[3])};
  }

  /// Boxes around B's bounding sphere, all through the step.
  [[nodiscard]] TreeProbes probes_for_b() const {
    const Lanes reach = motion_.bounding_radius * (1.0F + min(length(motion_.turn), 2.0F)) + margin_;
    const WideVec3 half_way = motion_.displacement * Lanes(0.5F);
    const WideVec3 half = abs(half_way) + WideVec3{reach, reach, reach};
    return {pose_.offset + half_way - half, pose_.offset + half_way + half};
  }

  [[nodiscard]] RelativeSweep first_sweep() const {
    using geometry::widen;
    return {geometry::Frame::at(widen(lane_of(pose_.offset, 0)), lane_of(pose_.rotation, 0)),
            widen(lane_of(motion_.displacement, 0)), widen(lane_of(motion_.turn, 0)), margin_[0]};
  }

 private:
  template <class Field>
  static Quad read(const PerLane<const Part*>& parts, Field Part::*field) {
    return gather([&](std::size_t lane) { return &(parts[lane]->*field); });
  }

  RelativePose pose_;
  RelativeMotion motion_;
  Lanes margin_;
};

/// The lanes that no axis keeps apart through the step. It tries the six faces, and of the nine axes across two edges
/// the one that matters most, which is across the longest.
std::uint32_t boxes_may_touch(const PartBoxes& a, const PartBoxes& b) {
  const WideVec3 offset = unrotate(a.axes, b.centre - a.centre);
  const WideVec3 travel = unrotate(a.axes, b.displacement);
  const WideBasis axes{unrotate(a.axes, b.axes.x), unrotate(a.axes, b.axes.y), unrotate(a.axes, b.axes.z)};
  const WideBasis spreads{abs(axes.x), abs(axes.y), abs(axes.z)};
  const primitives::FaceGaps of_a(offset, travel, a.half + rotate(spreads, b.half));
  const primitives::FaceGaps of_b(unrotate(axes, offset), unrotate(axes, travel), b.half + unrotate(spreads, a.half));
  const Lanes reach = a.reach + b.reach;
  const Mask apart = max(primitives::largest(of_a.least()), primitives::largest(of_b.least())) > reach;

  // The axis is (0, -z, y) for B's longest edge (x, y, z). The padding makes it fail where the two are nearly parallel.
  const Lanes start = offset.z * axes.x.y - offset.y * axes.x.z;
  const Lanes change = times_sign(travel.z * axes.x.y - travel.y * axes.x.z, start);
  const Lanes width = a.half.y * spreads.x.z + a.half.z * spreads.x.y + b.half.y * spreads.z.x + b.half.z * spreads.y.x;
  const Lanes sine = sqrt(axes.x.y * axes.x.y + axes.x.z * axes.x.z);
  const Lanes padding = (a.half.x + b.half.x) * 4e-6F;
  return bits(!(apart | (abs(start) + min(change, 0.0F) - width > reach * sine + padding)));
}

/// For a pair with the larger body first.
SCREE_CALLED_KERNEL void find_through_trees(const NarrowInputs& in, const BodyPair& pair, const Image& image,
                                            Buffer<std::uint32_t>& found) {
  PerLane<BodyIndex> a;
  PerLane<BodyIndex> b;
  a.fill(pair.a);
  b.fill(pair.b);
  const BodyPairLanes bodies(in, a, b, image);
  const RelativeSweep sweep = bodies.first_sweep();
  const ShapeRecord& shape_a = in.shape_of(pair.a);
  const ShapeRecord& shape_b = in.shape_of(pair.b);
  for_each_near_part(
      shape_b, [&](const Bounds& box) { return may_meet(shape_a, sweep.of(box)); },
      [&](std::uint32_t of_b) {
        for_each_part_in(shape_a, sweep.of(shape_b.parts[of_b]),
                         [&](std::uint32_t of_a) { found.push_back(pack_parts(of_a, of_b)); });
      });
  if (shape_a.parts[0].kind == PartKind::Plane) return;

  std::size_t kept = 0;
  for (std::size_t first = 0; first < found.size(); first += lane_count) {
    const LaneRange run(first, found.size());
    PerLane<const Part*> of_a;
    PerLane<const Part*> of_b;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      of_a[lane] = &shape_a.parts[first_part(found[run[lane]])];
      of_b[lane] = &shape_b.parts[second_part(found[run[lane]])];
    }
    const std::uint32_t near = boxes_may_touch(BodyPairLanes::boxes_of_a(of_a), bodies.boxes_of_b(of_b));
    for_each_lane(near & first_lanes(run.size()), [&](std::size_t lane) { found[kept++] = found[first + lane]; });
  }
  found.resize(kept);
}

/// Eight pairs, each with the larger body first. Unused lanes repeat the last.
struct SizedPairs {
  PerLane<BodyIndex> a;
  PerLane<BodyIndex> b;
  std::uint32_t dwarfed = 0;  ///< the lanes in which A `dwarfs` B

  template <class Pair>
  SizedPairs(const NarrowInputs& in, const PerLane<Pair*>& pairs, std::size_t count) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const BodyPair pair = by_size(in.bodies, *pairs[std::min(lane, count - 1)]);
      a[lane] = pair.a;
      b[lane] = pair.b;
      if (lane < count && dwarfs(in, pair) && has_plain_parts(in.bodies, pair)) dwarfed |= 1U << lane;
    }
  }
};

/// Sets `a` to `none` in the pairs that are to be dropped, and returns whether there were any.
SCREE_CALLED_KERNEL bool mark_far_from_parts(const NarrowInputs& in, const PerLane<BodyPair*>& pairs,
                                             std::size_t count) {
  const SizedPairs sized(in, pairs, count);
  if (sized.dwarfed == 0) return false;
  const TreeProbes probes = BodyPairLanes(in, sized.a, sized.b).probes_for_b();
  bool any_marked = false;
  for_each_lane(sized.dwarfed, [&](std::size_t lane) {
    if (probes.find(lane, *in.shape_of(sized.a[lane]).part_tree, [](std::uint32_t) { return true; })) return;
    pairs[lane]->a = none;
    any_marked = true;
  });
  return any_marked;
}

/// A part of each of eight bodies, given by index_in(lane).
template <class IndexIn>
PerLane<const Part*> parts_of(const PerLane<const ShapeRecord*>& shapes, const IndexIn& index_in) {
  PerLane<const Part*> result;
  for (std::size_t lane = 0; lane < lane_count; ++lane) result[lane] = &shapes[lane]->parts[index_in(lane)];
  return result;
}

}  // namespace

void cull_by_parts(const NarrowInputs& in, Buffer<BodyPair>& pairs) {
  if (!in.bodies.ever_seen.has(Traits::Compound)) return;
  const Traits* const traits = in.bodies.traits.data();
  PerLane<BodyPair*> batch;
  std::size_t count = 0;
  bool any_marked = false;
  for (BodyPair& pair : pairs) {
    batch[count] = &pair;
    count += ((traits[pair.a].flags | traits[pair.b].flags) & Traits::Compound) != 0 ? 1 : 0;
    if (count == lane_count) any_marked |= mark_far_from_parts(in, batch, std::exchange(count, 0));
  }
  if (count != 0) any_marked |= mark_far_from_parts(in, batch, count);
  if (any_marked) pairs.erase_if([](const BodyPair& pair) { return pair.a == none; });
}

SCREE_CALLED_KERNEL void PartPairFinder::test_ahead(const NarrowInputs& in, std::span<const BodyPair> left) {
  constexpr std::size_t look_ahead = 32 * lane_count;
  next_ = count_ = 0;
  for (std::size_t i = 0; i < std::min(left.size(), look_ahead) && count_ < lane_count; ++i) {
    if (suits_lanes(in, left[i])) tested_[count_++] = &left[i];
  }
  const SizedPairs sized(in, tested_, count_);
  const BodyPairLanes bodies(in, sized.a, sized.b);
  const TreeProbes probes = bodies.probes_for_b();
  PerLane<const ShapeRecord*> shapes_a;
  PerLane<const ShapeRecord*> shapes_b;
  std::uint32_t most_of_a = 0;
  std::uint32_t most_of_b = 0;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    shapes_a[lane] = &in.shape_of(sized.a[lane]);
    shapes_b[lane] = &in.shape_of(sized.b[lane]);
    FewParts& few = of_larger_[lane] = {};
    if (((sized.dwarfed >> lane) & 1U) != 0) {
      probes.find(lane, *shapes_a[lane]->part_tree, [&](std::uint32_t part) {
        few.add(part);
        return !few.is_complete();
      });
    } else if (lane < count_) {
      for (std::uint32_t part = 0; part < shapes_a[lane]->part_count; ++part) few.add(part);
    }
    most_of_a = std::max(most_of_a, few.is_complete() ? few.count : 0);
    most_of_b = std::max(most_of_b, shapes_b[lane]->part_count);
  }
  Unwritten<PartBoxes, most_parts> boxes_b;
  for (std::uint32_t j = 0; j < most_of_b; ++j) {
    boxes_b[j] = bodies.boxes_of_b(
        parts_of(shapes_b, [&](std::size_t lane) { return std::min(j, shapes_b[lane]->part_count - 1); }));
  }
  results_.fill(0);
  for (std::uint32_t i = 0; i < most_of_a; ++i) {
    const PartBoxes box_a =
        BodyPairLanes::boxes_of_a(parts_of(shapes_a, [&](std::size_t lane) { return of_larger_[lane].parts[i]; }));
    for (std::uint32_t j = 0; j < most_of_b; ++j)
      results_[i] |= std::uint64_t{boxes_may_touch(box_a, boxes_b[j])} << (j * lane_count);
  }
}

SCREE_KERNEL void PartPairFinder::find(const NarrowInputs& in, std::span<const BodyPair> left, const Image& image,
                                       Buffer<std::uint32_t>& found) {
  found.clear();
  const BodyPair pair = by_size(in.bodies, left[0]);
  const bool in_order = pair.a == left[0].a;
  while (next_ < count_ && tested_[next_] < left.data()) ++next_;
  if (next_ == count_ && suits_lanes(in, left[0])) test_ahead(in, left);
  if (next_ == count_ || tested_[next_] != left.data() || !of_larger_[next_].is_complete()) {
    find_through_trees(in, pair, in_order ? image : image.opposite(), found);
  } else {
    const FewParts& of_a = of_larger_[next_];
    const std::uint64_t of_lane = 0x0101010101010101U >> (lane_count * (most_parts - in.shape_of(pair.b).part_count));
    for (std::uint32_t i = 0; i < of_a.count; ++i) {
      for (std::uint64_t near = results_[i] >> next_ & of_lane; near != 0; near &= near - 1)
        found.push_back(pack_parts(of_a.parts[i], static_cast<std::uint32_t>(std::countr_zero(near)) / lane_count));
    }
  }
  if (in_order) return;
  for (std::uint32_t& parts : found) parts = pack_parts(second_part(parts), first_part(parts));
}

}  // namespace scree::SCREE_ISA
