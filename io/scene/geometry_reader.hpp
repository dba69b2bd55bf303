// Reads the shapes that are made of many points: hulls, meshes and height fields.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "input/json_value.hpp"
#include "input/mesh_file.hpp"
#include "scene/material_reader.hpp"

namespace scree::tools {

/// The path that a "file" key gives, with slashes either way.
std::filesystem::path path_in(const std::filesystem::path& directory, const JsonValue& value);

class GeometryReader {
 public:
  /// Files are looked for relative to `directory`, and each is read once.
  GeometryReader(std::filesystem::path directory, MaterialReader& materials)
      : directory_(std::move(directory)), materials_(materials) {}

  Hull hull(const JsonValue& object);
  Mesh mesh(const JsonValue& object);
  HeightField height_field(const JsonValue& object);

  [[nodiscard]] std::vector<std::filesystem::path> files() const;

 private:
  std::filesystem::path directory_;
  MaterialReader& materials_;
  std::map<std::filesystem::path, std::vector<Vec3>> hull_files_;
  std::map<std::filesystem::path, MeshFile> mesh_files_;
};

}  // namespace scree::tools
