#include "collision/narrowphase/seam_loads.hpp"

#include <algorithm>
#include <utility>

#include "collision/narrowphase/manifold_lanes.hpp"
#include "collision/narrowphase/matching.hpp"

namespace scree::SCREE_ISA::seams {
namespace {

/// m: a contact that is further apart than this is not about to bear a steady load.
float bearing_distance(const Rider& rider) {
  const float radius = rider.pose().bounding_radius;
  return 4 * Tolerances::slop(rider.in.step.tolerances.size(radius, radius));
}

/// Calls visit(contact, its manifold, the static body) for the rider's loaded contacts of the last step.
template <class Visit>
void for_each_earlier_load(const Rider& rider, const Visit& visit) {
  const Bodies& bodies = rider.in.bodies;
  const ContactRange& range = bodies.contacts[rider.index];
  for (const Contact& old : rider.in.contacts.contacts_in(range)) {
    if (old.manifold == none || !old.touches() || (old.normal_force == 0 && old.compression == 0)) continue;
    const BodyIndex ground = bodies.slots[old.partner].index;
    if (ground != none && bodies.traits[ground].has(Traits::Static) && !rider.in.is_new_pair(rider.index, ground))
      visit(old, rider.in.contacts.manifold_of(old, range), ground);
  }
}

/// Warm-starts a part's contacts from an earlier one that has been dropped or redone. The force at each point goes to
/// the nearest point of the contacts that continue it.
void pass_on(const Rider& rider, const Contact& old, const Manifold& from, BodyIndex ground, const Image& image,
             const GroundPair& pair, Contacts contacts) {
  const ShapeRecord& own_shape = rider.in.shape_of(rider.index);
  const ShapeRecord& ground_shape = rider.in.shape_of(ground);
  if (contacts.empty() || pair.ground_part >= ground_shape.part_count) return;
  const bool was_a =
      leads(own_shape.parts[pair.rider_part], ground_shape.parts[pair.ground_part], rider.pose().slot < pair.ground);
  const GroundManifold earlier(rider.pose(), pose_in(image, rider.in.bodies.poses[ground]), was_a, old, from);

  const auto agreement_of = [&](const GroundContact& contact) {
    const bool may_bear =
        rider.touches(contact) && (contact.pair == pair || contact.separation <= bearing_distance(rider));
    return may_bear ? normal_agreement(earlier.normal, contact.manifold.normal) : 0;
  };
  const float best = agreement_of(*std::ranges::max_element(contacts, {}, agreement_of));
  if (best < 0.9F) return;

  const std::size_t count = old.is_wide() ? max_points : 1;
  std::array<float, max_points> forces{};
  if (old.is_wide()) forces = WideManifold::of(from).forces;
  forces[0] = old.normal_force;
  const float load = forces[0] + forces[1] + forces[2] + forces[3];
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0 && forces[i] == 0) continue;
    const GroundContact& heir = *std::ranges::min_element(contacts, {}, [&](const GroundContact& contact) {
      const auto to = [&](std::size_t k) { return length_squared(contact.manifold.points[k] - earlier.points[i]); };
      return std::pair(agreement_of(contact) < best - 1e-5F, std::min({to(0), to(1), to(2), to(3)}));
    });
    WideManifold& to = rider.edit(heir);
    Contact& contact = rider.scratch.pending[heir.pending];
    const float share = (load > 0 ? forces[i] / load : 0) * (was_a == (contact.a == rider.index) ? best : -best);
    contact.friction += old.friction * share;
    contact.torque += old.torque * share;
    contact.compression = std::max(contact.compression, old.compression * best);
    to.forces[0] = contact.normal_force;
    add_to_nearest_point(earlier.points[i], forces[i] * best, heir.manifold.points, to.forces);
    contact.normal_force = std::exchange(to.forces[0], 0.0F);
  }
}

}  // namespace

void pass_on_loads(const Rider& rider, Contacts contacts) {
  for_each_earlier_load(rider, [&](const Contact& old, const Manifold& manifold, BodyIndex ground) {
    const Bodies& bodies = rider.in.bodies;
    const Image image = bodies.space.is_on() ? KeptImage(bodies, rider.index, ground, manifold).image : Image{};
    const GroundPair pair = ground_pair_of(bodies, rider.index, ground, image, manifold);
    const auto same = std::ranges::lower_bound(contacts, pair, {}, &GroundContact::pair);
    if (same != contacts.end() && same->pair == pair && !same->is_redone) return;
    const auto first_of_part = [&](std::uint32_t part) {
      return std::ranges::lower_bound(contacts, part, {}, [](const GroundContact& of) { return of.pair.rider_part; });
    };
    pass_on(rider, old, manifold, ground, image, pair,
            {first_of_part(pair.rider_part), first_of_part(pair.rider_part + 1)});
  });
}

bool has_just_crossed(const Rider& rider, std::size_t pending) {
  const Contact& contact = rider.scratch.pending[pending];
  if (contact.normal_force != 0 || contact.compression != 0) return false;
  if (contact.least_separation(*rider.scratch.kept[pending]) > bearing_distance(rider)) return false;
  bool was_elsewhere = false;
  for_each_earlier_load(rider, [&](const Contact& old, const Manifold& /*manifold*/, BodyIndex ground) {
    was_elsewhere = was_elsewhere || old.partner != contact.partner || rider.in.shape_of(ground).part_count > 1;
  });
  return was_elsewhere;
}

}  // namespace scree::SCREE_ISA::seams
