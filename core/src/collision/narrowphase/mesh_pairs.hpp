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

/// Finds one tile's contacts with meshes. How many a pair has is known only afterwards, and many pairs are collided
/// together. So each pair holds its place among the pending contacts with a blank, which `finish` replaces.
class MeshPairs {
 public:
  explicit MeshPairs(Memory* memory)
      : convex_(memory),
        moving_(memory),
        results_(memory),
        pairs_(memory),
        blanks_(memory),
        parts_(memory),
        old_pending_(memory),
        old_images_(memory),
        places_(memory) {}

  /// With no `statics`, seams are not looked for.
  void start(const NarrowInputs& in, const BoundsTree* statics, MeshCollider* collide);
  /// Adds the two bodies of `blank`, of which A is a lone, fixed mesh. `earlier` has listed their contacts of the last
  /// step, and `image` is that of B.
  void add(const Contact& blank, const Image& image, const EarlierContacts& earlier, Buffer<Contact>& pending);
  /// The same for one part of each, in the order of `leads_with_mesh`.
  void add_parts(const Contact& blank, const Image& image, std::uint32_t of_a, std::uint32_t of_b,
                 const EarlierContacts& earlier, Buffer<Contact>& pending);
  [[nodiscard]] bool empty() const { return pairs_.empty(); }
  /// Replaces each blank with a contact for each manifold, and keeps the images in step. Returns the new index of each
  /// pending contact.
  std::span<const std::uint32_t> finish(Buffer<Contact>& pending, Buffer<Image>& images);
  /// Writes the manifold of each of those contacts at its index.
  void write_manifolds(std::span<const Manifold*> kept) const { results_.write_manifolds(kept); }

  void reserve_like(const MeshPairs& other) {
    using M = MeshPairs;
    reserve_fields_like(*this, other, &M::convex_, &M::moving_, &M::results_, &M::pairs_, &M::blanks_, &M::parts_,
                        &M::old_pending_, &M::old_images_, &M::places_);
  }

 private:
  struct Blank {
    std::uint32_t pending_contact;
    std::uint32_t end_part;  ///< of its pair, in `parts_`
  };

  /// Adds a part of the last pair. `key` is for `Manifold::parts`.
  void add_part(const Part& a, const Part& b, std::uint32_t key, std::span<const EarlierContact> earlier);
  void add_moving_mesh(const Part& a, const Part& b, std::uint32_t key, std::span<const EarlierContact> earlier);
  void hold_place(const Contact& blank, Buffer<Contact>& pending);
  void collide_convex_parts();
  void move_images(Buffer<Image>& images);

  const NarrowInputs* in_ = nullptr;
  MeshCollider* collide_ = nullptr;
  PartsOnMeshes convex_;
  MovingMeshPairs moving_;
  MeshResults results_;
  Buffer<MeshPair> pairs_;
  Buffer<Blank> blanks_;
  Buffer<MeshResults::Range> parts_;
  // These are for `finish`.
  Buffer<Contact> old_pending_;
  Buffer<Image> old_images_;
  Buffer<std::uint32_t> places_;
};

}  // namespace scree
