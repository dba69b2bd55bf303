#include "collision/narrowphase/pending_contacts.hpp"

#include <algorithm>
#include <utility>

#include "collision/narrowphase/contact_flags.hpp"
#include "collision/narrowphase/matching.hpp"
#include "collision/narrowphase/pair_order.hpp"
#include "collision/narrowphase/simple_pairs.hpp"
#include "model/bodies/body_lanes.hpp"

namespace scree::SCREE_ISA {
namespace {

struct Earlier : EarlierContact {
  bool changed_hands = false;  ///< whether the other body owned it
};

class PendingContactLister {
 public:
  PendingContactLister(const NarrowInputs& in, NarrowScratch& scratch)
      : in_(in), bodies_(in.bodies), scratch_(scratch) {}

  void add(const BodyPair& pair) {
    const Traits a = bodies_.traits[pair.a];
    const Traits b = bodies_.traits[pair.b];
    if ((a.flags & b.flags & Traits::Ball) != 0) {
      add_balls(pair);
    } else if (a.has(Traits::Fixed) && b.has(Traits::Fixed)) {
      return;
    } else if (a.has(Traits::Mesh) || b.has(Traits::Mesh)) {
      const bool in_order = a.has(Traits::Mesh);
      scratch_.meshes.add(in_,
                          blank(in_order ? pair.a : pair.b, in_order ? pair.b : pair.a, pair.b, ContactKind::Apart),
                          scratch_.pending);
    } else if (a.has(Traits::Compound) || b.has(Traits::Compound)) {
      add_compound(pair);
    } else {
      add_parts(pair, 0, 0);
    }
  }

 private:
  [[nodiscard]] const ShapeRecord& shape_of(BodyIndex index) const { return in_.shape_of(index); }

  [[nodiscard]] Earlier search(BodyIndex owner, BodyIndex partner, std::uint32_t parts) const {
    const bool compound = bodies_.traits[owner].has(Traits::Compound) || bodies_.traits[partner].has(Traits::Compound);
    return {find_earlier_contact(in_, owner, partner, [&](const EarlierContact& earlier) {
      return !compound || earlier.manifold == nullptr || earlier.manifold->parts == parts;
    })};
  }

  [[nodiscard]] Earlier find_earlier(const BodyPair& pair, std::uint32_t parts) const {
    if (in_.is_new_pair(pair.a, pair.b)) return {};
    Earlier earlier = search(pair.a, pair.b, parts);
    if (earlier.contact == nullptr && in_.reordered) {
      earlier = search(pair.b, pair.a, parts);
      earlier.changed_hands = true;
    }
    return earlier;
  }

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
    const Earlier earlier = find_earlier(pair, 0);
    if (earlier.contact == nullptr) return;
    contact.take_forces(*earlier.contact);
    // Between balls the owner is always A.
    if (earlier.changed_hands) reverse_forces(contact);
  }

  void add_parts(const BodyPair& pair, std::uint32_t index_a, std::uint32_t index_b) {
    const bool ascending = bodies_.poses[pair.a].slot < bodies_.poses[pair.b].slot;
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

    const Earlier earlier = find_earlier(pair, candidate.parts);
    candidate.manifold = earlier.manifold;
    if (earlier.manifold != nullptr && earlier.contact->touches()) {
      contact.kind = earlier.contact->kind;
      contact.take_forces(*earlier.contact);
    }
    scratch_.buckets[bucket_of(candidate.a->kind, candidate.b->kind)].push_back(candidate);
  }

  /// Puts a sphere around each part of the body with fewer, and looks it up among the other's.
  void add_compound(const BodyPair& pair) {
    const bool search_b = shape_of(pair.b).part_count >= shape_of(pair.a).part_count;
    const BodyIndex many = search_b ? pair.b : pair.a;
    const BodyIndex few = search_b ? pair.a : pair.b;
    const Pose& frame = bodies_.poses[many];
    const Pose& pose = bodies_.poses[few];
    const Velocity& frame_velocity = bodies_.velocities[many];
    const Velocity& velocity = bodies_.velocities[few];
    const Vec3 offset = vector_cast<float>(pose.origin - frame.origin);
    const Vec3 frame_centre = rotate(frame.orientation, frame.centre);
    const float margin = in_.step.tolerances.margin(frame.bounding_radius, pose.bounding_radius);

    const ShapeRecord& shape = shape_of(few);
    for (std::uint32_t index = 0; index < shape.part_count; ++index) {
      const Part& part = shape.parts[index];
      const Vec3 arm = rotate(pose.orientation, part.position - pose.centre);
      const Vec3 at = offset + rotate(pose.orientation, part.position);
      const Vec3 speed = velocity.linear + cross(velocity.angular, arm) - frame_velocity.linear -
                         cross(frame_velocity.angular, at - frame_centre);
      const float radius = part.bounding_radius + margin + length(speed) * in_.step.dt;
      const Vec3 centre = unrotate(frame.orientation, at);
      const Vec3 half{radius, radius, radius};

      Buffer<std::uint32_t>& found = scratch_.found_parts;
      found.clear();
      shape_of(many).part_tree->for_each_overlap({centre - half, centre + half},
                                                 [&](std::uint32_t other) { found.push_back(other); });
      std::sort(found.begin(), found.end());
      for (const std::uint32_t other : found) add_parts(pair, search_b ? index : other, search_b ? other : index);
    }
  }

  const NarrowInputs& in_;
  const Bodies& bodies_;
  NarrowScratch& scratch_;
};

}  // namespace

SCREE_KERNEL void list_pending_contacts(const NarrowInputs& in, std::span<const BodyPair> first,
                                        std::span<const BodyPair> second, NarrowScratch& scratch) {
  scratch.pending.clear();
  scratch.meshes.clear();
  for (Buffer<Candidate>& bucket : scratch.buckets) bucket.clear();
  PendingContactLister lister(in, scratch);
  SimplePairs simple(in, scratch);
  while (!first.empty() || !second.empty()) {
    std::span<const BodyPair>& next = second.empty() || (!first.empty() && first[0].a <= second[0].a) ? first : second;
    const BodyIndex last_owner =
        &next == &first ? (second.empty() ? none : second[0].a) : (first.empty() ? none : first[0].a - 1);
    const std::size_t taken = simple.can_serve() ? simple.add(next, last_owner) : 0;
    if (taken == 0) lister.add(next[0]);
    next = next.subspan(std::max<std::size_t>(taken, 1));
  }
}

}  // namespace scree::SCREE_ISA
