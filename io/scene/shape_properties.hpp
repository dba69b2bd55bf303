// What follows from a scene's shapes, found before its world exists.
#pragma once

#include <span>
#include <vector>

#include "scene/scene.hpp"

namespace scree::tools {

/// The properties of each of `Scene::shapes`. A mesh or height field has a volume only if a compound or a dynamic body
/// uses it, in the scene or among `further_bodies`. Throws `Error` for a shape that a world refuses, except that other
/// meshes are too slow to build for this and go unchecked.
std::vector<ShapeProperties> shape_properties_of(const Scene& scene,
                                                 std::span<const BodyDefinition> further_bodies = {});

}  // namespace scree::tools
