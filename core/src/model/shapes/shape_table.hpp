#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "model/shapes/solid.hpp"
#include "parallel/tracked.hpp"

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
  float widest_part = 0;                  ///< the largest bounding radius of any part
  bool has_curve = false;                 ///< whether any part has a curved surface
  bool has_mesh = false;
  bool has_mesh_materials = false;

  /// Whether it is one mesh or height field, in the frame of the body.
  [[nodiscard]] bool is_mesh() const { return has_mesh && part_tree == nullptr; }
};

/// A world's shapes, by the index in their handles.
class ShapeTable {
 public:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  struct Entry {
    SharedSolid solid;
    std::uint32_t generation = 0;  ///< odd while a shape has the index
    std::uint32_t users = 0;
    /// A mesh has a second entry, for its dynamic form, filled when first needed. Each holds the other's index.
    std::uint32_t hull = none;
    std::uint32_t mesh = none;
  };

  explicit ShapeTable(Memory* memory) : memory_(memory), entries_(memory), records_(memory), free_(memory) {}

  ShapeId add(SharedSolid solid);
  /// The handle that `add` will give next, unless it is for a mesh.
  [[nodiscard]] ShapeId next_id() const;
  void remove(std::uint32_t index);
  /// Gives a height field that no dynamic body has its edited solid. It cannot fail.
  void replace(std::uint32_t index, SharedSolid solid);
  /// The shape that a dynamic body has in place of this one.
  ShapeId solid_form(ShapeId id);
  /// The point shape that all shapeless particles share.
  ShapeId point();
  /// The handle that the user knows an entry by.
  [[nodiscard]] ShapeId id_of(std::uint32_t index) const {
    if (index == point_) return {};
    if (is_hull_of_mesh(index)) index = entries_[index].mesh;
    return {index, entries_[index].generation};
  }

  [[nodiscard]] bool contains(ShapeId id) const {
    return id.index < entries_.size() && id.generation % 2 == 1 && id_of(id.index) == id;
  }
  const Solid& operator[](std::uint32_t index) const { return *entries_[index].solid; }
  [[nodiscard]] bool is_hull_of_mesh(std::uint32_t index) const { return entries_[index].mesh != none; }
  [[nodiscard]] const Buffer<ShapeRecord>& records() const { return records_.values(); }
  /// Whether any shape has ever had a part that a user's function describes.
  [[nodiscard]] bool has_custom() const { return has_custom_; }

  void add_user(std::uint32_t index) { ++entries_.edit(index).users; }
  void remove_user(std::uint32_t index) { --entries_.edit(index).users; }
  /// How many bodies have the shape, or its dynamic form.
  [[nodiscard]] std::size_t users(std::uint32_t index) const {
    const Entry& entry = entries_[index];
    return entry.users + (entry.hull != none ? entries_[entry.hull].users : 0);
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  /// The last is taken first.
  [[nodiscard]] std::span<const std::uint32_t> free_indices() const { return free_; }
  [[nodiscard]] std::uint32_t point_index() const { return point_; }
  /// Fills an empty table from the results of the three calls above. Dynamic forms and the point shape may be left out.
  void adopt(std::span<const Entry> entries, std::span<const std::uint32_t> free_indices, std::uint32_t point_index);

  static constexpr auto state() {
    return std::tuple(&ShapeTable::entries_, &ShapeTable::records_, &ShapeTable::free_, &ShapeTable::point_,
                      &ShapeTable::has_custom_);
  }

 private:
  void fill(std::uint32_t index, SharedSolid solid);
  /// Needs a free index.
  std::uint32_t take_index();

  Memory* memory_;
  Tracked<Entry, std::pmr::vector<Entry>> entries_;
  Tracked<ShapeRecord> records_;
  Tracked<std::uint32_t> free_;
  std::uint32_t point_ = none;
  bool has_custom_ = false;
};

}  // namespace scree
