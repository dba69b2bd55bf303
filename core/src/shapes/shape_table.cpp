#include "shapes/shape_table.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "math/algebra.hpp"
#include "scree/error.hpp"
#include "shapes/mesh_geometry.hpp"

namespace scree {
namespace {

std::unique_ptr<BoundsTree> tree_over(std::span<const Part> parts, Memory* memory) {
  auto tree = std::make_unique<BoundsTree>(memory);
  tree->reserve(parts.size(), static_cast<std::uint32_t>(parts.size()));
  for (std::uint32_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    const Vec3 half =
        rotate_extents(basis_of(part.orientation), part.half_extents) + Vec3{part.radius, part.radius, part.radius};
    tree->insert(i, {part.position - half, part.position + half});
  }
  tree->freeze();
  return tree;
}

ShapeRecord record_of(const ShapeTable::Entry& entry) {
  const Shape& shape = entry.shape;
  const bool bounded = std::isfinite(shape.properties.bounding_radius);
  return {.core_centre = bounded ? (shape.core.low + shape.core.high) * 0.5F : Vec3{},
          .rounding = bounded ? shape.rounding : shape.properties.bounding_radius,
          .core_half_extents = bounded ? (shape.core.high - shape.core.low) * 0.5F : Vec3{},
          .part_count = static_cast<std::uint32_t>(shape.parts.size()),
          .parts = shape.parts.data(),
          .part_tree = entry.part_tree.get(),
          .inner_radius = std::ranges::min(shape.parts, {}, &Part::inner_radius).inner_radius};
}

}  // namespace

ShapeTable::Entry ShapeTable::entry_for(Shape shape) const {
  Entry entry{.unit_inertia = principal_inertia(shape.properties.unit_inertia)};
  if (shape.parts.size() > 1) entry.part_tree = tree_over(shape.parts, memory_);
  entry.shape = std::move(shape);
  return entry;
}

std::uint32_t ShapeTable::take_index() {
  const std::uint32_t index = free_.back();
  free_.pop_back();
  return index;
}

ShapeId ShapeTable::add(Shape shape) {
  const bool is_mesh = shape.parts[0].kind == PartKind::Mesh;
  Entry entry = entry_for(std::move(shape));
  while (free_.size() < (is_mesh ? 2U : 1U)) {
    records_.reserve(entries_.size() + 1);
    free_.reserve(entries_.size() + 1);
    entries_.emplace_back();
    records_.push_back({});
    free_.push_back(static_cast<std::uint32_t>(entries_.size() - 1));
  }
  if (is_mesh) entry.hull = take_index();
  const std::uint32_t index = take_index();
  entry.generation = entries_[index].generation + 1;
  entries_[index] = std::move(entry);
  records_[index] = record_of(entries_[index]);
  return id_of(index);
}

void ShapeTable::remove(std::uint32_t index) {
  if (const std::optional<std::uint32_t> hull = entries_[index].hull) remove(*hull);
  entries_[index] = {.generation = (entries_[index].generation | 1U) + 1};
  if (entries_[index].generation != 0) free_.push_back(index);
}

ShapeId ShapeTable::point() {
  if (!point_) point_ = add({.parts = {Part{}}}).index;
  return {*point_, entries_[*point_].generation};
}

ShapeId ShapeTable::solid_form(ShapeId id) {
  const std::optional<std::uint32_t> index = entries_[id.index].hull;
  if (!index) return id;
  Entry& hull = entries_[*index];
  if (!hull.mesh) try {
      Entry made = entry_for(make_shape(entries_[id.index].shape.parts[0].mesh->used_vertices()));
      made.generation = hull.generation + 1;
      made.mesh = id.index;
      hull = std::move(made);
      records_[*index] = record_of(hull);
    } catch (const Error& error) {
      throw Error(std::string("shape: a dynamic mesh collides as its convex hull, but this one has none: ") +
                  error.what());
    }
  return {*index, hull.generation};
}

}  // namespace scree
