#include "collision/narrowphase/pending_contacts.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "collision/narrowphase/contact_flags.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "collision/narrowphase/part_pairs.hpp"
#include "collision/narrowphase/simple_pairs.hpp"
#include "collision/narrowphase/surfaces.hpp"
#include "model/bodies/body_lanes.hpp"
#include "model/bodies/images.hpp"

namespace scree::SCREE_ISA {
namespace {

class PendingContactLister {
 public:
  PendingContactLister(const NarrowInputs& in, NarrowScratch& scratch)
      : in_(in), bodies_(in.bodies), scratch_(scratch) {}

  /// Adds the first of the pairs that are left in a list.
  void add(std::span<const BodyPair> left, PartPairFinder& finder) {
    const BodyPair& pair = left[0];
    const Traits a = bodies_.traits[pair.a];
    const Traits b = bodies_.traits[pair.b];
    if ((a.flags & b.flags & Traits::Ball) != 0) {
      add_balls(pair);
    } else if (a.has(Traits::Fixed) && b.has(Traits::Fixed)) {
      return;
    } else if (a.has(Traits::Wide) || b.has(Traits::Wide)) {
      add_wide(left, finder);
    } else if (((a.flags | b.flags) & (Traits::Compound | Traits::Mesh)) != 0) {
      image_ = nearest_image(bodies_, pair.a, pair.b);
      add_image(left, finder, [&] { scratch_.earlier.list(in_, pair.a, pair.b); });
    } else {
      add_parts(pair, 0, 0, [&](std::uint32_t) { return scratch_.earlier.first(in_, pair.a, pair.b); });
    }
  }

 private:
  /// Adds the contacts with `image_` of the pair's second body.
  void add_image(std::span<const BodyPair> left, PartPairFinder& finder, FunctionRef<void()> list_earlier) {
    const BodyPair& pair = left[0];
    const Traits a = bodies_.traits[pair.a];
    const Traits b = bodies_.traits[pair.b];
    if (is_fixed_mesh(a) || is_fixed_mesh(b)) {
      const bool in_order = is_fixed_mesh(a);
      list_earlier();
      scratch_.meshes.add(blank(in_order ? pair.a : pair.b, in_order ? pair.b : pair.a, pair.b, ContactKind::Apart),
                          image_for(in_order), scratch_.earlier, scratch_.pending);
      return;
    }
    if (a.has(Traits::Compound) || b.has(Traits::Compound)) {
      finder.find(in_, left, image_, scratch_.found_parts);
    } else {
      scratch_.found_parts.assign(1, 0);
    }
    if (scratch_.found_parts.empty()) return;
    list_earlier();
    add_found_parts(pair);
  }

  /// m: along each axis, how much nearer two bodies' boxes may come in this step, with the margin for a contact.
  [[nodiscard]] Position reach_between(const BodyPair& pair) const {
    const float dt = in_.step.dt;
    const float radius_a = bodies_.poses[pair.a].bounding_radius;
    const float radius_b = bodies_.poses[pair.b].bounding_radius;
    const Velocity& a = bodies_.velocities[pair.a];
    const Velocity& b = bodies_.velocities[pair.b];
    const float swell = std::min(length(a.angular) * dt, 2.0F) * radius_a +
                        std::min(length(b.angular) * dt, 2.0F) * radius_b +
                        2 * in_.step.tolerances.margin(radius_a, radius_b);
    return vector_cast<double>(abs(b.linear - a.linear) * dt + Vec3{swell, swell, swell}) +
           bodies_.space.travel_of_images(dt);
  }

  SCREE_NOINLINE void add_wide(std::span<const BodyPair> left, PartPairFinder& finder) {
    const BodyPair& pair = left[0];
    std::array<Image, 8> images;
    std::size_t count = 0;
    for_each_image_near(bodies_, in_.shapes, pair.a, pair.b, reach_between(pair),
                        [&](const Image& image) { images[count++] = image; });
    for (const Image& image : std::span(images).first(count)) {
      image_ = image;
      const std::size_t first = scratch_.pending.size();
      add_image(left, finder, [&] {
        scratch_.earlier.list(in_, pair.a, pair.b);
        scratch_.earlier.keep_those_of(image, count == 1, bodies_, pair.a, pair.b);
      });
      scratch_.images.resize(scratch_.pending.size());
      for (std::size_t i = first; i < scratch_.pending.size(); ++i)
        scratch_.images[i] = image_for(scratch_.pending[i].a == pair.a);
    }
  }

  /// The image of B, for a contact whose sides are those of the pair or the reverse.
  [[nodiscard]] Image image_for(bool in_order) const { return in_order ? image_ : image_.opposite(); }

  static bool is_fixed_mesh(const Traits& traits) { return traits.has(Traits::Mesh) && traits.has(Traits::Fixed); }

  [[nodiscard]] const ShapeRecord& shape_of(BodyIndex index) const { return in_.shape_of(index); }

  Contact& pending_contact(BodyIndex a, BodyIndex b, BodyIndex partner, ContactKind kind) {
    return scratch_.pending.extend(1)[0] = blank(a, b, partner, kind);
  }

  [[nodiscard]] Contact blank(BodyIndex a, BodyIndex b, BodyIndex partner, ContactKind kind) const {
    const Traits traits_a = bodies_.traits[a];
    const Traits traits_b = bodies_.traits[b];
    const unsigned flags = fixed_flags(traits_a, traits_b) | flags_from(traits_a) | flags_from(traits_b);
    return {.a = a,
            .b = b,
            .partner = bodies_.poses[partner].slot,
            .kind = kind,
            .flags = static_cast<std::uint16_t>(flags)};
  }

  void add_balls(const BodyPair& pair) {
    Contact& contact = pending_contact(pair.a, pair.b, pair.b, ContactKind::Balls);
    const EarlierContact earlier = scratch_.earlier.first(in_, pair.a, pair.b);
    if (earlier.contact == nullptr) return;
    contact.take_forces(*earlier.contact);
    // Between balls the owner is always A.
    if (earlier.changed_hands) reverse_forces(contact);
  }

  template <class FindEarlier>
  void add_parts(const BodyPair& pair, std::uint32_t index_a, std::uint32_t index_b, const FindEarlier& find_earlier) {
    const bool ascending = bodies_.poses[pair.a].slot < bodies_.poses[pair.b].slot;
    if (shape_of(pair.a).parts[index_a].kind == PartKind::Mesh ||
        shape_of(pair.b).parts[index_b].kind == PartKind::Mesh)
      return add_mesh_parts(pair, index_a, index_b);
    Candidate candidate{.a = &shape_of(pair.a).parts[index_a],
                        .b = &shape_of(pair.b).parts[index_b],
                        .contact = static_cast<std::uint32_t>(scratch_.pending.size()),
                        .parts = ascending ? pack_parts(index_a, index_b) : pack_parts(index_b, index_a)};
    const bool in_order = leads(*candidate.a, *candidate.b, ascending);
    if (!in_order) std::swap(candidate.a, candidate.b);
    Contact& contact =
        pending_contact(in_order ? pair.a : pair.b, in_order ? pair.b : pair.a, pair.b, ContactKind::Apart);

    if (!contact.has(Contact::Fixed))
      contact.flags |=
          carrying_flags(bodies_.poses[contact.a].bounding_radius, bodies_.poses[contact.b].bounding_radius);

    const EarlierContact earlier = find_earlier(candidate.parts);
    candidate.manifold = earlier.manifold;
    if (earlier.manifold != nullptr && earlier.contact->touches()) {
      contact.kind = earlier.contact->kind;
      contact.take_forces(*earlier.contact);
    }
    scratch_.buckets[bucket_of(candidate.a->kind, candidate.b->kind)].push_back(candidate);
  }

  SCREE_NOINLINE void add_mesh_parts(BodyPair pair, std::uint32_t index_a, std::uint32_t index_b) {
    const BodyIndex partner = pair.b;
    if (!leads_with_mesh(shape_of(pair.a).parts[index_a], bodies_.traits[pair.a], shape_of(pair.b).parts[index_b],
                         bodies_.traits[pair.b], bodies_.poses[pair.a].slot < bodies_.poses[pair.b].slot)) {
      std::swap(pair.a, pair.b);
      std::swap(index_a, index_b);
    }
    Contact contact = blank(pair.a, pair.b, partner, ContactKind::Apart);
    if (!contact.has(Contact::Fixed))
      contact.flags |= carrying_flags(bodies_.poses[pair.a].bounding_radius, bodies_.poses[pair.b].bounding_radius);
    scratch_.meshes.add_parts(contact, image_for(pair.b == partner), index_a, index_b, scratch_.earlier,
                              scratch_.pending);
  }

  void add_found_parts(const BodyPair& pair) {
    const auto find_earlier = [&](std::uint32_t parts) {
      const std::span<const EarlierContact> found = scratch_.earlier.between(parts);
      return found.empty() ? EarlierContact{} : found[0];
    };
    for (const std::uint32_t parts : scratch_.found_parts) {
      if (BodyParts{bodies_, in_.shapes}.collide({pair.a, first_part(parts)}, {pair.b, second_part(parts)}))
        add_parts(pair, first_part(parts), second_part(parts), find_earlier);
    }
  }

  const NarrowInputs& in_;
  const Bodies& bodies_;
  NarrowScratch& scratch_;
  Image image_;  ///< of the second body of the pair in hand
};

}  // namespace

SCREE_KERNEL void list_pending_contacts(const NarrowInputs& in, std::span<const BodyPair> first,
                                        std::span<const BodyPair> second, NarrowScratch& scratch,
                                        const BoundsTree* statics) {
  scratch.pending.clear();
  scratch.earlier.clear();
  scratch.meshes.start(in, statics, collide_parts_with_meshes);
  for (Buffer<Candidate>& bucket : scratch.buckets) bucket.clear();
  PendingContactLister lister(in, scratch);
  SimplePairs simple(in, scratch);
  PartPairFinder in_first;
  PartPairFinder in_second;
  while (!first.empty() || !second.empty()) {
    const bool is_first = second.empty() || (!first.empty() && first[0].a <= second[0].a);
    std::span<const BodyPair>& next = is_first ? first : second;
    const BodyIndex last_owner =
        is_first ? (second.empty() ? none : second[0].a) : (first.empty() ? none : first[0].a - 1);
    const unsigned either = in.bodies.traits[next[0].a].flags | in.bodies.traits[next[0].b].flags;
    const bool is_simple = (either & (Traits::Compound | Traits::Mesh | Traits::Wide)) == 0;
    const std::size_t taken = is_simple && simple.can_serve() ? simple.add(next, last_owner) : 0;
    if (taken == 0) lister.add(next, is_first ? in_first : in_second);
    next = next.subspan(std::max<std::size_t>(taken, 1));
  }
  if (scratch.meshes.empty()) return;
  const std::span<const std::uint32_t> places = scratch.meshes.finish(scratch.pending, scratch.images);
  for (Buffer<Candidate>& bucket : scratch.buckets) {
    for (Candidate& candidate : bucket) candidate.contact = places[candidate.contact];
  }
}

}  // namespace scree::SCREE_ISA
