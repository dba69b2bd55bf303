// The meshes and materials of a recording. Bodies that look alike share them.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>

#include "output/spool.hpp"
#include "output/text.hpp"
#include "scree/draw.hpp"

namespace scree::tools::gltf {

/// The indices of a recording's buffer views.
enum View : std::uint8_t { VertexView, IndexView, AnimationView };

template <class Number>
std::string json_array(std::initializer_list<Number> numbers) {
  std::string text;
  for (const Number number : numbers) append_number(text += text.empty() ? '[' : ',', number);
  return text + ']';
}

template <class Number>
std::string json_array(const Vector3<Number>& v) {
  return json_array({v.x, v.y, v.z});
}

/// `type` is "SCALAR" for times, "VEC3", "VEC4", or nothing for indices. `least` and `most` are JSON arrays.
std::string accessor_json(View view, std::uint64_t offset, std::uint64_t count, std::string_view type,
                          const std::string& least = "", const std::string& most = "");

class RecordedMeshes {
 public:
  struct Look {
    std::size_t mesh = 0;
    Vec3 scale{1, 1, 1};
  };

  /// Accessors are added to a list that the animation goes on with.
  RecordedMeshes(const std::filesystem::path& target, Spool& accessors);

  Look look_of(const World& world, BodyId body);

  /// Two lists of JSON items, and the bytes of two views.
  Spool meshes;
  Spool materials;
  Spool vertices;
  Spool indices;

 private:
  /// Returns the first of its three accessors.
  std::size_t add_geometry(const TriangleMesh& mesh);
  std::size_t material_of(const Colour& colour);

  Spool& accessors_;
  std::map<ShapeKind, std::size_t> unit_geometries_;
  std::map<ShapeId, std::size_t> geometries_;
  std::map<std::array<std::uint8_t, 4>, std::size_t> materials_by_colour_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> meshes_by_parts_;
};

}  // namespace scree::tools::gltf
