#include "collision/narrowphase/mesh_pairs.hpp"

#include <new>

#include "collision/geometry/near_parts.hpp"
#include "collision/narrowphase/hook_calls.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "collision/narrowphase/part_on_mesh.hpp"

namespace scree {

void MeshPairs::start(const NarrowInputs& in, const BoundsTree* statics, geometry::MeshCollider* collide) {
  in_ = &in;
  collide_ = collide;
  moving_.start(statics);
  results_.clear();
  queries_.clear();
  requests_.clear();
  earlier_.clear();
  unlisted_ = 0;
}

SCREE_KERNEL MeshPairs::Ticket MeshPairs::add(const Contact& blank, const Image& image,
                                              const EarlierContacts& earlier) {
  const Ticket ticket = add_pair(blank, image);
  const MeshPair& pair = pairs_[ticket];
  const ShapeRecord& ground = in_->shape_of(blank.a);
  const ShapeRecord& shape = in_->shape_of(blank.b);
  // A group of parts that is clear of the mesh keeps no gaps. In a small compound, those save more than its test.
  constexpr std::uint32_t few_parts = 64;
  const auto is_near = [&](const Bounds& box) {
    if (shape.part_count <= few_parts) return true;
    const float size = size_of_part(pair.size, shape.widest_part);
    const baseline::RelativeSweep sweep{geometry::Frame::at(pair.motion.offset, pair.motion.rotation),
                                        geometry::widen(pair.motion.displacement), geometry::widen(pair.motion.turn),
                                        pair.falling + Tolerances::standing_margin(size)};
    return baseline::may_meet(ground, sweep.of(box));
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
  if (!queries_.empty()) run_queries();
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
  const MeshPair& pair = pairs_[ticket];
  if (can_recycle(pair, b, earlier))
    return parts_.push_back(results_.added_by([&] { results_.recycle(pair.blank, earlier); }));
  if (b.kind == PartKind::Mesh)
    return parts_.push_back(results_.added_by([&] { moving_.collide(*in_, pair, a, b, key, earlier, results_); }));

  const part_on_mesh::Plan plan = part_on_mesh::plan(*in_, pair, a, b, earlier);
  queries_.extend(1)[0] = plan.query;
  requests_.push_back({&a, ticket, static_cast<std::uint32_t>(parts_.size()), key,
                       static_cast<std::uint32_t>(earlier_.size()), static_cast<std::uint32_t>(earlier.size()),
                       plan.arm, plan.least_gap});
  for (const EarlierContact& old : earlier) earlier_.push_back(old);
  parts_.push_back({});
  if (queries_.size() == geometry::MeshQuery::most_at_once) run_queries();
}

bool MeshPairs::can_recycle(const MeshPair& pair, const Part& part, std::span<const EarlierContact> earlier) const {
  if (earlier.empty() || in_->is_edited(pair.blank.a)) return false;
  // The hook may have dropped some of the part's manifolds, and must be offered them again.
  if (earlier[0].contact->touches() && is_hooked(in_->bodies, pair.blank.a, pair.blank.b)) return false;
  return part.kind == PartKind::Mesh ? MovingMeshPairs::can_recycle(pair, part, earlier)
                                     : part_on_mesh::can_recycle(pair, part, earlier);
}

SCREE_NOINLINE void MeshPairs::run_queries() {
  collide_(queries_, scratch_, [&](std::size_t index, const geometry::MeshContacts& found) {
    const Request& request = requests_[index];
    const MeshPair& pair = pairs_[request.pair];
    const Manifold head = pair.manifold_of_gap(request.key, queries_[index].body.part->radius, found.gap);
    parts_[request.part] = results_.added_by([&] {
      if (found.manifolds.empty()) {
        if (found.gap > request.least_gap) results_.add(pair.blank, {head});
        return;
      }
      if (part_on_mesh::is_placed(*in_, pair))
        geometry::turn_manifolds(geometry::axes_of(request.mesh->orientation), scratch_.manifolds);
      results_.add_all(*in_, pair.blank, found.manifolds, head, request.arm,
                       std::span(earlier_).subspan(request.first_earlier, request.earlier_count));
    });
  });
  queries_.clear();
  requests_.clear();
  earlier_.clear();
}

}  // namespace scree
