#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "collision/narrowphase/moving_mesh_pairs.hpp"
#include "collision/narrowphase/parts_on_meshes.hpp"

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
/// are computed before they are listed. The more pairs are added before one is listed, the better their waits for
/// memory overlap.
class MeshPairs {
 public:
  /// Names a pair from when it is added until it is listed. Pairs that are added in a row have consecutive tickets.
  using Ticket = std::uint32_t;

  explicit MeshPairs(Memory* memory)
      : convex_(memory), moving_(memory), results_(memory), pairs_(memory), first_parts_(memory), parts_(memory) {}

  /// With no `statics`, seams are not looked for.
  void start(const NarrowInputs& in, const BoundsTree* statics, MeshCollider* collide);
  /// Adds the two bodies of `blank`, of which A is a lone, fixed mesh. `earlier` has listed their contacts of the last
  /// step, and `image` is that of B.
  [[nodiscard]] Ticket add(const Contact& blank, const Image& image, const EarlierContacts& earlier);
  /// The same for one part of each, in the order of `leads_with_mesh`.
  [[nodiscard]] Ticket add_parts(const Contact& blank, const Image& image, std::uint32_t of_a, std::uint32_t of_b,
                                 const EarlierContacts& earlier);
  /// Appends a copy of a pair's `blank` to the pending contacts for each of its manifolds.
  void list(Ticket ticket, Buffer<Contact>& pending);
  /// Writes the manifold of each of those contacts at its index.
  void write_manifolds(std::span<const Manifold*> kept) const { results_.write_manifolds(kept); }

  void reserve_like(const MeshPairs& other) {
    using M = MeshPairs;
    reserve_fields_like(*this, other, &M::convex_, &M::moving_, &M::results_, &M::pairs_, &M::first_parts_, &M::parts_);
  }

 private:
  Ticket add_pair(const Contact& blank, const Image& image);
  /// `key` is for `Manifold::parts`.
  void add_part(Ticket ticket, const Part& a, const Part& b, std::uint32_t key,
                std::span<const EarlierContact> earlier);
  void add_moving_mesh(const MeshPair& pair, const Part& a, const Part& b, std::uint32_t key,
                       std::span<const EarlierContact> earlier);

  const NarrowInputs* in_ = nullptr;
  MeshCollider* collide_ = nullptr;
  PartsOnMeshes convex_;
  MovingMeshPairs moving_;
  MeshResults results_;
  std::size_t unlisted_ = 0;  ///< pairs
  Buffer<MeshPair> pairs_;
  Buffer<std::uint32_t> first_parts_;  ///< of each pair
  Buffer<MeshResults::Range> parts_;
};

}  // namespace scree
