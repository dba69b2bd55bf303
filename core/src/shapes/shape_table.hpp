#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "broadphase/bounds_tree.hpp"
#include "parallel/buffer.hpp"
#include "shapes/inertia.hpp"
#include "shapes/shape.hpp"

namespace scree {

/// What a step reads of a shape.
struct alignas(64) ShapeRecord {
  Vec3 core_centre;
  float rounding = 0;
  Vec3 core_half_extents;
  std::uint32_t part_count = 0;
  const Part* parts = nullptr;
  const BoundsTree* part_tree = nullptr;  ///< only for a compound
  float inner_radius = 0;                 ///< the least of any part
};

/// A world's shapes, by the index in their handles.
class ShapeTable {
 public:
  struct Entry {
    Shape shape;
    PrincipalInertia unit_inertia;
    std::unique_ptr<BoundsTree> part_tree;
    std::uint32_t generation = 0;  ///< odd while a shape has the index
    std::size_t users = 0;
    /// A mesh has a second entry, for its hull, which is filled when first needed. Each of the two names the other.
    std::optional<std::uint32_t> hull;
    std::optional<std::uint32_t> mesh;
  };

  explicit ShapeTable(Memory* memory) : memory_(memory), records_(memory), free_(memory) {}

  ShapeId add(Shape shape);
  void remove(std::uint32_t index);
  /// The shape that a dynamic body has in place of this one. Throws `Error` for a mesh that has no hull.
  ShapeId solid_form(ShapeId id);
  /// The shape of the particles that have none.
  ShapeId point();
  /// The handle that the user knows an entry by.
  [[nodiscard]] ShapeId id_of(std::uint32_t index) const {
    if (index == point_) return {};
    index = entries_[index].mesh.value_or(index);
    return {index, entries_[index].generation};
  }

  [[nodiscard]] bool contains(ShapeId id) const {
    return id.index != point_ && id.index < entries_.size() && id.generation % 2 == 1 &&
           entries_[id.index].generation == id.generation;
  }
  Entry& operator[](std::uint32_t index) { return entries_[index]; }
  const Entry& operator[](std::uint32_t index) const { return entries_[index]; }
  [[nodiscard]] const Buffer<ShapeRecord>& records() const { return records_; }

 private:
  [[nodiscard]] Entry entry_for(Shape shape) const;
  /// Needs a free index.
  std::uint32_t take_index();

  Memory* memory_;
  std::vector<Entry> entries_;
  Buffer<ShapeRecord> records_;
  Buffer<std::uint32_t> free_;
  std::optional<std::uint32_t> point_;
};

}  // namespace scree
