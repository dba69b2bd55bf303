#include "gltf/colliders.hpp"

#include <utility>

#include "gltf/format.hpp"
#include "scene/surfaces.hpp"

namespace scree::tools::gltf {
namespace {

/// The first number of a key.
enum Source : std::uint8_t { Solid, Sheet, SolidSheet, MeshSurface, MeshHull, Joined, StandIn };

void append(std::vector<double>& key, const Transform& transform) {
  for (const Position& v : {transform.axes[0], transform.axes[1], transform.axes[2], transform.origin})
    key.insert(key.end(), {v.x, v.y, v.z});
}

/// `size` is the scale of the node, which sets the threshold between a rounding error and a real offset.
Compound::Child placed(ShapeId shape, const Pose& pose, double size) {
  const Transform exact = Transform::of(pose, {size, size, size}).rounded();
  return {shape, vector_cast<float>(exact.origin), rotation_cast<float>(rotation_along(exact.axes))};
}

bool has_area(const SceneShape& mesh) {
  bool any = false;
  for_each_triangle(mesh, [&](const Triangle& /*triangle*/) { any = true; });
  return any;
}

}  // namespace

Colliders::Colliders(Document& document, const Nodes& nodes, SceneBuilder& builder)
    : nodes_(nodes),
      builder_(builder),
      accessors_(document),
      shapes_(document.root(), {"extensions", shapes_extension, "shapes"}),
      meshes_(document.root(), {"meshes"}) {}

template <class Fit>
const Colliders::Made& Colliders::made_once(const Node& node, Key key, const Fit& fit) {
  auto found = made_.find(key);
  if (found == made_.end()) {
    Fitted fitted = fit();
    const bool is_sheet = is_surface(fitted.shape) || std::holds_alternative<Plane>(fitted.shape);
    const Made made{builder_.add_shape(node, std::move(fitted.shape)), is_sheet, fitted.caveat, fitted.is_upside_down};
    found = made_.emplace(std::move(key), made).first;
  }
  if (found->second.caveat != nullptr) builder_.warn(node, found->second.caveat);
  return found->second;
}

Part Colliders::part_of(const Node& node, const JsonValue& collider, const Node& holder, bool is_dynamic) {
  // An earlier draft of the extension has "shape" in the collider itself.
  const JsonValue geometry = collider.find("shape") ? collider : collider.at("geometry");
  if (!collider.find("shape")) builder_.warn_of_other_keys(node, geometry, {"shape", "mesh", "node", "convexHull"});
  const auto count = [&](std::string_view key) { return geometry.find(key) ? 1 : 0; };
  if (count("shape") + count("mesh") + count("node") != 1)
    geometry.fail(R"(must have one of "shape", "mesh" and "node")");

  const auto shape = geometry.find("shape");
  const Made made = shape ? implicit_shape(node, shapes_.at(*shape), holder, is_dynamic)
                          : mesh_shape(node, geometry, holder, is_dynamic);
  if (made.is_surface && !is_dynamic) return {{.shape = made.shape}, true};
  Pose pose = relative(holder.pose, node.pose);
  if (made.is_upside_down) pose.orientation = pose.orientation * Rotation{1, 0, 0, 0};
  return {placed(made.shape, pose, node.world.size())};
}

Colliders::Made Colliders::implicit_shape(const Node& node, const JsonValue& shape, const Node& holder,
                                          bool is_dynamic) {
  const Source source = !is_plane(shape) ? Solid : is_dynamic ? SolidSheet : Sheet;
  Transform transform = relative(source == Sheet ? holder.pose : node.pose, node.world);
  if (source == Sheet) transform.axes[1] = rotate(relative(holder.pose, node.pose).orientation, unit_axes[1]);
  transform = transform.rounded();
  Key key{static_cast<double>(source), static_cast<double>(shape.position())};
  append(key, transform);
  return made_once(node, std::move(key), [&] {
    if (source == Solid) return fit_solid(shape, transform);
    if (source == Sheet) return fit_plane(shape, transform);
    if (!find_path(shape, {"plane", "sizeX"}) || !find_path(shape, {"plane", "sizeZ"}))
      throw Error(node.label() + ": a dynamic body cannot have an endless plane; give it sizeX and sizeZ");
    return fit_hull(std::get<Mesh>(fit_plane(shape, transform).shape).vertices);
  });
}

Colliders::Made Colliders::mesh_shape(const Node& node, const JsonValue& geometry, const Node& holder,
                                      bool is_dynamic) {
  const auto flag = geometry.find("convexHull");
  const bool is_hull = flag && flag->boolean();
  const Transform transform = relative(is_hull || is_dynamic ? node.pose : holder.pose, node.world);
  const auto mesh = geometry.find("mesh");
  const std::vector<MeshInstance> instances = mesh ? std::vector<MeshInstance>{{meshes_.at(*mesh), transform.rounded()}}
                                                   : meshes_under(node, geometry.at("node"), transform);

  Key key{static_cast<double>(is_hull ? MeshHull : MeshSurface)};
  for (const MeshInstance& instance : instances) {
    const double weighted_by = instance.weights ? static_cast<double>(instance.weights->parent().position()) : -1;
    key.insert(key.end(), {static_cast<double>(instance.mesh.position()), weighted_by});
    append(key, instance.transform);
  }
  return made_once(node, std::move(key), [&] {
    Fitted fitted{Mesh{}};
    Mesh& all = std::get<Mesh>(fitted.shape);
    for (const MeshInstance& instance : instances) append_mesh(all, instance, accessors_);
    if (all.vertices.empty()) geometry.fail("there is no mesh with vertices here");
    if (is_hull) return fit_hull(std::move(all.vertices));
    if (!has_area(fitted.shape)) geometry.fail("the mesh has no triangle with an area");
    return fitted;
  });
}

/// `transform` leads from the space of `node`, which has the collider, to the shape's.
std::vector<MeshInstance> Colliders::meshes_under(const Node& node, const JsonValue& reference,
                                                  const Transform& transform) {
  // The extension does not say whether the named node's own transform counts. It does where it cannot be a place in the
  // scene: under the collider's node, and outside the scene.
  const Node& top = nodes_.at(reference);
  Transform to_top;
  if (top.is_under(node)) {
    for (const Node* link = &top; link != &node; link = link->parent) {
      accessors_.spend(1, reference);
      to_top = link->local * to_top;
    }
  } else if (!top.is_present) {
    to_top = top.local;
  } else if (&top != &node && top.local != Transform{}) {
    builder_.warn(node, "its mesh is that of another node in the scene, whose own transform is not applied");
  }

  const std::span<const Node* const> tree = nodes_.tree_of(top);
  accessors_.spend(tree.size() * sizeof(Transform) / sizeof(Vec3), reference);
  std::vector<Transform> transforms;
  std::vector<MeshInstance> instances;
  for (const Node* member : tree) {
    transforms.push_back(member == &top ? transform * to_top
                                        : transforms[member->parent->visit - top.visit] * member->local);
    const auto mesh = member->json.find("mesh");
    if (!mesh) continue;
    instances.push_back({meshes_.at(*mesh), transforms.back().rounded(), member->json.find("weights")});
    if (member->json.find("skin")) builder_.warn(node, "a skinned mesh collides in its rest pose");
    if (find_path(member->json, {"extensions", "EXT_mesh_gpu_instancing"}))
      builder_.warn(node, "a mesh collides once, and not at each of its instances");
  }
  return instances;
}

ShapeId Colliders::join(const Node& holder, const std::vector<Compound::Child>& children) {
  const Compound::Child& first = children.front();
  if (children.size() == 1 && first.position == Vec3{} && first.orientation == Quat{}) return first.shape;
  Key key{Joined};
  for (const auto& [shape, at, turn, material, filter, sensor] : children) {
    key.insert(key.end(), {static_cast<double>(shape.index), at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w});
    key.insert(key.end(), {material ? material->id : -1.0, filter ? filter->category : -1.0, sensor ? 1.0 : 0.0});
  }
  return made_once(holder, std::move(key), [&] { return Fitted{Compound{children}}; }).shape;
}

ShapeId Colliders::stand_in(const Node& holder) {
  return made_once(holder, {StandIn}, [] { return Fitted{Sphere{0.1F}}; }).shape;
}

}  // namespace scree::tools::gltf
