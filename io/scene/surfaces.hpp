// Meshes and height fields, taken alike as triangles.
#pragma once

#include <array>
#include <functional>

#include "scene/scene.hpp"

namespace scree::tools {

using Triangle = std::array<Vec3, 3>;

inline bool is_surface(const SceneShape& shape) {
  return std::holds_alternative<Mesh>(shape) || std::holds_alternative<HeightField>(shape);
}

/// Visits the triangles that collide: those with an area, and outside holes.
void for_each_triangle(const SceneShape& surface, const std::function<void(const Triangle&)>& visit);

/// The triangles that collide, as a mesh.
Mesh mesh_of(const SceneShape& surface);

/// The corners of those triangles.
Hull hull_of(const SceneShape& surface);

}  // namespace scree::tools
