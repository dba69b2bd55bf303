#include "collision/narrowphase/seams.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "collision/narrowphase/part_at_seam.hpp"

namespace scree::SCREE_ISA {
namespace seams {
namespace {

/// Whether one static body can have seams: between its parts, or with its own periodic images.
bool is_in_pieces(const Bodies& bodies, BodyIndex ground) {
  const Traits traits = bodies.traits[ground];
  return traits.has(Traits::Compound) || (traits.has(Traits::Wide) && has_images(bodies, ground));
}

bool is_with_static(const Bodies& bodies, const Contact& contact) {
  return contact.has(Contact::Fixed) && bodies.traits[std::max(contact.a, contact.b)].has(Traits::Static);
}

/// Whether a pending contact is with a static body, and touches it or else knows a plane that they are apart across.
bool is_with_ground(const Bodies& bodies, const NarrowScratch& scratch, std::size_t i) {
  const Contact& contact = scratch.pending[i];
  return is_with_static(bodies, contact) && scratch.kept[i] != nullptr &&
         (contact.touches() || length_squared(scratch.kept[i]->normal) > 0.5F);
}

SCREE_NOINLINE void smooth_rider(const Rider& rider, std::size_t first, std::size_t end, bool is_landing) {
  const Bodies& bodies = rider.in.bodies;
  Buffer<GroundContact>& contacts = rider.scratch.seams.contacts;
  contacts.clear();
  for (std::size_t i = first; i < end; ++i) {
    const Contact& contact = rider.scratch.pending[i];
    if (!is_with_ground(bodies, rider.scratch, i) || !(contact.touches() || is_landing)) continue;
    const Manifold& manifold = *rider.scratch.kept[i];
    const BodyIndex ground = std::max(contact.a, contact.b);
    const Image of_b = image_of(bodies, contact, &manifold);
    const Image image = ground == contact.b ? of_b : of_b.opposite();
    const GroundPair pair = ground_pair_of(bodies, rider.index, ground, image, manifold);
    // A mesh has met the pieces with their neighbours in view: see geometry/scenery.hpp.
    if (rider.in.shape_of(rider.index).parts[pair.rider_part].kind == PartKind::Mesh) continue;
    contacts.push_back(
        {pair,
         static_cast<std::uint32_t>(i),
         ground,
         contact.least_separation(manifold),
         {rider.pose(), pose_in(image, bodies.poses[ground]), contact.a == rider.index, contact, manifold},
         image});
  }
  std::ranges::sort(contacts, {},
                    [](const GroundContact& contact) { return std::pair(contact.pair, contact.pending); });
  for_each_run(
      contacts, [](const GroundContact& contact) { return contact.pair.rider_part; },
      [&](Contacts of_part) {
        if (of_part.front().pair != of_part.back().pair || of_part[0].separation > 0) smooth_part(rider, of_part);
      });
  contacts.erase_if([&](const GroundContact& contact) { return !contact.is_redone && !rider.touches(contact); });
  pass_on_loads(rider, contacts);
}

/// Most riders are near one piece, and have been for more than a step. This is all that they cost.
void visit_rider(const Rider& rider, std::size_t first, std::size_t end) {
  const Bodies& bodies = rider.in.bodies;
  const Buffer<Contact>& pending = rider.scratch.pending;
  const bool has_pieces = is_in_pieces(bodies, std::max(pending[first].a, pending[first].b));
  bool is_near_several = false;
  std::size_t touching = 0;
  std::size_t nearest = first;
  float least = no_point;
  for (std::size_t i = first; i < end; ++i) {
    if (!is_with_static(bodies, pending[i])) continue;
    is_near_several = is_near_several || (i > first && has_pieces) || pending[i].partner != pending[first].partner;
    if (!pending[i].touches()) continue;
    ++touching;
    const float separation = pending[i].least_separation(*rider.scratch.kept[i]);
    if (separation < least) nearest = i;
    least = std::min(least, separation);
  }
  if (touching == 0) return;
  // A body that is about to land may be found to miss the piece beneath it, and to meet the edge of the next.
  const bool is_landing = least > 0;
  if ((is_near_several && (touching > 1 || is_landing)) || has_just_crossed(rider, nearest))
    smooth_rider(rider, first, end, is_landing);
}

}  // namespace
}  // namespace seams

SCREE_KERNEL void smooth_seams(const NarrowInputs& in, const BoundsTree& statics, NarrowScratch& scratch) {
  scratch.seams.manifolds.clear();
  if (scratch.resting_pairs.empty()) return;
  if (statics.size() == 1 && !seams::is_in_pieces(in.bodies, scratch.resting_pairs[0].b)) return;
  const std::span<const Contact> pending = scratch.pending;
  for (std::size_t first = 0, end = 1; first < pending.size(); first = end, ++end) {
    if (!seams::is_with_static(in.bodies, pending[first])) continue;
    // A static body comes after every awake one, so the rider owns the contact.
    const seams::Rider rider{in, statics, scratch, pending[first].owner()};
    while (end < pending.size() && pending[end].owner() == rider.index) ++end;
    seams::visit_rider(rider, first, end);
  }
}

}  // namespace scree::SCREE_ISA
