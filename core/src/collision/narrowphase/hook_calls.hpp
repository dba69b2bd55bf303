// Describes contacts to the host's hook and reads its answers, for the narrow phase, impacts and characters.
#pragma once

#include <span>

#include "collision/narrowphase/surfaces.hpp"
#include "scree/contact_hook.hpp"

namespace scree {

/// A contact with its sides in the engine's order. The hook may see them exchanged.
struct Meeting {
  BodyPart a;
  BodyPart b;
  Position point;  ///< on B's surface
  Vec3 normal;     ///< from A to B
  float separation = 0;
  Vec3 velocity;  ///< of B relative to A
};

inline bool is_hooked(const Bodies& bodies, BodyIndex a, BodyIndex b) {
  return bodies.traits[a].has(Traits::Hooked) || bodies.traits[b].has(Traits::Hooked);
}

PendingContact describe_for_hook(const BodyParts& parts, Meeting meeting);

/// Throws `Error` if the hook leaves a contact that is enabled with a value out of range.
void call_hook(const ContactHook& hook, std::span<PendingContact> contacts);

/// `a` and `b` are as they were in the `Meeting`.
/// `surface` supplies what a hook cannot change.
ContactSurface surface_from_hook(const Bodies& bodies, BodyIndex a, BodyIndex b, const PendingContact& answer,
                                 ContactSurface surface = {});

}  // namespace scree
