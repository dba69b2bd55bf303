// Collision filters, which name any number of systems, as a scene's 32 bits and its disabled pairs.
#pragma once

#include <bitset>
#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "gltf/format.hpp"
#include "gltf/scene_builder.hpp"

namespace scree::tools::gltf {

class Filters {
 public:
  /// The kinds of a collider with no filter, and of a body with no collider.
  static constexpr std::size_t everything = 0;
  static constexpr std::size_t nothing = 1;

  Filters(const JsonValue& root, SceneBuilder& builder);

  /// Takes the index of a filter. Filters that are alike are of one kind.
  std::size_t kind_of(const Node& node, const JsonValue& reference);
  /// Stands for a kind in a body or a compound's child, until `apply`.
  static CollisionFilter placeholder(std::size_t kind) { return {.category = static_cast<std::uint32_t>(kind)}; }
  /// Notes that a body has a collider or a trigger with this placeholder. Bodies must come in order.
  void assign(const Node& node, std::size_t body, const CollisionFilter& placeholder);
  /// Replaces each placeholder in the scene with a category and a mask.
  void apply();

 private:
  /// The spare bit lets a collider that names no system collide with one that excludes all that are named.
  using Systems = std::bitset<most_kinds + 1>;

  struct Kind {
    Systems member;
    Systems accepted;
    std::vector<std::size_t> bodies;
    CollisionFilter bits{.mask = 0};
    bool is_mixed = false;  ///< whether some body has it beside another kind

    [[nodiscard]] bool meets(const Kind& other) const {
      return (member & other.accepted).any() && (other.member & accepted).any();
    }
  };

  struct Body {
    const Node* node = nullptr;
    std::vector<std::size_t> kinds;
  };

  Systems systems_of(const JsonValue& filter, std::string_view key);
  void choose_bits();
  void switch_off(const Kind& a, const Kind& b);

  SceneBuilder& builder_;
  List list_;
  std::map<std::string_view, std::size_t> system_bits_;
  std::map<std::size_t, std::size_t> kind_of_filter_;
  std::vector<Kind> kinds_;
  std::vector<Body> bodies_;
};

}  // namespace scree::tools::gltf
