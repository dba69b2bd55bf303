// OBJ and STL files, text or binary. An `Error` gives the line or triangle and the cause, and does not name the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "scree/shapes.hpp"

namespace scree::tools {

struct MeshFile {
  /// The triangles from an OBJ file's `usemtl` up to the next.
  struct MaterialRun {
    std::string name;  ///< empty for the faces that come before any `usemtl`
    std::size_t end = 0;
  };

  Mesh mesh;  ///< without materials; its triangles are in the order of the file's faces
  std::vector<MaterialRun> material_runs;
};

MeshFile read_mesh(const std::filesystem::path& path);

/// The distinct vertices of the faces, or all if there are none. Sorted, so that every format gives the same list.
std::vector<Vec3> read_vertices(const std::filesystem::path& path);

}  // namespace scree::tools
