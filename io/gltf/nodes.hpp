// The tree of nodes, placed in the world.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gltf/document.hpp"
#include "gltf/transform.hpp"

namespace scree::tools::gltf {

struct Node {
  JsonValue json;
  const Node* parent = nullptr;
  std::vector<const Node*> children;
  /// Whether it is part of the scene that is read, and has not been scaled to nothing.
  bool is_present = false;
  const Node* motion_node = nullptr;  ///< itself or its nearest ancestor that has a motion
  const Node* fixture = nullptr;      ///< likewise, with a collider

  Transform local;
  Transform world;
  /// The rigid part of `world`. Under a mirror, an axis of the pose points against the node's own where its sign is -1.
  Pose pose;
  Position signs{1, 1, 1};

  /// Its place in a walk of the trees that takes each node before its children, and one past that of its last
  /// descendant.
  std::size_t visit = 0;
  std::size_t visit_end = 0;

  [[nodiscard]] std::size_t index() const { return json.position(); }
  /// Its own, or else "nodes[3]".
  [[nodiscard]] std::string name() const;
  /// For a message: nodes[3] "Crate".
  [[nodiscard]] std::string label() const;
  /// Its "motion", "collider", "trigger" or "joint".
  [[nodiscard]] std::optional<JsonValue> physics(std::string_view key) const;
  [[nodiscard]] bool is_under(const Node& other) const { return visit > other.visit && visit < other.visit_end; }
  /// A velocity in the node's space, in world axes. Scale does not change its size.
  [[nodiscard]] Position to_world(const Position& v) const;
  /// -1 under a mirror, where a right-handed turn looks left-handed.
  [[nodiscard]] double handedness() const { return signs.x * signs.y * signs.z; }
};

class Nodes {
 public:
  /// Fails unless the nodes form trees.
  explicit Nodes(const JsonValue& root);
  Nodes(const Nodes&) = delete;
  Nodes& operator=(const Nodes&) = delete;

  [[nodiscard]] std::span<const Node> all() const { return nodes_; }
  [[nodiscard]] const Node& at(const JsonValue& reference) const { return nodes_[list_.index_of(reference)]; }
  /// A node and all that are under it, parents first.
  [[nodiscard]] std::span<const Node* const> tree_of(const Node& node) const {
    return std::span(walk_).subspan(node.visit, node.visit_end - node.visit);
  }
  /// The item of "scenes" that is read.
  [[nodiscard]] const std::optional<JsonValue>& scene() const { return scene_; }

 private:
  void link();
  void choose_scene(const JsonValue& root);
  void walk_from(const Node& root);

  List list_;
  std::vector<Node> nodes_;
  std::vector<const Node*> walk_;
  std::optional<JsonValue> scene_;
};

}  // namespace scree::tools::gltf
