// The static pieces that may share a seam with the one that a moving mesh meets.
#pragma once

#include "collision/geometry/moving_mesh.hpp"
#include "collision/narrowphase/surfaces.hpp"

namespace scree {

/// A mesh among the parts of one body's shape, and a part of another's.
struct MeshMeeting {
  BodyIndex rider;
  const Part& mesh;
  BodyIndex ground;
  const Part& piece;
};

/// Lists those near the mesh, with their frames within that of the piece. There are none unless the ground is static.
void find_neighbours(const BodyParts& parts, const BoundsTree& statics, const MeshMeeting& meeting,
                     const geometry::MeshMotion& motion, Buffer<geometry::PlacedPiece>& found);

}  // namespace scree
