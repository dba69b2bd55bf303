#pragma once

#include <cstdint>
#include <span>

#include "collision/narrowphase/mesh_pair.hpp"
#include "collision/narrowphase/mesh_results.hpp"

namespace scree {

/// A convex part of a pair's B, and a mesh of its A.
struct PartOnMesh {
  const Part* mesh;
  const Part* part;
  std::uint32_t pair;
  std::uint32_t key;    ///< for `Manifold::parts`
  std::uint32_t found;  ///< which of the ranges is to hold its contacts
  std::uint32_t first_earlier;
  std::uint32_t end_earlier;
};

/// The parts that wait to be collided.
struct PartsOnMeshes {
  explicit PartsOnMeshes(Memory* memory) : parts(memory), earlier(memory), scratch(memory) {}

  Buffer<PartOnMesh> parts;
  Buffer<EarlierContact> earlier;
  geometry::MeshGroupScratch scratch;

  void clear() {
    parts.clear();
    earlier.clear();
  }

  void reserve_like(const PartsOnMeshes& other) {
    using P = PartsOnMeshes;
    reserve_fields_like(*this, other, &P::parts, &P::earlier, &P::scratch);
  }
};

/// Recycles or finds each part's contacts, adds them to the results, and writes their range in `found`.
using MeshCollider = void(const NarrowInputs& in, std::span<const MeshPair> pairs, PartsOnMeshes& waiting,
                          MeshResults& results, std::span<MeshResults::Range> found);

}  // namespace scree

namespace scree::SCREE_ISA {

MeshCollider collide_parts_with_meshes;

}  // namespace scree::SCREE_ISA
