// Physics materials, and their rules for combining.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "gltf/scene_builder.hpp"

namespace scree::tools::gltf {

class Materials {
 public:
  Materials(const JsonValue& root, SceneBuilder& builder);

  /// Materials that are alike share an id. A collider that names none has the default, with id 0.
  Material of(const Node& node, const JsonValue& collider);
  /// Gives the scene each pair's coefficients, since glTF does not mix them as Scree does.
  void add_pairs();

 private:
  /// The first that either of two materials asks for is used.
  enum class Combine : std::uint8_t { Average, Minimum, Maximum, Multiply, Unnamed };

  struct Kind {
    float friction = Material{}.friction;
    float restitution = 0;
    Combine friction_combine = Combine::Unnamed;
    Combine restitution_combine = Combine::Unnamed;

    friend auto operator<=>(const Kind&, const Kind&) = default;
  };

  static Combine read_combine(const std::optional<JsonValue>& value);
  static float combined(Combine combine, float a, float b);
  Kind read(const Node& node, const JsonValue& material);

  SceneBuilder& builder_;
  List list_;
  std::vector<Kind> kinds_{Kind{}};  ///< by id
  std::map<Kind, std::uint32_t> ids_;
};

}  // namespace scree::tools::gltf
