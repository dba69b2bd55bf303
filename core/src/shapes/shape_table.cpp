#include "shapes/shape_table.hpp"

#include <cmath>
#include <utility>

#include "math/algebra.hpp"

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
  tree->tidy();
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
          .part_tree = entry.part_tree.get()};
}

}  // namespace

ShapeId ShapeTable::add(Shape shape) {
  Entry entry{.unit_inertia = principal_inertia(shape.properties.unit_inertia)};
  if (shape.parts.size() > 1) entry.part_tree = tree_over(shape.parts, memory_);
  entry.shape = std::move(shape);

  if (free_.empty()) {
    records_.reserve(entries_.size() + 1);
    free_.reserve(entries_.size() + 1);
    entries_.emplace_back();
    records_.push_back({});
    free_.push_back(static_cast<std::uint32_t>(entries_.size() - 1));
  }
  const std::uint32_t index = free_.back();
  free_.pop_back();
  entry.generation = entries_[index].generation + 1;
  entries_[index] = std::move(entry);
  records_[index] = record_of(entries_[index]);
  return {index, entries_[index].generation};
}

void ShapeTable::remove(std::uint32_t index) {
  entries_[index] = {.generation = entries_[index].generation + 1};
  if (entries_[index].generation != 0) free_.push_back(index);
}

}  // namespace scree
