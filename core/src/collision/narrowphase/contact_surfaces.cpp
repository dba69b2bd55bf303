#include "collision/narrowphase/contact_surfaces.hpp"

#include "collision/narrowphase/hook_calls.hpp"
#include "dynamics/contacts/contact_image.hpp"
#include "dynamics/contacts/placed_manifold.hpp"
#include "model/bodies/mixing.hpp"
#include "model/bodies/validity.hpp"

namespace scree {
namespace {

bool goes_to_hook(const NarrowInputs& in, const Contact& contact) {
  return contact.has(Contact::Overridden) && contact.touches() && in.step.contact_hook != nullptr &&
         is_hooked(in.bodies, contact.a, contact.b);
}

Vec3 velocity_of_point(const Bodies& bodies, BodyIndex index, const Position& point) {
  const Pose& pose = bodies.poses[index];
  const Vec3 arm = vector_cast<float>(point - pose.origin) - rotate(pose.orientation, pose.centre);
  return bodies.velocities[index].linear + cross(bodies.velocities[index].angular, arm);
}

/// A hooked body is never a `Ball`, so each of its contacts has a manifold.
Meeting meeting_at(const BodyParts& parts, const Contact& contact, const Manifold& manifold) {
  const Bodies& bodies = parts.bodies;
  const Image image = image_of(bodies, contact, &manifold);
  const PlacedManifold placed =
      place_manifold(contact, manifold, pose_in(image.opposite(), bodies.poses[contact.a]), bodies.poses[contact.b]);
  std::size_t deepest = 0;
  for (std::size_t i = 1; (placed.present >> i) != 0; ++i) {
    if (placed.separations[i] < placed.separations[deepest]) deepest = i;
  }
  const Position point = bodies.poses[contact.b].origin + vector_cast<double>(placed.on_b[deepest]);
  const auto [a, b] = parts.of_contact(contact, &manifold);
  const Vec3 velocity = image.carry(velocity_of_point(bodies, contact.b, point) -
                                    velocity_of_point(bodies, contact.a, image.place(point)));
  // A body whose motion has overflowed is about to be set aside, and must not bring NaN to the hook.
  return {a, b, point, placed.normal, placed.separations[deepest], is_valid_rate(velocity) ? velocity : Vec3{}};
}

}  // namespace

void apply_contact_hook(const NarrowInputs& in, NarrowScratch& scratch) {
  if (in.step.contact_hook == nullptr) return;
  const BodyParts parts{in.bodies, in.shapes};
  Buffer<PendingContact>& hooked = scratch.hooked;
  hooked.clear();
  for (std::size_t i = 0; i < scratch.pending.size(); ++i) {
    if (goes_to_hook(in, scratch.pending[i]))
      hooked.push_back(describe_for_hook(parts, meeting_at(parts, scratch.pending[i], *scratch.kept[i])));
  }
  call_hook(*in.step.contact_hook, hooked);
  const PendingContact* answer = hooked.begin();
  for (std::size_t i = 0; answer != hooked.end(); ++i) {
    if (!goes_to_hook(in, scratch.pending[i])) continue;
    if (!answer->enabled) {
      scratch.pending[i].kind = ContactKind::Apart;
      scratch.kept[i] = nullptr;
    }
    ++answer;
  }
  hooked.erase_if([](const PendingContact& contact) { return !contact.enabled; });
}

void write_surfaces(const NarrowInputs& in, const NarrowScratch& scratch, const ContactList& list) {
  const BodyParts parts{in.bodies, in.shapes};
  const PendingContact* answer = scratch.hooked.begin();
  for (std::size_t i = 0; i < list.surfaces.size(); ++i) {
    Contact& contact = list.contacts[i];
    if (!contact.has(Contact::Overridden) || !contact.touches()) continue;
    const bool has_manifold = contact.kind != ContactKind::Balls;
    const auto [a, b] = parts.of_contact(contact, has_manifold ? &list.manifolds[contact.manifold] : nullptr);
    ContactSurface& surface = list.surfaces[i] = parts.surface_between(a, b);
    if (goes_to_hook(in, contact)) surface = surface_from_hook(in.bodies, contact.a, contact.b, *answer++, surface);
    contact.flags &= static_cast<std::uint16_t>(~unsigned{Contact::Elastic});
    if (is_elastic(surface.material)) contact.flags |= Contact::Elastic;
    if (surface.material.restitution > 0) contact.flags |= Contact::Bouncy;
    if (surface.material.rolling_friction > 0) contact.flags |= Contact::Rolling;
    if (surface.velocity != Vec3{}) contact.flags |= Contact::Conveyed;
  }
}

}  // namespace scree
