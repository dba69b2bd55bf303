#include "collision/narrowphase/image_pairs.hpp"

#include <algorithm>
#include <optional>

#include "collision/broadphase/pair_tree_search.hpp"
#include "collision/narrowphase/culling.hpp"
#include "model/bodies/colliders.hpp"

namespace scree::SCREE_ISA {
namespace {

/// A body's swept box. Small bodies collide only as the images that are nearest when the step begins, so the box is cut
/// off at half a side from there. That bounds the work, however fast they all travel.
CentredBox reach_for_images(const Bodies& bodies, BodyIndex index, const Bounds& box) {
  if (!has_finite_size(box)) return {};
  Position low = vector_cast<double>(box.low);
  Position high = vector_cast<double>(box.high);
  if (bodies.traits[index].has(Traits::Wide)) return CentredBox::between(low, high);
  for (const std::size_t axis : axes) {
    const double start = component(bodies.poses[index].origin, axis);
    const double most = component(bodies.space.half_sides(), axis);
    component(low, axis) = std::max(component(low, axis), start - most);
    component(high, axis) = std::min(component(high, axis), start + most);
  }
  return CentredBox::between(low, high);
}

/// The region that no other image of `contents` reaches.
CentredBox clear_of_images(const PeriodicSpace& space, const CentredBox& contents, const Position& travel) {
  return {contents.centre, vector_cast<double>(space.half_sides()) * 1.999999 - contents.half - travel};
}

bool stays_within(const Bounds& box, const CentredBox& region) {
  const Position low = vector_cast<double>(box.low) - region.centre;
  const Position high = vector_cast<double>(box.high) - region.centre;
  const Position& half = region.half;
  return low.x > -half.x && low.y > -half.y && low.z > -half.z && high.x < half.x && high.y < half.y && high.z < half.z;
}

/// Lists the pairs that pass the cull by spheres, which it applies to eight at a time.
class ImagePairList {
 public:
  ImagePairList(const NarrowInputs& in, Buffer<BodyPair>& found) : in_(in), found_(found) { found.clear(); }

  void offer(BodyIndex a, BodyIndex b, const Image& of_b) {
    a_[count_] = a;
    b_[count_] = b;
    set_lane(offset_, count_, vector_cast<float>(of_b.place(in_.bodies.poses[b].origin - in_.bodies.poses[a].origin)));
    set_lane(velocity_, count_, of_b.velocity);
    if (++count_ == lane_count) flush();
  }

  void flush() {
    const std::uint32_t near = count_ != 0 ? images_that_meet(in_, a_, b_, offset_, velocity_) : 0;
    for_each_lane(near & first_lanes(count_), [&](std::size_t lane) { found_.push_back({a_[lane], b_[lane]}); });
    count_ = 0;
  }

 private:
  const NarrowInputs& in_;
  Buffer<BodyPair>& found_;
  PerLane<BodyIndex> a_{};
  PerLane<BodyIndex> b_{};
  WideVec3 offset_{0.0F, 0.0F, 0.0F};
  WideVec3 velocity_{0.0F, 0.0F, 0.0F};
  std::size_t count_ = 0;
};

template <class Key>
void merge_image_pairs(Buffer<BodyPair>& found, Buffer<BodyPair>& pairs, const Key& key) {
  if (found.empty()) return;
  std::ranges::sort(found, {}, key);
  std::size_t kept = pairs.size();
  pairs.resize(kept + found.size());
  for (std::size_t left = found.size(); left > 0;) {
    const bool takes_kept = kept > 0 && key(found[left - 1]) < key(pairs[kept - 1]);
    const BodyPair last = takes_kept ? pairs[--kept] : found[--left];
    pairs[kept + left] = last;
  }
  pairs.resize(static_cast<std::size_t>(std::unique(pairs.begin(), pairs.end()) - pairs.begin()));
}

}  // namespace

void list_awake_images(const Bodies& bodies, const StepParameters& step, std::span<const Bounds> boxes,
                       AwakeImages& images, Team& team) {
  const PeriodicSpace& space = bodies.space;
  std::optional<Bounds> all;
  for (const Bounds& box : boxes) {
    if (has_finite_size(box)) all = joined(all.value_or(box), box);
  }
  const Position travel = space.travel_of_images(step.dt);
  const CentredBox contents = all ? centred_box_of(*all) : CentredBox{};
  images.inner = clear_of_images(space, contents, travel);
  images.entries.clear();
  images.tree.clear();
  // Where the boxes reach too far to be measured as they are, the bodies' own places are the middle of the search.
  CentredBox searched = contents;
  if (!boxes.empty() && space.clipped(contents.half / 3.0) != contents.half / 3.0) {
    Position sum;
    for (BodyIndex index = 0; index < boxes.size(); ++index) sum += bodies.poses[index].origin;
    const Position middle = sum / static_cast<double>(boxes.size());
    searched = {middle, contents.half + abs(contents.centre - middle)};
  }
  for (BodyIndex index = 0; index < boxes.size(); ++index) {
    if (stays_within(boxes[index], images.inner)) continue;
    const CentredBox reach = reach_for_images(bodies, index, boxes[index]);
    if (reach.half.x < 0) continue;
    const Collider own = moving_collider(bodies, step, index);
    space.for_each_image(searched, {reach.centre, reach.half + space.clipped(travel)}, [&](const Image& image) {
      if (!image.is_shifted) return;
      const Position moved = vector_cast<double>(image.velocity) * double{step.dt};
      const Position slid = space.clipped(abs(moved));
      Collider collider = own;
      collider.start = vector_cast<float>(vector_cast<double>(own.start) + image.shift);
      collider.end = vector_cast<float>(vector_cast<double>(own.end) + image.shift + moved);
      collider.radius += length(rounding_allowance(abs(collider.start) + abs(collider.end)));
      images.tree.add(static_cast<std::uint32_t>(images.entries.size()),
                      bounds_around({reach.centre + image.shift, reach.half + slid}), collider);
      images.entries.push_back({image, index});
    });
  }
  images.tree.build(team);
}

void add_awake_image_pairs(const NarrowInputs& in, std::span<const Bounds> boxes, std::uint32_t tile,
                           Buffer<BodyPair>& found, Buffer<BodyPair>& pairs) {
  const AwakeImages& images = *in.images;
  const Tiling tiles = in.bodies.tiles();
  ImagePairList list(in, found);
  for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile); ++index) {
    if (stays_within(boxes[index], images.inner) || !has_finite_size(boxes[index])) continue;
    const auto consider = [&](std::uint32_t place) {
      const auto& [image, other] = images.entries[place];
      if (other > index) list.offer(index, other, image);
    };
    PairTree::for_each_entry(index, boxes[index], moving_collider(in.bodies, in.step, index),
                             [&](const PairTree::Entry& entry) { search_pair_tree(images.tree, entry, 0, consider); });
  }
  list.flush();
  merge_image_pairs(found, pairs, [](const BodyPair& pair) { return pair; });
}

void add_resting_image_pairs(const NarrowInputs& in, std::span<const Bounds> boxes, const BoundsTree& tree,
                             std::uint32_t tile, Buffer<BodyPair>& found, Buffer<BodyPair>& pairs) {
  const Bodies& bodies = in.bodies;
  const PeriodicSpace& space = bodies.space;
  const CentredBox contents = centred_box_of(tree);
  if (contents.half.x < 0) return;
  const Position travel = space.clipped(space.travel_of_images(in.step.dt));
  const CentredBox inner = clear_of_images(space, contents, travel);
  const Tiling tiles = bodies.tiles();
  ImagePairList list(in, found);
  for (BodyIndex index = tiles.begin(tile); index < tiles.end(tile); ++index) {
    if (stays_within(boxes[index], inner)) continue;
    const CentredBox reach = reach_for_images(bodies, index, boxes[index]);
    if (reach.half.x < 0) continue;
    space.for_each_image({reach.centre, reach.half + travel}, contents, [&](const Image& image) {
      if (!image.is_shifted) return;
      const Position slid = space.clipped(abs(vector_cast<double>(image.velocity)) * double{in.step.dt});
      tree.for_each_overlap(bounds_around({reach.centre - image.shift, reach.half + slid}), [&](Slot slot) {
        const BodyIndex other = bodies.slots[slot].index;
        if (has_images(bodies, other)) list.offer(index, other, image);
      });
    });
  }
  list.flush();
  merge_image_pairs(found, pairs, [&](const BodyPair& pair) { return BodyPair{pair.a, bodies.poses[pair.b].slot}; });
}

}  // namespace scree::SCREE_ISA
