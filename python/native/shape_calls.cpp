// Adding and removing shapes.
#include "native/columns.hpp"

namespace scree::python {
namespace {

void dimensions(Sphere& sphere, Arguments::Reader& field) { field("radius", sphere.radius); }
void dimensions(Box& box, Arguments::Reader& field) { field("half_extents", box.half_extents); }
void dimensions(Ellipsoid& ellipsoid, Arguments::Reader& field) { field("radii", ellipsoid.radii); }

void dimensions(ScaledHull& scaled, Arguments::Reader& field) {
  field("hull", scaled.hull);
  field("scale", scaled.scale);
}

void dimensions(Plane& plane, Arguments::Reader& field) {
  field("normal", plane.normal);
  field("offset", plane.offset);
}

/// A capsule, cylinder or cone.
template <class Upright>
void dimensions(Upright& shape, Arguments::Reader& field) {
  field("radius", shape.radius);
  field("half_height", shape.half_height);
}

/// Adds all of them or none.
template <class Shape>
void add_primitives(World& world, const Arguments& in, Results& out) {
  const auto shapes = in.read<Shape>([](Shape& shape, auto& field) { dimensions(shape, field); });
  std::vector<ShapeId> added;
  added.reserve(shapes.size());
  try {
    for_each_row(shapes.size(), [&](std::size_t i) { added.push_back(world.add_shape(shapes[i])); });
  } catch (...) {
    for (; !added.empty(); added.pop_back()) world.remove_shape(added.back());
    throw;
  }
  out.column("shape", added);
}

void add_hull(World& world, const Arguments& in, Results& out) {
  out.one("shape", world.add_shape(Hull{in.list<Vec3>("points")}));
}

/// A surface's materials are the call's rows.
std::vector<Material> read_materials(const Arguments& in) { return in.read<Material>(declared_fields); }

void add_mesh(World& world, const Arguments& in, Results& out) {
  out.one("shape", world.add_shape(Mesh{in.list<Vec3>("vertices"), in.list<std::array<std::uint32_t, 3>>("triangles"),
                                        read_materials(in), in.list<std::uint8_t>("triangle_materials")}));
}

void add_height_field(World& world, const Arguments& in, Results& out) {
  HeightField grid{.heights = in.list<float>("heights"),
                   .materials = read_materials(in),
                   .triangle_materials = in.list<std::uint8_t>("triangle_materials")};
  Arguments::Reader field(in);
  field("columns", grid.columns);
  field("rows", grid.rows);
  field("spacing_x", grid.spacing_x);
  field("spacing_z", grid.spacing_z);
  out.one("shape", world.add_shape(grid));
}

/// Reads a height field's handle, and where a patch lies in it.
ShapeId read_rectangle(const Arguments& in, HeightPatch& patch) {
  ShapeId shape;
  Arguments::Reader field(in);
  field("shape", shape);
  field("first_column", patch.first_column);
  field("first_row", patch.first_row);
  field("columns", patch.columns);
  field("rows", patch.rows);
  return shape;
}

void get_heights(World& world, const Arguments& in, Results& out) {
  HeightPatch patch{.columns = UINT32_MAX, .rows = UINT32_MAX};
  const ShapeId shape = read_rectangle(in, patch);
  patch = world.heights(shape, patch.first_column, patch.first_row, patch.columns, patch.rows);
  out.one("columns", patch.columns);
  out.one("rows", patch.rows);
  out.column("heights", patch.heights);
}

void set_heights(World& world, const Arguments& in, Results&) {
  HeightPatch patch{.heights = in.list<float>("heights")};
  const ShapeId shape = read_rectangle(in, patch);
  world.set_heights(shape, patch);
}

void add_compound(World& world, const Arguments& in, Results& out) {
  const Compound compound{in.read<Compound::Child>([](Compound::Child& child, auto& field) {
    field("shape", child.shape);
    field("position", child.position);
    field("orientation", child.orientation);
    field("sensor", child.sensor);
    const auto read_if_given = [&](std::string_view flag, auto& record) {
      bool is_given = false;
      field(flag, is_given);
      declared_fields(record.emplace(), field);
      if (!is_given) record.reset();
    };
    read_if_given("has_material", child.material);
    read_if_given("has_filter", child.filter);
  })};
  out.one("shape", world.add_shape(compound));
}

void all_shapes(World& world, const Arguments&, Results& out) { out.column("shape", world.shapes()); }

void contains_shape(World& world, const Arguments& in, Results& out) {
  out.column("value", map_column<ShapeId>(in, "shape", [&](ShapeId shape) { return world.contains_shape(shape); }));
}

std::vector<ShapeProperties> properties_of(const World& world, const Arguments& in) {
  return map_column<ShapeId>(in, "shape", [&](ShapeId shape) { return world.shape_properties(shape); });
}

void remove_shape(World& world, const Arguments& in, Results&) {
  properties_of(world, in);  // Refuses a stale handle before any shape goes.
  const auto shapes = in.column<ShapeId>("shape");
  for_each_row(shapes.size(), [&](std::size_t i) { world.remove_shape(shapes[i]); });
}

void shape_properties(World& world, const Arguments& in, Results& out) {
  out.write(properties_of(world, in), [](const ShapeProperties& properties, auto& field) {
    field("volume", properties.volume);
    field("centroid", properties.centroid);
    field("unit_inertia", properties.unit_inertia);
    field("bounding_radius", properties.bounding_radius);
  });
}

}  // namespace

Calls shape_calls() {
  return {{"add_sphere", add_primitives<Sphere>},
          {"add_box", add_primitives<Box>},
          {"add_capsule", add_primitives<Capsule>},
          {"add_cylinder", add_primitives<Cylinder>},
          {"add_cone", add_primitives<Cone>},
          {"add_ellipsoid", add_primitives<Ellipsoid>},
          {"add_plane", add_primitives<Plane>},
          {"add_hull", add_hull},
          {"add_scaled_hull", add_primitives<ScaledHull>},
          {"add_mesh", add_mesh},
          {"add_height_field", add_height_field},
          {"heights", get_heights},
          {"set_heights", set_heights},
          {"add_compound", add_compound},
          {"shapes", all_shapes},
          {"contains_shape", contains_shape},
          {"remove_shape", remove_shape},
          {"shape_properties", shape_properties}};
}

}  // namespace scree::python
