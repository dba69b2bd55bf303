#include "collision/narrowphase/part_pairs.hpp"

#include <algorithm>
#include <array>
#include <bit>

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

bool is_small_compound_pair(const NarrowInputs& in, const BodyPair& pair) {
  const Traits a = in.bodies.traits[pair.a];
  const Traits b = in.bodies.traits[pair.b];
  return (a.has(Traits::Compound) || b.has(Traits::Compound)) && ((a.flags | b.flags) & Traits::Wide) == 0 &&
         std::min(a.kind, b.kind) > PartKind::Mesh &&
         std::max(in.shape_of(pair.a).part_count, in.shape_of(pair.b).part_count) <= PartPairFinder::most_parts;
}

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

/// The shapes of eight bodies.
struct ShapeLanes {
  PerLane<const ShapeRecord*> shapes;
  std::uint32_t most_parts = 0;

  ShapeLanes(const NarrowInputs& in, const PerLane<BodyIndex>& bodies) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      shapes[lane] = &in.shape_of(bodies[lane]);
      most_parts = std::max(most_parts, shapes[lane]->part_count);
    }
  }

  /// A shape with too few parts gives its last.
  [[nodiscard]] PerLane<const Part*> parts(std::uint32_t index) const {
    PerLane<const Part*> result;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      result[lane] = &shapes[lane]->parts[std::min(index, shapes[lane]->part_count - 1)];
    return result;
  }
};

}  // namespace

SCREE_CALLED_KERNEL void PartPairFinder::test_ahead(const NarrowInputs& in, std::span<const BodyPair> left) {
  constexpr std::size_t look_ahead = 32 * lane_count;
  next_ = count_ = 0;
  for (std::size_t i = 0; i < std::min(left.size(), look_ahead) && count_ < lane_count; ++i) {
    if (is_small_compound_pair(in, left[i])) tested_[count_++] = &left[i];
  }
  PerLane<BodyIndex> a;
  PerLane<BodyIndex> b;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const BodyPair pair = by_size(in.bodies, *tested_[std::min(lane, count_ - 1)]);
    a[lane] = pair.a;
    b[lane] = pair.b;
  }
  const BodyPairLanes bodies(in, a, b);
  const ShapeLanes shapes_a(in, a);
  const ShapeLanes shapes_b(in, b);
  Unwritten<PartBoxes, most_parts> boxes_b;
  for (std::uint32_t j = 0; j < shapes_b.most_parts; ++j) boxes_b[j] = bodies.boxes_of_b(shapes_b.parts(j));
  results_.fill(0);
  for (std::uint32_t i = 0; i < shapes_a.most_parts; ++i) {
    const PartBoxes box_a = BodyPairLanes::boxes_of_a(shapes_a.parts(i));
    for (std::uint32_t j = 0; j < shapes_b.most_parts; ++j)
      results_[i] |= std::uint64_t{boxes_may_touch(box_a, boxes_b[j])} << (j * lane_count);
  }
}

SCREE_KERNEL void PartPairFinder::find(const NarrowInputs& in, std::span<const BodyPair> left, const Image& image,
                                       Buffer<std::uint32_t>& found) {
  found.clear();
  const BodyPair pair = by_size(in.bodies, left[0]);
  const bool in_order = pair.a == left[0].a;
  while (next_ < count_ && tested_[next_] < left.data()) ++next_;
  if (next_ == count_ && is_small_compound_pair(in, pair)) test_ahead(in, left);
  if (next_ == count_ || tested_[next_] != left.data()) {
    find_through_trees(in, pair, in_order ? image : image.opposite(), found);
  } else {
    const std::uint64_t of_lane = 0x0101010101010101U >> (lane_count * (most_parts - in.shape_of(pair.b).part_count));
    for (std::uint32_t of_a = 0; of_a < in.shape_of(pair.a).part_count; ++of_a) {
      for (std::uint64_t near = results_[of_a] >> next_ & of_lane; near != 0; near &= near - 1)
        found.push_back(pack_parts(of_a, static_cast<std::uint32_t>(std::countr_zero(near)) / lane_count));
    }
  }
  if (in_order) return;
  for (std::uint32_t& parts : found) parts = pack_parts(second_part(parts), first_part(parts));
}

}  // namespace scree::SCREE_ISA
