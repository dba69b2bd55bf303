// Collects a scene's parts and warnings. Each part is tried in a world as it comes, so that a refusal names its node.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "gltf/nodes.hpp"
#include "scene/scene.hpp"

namespace scree::tools::gltf {

class SceneBuilder {
 public:
  SceneBuilder();

  ShapeId add_shape(const Node& node, SceneShape shape);
  /// Returns its position in `Scene::bodies`.
  std::size_t add_body(const Node& node, std::string name, const BodyDefinition& body);
  void add_joint(const Node& node, const JointDefinition& joint);
  void disable_pair(std::size_t a, std::size_t b);

  [[nodiscard]] ShapeProperties properties_of(ShapeId shape);
  /// For a compound that the scene need not hold.
  ShapeProperties properties_of(const Node& node, const Compound& compound);

  /// Nodes with the same cause share a warning.
  void warn(const Node& node, const std::string& cause) { warn(node.label(), cause); }
  void warn(const std::string& place, const std::string& cause);
  /// glTF lets a later version add keys, so an unknown one is no error.
  void warn_of_other_keys(const Node& node, const JsonValue& object, std::initializer_list<std::string_view> known);

  [[nodiscard]] Scene& scene() { return scene_; }
  Scene finish(const std::string& file) &&;

 private:
  struct Warning {
    std::string cause;
    std::vector<std::string> places;
  };

  /// In the trial world, where a mesh is built only once its mass is needed.
  ShapeId real_shape(ShapeId shape);
  ShapeId try_shape(const SceneShape& shape);

  Scene scene_;
  World trial_;
  ShapeId any_mesh_;  ///< stands for the others, which are slow to build
  std::vector<ShapeId> trial_shapes_;
  std::vector<BodyId> trial_bodies_;
  std::vector<Warning> warnings_;
  std::map<std::string, std::size_t> warning_of_cause_;
};

}  // namespace scree::tools::gltf
