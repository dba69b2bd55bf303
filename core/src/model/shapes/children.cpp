#include "model/shapes/children.hpp"

#include <algorithm>

#include "model/schema/checks.hpp"
#include "model/shapes/extent.hpp"
#include "model/shapes/mesh_geometry.hpp"
#include "model/shapes/solid.hpp"

namespace scree {
namespace {

void list_solid_children(std::span<const SolidChild> children, const Vec3& origin, const Quat& turn,
                         std::vector<ChildShape>& found) {
  for (const SolidChild& child : children) {
    if (child.properties.sensor) continue;
    const Solid& solid = *child.solid;
    const Vec3 position = origin + rotate(turn, child.position);
    const Quat orientation = normalized(turn * child.orientation);
    if (solid.children != nullptr && solid.children->has_sensors) {
      list_solid_children(std::get<CompoundSource>(solid.source).children, position, orientation, found);
    } else {
      found.push_back({&moving_shape(solid), position, orientation});
    }
  }
}

}  // namespace

std::shared_ptr<const ChildTable> make_child_table(std::span<const SolidChild> children, Memory* memory) {
  const auto is_plain = [](const SolidChild& child) {
    return child.properties == ChildProperties{} && child.solid->children == nullptr &&
           child.solid->shape.parts.size() == 1;
  };
  if (std::ranges::all_of(children, is_plain)) return nullptr;
  const auto table = std::allocate_shared<ChildTable>(std::pmr::polymorphic_allocator<>(memory), memory);
  check_each("children", children.size(), [&](std::size_t child) {
    const Solid& solid = *children[child].solid;
    const ChildProperties& outer = children[child].properties;
    if (outer.material) schema::checked(*outer.material);
    for (std::size_t part = 0; part < solid.shape.parts.size(); ++part) {
      ChildProperties own = solid.children != nullptr ? solid.children->parts[part].properties : ChildProperties{};
      if (!own.material) own.material = outer.material;
      if (!own.filter) own.filter = outer.filter;
      own.sensor |= outer.sensor;
      table->parts.push_back({own, static_cast<std::uint32_t>(child)});
      table->has_materials |= own.material.has_value();
      table->has_filters |= own.filter.has_value();
      (own.sensor ? table->has_sensors : table->has_solids) = true;
    }
  });
  return table;
}

void leave_sensors_out_of_mass(Shape& compound, std::span<const SolidChild> children, Memory* memory) {
  std::vector<ChildShape> solids;
  list_solid_children(children, {}, {}, solids);
  compound.properties = make_compound(solids, memory).properties;
  const Position centroid = vector_cast<double>(compound.properties.centroid);
  double radius = 0;
  for (const Part& part : compound.parts) {
    const PartBounds own(part);
    const Position centre = vector_cast<double>(part.position + rotate(part.orientation, own.centre));
    radius = std::max(radius, length(centre - centroid) + own.radius);
  }
  compound.properties.bounding_radius = round_up(radius);
}

}  // namespace scree
