// Warm starting across a seam: the load on a piece that a body has left passes to the one that it is on now.
#pragma once

#include <functional>
#include <span>

#include "collision/narrowphase/candidate.hpp"

namespace scree::SCREE_ISA::seams {

using Contacts = std::span<GroundContact>;

/// One dynamic body, and its pending contacts.
struct Rider {
  const NarrowInputs& in;
  const BoundsTree& statics;
  NarrowScratch& scratch;
  BodyIndex index;

  [[nodiscard]] const Pose& pose() const { return in.bodies.poses[index]; }

  [[nodiscard]] Pose ground_pose(const GroundContact& contact) const {
    return pose_in(contact.image, in.bodies.poses[contact.ground]);
  }

  [[nodiscard]] bool touches(const GroundContact& contact) const { return scratch.pending[contact.pending].touches(); }

  [[nodiscard]] GroundManifold view(const GroundContact& contact) const {
    const Contact& pending = scratch.pending[contact.pending];
    return {pose(), ground_pose(contact), pending.a == index, pending, *scratch.kept[contact.pending]};
  }

  /// Gives a contact a manifold that may be changed.
  [[nodiscard]] WideManifold& edit(const GroundContact& contact) const {
    Buffer<WideManifold>& changed = scratch.seams.manifolds;
    const Manifold*& kept = scratch.kept[contact.pending];
    if (!changed.empty() && std::less_equal<const Manifold*>()(changed.begin(), kept) &&
        std::less<const Manifold*>()(kept, changed.end()))
      return changed[static_cast<std::size_t>(&WideManifold::of(*kept) - changed.begin())];
    changed.reserve(scratch.pending.size());  // `kept` points into it, so it must never move.
    WideManifold& copy = changed.extend(1)[0] = {};
    scratch.pending[contact.pending].copy_manifold(kept, &copy);
    kept = &copy;
    return copy;
  }
};

/// Whether a rider has come to the one piece that it touches from another, within the last step.
bool has_just_crossed(const Rider& rider, std::size_t pending);

/// Gives a rider's contacts the forces of those of the last step that are gone or have been redone.
void pass_on_loads(const Rider& rider, Contacts contacts);

}  // namespace scree::SCREE_ISA::seams
