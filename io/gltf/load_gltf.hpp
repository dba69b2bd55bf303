// Scenes from .gltf and .glb files, with KHR_physics_rigid_bodies and KHR_implicit_shapes. See docs/gltf.md.
#pragma once

#include <filesystem>

#include "scene/scene.hpp"

namespace scree::tools {

/// Whether its name ends in .gltf or .glb, in any letter case.
bool is_gltf_path(const std::filesystem::path& path);

/// Throws `Error`, naming the file, the place and the cause. What had to be approximated is in `Scene::warnings`.
Scene load_gltf(const std::filesystem::path& path);

}  // namespace scree::tools
