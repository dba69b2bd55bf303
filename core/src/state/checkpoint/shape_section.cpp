// Geometries as users defined them, and then which handle names which.
#include <algorithm>
#include <unordered_map>

#include "model/shapes/height_field.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "state/checkpoint/sections.hpp"

namespace scree::checkpoint {
namespace {

/// Numbers each solid once, after those that it was made from. They may have been removed from the world since.
class Catalogue {
 public:
  std::uint32_t number_of(const Solid& solid) {
    if (const auto known = numbers_.find(&solid); known != numbers_.end()) return known->second;
    if (const auto* compound = std::get_if<CompoundSource>(&solid.source)) {
      for (const SolidChild& child : compound->children) number_of(*child.solid);
    }
    if (const auto* scaled = std::get_if<ScaledSource>(&solid.source)) number_of(*scaled->hull);
    solids_.push_back(&solid);
    return numbers_[&solid] = static_cast<std::uint32_t>(solids_.size() - 1);
  }

  [[nodiscard]] std::span<const Solid* const> solids() const { return solids_; }

 private:
  std::unordered_map<const Solid*, std::uint32_t> numbers_;
  std::vector<const Solid*> solids_;
};

template <class Range>
auto copy_of(const Range& range) {
  return std::vector(range.begin(), range.end());
}

struct Describer {
  const Solid& solid;
  Catalogue& catalogue;

  SavedGeometry operator()(const auto& primitive) const { return primitive; }
  SavedGeometry operator()(const std::monostate& /*never catalogued*/) const { return {}; }
  SavedGeometry operator()(const HullSource& hull) const { return Hull{copy_of(hull.points)}; }
  SavedGeometry operator()(const ScaledSource& scaled) const {
    return SavedScaledHull{catalogue.number_of(*scaled.hull), scaled.scale};
  }
  SavedGeometry operator()(const CustomSource& custom) const { return SavedCustom{custom.added_as}; }
  SavedGeometry operator()(const MeshSource& /*source*/) const {
    const MeshGeometry& mesh = *solid.shape.parts[0].mesh;
    return mesh.grid ? SavedGeometry(definition_of_field(solid)) : mesh.as_mesh();
  }
  SavedGeometry operator()(const CompoundSource& compound) const {
    SavedCompound children;
    for (const SolidChild& child : compound.children)
      children.push_back({catalogue.number_of(*child.solid), child.position, child.orientation,
                          child.properties.material, child.properties.filter, child.properties.sensor});
    return children;
  }
};

struct Builder {
  const ResumeOptions& options;
  Memory* memory;
  std::vector<SharedSolid> made;

  [[nodiscard]] const SharedSolid& earlier(std::uint32_t geometry) const {
    if (geometry >= made.size()) check::fail("geometry", "there is no earlier geometry " + std::to_string(geometry));
    return made[geometry];
  }

  SharedSolid operator()(const auto& definition) const { return solid_of(definition, memory); }
  SharedSolid operator()(const HeightField& field) const { return solid_of_saved(field, memory); }
  SharedSolid operator()(const SavedCustom& custom) const {
    if (!options.custom_shape)
      throw Refusal("has a custom shape, whose function must be given as custom_shape", ErrorCode::BadValue);
    return solid_of(options.custom_shape(custom.added_as), custom.added_as, memory);
  }
  SharedSolid operator()(const SavedScaledHull& scaled) const {
    return scaled_hull_of(earlier(scaled.geometry), scaled.scale, memory);
  }
  SharedSolid operator()(const SavedCompound& compound) const {
    std::vector<SolidChild> children;
    for (const SavedChild& child : compound)
      children.push_back(
          {earlier(child.geometry), child.position, child.orientation, {child.material, child.filter, child.sensor}});
    return compound_of(children, memory);
  }
};

}  // namespace

void write_shapes(Encoder& out, const ShapeTable& shapes) {
  Catalogue catalogue;
  std::vector<SavedShape> saved;
  for (const ShapeTable::Entry& entry : shapes.entries()) {
    const bool is_users = shapes.contains({static_cast<std::uint32_t>(saved.size()), entry.generation});
    saved.push_back(is_users ? SavedShape{entry.generation, catalogue.number_of(*entry.solid), entry.hull}
                             : SavedShape{entry.generation & ~1U});
  }
  out.count(catalogue.solids().size());
  for (const Solid* solid : catalogue.solids()) out(std::visit(Describer{*solid, catalogue}, solid->source));
  out(saved, shapes.free_indices(), shapes.point_index());
}

void read_shapes(Decoder& in, ShapeTable& shapes, const ResumeOptions& options, Memory* memory) {
  Builder builder{options, memory};
  in.each("geometries", [&](std::size_t) { builder.made.push_back(std::visit(builder, in.read<SavedGeometry>())); });

  std::vector<ShapeTable::Entry> entries;
  SpareIndices spare;
  in.each("shapes", [&](std::size_t) {
    const auto saved = in.read<SavedShape>();
    const bool exists = saved.generation % 2 == 1;
    entries.push_back({.solid = exists ? builder.earlier(saved.geometry) : nullptr, .generation = saved.generation});
    if (exists && std::holds_alternative<MeshSource>(entries.back().solid->source)) {
      if (saved.spare == no_index) check::fail("spare", "a mesh must have one");
      entries.back().hull = saved.spare;
    }
    spare.add(!exists);
  });
  for (const ShapeTable::Entry& entry : entries) {
    if (entry.hull != none) spare.take("shapes.spare", entry.hull);
  }
  const std::vector<std::uint32_t> free_indices = spare.read_free_list(in, "free_shapes");
  const auto point = in.read<std::uint32_t>();
  shapes.adopt(entries, free_indices, point == no_index ? none : spare.take("particle_shape", point));
}

}  // namespace scree::checkpoint
