// The narrow phase's working data. Each thread has its own, and uses it for one tile at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "collision/broadphase/pair.hpp"
#include "collision/narrowphase/inputs.hpp"
#include "collision/narrowphase/mesh_pairs.hpp"
#include "collision/narrowphase/seams.hpp"
#include "dynamics/contacts/supports.hpp"
#include "parallel/worker_scratch.hpp"

namespace scree {

/// Two convex parts that may touch, the flatter or larger one first.
struct Candidate {
  const Part* a = nullptr;
  const Part* b = nullptr;
  const Manifold* manifold = nullptr;  ///< the last step's, or null
  std::uint32_t contact = 0;           ///< its index among the pending contacts
  std::uint32_t parts = 0;             ///< as in `Manifold`
};

constexpr std::size_t part_kind_count = 7;
constexpr std::size_t bucket_of(PartKind a, PartKind b) {
  return static_cast<std::size_t>(a) * part_kind_count + static_cast<std::size_t>(b);
}

struct alignas(cache_line) NarrowScratch {
  explicit NarrowScratch(Memory* memory)
      : awake_pairs(memory),
        resting_pairs(memory),
        image_pairs(memory),
        images(memory),
        found_parts(memory),
        partners(memory),
        pending(memory),
        kept(memory),
        fresh(memory),
        hooked(memory),
        foreign_supports(memory),
        buckets(memory),
        earlier(memory),
        meshes(memory),
        seams(memory) {
    buckets.reserve(part_kind_count * part_kind_count);
    while (buckets.size() < part_kind_count * part_kind_count) buckets.emplace_back(memory);
  }

  Buffer<BodyPair> awake_pairs;
  Buffer<BodyPair> resting_pairs;
  Buffer<BodyPair> image_pairs;
  Buffer<Image> images;  ///< of B, by pending contact; written only where a body is wide
  Buffer<std::uint32_t> found_parts;
  Buffer<float> partners;                   ///< of the last step's contacts, for `SimplePairs`
  Buffer<Contact> pending;                  ///< a contact for each pair of balls or parts, in the order of their owners
  Buffer<const Manifold*> kept;             ///< by pending contact, or null
  Buffer<WideManifold> fresh;               ///< the manifolds computed for this tile
  Buffer<PendingContact> hooked;            ///< what the contact hook is given
  Buffer<ForeignSupport> foreign_supports;  ///< of all tiles; only the first thread uses it
  std::pmr::vector<Buffer<Candidate>> buckets;  ///< by `bucket_of`
  EarlierContacts earlier;
  MeshPairs meshes;
  SeamScratch seams;

  void reserve_like(const NarrowScratch& other) {
    using N = NarrowScratch;
    reserve_fields_like(*this, other, &N::awake_pairs, &N::partners, &N::resting_pairs, &N::found_parts, &N::pending,
                        &N::kept, &N::fresh, &N::hooked, &N::earlier, &N::meshes, &N::seams, &N::image_pairs,
                        &N::images);
    for (std::size_t i = 0; i < buckets.size(); ++i) buckets[i].reserve_like(other.buckets[i]);
  }
};

}  // namespace scree
