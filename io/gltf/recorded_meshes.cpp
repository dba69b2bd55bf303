#include "gltf/recorded_meshes.hpp"

#include <tiny_gltf.h>

#include <algorithm>
#include <cmath>

namespace scree::tools::gltf {
namespace {

/// glTF's colours are linear. Four digits hide the last bit of the power, which may differ between machines.
double linear_of(std::uint8_t srgb) {
  const double value = srgb / 255.0;
  return std::round((value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4)) * 1e4) / 1e4;
}

template <class Key, class Add>
std::size_t index_for(std::map<Key, std::size_t>& known, const Key& key, const Add& add) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(key, add()).first->second;
}

}  // namespace

std::string accessor_json(View view, std::uint64_t offset, std::uint64_t count, std::string_view type,
                          const std::string& least, const std::string& most) {
  const int component = type.empty() ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT : TINYGLTF_COMPONENT_TYPE_FLOAT;
  return R"({"bufferView":)" + number_text(int{view}) + R"(,"byteOffset":)" + number_text(offset) +
         R"(,"componentType":)" + number_text(component) + R"(,"count":)" + number_text(count) + R"(,"type":)" +
         json_string(type.empty() ? "SCALAR" : type) +
         (least.empty() ? "" : R"(,"min":)" + least + R"(,"max":)" + most) + "}";
}

RecordedMeshes::RecordedMeshes(const std::filesystem::path& target, Spool& accessors)
    : meshes(target), materials(target), vertices(target), indices(target), accessors_(accessors) {}

std::size_t RecordedMeshes::add_geometry(const TriangleMesh& mesh) {
  const std::uint64_t start = vertices.size();
  Vec3 low = mesh.vertices.at(0);
  Vec3 high = low;
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3& v = mesh.vertices[i];
    low = {std::min(low.x, v.x), std::min(low.y, v.y), std::min(low.z, v.z)};
    high = {std::max(high.x, v.x), std::max(high.y, v.y), std::max(high.z, v.z)};
    vertices.append(bytes_of(std::array{v, mesh.normals[i]}));
  }
  const std::size_t count = mesh.vertices.size();
  const std::size_t first =
      accessors_.append_item(accessor_json(VertexView, start, count, "VEC3", json_array(low), json_array(high)));
  accessors_.append_item(accessor_json(VertexView, start + sizeof(Vec3), count, "VEC3"));
  accessors_.append_item(accessor_json(IndexView, indices.size(), 3 * mesh.triangles.size(), ""));
  indices.append(bytes_of(std::span(mesh.triangles)));
  return first;
}

std::size_t RecordedMeshes::material_of(const Colour& colour) {
  return index_for(materials_by_colour_, {colour.red, colour.green, colour.blue, colour.alpha}, [&] {
    const std::string factor =
        json_array({linear_of(colour.red), linear_of(colour.green), linear_of(colour.blue), colour.alpha / 255.0});
    return materials.append_item(R"({"pbrMetallicRoughness":{"baseColorFactor":)" + factor +
                                 R"(,"metallicFactor":0,"roughnessFactor":0.8},"doubleSided":true)" +
                                 (colour.alpha < 255 ? R"(,"alphaMode":"BLEND"})" : "}"));
  });
}

RecordedMeshes::Look RecordedMeshes::look_of(const World& world, BodyId body) {
  const ShapeId shape = world.shape(body);
  const float dot_radius = world.settings().length_scale / 50;
  const ShapeOutline outline = shape == ShapeId{} ? ShapeOutline{.half_extents = {dot_radius, dot_radius, dot_radius}}
                                                  : shape_outline(world, shape);
  const bool is_unit = has_unit_mesh(outline.kind) && outline.centre == Vec3{};
  const std::size_t geometry =
      is_unit ? index_for(unit_geometries_, outline.kind, [&] { return add_geometry(unit_mesh(outline.kind)); })
              : index_for(geometries_, shape, [&] { return add_geometry(tessellate(world, shape)); });

  Colour colour;
  colour_bodies(world, {}, {&body, 1}, {&colour, 1});
  if (world.is_sensor(body)) colour.alpha = 51;
  const std::size_t material = material_of(colour);
  const std::size_t mesh = index_for(meshes_by_parts_, {geometry, material}, [&] {
    return meshes.append_item(R"({"primitives":[{"attributes":{"POSITION":)" + number_text(geometry) + R"(,"NORMAL":)" +
                              number_text(geometry + 1) + R"(},"indices":)" + number_text(geometry + 2) +
                              R"(,"material":)" + number_text(material) + "}]}");
  });
  return {mesh, is_unit ? outline.half_extents : Vec3{1, 1, 1}};
}

}  // namespace scree::tools::gltf
