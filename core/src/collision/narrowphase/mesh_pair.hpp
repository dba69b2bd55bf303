#pragma once

#include <algorithm>
#include <span>

#include "collision/narrowphase/earlier_contacts.hpp"
#include "collision/narrowphase/hook_calls.hpp"
#include "collision/narrowphase/motion_on_mesh.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {

/// Two bodies, of which at least one has a mesh, and what all their parts share.
struct MeshPair {
  Contact blank;  ///< each of their contacts starts as a copy of this
  MotionOnMesh motion;
  Vec3 offset;  ///< the motion's, rounded
  // Lanes load these four together.
  float size;
  float falling;  ///< the margin for what gravity adds to the displacement
  /// How far two dynamic bodies both go in the step. If something stops one, that is added to their displacement.
  float shared_travel = 0;
  float radius_of_a;

  const ShapeRecord* shape_of_a;
  bool is_edited;  ///< whether A's heights have changed, so that nothing can be recycled
  bool is_hooked;

  /// `image` is that of B.
  MeshPair(const NarrowInputs& in, const Contact& contact, const Image& image)
      : blank(contact),
        motion(in.bodies, contact.a, contact.b, image, in.step.dt),
        offset(geometry::narrow(motion.offset)),
        size(pair_size(in.step.tolerances, in.bodies.poses[contact.a], in.bodies.poses[contact.b])),
        falling(in.step.tolerances.margin(in.bodies.poses[contact.a].bounding_radius,
                                          in.bodies.poses[contact.b].bounding_radius) -
                Tolerances::standing_margin(size)),
        radius_of_a(in.bodies.poses[contact.a].bounding_radius),
        shape_of_a(&in.shape_of(contact.a)),
        is_edited(in.is_edited(contact.a)),
        is_hooked(scree::is_hooked(in.bodies, contact.a, contact.b)) {
    if (contact.has(Contact::Fixed)) return;
    shared_travel = in.step.dt * std::min(length(in.bodies.velocities[contact.a].linear),
                                          length(in.bodies.velocities[contact.b].linear));
  }

  /// Whether anything but motion keeps one part's contacts of the last step from being used again.
  [[nodiscard]] bool needs_new_contacts(std::span<const EarlierContact> earlier) const {
    // The hook may have dropped some of the part's manifolds, and must be offered them again.
    return earlier.empty() || is_edited || (is_hooked && earlier[0].contact->touches());
  }

  /// A manifold with no points. `parts` is for `Manifold::parts`.
  [[nodiscard]] Manifold manifold_of_gap(std::uint32_t parts, float radius, float gap) const {
    return {offset, radius, motion.rotation, {}, parts, {{}, gap}};
  }
};

}  // namespace scree
