// Turns the geometry of colliders and triggers into a scene's shapes. Copies of one thing share a shape.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gltf/implicit_shapes.hpp"
#include "gltf/meshes.hpp"
#include "gltf/scene_builder.hpp"

namespace scree::tools::gltf {

/// A shape within a body.
struct Part {
  Compound::Child child;
  bool is_surface = false;  ///< a fixed mesh or plane, which gets a body of its own, in the same frame
};

class Colliders {
 public:
  Colliders(Document& document, const Nodes& nodes, SceneBuilder& builder);

  /// For a node's "collider" or "trigger", in a body with the pose of `holder`. A dynamic body's are never surfaces.
  Part part_of(const Node& node, const JsonValue& collider, const Node& holder, bool is_dynamic);
  /// The one shape that is all of these.
  ShapeId join(const Node& holder, const std::vector<Compound::Child>& children);
  /// For a body with no collider.
  ShapeId stand_in(const Node& holder);

 private:
  /// The numbers that decide a shape.
  using Key = std::vector<double>;

  struct Made {
    ShapeId shape;
    bool is_surface = false;
    const char* caveat = nullptr;
    bool is_upside_down = false;
  };

  template <class Fit>
  const Made& made_once(const Node& node, Key key, const Fit& fit);
  Made implicit_shape(const Node& node, const JsonValue& shape, const Node& holder, bool is_dynamic);
  Made mesh_shape(const Node& node, const JsonValue& geometry, const Node& holder, bool is_dynamic);
  std::vector<MeshInstance> meshes_under(const Node& node, const JsonValue& reference, const Transform& transform);

  const Nodes& nodes_;
  SceneBuilder& builder_;
  Accessors accessors_;
  List shapes_;
  List meshes_;
  std::map<Key, Made> made_;
};

}  // namespace scree::tools::gltf
