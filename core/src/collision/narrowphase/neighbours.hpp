// The static pieces that may share a seam with the one that a body meets.
#pragma once

#include "collision/geometry/moving_mesh.hpp"
#include "collision/narrowphase/surfaces.hpp"

namespace scree {

/// A part of a dynamic body that meets a static one, and a ball that goes along a line near it, in the world's frame.
struct PieceSearch {
  BodyPart rider;
  BodyIndex ground;
  Position centre;
  double radius;
  Position travel;
};

/// Lists the pieces with flat faces that the ball may reach and the part can touch, the ground's own among them.
void find_static_pieces(const BodyParts& parts, const BoundsTree& statics, const PieceSearch& search,
                        Buffer<geometry::PlacedPiece>& found);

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
