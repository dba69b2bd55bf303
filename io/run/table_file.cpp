#include "run/table_file.hpp"

#include <algorithm>

#include "run/state_file.hpp"
#include "scene/material_fields.hpp"
#include "scene/table_shapes.hpp"

namespace scree::tools {
namespace {

void append_shape(std::string& row, const World& world, ShapeId shape) {
  if (shape == ShapeId{}) {
    row += ",,,,,,0";
    return;
  }
  const ShapeOutline outline = shape_outline(world, shape);
  append_fields(row, table_name_of(outline));
  if (table_name_of(outline) == "sphere") {
    append_fields(row, outline.half_extents.x);
    row += ",,,";
  } else {
    append_fields(row += ',', outline.half_extents);
  }
  append_fields(row, world.shape_properties(shape).volume);
}

}  // namespace

std::string TableFile::choose_columns(const OpenScene& /*scene*/) {
  std::string header = std::string(state_header) + ",shape,radius,half_x,half_y,half_z,volume,mass,material";
  const Material plain;
  for_each_material_number(plain, [&](const schema::Field& field, const auto&) { append_fields(header, field.name); });
  return header;
}

void TableFile::make_rows(const OpenScene& scene, const Processes::Write& write) {
  const SceneWorld& made = scene.made;
  const World& world = made.world;
  std::vector<BodyId> grains;
  std::ranges::copy_if(made.bodies(), std::back_inserter(grains), [&](BodyId body) {
    return world.motion(body) == Motion::Dynamic && world.is_enabled(body) && !holds_force(world, body);
  });
  const auto make = [&](std::size_t i, std::string& row) {
    start_state_row(scene, grains[i], row);
    append_shape(row, world, world.shape(grains[i]));
    const Material material = world.material(grains[i]);
    append_all(row, world.mass_properties(grains[i]).mass, name_at(scene.names.materials, material.id));
    for_each_material_number(material, [&](const schema::Field& field, const std::optional<float>& value) {
      // A default that no file could give, such as the modulus of what is rigid, is left empty.
      value&& std::isfinite(*value) && field.range.holds(*value) ? append_fields(row, *value) : row.push_back(',');
    });
    row += '\n';
  };
  scene.processes->merge({grains.size(), [&](std::size_t i) { return made.id_of(grains[i]); }, make}, write);
}

}  // namespace scree::tools
