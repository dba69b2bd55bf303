// The vertices and triangles of a file's meshes.
#pragma once

#include <optional>

#include "gltf/accessors.hpp"
#include "gltf/transform.hpp"
#include "scree/shapes.hpp"

namespace scree::tools::gltf {

struct MeshInstance {
  JsonValue mesh;
  Transform transform;
  std::optional<JsonValue> weights;  ///< of its morph targets, in place of the mesh's own
};

/// Adds the vertices that its primitives use, and the triangles of those that are not points or lines.
void append_mesh(Mesh& into, const MeshInstance& instance, Accessors& accessors);

}  // namespace scree::tools::gltf
