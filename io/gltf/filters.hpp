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
  void assign(std::size_t body, std::size_t kind) { kinds_[kind].bodies.push_back(body); }
  /// Sets the category and mask of every body that was assigned.
  void apply();

 private:
  /// The spare bit lets a collider that names no system collide with one that excludes all that are named.
  using Systems = std::bitset<most_kinds + 1>;

  struct Kind {
    Systems member;
    Systems accepted;
    std::vector<std::size_t> bodies;
    CollisionFilter bits{.mask = 0};

    [[nodiscard]] bool meets(const Kind& other) const {
      return (member & other.accepted).any() && (other.member & accepted).any();
    }
  };

  Systems systems_of(const JsonValue& filter, std::string_view key);
  void switch_off(const Kind& a, const Kind& b);

  SceneBuilder& builder_;
  List list_;
  std::map<std::string_view, std::size_t> system_bits_;
  std::map<std::size_t, std::size_t> kind_of_filter_;
  std::vector<Kind> kinds_;
};

}  // namespace scree::tools::gltf
