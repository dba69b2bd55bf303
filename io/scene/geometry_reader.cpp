#include "scene/geometry_reader.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "scene/limits.hpp"

namespace scree::tools {
namespace {

/// The file that `value` names, from those already read if it is among them.
template <class Contents>
const Contents& contents_of(const JsonValue& value, const std::filesystem::path& directory,
                            std::map<std::filesystem::path, Contents>& known,
                            Contents (*read)(const std::filesystem::path&)) {
  const std::filesystem::path path = path_in(directory, value);
  try {
    if (!known.contains(path)) known.emplace(path, read(path));
  } catch (const Error& error) {
    value.fail(path.string() + ": " + error.what());
  }
  return known.at(path);
}

std::vector<Vec3> read_points(const JsonValue& array) {
  std::vector<Vec3> points;
  points.reserve(array.expect(JsonKind::Array).size());
  for (const JsonValue point : array) points.push_back(point.vector());
  return points;
}

/// One factor, or one for each axis.
Vec3 read_scale(const JsonValue& object) {
  const auto value = object.find("scale");
  if (!value) return {1, 1, 1};
  return value->is(JsonKind::Array) ? value->positive_vector() : Vec3{1, 1, 1} * value->positive();
}

void apply_scale(const JsonValue& object, std::vector<Vec3>& points) {
  const Vec3 scale = read_scale(object);
  for (Vec3& point : points) {
    point = {point.x * scale.x, point.y * scale.y, point.z * scale.z};
    if (std::isinf(point.x) || std::isinf(point.y) || std::isinf(point.z)) object.at("scale").fail("is too large");
  }
}

Mesh read_written_mesh(const JsonValue& object) {
  Mesh mesh{.vertices = read_points(object.at("vertices"))};
  if (mesh.vertices.empty()) object.at("vertices").fail("must not be empty");
  for (const JsonValue item : object.at("triangles").expect(JsonKind::Array)) {
    if (!item.is(JsonKind::Array) || item.size() != 3) item.fail_expecting("three indices into \"vertices\"");
    std::array<std::uint32_t, 3>& triangle = mesh.triangles.emplace_back();
    for (const JsonValue corner : item) {
      triangle[corner.position()] = static_cast<std::uint32_t>(corner.whole(0, mesh.vertices.size() - 1));
    }
  }
  return mesh;
}

void check_material_count(const JsonValue& materials) {
  if (materials.size() > 0 && materials.size() <= limits::mesh_materials) return;
  materials.fail("must hold from 1 to " + count_text(limits::mesh_materials) + " materials, got " +
                 count_text(materials.size()));
}

/// Reads "materials" as a list, and "triangle_materials" as indices into it. The world checks how many those are.
template <class Surface>
void read_listed_materials(const JsonValue& object, Surface& surface, MaterialReader& reader) {
  const auto indices = object.find("triangle_materials");
  if (!indices && !object.find("materials")) return;
  const JsonValue names = object.at("materials").expect(JsonKind::Array);
  check_material_count(names);
  for (const JsonValue name : names) surface.materials.push_back(reader.use(name));
  if (!indices && names.size() == 1) return;
  for (const JsonValue index : object.at("triangle_materials").expect(JsonKind::Array)) {
    surface.triangle_materials.push_back(static_cast<std::uint8_t>(index.whole(0, names.size() - 1)));
  }
  if (surface.triangle_materials.empty()) object.at("triangle_materials").fail("must not be empty");
}

/// Reads "materials" as an object that gives a material for each `usemtl` name, and under "*" one for the rest.
void read_mapped_materials(const JsonValue& mapping, const MeshFile& file, Mesh& mesh, MaterialReader& reader) {
  check_material_count(mapping);
  std::set<std::string_view> in_file{"*"};
  for (const MeshFile::MaterialRun& run : file.material_runs) {
    if (!run.name.empty()) in_file.insert(run.name);
  }
  std::map<std::string_view, std::uint8_t> indices;
  for (const JsonValue member : mapping) {
    if (!in_file.contains(member.key())) {
      member.fail("no face of the file has this usemtl name" +
                  suggestion(member.key(), std::vector(in_file.begin(), in_file.end())));
    }
    if (!indices.emplace(member.key(), member.position()).second) member.fail("the key is given twice");
    mesh.materials.push_back(reader.use(member));
  }
  for (const MeshFile::MaterialRun& run : file.material_runs) {
    const auto index = indices.find(indices.contains(run.name) ? std::string_view(run.name) : "*");
    if (index == indices.end()) {
      mapping.fail("has nothing for the file's faces with " +
                   (run.name.empty() ? "no usemtl" : "usemtl " + in_quotes(run.name)) + R"(; "*" covers the rest)");
    }
    mesh.triangle_materials.resize(run.end, index->second);
  }
}

}  // namespace

std::filesystem::path path_in(const std::filesystem::path& directory, const JsonValue& value) {
  std::string name(value.string());
  if (name.find('\0') != std::string::npos) value.fail_expecting("a file name");
  std::ranges::replace(name, '\\', '/');  // as written on Windows
  return directory / utf8_path(name);
}

Hull GeometryReader::hull(const JsonValue& object) {
  object.expect_keys({"type", "points", "file", "scale"});
  const auto file = object.find("file");
  if (object.find("points").has_value() == file.has_value()) object.fail(R"(a hull needs either "points" or "file")");
  Hull hull{file ? contents_of(*file, directory_, hull_files_, read_vertices) : read_points(object.at("points"))};
  apply_scale(object, hull.points);
  return hull;
}

Mesh GeometryReader::mesh(const JsonValue& object) {
  object.expect_keys({"type", "vertices", "triangles", "file", "scale", "materials", "triangle_materials"});
  const auto name = object.find("file");
  if ((object.find("vertices") || object.find("triangles")) == name.has_value()) {
    object.fail(R"(a mesh needs either "vertices" and "triangles", or "file")");
  }
  const MeshFile* file = name ? &contents_of(*name, directory_, mesh_files_, read_mesh) : nullptr;
  Mesh mesh = file != nullptr ? file->mesh : read_written_mesh(object);
  apply_scale(object, mesh.vertices);

  const auto materials = object.find("materials");
  if (file != nullptr && materials && materials->is(JsonKind::Object) && !object.find("triangle_materials")) {
    read_mapped_materials(*materials, *file, mesh, materials_);
  } else {
    read_listed_materials(object, mesh, materials_);
  }
  return mesh;
}

HeightField GeometryReader::height_field(const JsonValue& object) {
  object.expect_keys({"type", "heights", "spacing", "materials", "triangle_materials"});
  const JsonValue rows = object.at("heights");
  if (!rows.is(JsonKind::Array) || rows.size() < 2) rows.fail_expecting("an array of at least two rows");
  HeightField field{.columns = static_cast<std::uint32_t>((*rows.begin()).size()),
                    .rows = static_cast<std::uint32_t>(rows.size())};
  for (const JsonValue row : rows) {
    if (!row.is(JsonKind::Array) || field.columns < 2) row.fail_expecting("a row of at least two heights");
    if (row.size() != field.columns) row.fail_expecting(count_text(field.columns) + " heights, as in the first row");
    for (const JsonValue height : row) {
      field.heights.push_back(height.is(JsonKind::Null) ? std::numeric_limits<float>::quiet_NaN() : height.real());
    }
  }
  if (const auto spacing = object.find("spacing")) {
    const auto [x, z] =
        spacing->is(JsonKind::Number) ? std::array{*spacing, *spacing} : spacing->pair("one number, or two [x, z]");
    field.spacing_x = x.positive();
    field.spacing_z = z.positive();
    const double width = std::max(double{field.spacing_x} * field.columns, double{field.spacing_z} * field.rows);
    if (width > std::numeric_limits<float>::max()) spacing->fail("is too large");
  }
  read_listed_materials(object, field, materials_);
  return field;
}

std::vector<std::filesystem::path> GeometryReader::files() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(hull_files_.size() + mesh_files_.size());
  for (const auto& [path, points] : hull_files_) paths.push_back(path);
  for (const auto& [path, file] : mesh_files_) paths.push_back(path);
  return paths;
}

}  // namespace scree::tools
