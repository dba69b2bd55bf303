#include "collision/narrowphase/mesh_pairs.hpp"

#include <algorithm>
#include <new>

#include "collision/geometry/near_parts.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "collision/narrowphase/recycling.hpp"

namespace scree {
namespace {

/// Whether any of B's parts within a box of its shape may.
SCREE_CALLED_KERNEL bool may_reach_mesh(const MeshPair& pair, const ShapeRecord& shape, const Bounds& box) {
  const float size = size_of_part(pair.size, shape.widest_part);
  const baseline::RelativeSweep sweep{geometry::Frame::at(pair.motion.offset, pair.motion.rotation),
                                      geometry::widen(pair.motion.displacement), geometry::widen(pair.motion.turn),
                                      pair.falling + Tolerances::standing_margin(size)};
  return baseline::may_meet(*pair.shape_of_a, sweep.of(box));
}

template <class List>
std::uint32_t size_of(const List& list) {
  return static_cast<std::uint32_t>(list.size());
}

}  // namespace

void MeshPairs::start(const NarrowInputs& in, const BoundsTree* statics, MeshCollider* collide) {
  in_ = &in;
  collide_ = collide;
  moving_.start(statics);
  results_.clear();
  convex_.clear();
  pairs_.clear();
  blanks_.clear();
  parts_.clear();
}

SCREE_KERNEL void MeshPairs::add(const Contact& blank, const Image& image, const EarlierContacts& earlier,
                                 Buffer<Contact>& pending) {
  const MeshPair& pair = *new (pairs_.extend(1).data()) MeshPair(*in_, blank, image);
  const ShapeRecord& ground = *pair.shape_of_a;
  const ShapeRecord& shape = in_->shape_of(blank.b);
  // A group of parts that is clear of the mesh keeps no gaps. In a small compound, those save more than its test.
  constexpr std::uint32_t few_parts = 64;
  const auto is_near = [&](const Bounds& box) {
    return shape.part_count <= few_parts || may_reach_mesh(pair, shape, box);
  };
  baseline::for_each_near_part(shape, is_near, [&](std::uint32_t part) {
    if (BodyParts{in_->bodies, in_->shapes}.collide({blank.a}, {blank.b, part}))
      add_part(ground.parts[0], shape.parts[part], part, earlier.between(part));
  });
  hold_place(blank, pending);
}

void MeshPairs::add_parts(const Contact& blank, const Image& image, std::uint32_t of_a, std::uint32_t of_b,
                          const EarlierContacts& earlier, Buffer<Contact>& pending) {
  const ShapeRecord& a = in_->shape_of(blank.a);
  const ShapeRecord& b = in_->shape_of(blank.b);
  const bool ascending = in_->bodies.poses[blank.a].slot < in_->bodies.poses[blank.b].slot;
  const std::uint32_t key = a.is_mesh() || b.is_mesh() ? of_a + of_b
                            : ascending                ? pack_parts(of_a, of_b)
                                                       : pack_parts(of_b, of_a);
  new (pairs_.extend(1).data()) MeshPair(*in_, blank, image);
  add_part(a.parts[of_a], b.parts[of_b], key, earlier.between(key));
  hold_place(blank, pending);
}

SCREE_KERNEL std::span<const std::uint32_t> MeshPairs::finish(Buffer<Contact>& pending, Buffer<Image>& images) {
  collide_convex_parts();
  // Both keep the same room, so that it does not matter which is which in a later step.
  pending.reserve(pending.size() + results_.size());
  old_pending_.reserve_like(pending);
  pending.reserve_like(old_pending_);
  pending.swap(old_pending_);
  pending.clear();
  places_.resize(old_pending_.size() + 1);
  std::size_t next = 0;
  const auto copy_up_to = [&](std::size_t end) {
    for (; next < end; ++next) {
      places_[next] = size_of(pending);
      pending.extend(1)[0] = old_pending_[next];
    }
    places_[next++] = size_of(pending);
  };
  std::size_t part = 0;
  for (const Blank& blank : blanks_) {
    copy_up_to(blank.pending_contact);
    for (; part < blank.end_part; ++part) results_.list(parts_[part], pending);
  }
  copy_up_to(old_pending_.size());
  if (in_->bodies.space.is_on()) move_images(images);
  return places_;
}

void MeshPairs::add_part(const Part& a, const Part& b, std::uint32_t key, std::span<const EarlierContact> earlier) {
  if (b.kind == PartKind::Mesh) return add_moving_mesh(a, b, key, earlier);
  const std::uint32_t first = size_of(convex_.earlier);
  convex_.parts.extend(1)[0] = {&a, &b, size_of(pairs_) - 1, key, size_of(parts_), first, first + size_of(earlier)};
  for (const EarlierContact& old : earlier) convex_.earlier.extend(1)[0] = old;
  parts_.push_back({});
  // Enough to fill the lanes, and few enough that their earlier contacts are still in cache.
  constexpr std::size_t most_waiting = 256;
  if (convex_.parts.size() == most_waiting) collide_convex_parts();
}

SCREE_NOINLINE void MeshPairs::add_moving_mesh(const Part& a, const Part& b, std::uint32_t key,
                                               std::span<const EarlierContact> earlier) {
  const MeshPair& pair = pairs_.back();
  parts_.push_back(results_.added_by([&] {
    MovingMeshPairs::can_recycle(pair, b, earlier) ? results_.recycle(pair.blank, earlier)
                                                   : moving_.collide(*in_, pair, a, b, key, earlier, results_);
  }));
}

void MeshPairs::hold_place(const Contact& blank, Buffer<Contact>& pending) {
  blanks_.push_back({size_of(pending), size_of(parts_)});
  pending.extend(1)[0] = blank;
}

void MeshPairs::collide_convex_parts() {
  if (!convex_.parts.empty()) collide_(*in_, pairs_, convex_, results_, parts_);
  convex_.clear();
}

// The list of images ends at the last contact that needs one.
void MeshPairs::move_images(Buffer<Image>& images) {
  old_images_.clear();
  old_images_.append(std::span(images).first(std::min(images.size(), old_pending_.size())));
  images.resize(places_[old_images_.size()]);
  for (std::size_t i = 0; i < old_images_.size(); ++i)
    std::fill(images.begin() + places_[i], images.begin() + places_[i + 1], old_images_[i]);
}

}  // namespace scree
