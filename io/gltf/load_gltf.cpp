#include "gltf/load_gltf.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "gltf/format.hpp"
#include "gltf/joints.hpp"
#include "input/input_file.hpp"
#include "output/text.hpp"

namespace scree::tools {
namespace gltf {
namespace {

bool has_word(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lowered = lower_case(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return lowered.find(word) != std::string::npos; });
}

/// New ones appear all the time, so they are known by their names. Packed meshes are refused if a collider needs one.
bool is_about_looks(std::string_view extension) {
  return has_word(extension, {"material", "texture", "image", "light", "camera", "shader", "technique", "mesh", "splat",
                              "visibility", "animation", "audio", "lod", "xmp", "metadata", "hoverability",
                              "selectability", "interactivity"});
}

bool is_other_physics(std::string_view extension) {
  return extension != physics_extension && has_word(extension, {"physics", "rigid", "colli"});
}

void check_extensions(const JsonValue& root, SceneBuilder& builder) {
  for (const std::string_view list : {"extensionsUsed", "extensionsRequired"}) {
    for (const JsonValue& item : items_of(root, list)) {
      const std::string_view name = item.string();
      if (name == physics_extension || name == shapes_extension) continue;
      const std::string unread = in_quotes(name) + " is not read";
      const bool holds_shapes = name == "KHR_collision_shapes" && !find_path(root, {"extensions", shapes_extension});
      if (holds_shapes) item.fail(unread + "; export the file again, with KHR_implicit_shapes, which took its place");
      if (list == "extensionsRequired" && (is_other_physics(name) || !is_about_looks(name)))
        item.fail(unread + ", and may change how the scene moves");
      if (is_other_physics(name)) builder.warn(item.place(), unread);
    }
  }
}

bool has_physics(const Node& node) {
  return node.physics("motion") || node.physics("collider") || node.physics("trigger") || node.physics("joint");
}

[[noreturn]] void refuse_for_no_bodies(const JsonValue& root, const Nodes& nodes) {
  if (const auto found = std::ranges::find_if(nodes.all(), has_physics);
      found != nodes.all().end() && !found->is_present) {
    throw Error((nodes.scene() ? nodes.scene()->place() + ": has" : "has") + " no bodies; " + found->label() +
                " has physics, but is outside the scene or scaled to nothing");
  }
  for (const JsonValue& item : items_of(root, "extensionsUsed")) {
    if (is_other_physics(item.string()))
      item.fail(in_quotes(item.string()) + " is not read; export the file again, with KHR_physics_rigid_bodies");
  }
  throw Error(
      "has no physics: no node has a motion, collider or trigger of KHR_physics_rigid_bodies. Blender exports them "
      "with the add-on of that name");
}

void warn_of_animations(const JsonValue& root, const Nodes& nodes, SceneBuilder& builder) {
  std::set<const Node*> with_physics_below;
  for (const Node& node : nodes.all()) {
    if (!node.is_present || !has_physics(node)) continue;
    for (const Node* above = &node; above != nullptr && with_physics_below.insert(above).second;) above = above->parent;
  }
  for (const JsonValue& animation : items_of(root, "animations")) {
    for (const JsonValue& channel : items_of(animation, "channels")) {
      const auto target = find_path(channel, {"target", "node"});
      if (target && with_physics_below.erase(&nodes.at(*target)) != 0)
        builder.warn(nodes.at(*target), "its animation is not played; give a kinematic body a velocity instead");
    }
  }
}

Scene read(const std::filesystem::path& path) {
  Document document(path);
  const JsonValue root = document.root();
  SceneBuilder builder;
  check_extensions(root, builder);
  const Nodes nodes(root);
  if (items_of(root, "scenes").size() > 1) builder.warn(nodes.scene()->place(), "only this scene of the file is read");
  for (const Node& node : nodes.all()) {
    const auto physics = find_path(node.json, {"extensions", physics_extension});
    if (physics && node.is_present)
      builder.warn_of_other_keys(node, *physics, {"motion", "collider", "trigger", "joint"});
  }

  const Assemblies assemblies = add_bodies(document, nodes, builder);
  if (assemblies.empty()) refuse_for_no_bodies(root, nodes);
  add_joints(root, nodes, assemblies, builder);
  warn_of_animations(root, nodes, builder);
  builder.scene().places.shape_files = document.buffer_files();
  return std::move(builder).finish(path.string());
}

}  // namespace
}  // namespace gltf

bool is_gltf_path(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".gltf" || extension == ".glb";
}

Scene load_gltf(const std::filesystem::path& path) {
  try {
    return gltf::read(path);
  } catch (const Error& error) {
    refuse_file(path, error);
  }
}

}  // namespace scree::tools
