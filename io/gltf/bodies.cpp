#include "gltf/bodies.hpp"

#include <algorithm>
#include <tuple>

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

/// Parts that one body can hold.
struct Piece {
  const Node* node;  ///< which names it
  std::vector<Compound::Child> children;
  bool is_surface = false;
  bool is_sensor = false;
  Material material;
  std::size_t filter = Filters::everything;
};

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
      assembly.whole = read_motion(holder, solid_of(holder, pieces), builder_);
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
  Piece piece_of(const Node& holder, const Attachment& attachment) {
    const auto& [node, json, trigger] = attachment;
    builder_.warn_of_other_keys(*node, json, {"geometry", "shape", "physicsMaterial", "collisionFilter", "nodes"});
    const Part part = colliders_.part_of(*node, json, holder, motion_of(holder) == Motion::Dynamic);
    Piece piece{trigger != nullptr ? trigger : node, {part.child}, part.is_surface, trigger != nullptr};
    auto filter = json.find("collisionFilter");
    if (!filter && piece.is_sensor) filter = piece.node->physics("trigger")->find("collisionFilter");
    if (filter) piece.filter = filters_.kind_of(*node, *filter);
    if (!piece.is_sensor) piece.material = materials_.of(*node, json);
    if (piece.is_sensor && std::holds_alternative<Mesh>(builder_.scene().shapes[part.child.shape.index]))
      builder_.warn(*node,
                    "a trigger that is a mesh senses only what crosses its triangles; a convexHull has an inside");
    return piece;
  }

  /// A welded piece takes an impact alone, and the other pieces then absorb its bounce. So bouncy bodies are not split.
  void share_material_if_bouncy(const Node& holder, std::vector<Piece>& pieces) {
    if (std::ranges::none_of(pieces, [](const Piece& piece) { return piece.material.restitution > 0; })) return;
    const Material shared = std::ranges::max_element(pieces, {}, [&](const Piece& piece) {
                              return piece.is_sensor ? 0 : builder_.properties_of(piece.children[0].shape).volume;
                            })->material;
    for (Piece& piece : pieces) {
      if (piece.is_sensor || piece.material == shared) continue;
      piece.material = shared;
      builder_.warn(holder, "a dynamic body that bounces has the material of its largest collider all over");
    }
  }

  /// At least one, and sensors last.
  std::vector<Piece> pieces_of(const Node& holder, const std::vector<Attachment>& attachments) {
    std::vector<Piece> singles;
    singles.reserve(attachments.size());
    for (const Attachment& attachment : attachments) singles.push_back(piece_of(holder, attachment));
    const bool is_dynamic = motion_of(holder) == Motion::Dynamic;
    if (is_dynamic) share_material_if_bouncy(holder, singles);
    std::ranges::stable_sort(singles, {}, [&](const Piece& p) { return std::pair(p.is_sensor, p.node != &holder); });

    std::vector<Piece> pieces;
    std::map<std::tuple<const Node*, std::uint32_t, std::size_t>, std::size_t> places;
    for (const Piece& single : singles) {
      const std::tuple key{single.is_sensor ? single.node : nullptr, single.material.id, single.filter};
      const std::size_t place =
          single.is_surface ? pieces.size() : places.try_emplace(key, pieces.size()).first->second;
      if (place == pieces.size())
        pieces.push_back(single);
      else
        pieces[place].children.push_back(single.children[0]);
    }
    if (is_dynamic && pieces.size() > 1 && !pieces[1].is_sensor) {
      builder_.warn(holder,
                    "its colliders differ in filter or material, so it becomes several bodies that are welded "
                    "together, and hardly bounces");
    }
    if (!pieces.empty()) return pieces;
    if (is_dynamic && !(holder.physics("motion")->find("mass") && holder.physics("motion")->find("inertiaDiagonal")))
      builder_.warn(holder, "it has no collider, so the mass or inertia that it lacks is that of a ball 0.2 m across");
    return {{.node = &holder, .children = {{colliders_.stand_in(holder)}}, .filter = Filters::nothing}};
  }

  /// What a dynamic body's mass is spread through: its colliders, or if it has none, its triggers.
  ShapeProperties solid_of(const Node& holder, const std::vector<Piece>& pieces) {
    if (motion_of(holder) != Motion::Dynamic) return {};
    if (pieces.size() == 1) return builder_.properties_of(colliders_.join(holder, pieces[0].children));
    Compound all;
    for (const Piece& piece : pieces) {
      if (piece.is_sensor != pieces[0].is_sensor) break;
      all.children.insert(all.children.end(), piece.children.begin(), piece.children.end());
    }
    return builder_.properties_of(holder, all);
  }

  /// Dynamic pieces have the whole's centre of mass and a share of its mass and inertia, which a weld there holds best.
  static void take_share(BodyDefinition& body, const std::vector<Piece>& pieces, const Piece& piece) {
    constexpr float sensor_weight = 1e-3F;  // nothing pushes on a sensor, so it can be light
    const auto solids = std::ranges::partition_point(pieces, [](const Piece& p) { return !p.is_sensor; });
    const float total =
        static_cast<float>(solids - pieces.begin()) + sensor_weight * static_cast<float>(pieces.end() - solids);
    const float share = (piece.is_sensor ? sensor_weight : 1) / total;
    body.mass = *body.mass * share;
    body.inertia = scaled(*body.inertia, share);
  }

  /// Adds the first of the pieces that the assembly lacks.
  void add_piece(const Node& holder, const std::vector<Piece>& pieces, Assembly& assembly) {
    const bool is_first = assembly.bodies.empty();
    const Piece& piece = pieces[assembly.bodies.size()];
    BodyDefinition body = assembly.whole;
    body.shape = colliders_.join(holder, piece.children);
    body.material = piece.material;
    body.sensor = piece.is_sensor;
    if (pieces.size() > 1) body.filter.group = -1 - static_cast<std::int32_t>(holder.index());
    if (body.motion == Motion::Dynamic) take_share(body, pieces, piece);

    const bool is_namesake = !is_first && piece.node == &holder;
    const std::string name = (is_first ? holder : *piece.node).name() + (is_namesake ? " (trigger)" : "");
    assembly.bodies.push_back(builder_.add_body(holder, name, body));
    filters_.assign(assembly.bodies.back(), piece.filter);
    if (is_first || body.motion != Motion::Dynamic) return;
    builder_.add_joint(*piece.node, {.first = scene_body(assembly.bodies.front()),
                                     .second = scene_body(assembly.bodies.back()),
                                     .anchor = centre_in_world(body),
                                     .kind = FixedJoint{}});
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
