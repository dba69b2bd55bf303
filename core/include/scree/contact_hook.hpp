// A function that drops or changes contacts before they act, as for one-way platforms and tyres.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "scree/world.hpp"

namespace scree {

/// Two convex parts, or a part and a patch of a mesh, that touch or may touch within the step. Vectors are in world
/// axes.
struct PendingContact {
  BodyId a;  ///< the hooked body; if both are, the one with the lower index
  BodyId b;  ///< empty for a character that has no body
  std::uint64_t user_data_a = 0;
  std::uint64_t user_data_b = 0;
  std::uint32_t child_a = 0;  ///< the index in `Compound::children`, or 0 for any other shape
  std::uint32_t child_b = 0;
  std::uint32_t material_a = 0;  ///< `Material::id`
  std::uint32_t material_b = 0;
  Position point;        ///< on b's surface, where the separation is least
  Vec3 normal;           ///< from a to b
  float separation = 0;  ///< m, negative in overlap
  Vec3 velocity;         ///< m/s, of b relative to a at the point

  // The hook may change the rest, which start with the values that the contact would have without it.
  float friction = 0;
  float restitution = 0;
  float rolling_friction = 0;
  Vec3 surface_velocity;  ///< m/s: friction acts as if a's surface slid at this velocity, like a conveyor belt
  bool enabled = true;    ///< if not, the two pass through each other here, and nothing is woken or reported
};

/// It is called from many threads at once, and must not call the world. It may be given a contact several times in a
/// step, and ones that never come to act, so each result should depend only on that element and on data that stays the
/// same through the step. docs/contact-hook.md says what happens if it throws.
using ContactHook = std::function<void(std::span<PendingContact>)>;

/// It is given the contacts of the bodies that are `hooked`. An empty function removes it. Wakes those bodies, and
/// whatever rests on them.
SCREE_API void set_contact_hook(World& world, ContactHook hook);

}  // namespace scree
