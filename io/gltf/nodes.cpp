#include "gltf/nodes.hpp"

#include <cmath>

#include "gltf/format.hpp"
#include "output/text.hpp"

namespace scree::tools::gltf {
namespace {

Position times(const Position& a, const Position& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

Transform read_matrix(const JsonValue& matrix) {
  if (!matrix.is(JsonKind::Array) || matrix.size() != 16) matrix.fail_expecting("16 numbers, column by column");
  std::array<double, 16> m{};
  for (const JsonValue item : matrix) m[item.position()] = item.number();
  if (std::abs(m[3]) + std::abs(m[7]) + std::abs(m[11]) + std::abs(m[15] - 1) > 1e-4)
    matrix.fail("its last row must be 0, 0, 0, 1; glTF lists a matrix column by column");
  return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[12], m[13], m[14]}};
}

void read_transform(Node& node) {
  const auto translation = node.json.find("translation");
  const auto rotation = node.json.find("rotation");
  const auto scale = node.json.find("scale");
  if (const auto matrix = node.json.find("matrix")) {
    if (translation || rotation || scale) matrix->fail("must not be given beside a translation, rotation or scale");
    node.local = read_matrix(*matrix);
    if (node.local.is_mirror()) node.signs.x = -1;
    return;
  }
  const Position factors = scale ? scale->point() : Position{1, 1, 1};
  node.local = Transform::of({translation ? translation->point() : Position{},
                              rotation ? rotation_cast<double>(rotation->rotation()) : Rotation{}},
                             factors);
  node.signs = {factors.x < 0 ? -1.0 : 1.0, factors.y < 0 ? -1.0 : 1.0, factors.z < 0 ? -1.0 : 1.0};
}

/// Its parent has been placed.
void place(Node& node) {
  read_transform(node);
  node.world = node.local;
  if (const Node* parent = node.parent) {
    node.world = parent->world * node.local;
    node.signs = times(node.signs, parent->signs);
    node.is_present = parent->is_present;
    node.motion_node = parent->motion_node;
    node.fixture = parent->fixture;
  }
  if (node.physics("motion")) node.motion_node = &node;
  if (node.physics("collider")) node.fixture = &node;
  if (node.world.size() == 0) node.is_present = false;
  if (!(node.world.size() <= farthest && length(node.world.origin) <= farthest))
    node.json.fail("with its ancestors' transforms, its position or scale is over " + number_text(farthest));

  const auto& [x, y, z] = node.world.axes;
  node.pose = {node.world.origin, rotation_along({x * node.signs.x, y * node.signs.y, z * node.signs.z})};
}

}  // namespace

std::string Node::name() const {
  const auto given = json.find("name");
  return given && !given->string().empty() ? std::string(given->string()) : json.place();
}

std::string Node::label() const { return json.place() + (name() == json.place() ? "" : " " + in_quotes(name())); }

std::optional<JsonValue> Node::physics(std::string_view key) const {
  return find_path(json, {"extensions", physics_extension, key});
}

Position Node::to_world(const Position& v) const { return rotate(pose.orientation, times(v, signs)); }

Nodes::Nodes(const JsonValue& root) : list_(root, {"nodes"}) {
  for (const JsonValue& item : list_.items()) nodes_.push_back({.json = item});
  link();
  choose_scene(root);
  for (const Node& node : nodes_) {
    if (node.parent == nullptr) walk_from(node);
  }
  for (const Node& node : nodes_) {
    if (node.visit_end != 0) continue;
    // No root leads to it, so it is in a cycle or below one. Following its parents for long enough reaches the cycle.
    const Node* in_ring = &node;
    for (std::size_t i = 0; i < nodes_.size(); ++i) in_ring = in_ring->parent;
    in_ring->json.at("children").fail("the node is its own ancestor; nodes must form trees");
  }
}

void Nodes::link() {
  for (Node& node : nodes_) {
    for (const JsonValue& reference : items_of(node.json, "children")) {
      Node& child = nodes_[list_.index_of(reference)];
      if (child.parent != nullptr) reference.fail(child.label() + " is already a child of " + child.parent->label());
      child.parent = &node;
      node.children.push_back(&child);
    }
  }
}

void Nodes::choose_scene(const JsonValue& root) {
  const List scenes(root, {"scenes"});
  if (scenes.items().empty()) {
    for (Node& node : nodes_) node.is_present = true;
    return;
  }
  const auto chosen = root.find("scene");
  scene_ = chosen ? scenes.at(*chosen) : scenes.items().front();
  for (const JsonValue& reference : items_of(*scene_, "nodes")) nodes_[list_.index_of(reference)].is_present = true;
}

/// Without recursion, since a chain of nodes may be of any length.
void Nodes::walk_from(const Node& root) {
  const std::size_t start = walk_.size();
  for (std::vector<const Node*> waiting{&root}; !waiting.empty();) {
    Node& node = nodes_[waiting.back()->index()];
    waiting.pop_back();
    if (node.is_present && scene_ && node.parent != nullptr && !node.parent->is_present &&
        node.parent->world.size() > 0)
      scene_->at("nodes").fail(node.label() + " is not a root: it is a child of " + node.parent->label());
    place(node);
    node.visit = walk_.size();
    walk_.push_back(&node);
    waiting.insert(waiting.end(), node.children.rbegin(), node.children.rend());
  }
  for (std::size_t i = walk_.size(); i-- > start;) {
    Node& node = nodes_[walk_[i]->index()];
    node.visit_end = node.children.empty() ? i + 1 : node.children.back()->visit_end;
  }
}

}  // namespace scree::tools::gltf
