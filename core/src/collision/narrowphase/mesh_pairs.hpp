#pragma once

#include <cstdint>
#include <span>

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/narrowphase/earlier_contacts.hpp"

namespace scree {

/// Finds one tile's contacts with meshes. How many a pair has is known only afterwards, so unlike other contacts they
/// are computed as they are listed. The mesh is A, and a manifold's `parts` is B's part.
class MeshPairs {
 public:
  explicit MeshPairs(Memory* memory) : scratch_(memory), fresh_(memory), results_(memory) {}

  void clear() {
    fresh_.clear();
    results_.clear();
  }
  /// Appends a copy of `blank` to the pending contacts for each manifold between its two bodies. `earlier` has listed
  /// those of the last step.
  void add(const NarrowInputs& in, const Contact& blank, const EarlierContacts& earlier,
           geometry::MeshCollider* collide, Buffer<Contact>& pending);
  /// Writes the manifold of each of those contacts at its index.
  void write_manifolds(std::span<const Manifold*> kept) const;

  void reserve_like(const MeshPairs& other) {
    reserve_fields_like(*this, other, &MeshPairs::scratch_, &MeshPairs::fresh_, &MeshPairs::results_);
  }

 private:
  struct Result {
    std::uint32_t pending_contact;
    std::uint32_t fresh;
    const Manifold* recycled;
  };

  class Pair;

  geometry::MeshScratch scratch_;
  Buffer<WideManifold> fresh_;
  Buffer<Result> results_;
};

}  // namespace scree
