#include "collision/narrowphase/hook_calls.hpp"

#include <utility>

#include "model/schema/checks.hpp"

namespace scree {
namespace {

bool hook_sees_b_first(const Bodies& bodies, BodyIndex a, BodyIndex b) {
  return bodies.traits[b].has(Traits::Hooked) &&
         (!bodies.traits[a].has(Traits::Hooked) || bodies.poses[b].slot < bodies.poses[a].slot);
}

}  // namespace

PendingContact describe_for_hook(const BodyParts& parts, Meeting meeting) {
  const Bodies& bodies = parts.bodies;
  if (hook_sees_b_first(bodies, meeting.a.body, meeting.b.body)) {
    std::swap(meeting.a, meeting.b);
    meeting.point -= vector_cast<double>(meeting.normal * meeting.separation);
    meeting.normal = -meeting.normal;
    meeting.velocity = -meeting.velocity;
  }
  const Slot a = bodies.poses[meeting.a.body].slot;
  const Slot b = bodies.poses[meeting.b.body].slot;
  const ContactSurface surface = parts.surface_between(meeting.a, meeting.b);
  return {.a = bodies.id_of(a),
          .b = bodies.id_of(b),
          .user_data_a = bodies.slots[a].user_data,
          .user_data_b = bodies.slots[b].user_data,
          .child_a = parts.child(meeting.a),
          .child_b = parts.child(meeting.b),
          .material_a = parts.material(meeting.a).id,
          .material_b = parts.material(meeting.b).id,
          .point = meeting.point,
          .normal = meeting.normal,
          .separation = meeting.separation,
          .velocity = meeting.velocity,
          .friction = surface.material.friction,
          .restitution = surface.material.restitution,
          .rolling_friction = surface.material.rolling_friction,
          .surface_velocity = -surface.velocity};
}

void call_hook(const ContactHook& hook, std::span<PendingContact> contacts) {
  if (contacts.empty()) return;
  hook(contacts);
  for (const PendingContact& contact : contacts) {
    if (!contact.enabled) continue;
    schema::checked(Material{contact.friction, contact.restitution, contact.rolling_friction}, "contact_hook");
    check::finite("contact_hook.surface_velocity", contact.surface_velocity);
  }
}

ContactSurface surface_from_hook(const Bodies& bodies, BodyIndex a, BodyIndex b, const PendingContact& answer,
                                 ContactSurface surface) {
  surface.material.friction = answer.friction;
  surface.material.restitution = answer.restitution;
  surface.material.rolling_friction = answer.rolling_friction;
  surface.velocity = hook_sees_b_first(bodies, a, b) ? answer.surface_velocity : -answer.surface_velocity;
  return surface;
}

}  // namespace scree
