// What follows from a scene's shapes, found before its world exists.
#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace scree::tools {

/// The properties of each of `Scene::shapes`. Throws `Error` for a shape that a world refuses.
std::vector<ShapeProperties> shape_properties_of(const Scene& scene);

}  // namespace scree::tools
