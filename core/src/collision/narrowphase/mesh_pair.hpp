#pragma once

#include <algorithm>

#include "collision/narrowphase/inputs.hpp"
#include "collision/narrowphase/motion_on_mesh.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {

/// Two bodies, of which at least one has a mesh, and what all their parts share.
struct MeshPair {
  Contact blank;  ///< each of their contacts starts as a copy of this
  MotionOnMesh motion;
  Vec3 own_turn;  ///< in B's frame
  float size;
  float falling;  ///< the margin for what gravity adds to the displacement
  /// How far two dynamic bodies both go in the step. If something stops one, that is added to their displacement.
  float shared_travel = 0;

  /// `image` is that of B.
  MeshPair(const NarrowInputs& in, const Contact& contact, const Image& image)
      : blank(contact),
        motion(in.bodies, blank.a, blank.b, image, in.step.dt),
        own_turn(unrotate(motion.rotation, motion.turn)),
        size(pair_size(in.step.tolerances, in.bodies.poses[blank.a], in.bodies.poses[blank.b])),
        falling(in.step.tolerances.margin(in.bodies.poses[blank.a].bounding_radius,
                                          in.bodies.poses[blank.b].bounding_radius) -
                Tolerances::standing_margin(size)) {
    if (blank.has(Contact::Fixed)) return;
    shared_travel = in.step.dt * std::min(length(in.bodies.velocities[blank.a].linear),
                                          length(in.bodies.velocities[blank.b].linear));
  }

  /// A manifold with no points. `parts` is for `Manifold::parts`.
  [[nodiscard]] Manifold manifold_of_gap(std::uint32_t parts, float radius, float gap) const {
    return {geometry::narrow(motion.offset), radius, motion.rotation, {}, parts, {{}, gap}};
  }
};

}  // namespace scree
