#include "gltf/scene_builder.hpp"

#include <algorithm>
#include <utility>

#include "gltf/format.hpp"
#include "output/text.hpp"

namespace scree::tools::gltf {
namespace {

template <class Call>
auto on_behalf_of(const Node& node, const char* what, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    throw Error(node.label() + ": its " + what + " cannot be made: " + error.what());
  }
}

std::string places_text(const std::vector<std::string>& places) {
  constexpr std::size_t most_named = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(places.size(), most_named); ++i) text += (i == 0 ? "" : ", ") + places[i];
  return places.size() <= most_named ? text : text + " and " + count_text(places.size() - most_named) + " more";
}

}  // namespace

SceneBuilder::SceneBuilder()
    : trial_({.threads = 1}),
      any_mesh_(trial_.add_shape(Mesh{.vertices = {{}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}})) {}

ShapeId SceneBuilder::real_shape(ShapeId shape) {
  ShapeId& tried = trial_shapes_[shape.index];
  if (tried == any_mesh_) tried = trial_.add_shape(std::get<Mesh>(scene_.shapes[shape.index]));
  return tried;
}

ShapeId SceneBuilder::try_shape(const SceneShape& shape) {
  if (std::holds_alternative<Mesh>(shape)) return any_mesh_;
  if (const auto* described = std::get_if<Compound>(&shape)) {
    Compound compound = *described;
    for (Compound::Child& child : compound.children) child.shape = real_shape(child.shape);
    return trial_.add_shape(compound);
  }
  return std::visit([&](const auto& kind) { return trial_.add_shape(kind); }, shape);
}

ShapeId SceneBuilder::add_shape(const Node& node, SceneShape shape) {
  trial_shapes_.push_back(on_behalf_of(node, "shape", [&] { return try_shape(shape); }));
  scene_.places.shapes.push_back(node.label());
  return scene_.add_shape(std::move(shape));
}

std::size_t SceneBuilder::add_body(const Node& node, std::string name, const BodyDefinition& body) {
  BodyDefinition tried = body;
  tried.shape = trial_shapes_[body.shape.index];
  trial_bodies_.push_back(on_behalf_of(node, "body", [&] { return trial_.add_body(tried); }));
  scene_.bodies.push_back(body);
  scene_.name_last_body(std::move(name));
  return scene_.bodies.size() - 1;
}

void SceneBuilder::add_joint(const Node& node, const JointDefinition& joint) {
  JointDefinition tried = joint;
  for (BodyId* end : {&tried.first, &tried.second}) {
    if (*end != BodyId{}) *end = trial_bodies_[end->index];
  }
  on_behalf_of(node, "joint", [&] { return scree::add_joint(trial_, tried); });
  scene_.joints.push_back(joint);
  scene_.names.joints.push_back(node.name());
}

void SceneBuilder::disable_pair(std::size_t a, std::size_t b) {
  if (scene_.disabled_pairs.size() == most_disabled_pairs) {
    throw Error("its filters and joints need more than " + count_text(most_disabled_pairs) +
                " pairs of bodies to be switched off; use fewer filters that differ");
  }
  scene_.disabled_pairs.push_back({scene_body(a), scene_body(b)});
}

ShapeProperties SceneBuilder::properties_of(ShapeId shape) { return trial_.shape_properties(real_shape(shape)); }

ShapeProperties SceneBuilder::properties_of(const Node& node, const Compound& compound) {
  return trial_.shape_properties(on_behalf_of(node, "shape", [&] { return try_shape(compound); }));
}

void SceneBuilder::warn(const std::string& place, const std::string& cause) {
  const auto [entry, is_new] = warning_of_cause_.try_emplace(cause, warnings_.size());
  if (is_new) warnings_.push_back({cause});
  std::vector<std::string>& places = warnings_[entry->second].places;
  if (places.empty() || places.back() != place) places.push_back(place);
}

void SceneBuilder::warn_of_other_keys(const Node& node, const JsonValue& object,
                                      std::initializer_list<std::string_view> known) {
  for (const JsonValue member : object.expect(JsonKind::Object)) {
    const std::string_view key = member.key();
    if (key == "name" || key == "extensions" || key == "extras" || std::ranges::count(known, key) != 0) continue;
    warn(node, "the unknown key " + in_quotes(key) + " is ignored" + suggestion(key, {known.begin(), known.size()}));
  }
}

Scene SceneBuilder::finish(const std::string& file) && {
  scene_.places.file = file;
  for (const auto& [cause, places] : warnings_)
    scene_.warnings.push_back((file + ": ").append(places_text(places)).append(": ").append(cause));
  return std::move(scene_);
}

}  // namespace scree::tools::gltf
