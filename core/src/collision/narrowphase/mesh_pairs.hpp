#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "collision/geometry/moving_mesh.hpp"
#include "collision/narrowphase/earlier_contacts.hpp"

namespace scree {

/// Whether `a` is A, of two parts of which at least one is a mesh. A fixed mesh is, and so is a fixed box or hull
/// unless it is tiny beside the other. Otherwise the larger part is, so that points are measured from the smaller.
inline bool leads_with_mesh(const Part& a, const Traits& of_a, const Part& b, const Traits& of_b,
                            bool a_has_lower_slot) {
  const auto rank = [](const Part& part, const Traits& traits, bool has_lower_slot) {
    const bool is_fixed_mesh = part.kind == PartKind::Mesh && traits.has(Traits::Fixed);
    const float weight = part.kind <= PartKind::Box && traits.has(Traits::Fixed) ? 64 : 1;
    return std::tuple(is_fixed_mesh, PartBounds(part).radius * weight, part.kind == PartKind::Mesh, has_lower_slot);
  };
  return rank(a, of_a, a_has_lower_slot) > rank(b, of_b, !a_has_lower_slot);
}

/// Finds one tile's contacts with meshes. How many a pair has is known only afterwards, so unlike other contacts they
/// are computed as they are listed.
class MeshPairs {
 public:
  explicit MeshPairs(Memory* memory) : scratch_(memory), moving_(memory), fresh_(memory), results_(memory) {}

  /// With no `statics`, seams are not looked for.
  void start(const BoundsTree* statics) {
    statics_ = statics;
    fresh_.clear();
    results_.clear();
  }
  /// Appends a copy of `blank` to the pending contacts for each manifold between its two bodies, of which A is a
  /// lone, fixed mesh. `earlier` has listed those of the last step, and `image` is that of B.
  void add(const NarrowInputs& in, const Contact& blank, const Image& image, const EarlierContacts& earlier,
           geometry::MeshCollider* collide, Buffer<Contact>& pending);
  /// The same for one part of each, in the order of `leads_with_mesh`.
  void add_parts(const NarrowInputs& in, const Contact& blank, const Image& image, std::uint32_t of_a,
                 std::uint32_t of_b, const EarlierContacts& earlier, geometry::MeshCollider* collide,
                 Buffer<Contact>& pending);
  /// Writes the manifold of each of those contacts at its index.
  void write_manifolds(std::span<const Manifold*> kept) const;

  void reserve_like(const MeshPairs& other) {
    reserve_fields_like(*this, other, &MeshPairs::scratch_, &MeshPairs::moving_, &MeshPairs::fresh_,
                        &MeshPairs::results_);
  }

 private:
  struct Result {
    std::uint32_t pending_contact;
    std::uint32_t fresh;
    const Manifold* recycled;
  };

  class Pair;

  const BoundsTree* statics_ = nullptr;
  geometry::MeshScratch scratch_;
  geometry::MovingMeshScratch moving_;
  Buffer<WideManifold> fresh_;
  Buffer<Result> results_;
};

}  // namespace scree
