// The shapes of KHR_implicit_shapes, under a node's scale.
#pragma once

#include <vector>

#include "gltf/transform.hpp"
#include "input/json_value.hpp"
#include "scene/scene.hpp"

namespace scree::tools::gltf {

/// The nearest that Scree has to a shape.
struct Fitted {
  SceneShape shape;
  const char* caveat = nullptr;  ///< how it differs, if it does
  bool is_upside_down = false;   ///< whether it must be given half a turn about x
};

inline bool is_plane(const JsonValue& shape) { return shape.at("type").string() == "plane"; }

/// For any shape but a plane. `stretch` is what is left of a node's transform within its pose.
Fitted fit_solid(const JsonValue& shape, const Transform& stretch);

/// A `Plane`, or else a `Mesh`. `transform` may move and turn it too.
Fitted fit_plane(const JsonValue& shape, const Transform& transform);

/// Points that lie in one plane, as a floor's do, are given a little thickness.
Fitted fit_hull(std::vector<Vec3> points);

}  // namespace scree::tools::gltf
