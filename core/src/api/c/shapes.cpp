#include <algorithm>

#include "api/c/worlds.hpp"

using namespace scree;
using namespace scree::c;

namespace {

constexpr scree_height_field default_height_field{.spacing_x = 1, .spacing_z = 1};
constexpr scree_child_definition default_child{.orientation = {0, 0, 0, 1},
                                               .material = {SCREE_AUTO, SCREE_AUTO, SCREE_AUTO, 0},
                                               .filter = std::bit_cast<scree_collision_filter>(CollisionFilter{})};

template <class Describe>
scree_status add_described(scree_world* world, scree_shape_id* shape, const Describe& describe) {
  return with_world(world, [&](World& w) {
    scree_shape_id& added = required("shape", shape);
    added = to_c(w.add_shape(describe()));
  });
}

template <class Geometry>
scree_status add_shape(scree_world* world, const Geometry& geometry, scree_shape_id* shape) {
  return add_described(world, shape, [&] { return geometry; });
}

template <class T>
auto copy_of(std::span<const T> values) {
  return std::vector<T>(values.begin(), values.end());
}

std::vector<std::uint8_t> triangle_materials_of(const std::uint8_t* indices, std::size_t triangles) {
  return copy_of(array_of("triangle_materials", indices, indices != nullptr ? triangles : 0));
}

std::vector<Material> materials_of(const World& world, const scree_material* first, std::size_t count) {
  std::vector<Material> materials;
  for (const scree_material& given : array_of("materials", first, count))
    materials.push_back(material_of(world, given));
  return materials;
}

Mesh mesh_of(const World& world, const scree_mesh& mesh) {
  const auto* triangles = reinterpret_cast<const std::array<std::uint32_t, 3>*>(mesh.triangles);
  return {.vertices = copy_of(from_c("vertices", mesh.vertices, mesh.vertex_count)),
          .triangles = copy_of(array_of("triangles", triangles, mesh.triangle_count)),
          .materials = materials_of(world, mesh.materials, mesh.material_count),
          .triangle_materials = triangle_materials_of(mesh.triangle_materials, mesh.triangle_count)};
}

HeightField height_field_of(const World& world, const scree_height_field& field) {
  const std::size_t samples = std::size_t{field.columns} * field.rows;
  const std::size_t cells = samples != 0 ? std::size_t{field.columns - 1} * (field.rows - 1) : 0;
  return {.columns = field.columns,
          .rows = field.rows,
          .heights = copy_of(array_of("heights", field.heights, samples)),
          .spacing_x = field.spacing_x,
          .spacing_z = field.spacing_z,
          .materials = materials_of(world, field.materials, field.material_count),
          .triangle_materials = triangle_materials_of(field.triangle_materials, 2 * cells)};
}

Compound::Child child_of(const World& world, const scree_child_definition& given) {
  Compound::Child child{from_c(given.shape), from_c(given.position), from_c(given.orientation)};
  if (given.has_material) child.material = material_of(world, given.material);
  if (given.has_filter) child.filter = from_c(given.filter);
  child.sensor = given.sensor;
  return child;
}

}  // namespace

scree_status scree_add_sphere(scree_world* world, float radius, scree_shape_id* shape) {
  return add_shape(world, Sphere{radius}, shape);
}

scree_status scree_add_box(scree_world* world, scree_vec3 half_extents, scree_shape_id* shape) {
  return add_shape(world, Box{from_c(half_extents)}, shape);
}

scree_status scree_add_capsule(scree_world* world, float radius, float half_height, scree_shape_id* shape) {
  return add_shape(world, Capsule{radius, half_height}, shape);
}

scree_status scree_add_cylinder(scree_world* world, float radius, float half_height, scree_shape_id* shape) {
  return add_shape(world, Cylinder{radius, half_height}, shape);
}

scree_status scree_add_cone(scree_world* world, float radius, float half_height, scree_shape_id* shape) {
  return add_shape(world, Cone{radius, half_height}, shape);
}

scree_status scree_add_ellipsoid(scree_world* world, scree_vec3 radii, scree_shape_id* shape) {
  return add_shape(world, Ellipsoid{from_c(radii)}, shape);
}

scree_status scree_add_plane(scree_world* world, scree_vec3 normal, float offset, scree_shape_id* shape) {
  return add_shape(world, Plane{from_c(normal), offset}, shape);
}

scree_status scree_add_hull(scree_world* world, const scree_vec3* points, size_t count, scree_shape_id* shape) {
  return add_described(world, shape, [&] { return Hull{copy_of(from_c("points", points, count))}; });
}

scree_status scree_add_scaled_hull(scree_world* world, scree_shape_id hull, float scale, scree_shape_id* shape) {
  return add_shape(world, ScaledHull{from_c(hull), scale}, shape);
}

scree_status scree_add_custom_convex(scree_world* world, scree_custom_convex convex, scree_shape_id* shape) {
  return add_described(world, shape, [&] { return convex_of(convex); });
}

scree_status scree_add_compound(scree_world* world, const scree_compound_child* children, size_t count,
                                scree_shape_id* shape) {
  return add_described(world, shape, [&] {
    Compound compound;
    for (const scree_compound_child& child : array_of("children", children, count))
      compound.children.push_back({from_c(child.shape), from_c(child.position), from_c(child.orientation)});
    return compound;
  });
}

scree_status scree_child_definition_init(scree_child_definition* definition, size_t size) {
  return initialise("definition", definition, size, default_child);
}

scree_status scree_add_compound_of(scree_world* world, const scree_child_definition* children, size_t count,
                                   scree_shape_id* shape) {
  return add_described(world, shape, [&] {
    const auto convert = [&](const scree_child_definition& child) { return child_of(*world->world, child); };
    return Compound{read_each("children", children, count, default_child, convert)};
  });
}

scree_status scree_mesh_init(scree_mesh* mesh, size_t size) { return initialise("mesh", mesh, size, {}); }

scree_status scree_add_mesh(scree_world* world, const scree_mesh* mesh, scree_shape_id* shape) {
  return add_described(world, shape, [&] { return mesh_of(*world->world, read("mesh", mesh, {})); });
}

scree_status scree_height_field_init(scree_height_field* field, size_t size) {
  return initialise("field", field, size, default_height_field);
}

scree_status scree_add_height_field(scree_world* world, const scree_height_field* field, scree_shape_id* shape) {
  return add_described(world, shape,
                       [&] { return height_field_of(*world->world, read("field", field, default_height_field)); });
}

scree_status scree_get_heights(const scree_world* world, scree_shape_id field, uint32_t first_column,
                               uint32_t first_row, uint32_t* columns, uint32_t* rows, float* heights) {
  return with_world(world, [&](const World& w) {
    const std::uint32_t most_columns = required("columns", columns);
    const HeightPatch patch = w.heights(from_c(field), first_column, first_row, most_columns, required("rows", rows));
    *columns = patch.columns;
    *rows = patch.rows;
    if (heights != nullptr) std::ranges::copy(patch.heights, heights);
  });
}

scree_status scree_set_heights(scree_world* world, scree_shape_id field, uint32_t first_column, uint32_t first_row,
                               uint32_t columns, uint32_t rows, const float* heights) {
  return with_world(world, [&](World& w) {
    w.set_heights(from_c(field), {first_column, first_row, columns, rows,
                                  copy_of(array_of("heights", heights, std::size_t{columns} * rows))});
  });
}

scree_status scree_remove_shape(scree_world* world, scree_shape_id shape) {
  return with_world(world, [&](World& w) { w.remove_shape(from_c(shape)); });
}

bool scree_has_shape(const scree_world* world, scree_shape_id shape) {
  return world != nullptr && world->world->contains_shape(from_c(shape));
}

scree_status scree_get_shapes(const scree_world* world, scree_shape_id* shapes, size_t capacity, size_t* count) {
  return with_world(world, [&](const World& w) { list_twins<ShapeId>("shapes", w.shapes(), shapes, capacity, count); });
}

scree_status scree_get_shape_properties(const scree_world* world, scree_shape_id shape,
                                        scree_shape_properties* properties, size_t size) {
  return with_world(world, [&](const World& w) {
    const ShapeProperties found = w.shape_properties(from_c(shape));
    Results("properties", properties, size)
        .set(0, {found.volume, to_c(found.centroid), to_c(found.unit_inertia), found.bounding_radius});
  });
}
