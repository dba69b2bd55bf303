// Makes static pieces that lie flush feel like one surface. A piece is a body, or a part of a compound.
#pragma once

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/geometry/scenery.hpp"
#include "collision/narrowphase/ground_contact.hpp"

namespace scree {

struct NarrowScratch;

struct SeamScratch {
  explicit SeamScratch(Memory* memory) : contacts(memory), manifolds(memory), triangles(memory), pieces(memory) {}

  Buffer<GroundContact> contacts;  ///< of one rider, in the order of their pairs
  Buffer<WideManifold> manifolds;  ///< those that have been changed in this tile
  geometry::MeshScratch triangles;
  Buffer<geometry::PlacedPiece> pieces;

  void reserve_like(const SeamScratch& other) {
    reserve_fields_like(*this, other, &SeamScratch::contacts, &SeamScratch::manifolds, &SeamScratch::triangles,
                        &SeamScratch::pieces);
  }
};

}  // namespace scree

namespace scree::SCREE_ISA {

/// Corrects or drops the pending contacts with edges that a flush neighbour hides, once all have their manifolds. The
/// load on a piece that a body has left passes to the one that it is on now.
void smooth_seams(const NarrowInputs& in, const BoundsTree& statics, NarrowScratch& scratch);

}  // namespace scree::SCREE_ISA
