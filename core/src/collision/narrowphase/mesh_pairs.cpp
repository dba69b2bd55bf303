#include "collision/narrowphase/mesh_pairs.hpp"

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

}  // namespace

void MeshPairs::start(const NarrowInputs& in, const BoundsTree* statics, MeshCollider* collide) {
  in_ = &in;
  collide_ = collide;
  moving_.start(statics);
  results_.clear();
  convex_.clear();
  unlisted_ = 0;
}

SCREE_KERNEL MeshPairs::Ticket MeshPairs::add(const Contact& blank, const Image& image,
                                              const EarlierContacts& earlier) {
  const Ticket ticket = add_pair(blank, image);
  const MeshPair& pair = pairs_[ticket];
  const ShapeRecord& ground = *pair.shape_of_a;
  const ShapeRecord& shape = in_->shape_of(blank.b);
  // A group of parts that is clear of the mesh keeps no gaps. In a small compound, those save more than its test.
  constexpr std::uint32_t few_parts = 64;
  const auto is_near = [&](const Bounds& box) {
    return shape.part_count <= few_parts || may_reach_mesh(pair, shape, box);
  };
  baseline::for_each_near_part(shape, is_near, [&](std::uint32_t part) {
    if (BodyParts{in_->bodies, in_->shapes}.collide({blank.a}, {blank.b, part}))
      add_part(ticket, ground.parts[0], shape.parts[part], part, earlier.between(part));
  });
  return ticket;
}

MeshPairs::Ticket MeshPairs::add_parts(const Contact& blank, const Image& image, std::uint32_t of_a, std::uint32_t of_b,
                                       const EarlierContacts& earlier) {
  const ShapeRecord& a = in_->shape_of(blank.a);
  const ShapeRecord& b = in_->shape_of(blank.b);
  const bool ascending = in_->bodies.poses[blank.a].slot < in_->bodies.poses[blank.b].slot;
  const std::uint32_t key = a.is_mesh() || b.is_mesh() ? of_a + of_b
                            : ascending                ? pack_parts(of_a, of_b)
                                                       : pack_parts(of_b, of_a);
  const Ticket ticket = add_pair(blank, image);
  add_part(ticket, a.parts[of_a], b.parts[of_b], key, earlier.between(key));
  return ticket;
}

void MeshPairs::list(Ticket ticket, Buffer<Contact>& pending) {
  if (!convex_.parts.empty()) {
    collide_(*in_, pairs_, convex_, results_, parts_);
    convex_.clear();
  }
  const std::size_t end = ticket + 1 < pairs_.size() ? first_parts_[ticket + 1] : parts_.size();
  for (std::size_t part = first_parts_[ticket]; part < end; ++part) results_.list(parts_[part], pending);
  --unlisted_;
}

MeshPairs::Ticket MeshPairs::add_pair(const Contact& blank, const Image& image) {
  if (unlisted_++ == 0) {
    pairs_.clear();
    first_parts_.clear();
    parts_.clear();
    results_.drop_waiting();
  }
  first_parts_.push_back(static_cast<std::uint32_t>(parts_.size()));
  new (pairs_.extend(1).data()) MeshPair(*in_, blank, image);
  return static_cast<Ticket>(pairs_.size() - 1);
}

void MeshPairs::add_part(Ticket ticket, const Part& a, const Part& b, std::uint32_t key,
                         std::span<const EarlierContact> earlier) {
  if (b.kind == PartKind::Mesh) return add_moving_mesh(pairs_[ticket], a, b, key, earlier);
  const auto size_of = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  convex_.parts.extend(1)[0] = {
      &a, &b, ticket, key, size_of(parts_), size_of(convex_.earlier), size_of(convex_.earlier) + size_of(earlier)};
  for (const EarlierContact& old : earlier) convex_.earlier.extend(1)[0] = old;
  parts_.push_back({});
}

SCREE_NOINLINE void MeshPairs::add_moving_mesh(const MeshPair& pair, const Part& a, const Part& b, std::uint32_t key,
                                               std::span<const EarlierContact> earlier) {
  parts_.push_back(results_.added_by([&] {
    MovingMeshPairs::can_recycle(pair, b, earlier) ? results_.recycle(pair.blank, earlier)
                                                   : moving_.collide(*in_, pair, a, b, key, earlier, results_);
  }));
}

}  // namespace scree
