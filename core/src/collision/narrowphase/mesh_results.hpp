#pragma once

#include <cstdint>
#include <span>

#include "collision/geometry/mesh_contacts.hpp"
#include "collision/narrowphase/earlier_contacts.hpp"

namespace scree {

/// One tile's contacts with meshes. They are found in any order, and wait here until their place in the list of pending
/// contacts is reached.
class MeshResults {
 public:
  /// Some of those that wait.
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  explicit MeshResults(Memory* memory) : waiting_(memory), sources_(memory), fresh_(memory), listed_(memory) {}

  void clear() {
    waiting_.clear();
    sources_.clear();
    fresh_.clear();
    listed_.clear();
  }
  [[nodiscard]] std::size_t size() const { return waiting_.size(); }

  /// The contacts that add() adds.
  template <class Add>
  Range added_by(const Add& add) {
    const auto first = static_cast<std::uint32_t>(waiting_.size());
    add();
    return {first, static_cast<std::uint32_t>(waiting_.size())};
  }

  void recycle(const Contact& blank, std::span<const EarlierContact> earlier) {
    for (const EarlierContact& old : earlier) {
      sources_.push_back({old.manifold});
      Contact& contact = waiting_.extend(1)[0] = blank;
      contact.take_forces(*old.contact);
      contact.kind = old.contact->kind;
      contact.mesh_material = old.contact->mesh_material;
    }
  }

  void add(const Contact& contact, const WideManifold& manifold) {
    sources_.push_back({.fresh = static_cast<std::uint32_t>(fresh_.size())});
    fresh_.extend(1)[0] = manifold;
    waiting_.extend(1)[0] = contact;
  }

  /// Adds a warm-started contact for each manifold. Their points are measured from the end of `arm`.
  void add_all(const NarrowInputs& in, const Contact& blank, std::span<const geometry::MeshManifold> found,
               Manifold head, const Vec3& arm, std::span<const EarlierContact> earlier);

  void list(const Range& range, Buffer<Contact>& pending) {
    for (std::uint32_t i = range.first; i < range.end; ++i) {
      listed_.push_back({sources_[i].recycled, sources_[i].fresh, static_cast<std::uint32_t>(pending.size())});
      pending.extend(1)[0] = waiting_[i];
    }
  }

  /// Writes the manifold of each listed contact at its index among the pending ones.
  void write_manifolds(std::span<const Manifold*> kept) const {
    for (const Source& source : listed_)
      kept[source.pending_contact] = source.recycled != nullptr ? source.recycled : &fresh_[source.fresh];
  }

  void reserve_like(const MeshResults& other) {
    using M = MeshResults;
    reserve_fields_like(*this, other, &M::waiting_, &M::sources_, &M::fresh_, &M::listed_);
  }

 private:
  /// Where a contact's manifold is.
  struct Source {
    const Manifold* recycled = nullptr;
    std::uint32_t fresh = 0;
    std::uint32_t pending_contact = 0;
  };

  Buffer<Contact> waiting_;
  Buffer<Source> sources_;  ///< of those
  Buffer<WideManifold> fresh_;
  Buffer<Source> listed_;
};

}  // namespace scree
