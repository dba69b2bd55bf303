#include "model/shapes/shape_table.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "model/shapes/mesh_geometry.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

float least_inner_radius(const Solid& solid) {
  float least = std::numeric_limits<float>::infinity();
  for (std::size_t part = 0; part < solid.shape.parts.size(); ++part) {
    if (solid.children == nullptr || !solid.children->is_immaterial(part))
      least = std::min(least, solid.shape.parts[part].inner_radius);
  }
  return least;
}

ShapeRecord record_of(const Solid& solid) {
  const Shape& shape = solid.shape;
  const bool bounded = std::isfinite(shape.properties.bounding_radius);
  return {.core_centre = bounded ? (shape.core.low + shape.core.high) * 0.5F : Vec3{},
          .rounding = bounded ? shape.rounding : shape.properties.bounding_radius,
          .core_half_extents = bounded ? (shape.core.high - shape.core.low) * 0.5F : Vec3{},
          .part_count = static_cast<std::uint32_t>(shape.parts.size()),
          .parts = shape.parts.data(),
          .part_tree = solid.part_tree.get(),
          .inner_radius = least_inner_radius(solid),
          .widest_part = std::ranges::max(shape.parts, {}, &Part::bounding_radius).bounding_radius,
          .has_curve = std::ranges::any_of(shape.parts, [](const Part& part) { return part.kind >= PartKind::Curved; }),
          .has_mesh = std::ranges::any_of(shape.parts, [](const Part& part) { return part.kind == PartKind::Mesh; }),
          .has_mesh_materials = std::ranges::any_of(shape.parts, [](const Part& part) {
            return part.kind == PartKind::Mesh && !part.mesh->materials.empty();
          })};
}

SharedSolid make_point(Memory* memory) { return make_solid(Shape(Part{}, memory), {}, memory); }

}  // namespace

void ShapeTable::fill(std::uint32_t index, SharedSolid solid) {
  records_.edit(index) = record_of(*solid);
  has_custom_ = has_custom_ ||
                std::ranges::any_of(solid->shape.parts, [](const Part& part) { return part.curve == Curve::Custom; });
  entries_.edit(index).solid = std::move(solid);
  entries_.edit(index).generation |= 1U;
}

std::uint32_t ShapeTable::take_index() {
  const std::uint32_t index = free_.back();
  free_.pop_back();
  return index;
}

ShapeId ShapeTable::add(SharedSolid solid) {
  const bool is_mesh = std::holds_alternative<MeshSource>(solid->source);
  const std::size_t wanted = is_mesh ? 2 : 1;
  const std::size_t size = entries_.size() + wanted - std::min(wanted, free_.size());
  records_.reserve(size);
  free_.reserve(size);
  entries_.resize(size);
  while (records_.size() < size) {
    free_.push_back(static_cast<std::uint32_t>(records_.size()));
    records_.push_back({});
  }
  const std::uint32_t hull = is_mesh ? take_index() : none;
  const std::uint32_t index = take_index();
  entries_.edit(index).hull = hull;
  fill(index, std::move(solid));
  return id_of(index);
}

ShapeId ShapeTable::next_id() const {
  if (free_.empty()) return {static_cast<std::uint32_t>(entries_.size()), 1};
  const std::uint32_t index = free_[free_.size() - 1];
  return {index, entries_[index].generation + 1};
}

void ShapeTable::remove(std::uint32_t index) {
  if (entries_[index].hull != none) remove(entries_[index].hull);
  entries_.edit(index) = {.generation = (entries_[index].generation | 1U) + 1};
  if (entries_[index].generation != 0) free_.push_back(index);
}

void ShapeTable::replace(std::uint32_t index, SharedSolid solid) {
  Entry& hull = entries_.edit(entries_[index].hull);
  hull = {.generation = hull.generation & ~1U};
  fill(index, std::move(solid));
}

ShapeId ShapeTable::point() {
  if (point_ == none) point_ = add(make_point(memory_)).index;
  return {point_, entries_[point_].generation};
}

ShapeId ShapeTable::solid_form(ShapeId id) {
  const std::uint32_t hull = entries_[id.index].hull;
  if (hull == none) return id;
  if (!is_hull_of_mesh(hull)) {
    try {
      fill(hull, dynamic_form_of((*this)[id.index], memory_));
    } catch (const Error& error) {
      throw Error(std::string("shape.") + error.what(), error.code());
    }
    entries_.edit(hull).mesh = id.index;
  }
  return {hull, entries_[hull].generation};
}

void ShapeTable::adopt(std::span<const Entry> entries, std::span<const std::uint32_t> free_indices,
                       std::uint32_t point_index) {
  entries_.edit_all().assign(entries.begin(), entries.end());
  records_.assign(entries.size(), {});
  free_.reserve(entries.size());
  free_.edit_all().append(free_indices);
  for (std::uint32_t index = 0; index < entries.size(); ++index) {
    if (entries[index].solid != nullptr) fill(index, entries[index].solid);
  }
  point_ = point_index;
  if (point_ != none) fill(point_, make_point(memory_));
}

}  // namespace scree
