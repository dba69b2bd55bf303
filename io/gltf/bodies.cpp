#include "gltf/bodies.hpp"

#include <algorithm>

#include "gltf/colliders.hpp"
#include "gltf/filters.hpp"
#include "gltf/materials.hpp"
#include "gltf/motion.hpp"

namespace scree::tools::gltf {
namespace {

/// A node's collider or trigger.
struct Attachment {
  const Node* node;
  JsonValue json;
  const Node* trigger = nullptr;  ///< the node whose trigger this is, or is a part of
};

/// One collider, or one trigger with all of its members.
struct Member {
  const Node* node;                       ///< which names it
  std::vector<Compound::Child> children;  ///< each with its material, and its filter as `Filters::placeholder`
  bool is_surface = false;
  bool is_sensor = false;
};

/// The members of one body.
using Piece = std::vector<Member>;

/// For each node that a compound trigger lists, the node with that trigger.
std::map<const Node*, const Node*> compound_triggers(const Nodes& nodes) {
  std::map<const Node*, const Node*> listed_by;
  for (const Node& node : nodes.all()) {
    const auto trigger = node.physics("trigger");
    if (!trigger || !node.is_present) continue;
    for (const JsonValue& reference : items_of(*trigger, "nodes")) {
      const Node& member = nodes.at(reference);
      if (!member.is_under(node) || !member.physics("trigger"))
        reference.fail(member.label() + " must be under this node, and have a trigger");
      if (member.motion_node != node.motion_node)
        reference.fail(member.label() + " moves with another body than this node does");
      listed_by[&member] = &node;
    }
  }
  // Parents come first, so one step takes a member of a member to the top.
  for (const Node& root : nodes.all()) {
    if (root.parent != nullptr || listed_by.empty()) continue;
    for (const Node* node : nodes.tree_of(root)) {
      const auto entry = listed_by.find(node);
      if (entry != listed_by.end() && listed_by.contains(entry->second)) entry->second = listed_by[entry->second];
    }
  }
  return listed_by;
}

/// By the index of the node that holds them.
std::map<std::size_t, std::vector<Attachment>> attachments_of(const Nodes& nodes) {
  const std::map<const Node*, const Node*> listed_by = compound_triggers(nodes);
  std::map<std::size_t, std::vector<Attachment>> held;
  for (const Node& node : nodes.all()) {
    if (!node.is_present) continue;
    const auto list_for = [&](const Node& unless_moved) -> std::vector<Attachment>& {
      return held[(node.motion_node != nullptr ? *node.motion_node : unless_moved).index()];
    };
    if (node.motion_node == &node) list_for(node);
    if (const auto collider = node.physics("collider")) list_for(node).push_back({&node, *collider});
    const auto trigger = node.physics("trigger");
    if (!trigger || (trigger->find("nodes") && !trigger->find("geometry"))) continue;
    const Node* whole = listed_by.contains(&node) ? listed_by.at(&node) : &node;
    list_for(*whole).push_back({&node, *trigger, whole});
  }
  return held;
}

class BodyMaker {
 public:
  BodyMaker(Document& document, const Nodes& nodes, SceneBuilder& builder)
      : nodes_(nodes),
        builder_(builder),
        colliders_(document, nodes, builder),
        materials_(document.root(), builder),
        filters_(document.root(), builder) {}

  Assemblies add_all() {
    Assemblies assemblies;
    std::map<std::size_t, std::vector<Piece>> divided;
    for (const auto& [index, attachments] : attachments_of(nodes_)) {
      const Node& holder = nodes_.all()[index];
      std::vector<Piece> pieces = pieces_of(holder, attachments);
      Assembly& assembly = assemblies[index];
      const BodyDefinition first = body_of(holder, pieces[0]);
      const bool is_dynamic = motion_of(holder) == Motion::Dynamic;
      assembly.whole =
          read_motion(holder, is_dynamic ? builder_.properties_of(first.shape) : ShapeProperties{}, builder_);
      add_piece(holder, pieces, assembly);
      if (pieces.size() > 1) divided[index] = std::move(pieces);
    }
    for (const auto& [index, pieces] : divided) {
      for (std::size_t i = 1; i < pieces.size(); ++i) add_piece(nodes_.all()[index], pieces, assemblies[index]);
    }
    materials_.add_pairs();
    filters_.apply();
    return assemblies;
  }

 private:
  Member member_of(const Node& holder, const Attachment& attachment) {
    const auto& [node, json, trigger] = attachment;
    builder_.warn_of_other_keys(*node, json, {"geometry", "shape", "physicsMaterial", "collisionFilter", "nodes"});
    auto [child, is_surface] = colliders_.part_of(*node, json, holder, motion_of(holder) == Motion::Dynamic);
    const bool is_sensor = trigger != nullptr;
    auto filter = json.find("collisionFilter");
    if (!filter && is_sensor) filter = trigger->physics("trigger")->find("collisionFilter");
    child.filter = Filters::placeholder(filter ? filters_.kind_of(*node, *filter) : Filters::everything);
    if (!is_sensor) child.material = materials_.of(*node, json);
    if (is_sensor && std::holds_alternative<Mesh>(builder_.scene().shapes[child.shape.index]))
      builder_.warn(*node,
                    "a trigger that is a mesh senses only what crosses its triangles; a convexHull has an inside");
    return {is_sensor ? trigger : node, {child}, is_surface, is_sensor};
  }

  /// At least one. The solids make one between them, with the colliders before the triggers.
  std::vector<Piece> pieces_of(const Node& holder, const std::vector<Attachment>& attachments) {
    std::vector<Member> members;
    members.reserve(attachments.size());
    for (const Attachment& attachment : attachments) members.push_back(member_of(holder, attachment));
    std::ranges::stable_sort(members, {}, [&](const Member& m) { return std::pair(m.is_sensor, m.node != &holder); });

    std::vector<Piece> pieces;
    std::optional<std::size_t> solids;
    std::map<const Node*, std::size_t> triggers;
    for (const Member& member : members) {
      if (member.is_surface) {
        pieces.push_back({member});
        continue;
      }
      if (!solids) solids = pieces.size();
      Piece& piece = *solids == pieces.size() ? pieces.emplace_back() : pieces[*solids];
      const std::size_t place =
          member.is_sensor ? triggers.try_emplace(member.node, piece.size()).first->second : piece.size();
      if (place == piece.size())
        piece.push_back(member);
      else
        piece[place].children.push_back(member.children[0]);
    }
    if (!pieces.empty()) return pieces;
    const auto motion = holder.physics("motion");
    if (motion_of(holder) == Motion::Dynamic && !(motion->find("mass") && motion->find("inertiaDiagonal")))
      builder_.warn(holder, "it has no collider, so the mass or inertia that it lacks is that of a ball 0.2 m across");
    const Compound::Child stand_in{.shape = colliders_.stand_in(holder),
                                   .filter = Filters::placeholder(Filters::nothing)};
    return {Piece{Member{&holder, {stand_in}}}};
  }

  /// The body takes its first member's material and filter, and a child keeps its own only where they differ.
  BodyDefinition body_of(const Node& holder, const Piece& piece, BodyDefinition body = {}) {
    const Compound::Child& first = piece[0].children[0];
    body.material = first.material.value_or(Material{});
    body.filter = first.filter.value_or(CollisionFilter{});
    body.sensor = piece.size() == 1 && piece[0].is_sensor;
    std::vector<Compound::Child> children;
    for (Member member : piece) {
      for (Compound::Child& child : member.children) {
        if (child.material == body.material) child.material.reset();
        if (child.filter == body.filter) child.filter.reset();
      }
      if (body.sensor) {
        children = member.children;
        break;
      }
      children.push_back(member.children.size() == 1 ? member.children[0]
                                                     : Compound::Child{colliders_.join(holder, member.children)});
      children.back().sensor = member.is_sensor;
    }
    body.shape = colliders_.join(holder, children);
    return body;
  }

  /// Adds the first of the pieces that the assembly lacks.
  void add_piece(const Node& holder, const std::vector<Piece>& pieces, Assembly& assembly) {
    const bool is_first = assembly.bodies.empty();
    const Piece& piece = pieces[assembly.bodies.size()];
    BodyDefinition body = body_of(holder, piece, assembly.whole);
    if (pieces.size() > 1) body.filter.group = -1 - static_cast<std::int32_t>(holder.index());

    const bool is_namesake = !is_first && piece[0].node == &holder;
    const std::string name = (is_first ? holder : *piece[0].node).name() + (is_namesake ? " (trigger)" : "");
    assembly.bodies.push_back(builder_.add_body(holder, name, body));
    for (const Member& member : piece) {
      for (const Compound::Child& child : member.children)
        filters_.assign(holder, assembly.bodies.back(), child.filter.value_or(CollisionFilter{}));
    }
  }

  const Nodes& nodes_;
  SceneBuilder& builder_;
  Colliders colliders_;
  Materials materials_;
  Filters filters_;
};

}  // namespace

Assemblies add_bodies(Document& document, const Nodes& nodes, SceneBuilder& builder) {
  return BodyMaker(document, nodes, builder).add_all();
}

}  // namespace scree::tools::gltf
