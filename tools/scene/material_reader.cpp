#include "scene/material_reader.hpp"

#include <algorithm>
#include <cmath>

#include "output/text.hpp"

namespace scree::tools {
namespace {

/// No file can give a negative coefficient.
constexpr Material unknown{.friction = -1, .restitution = -1, .rolling_friction = -1};

void supply_unknown(Material& material, const Material& from) {
  for (const auto coefficient : {&Material::friction, &Material::restitution, &Material::rolling_friction}) {
    if (material.*coefficient < 0) material.*coefficient = from.*coefficient;
  }
}

Material mixed(const Material& a, const Material& b) {
  return {.friction = static_cast<float>(std::sqrt(double{a.friction} * b.friction)),
          .restitution = std::max(a.restitution, b.restitution),
          .rolling_friction = std::max(a.rolling_friction, b.rolling_friction)};
}

}  // namespace

void read_coefficients(const JsonValue& object, Material& material) {
  for (const JsonValue value : object) {
    const std::string_view key = value.key();
    if (key == "friction") material.friction = value.not_negative();
    if (key == "restitution") material.restitution = value.between(0, 1);
    if (key == "rolling_friction") material.rolling_friction = value.not_negative();
  }
}

void MaterialReader::define(const JsonValue& member) {
  member.expect_keys({"friction", "restitution", "rolling_friction"});
  std::optional<Material>& material = entries_[id_of(member.key(), member)].material;
  if (material) member.fail("the name is defined twice");
  read_coefficients(member, material.emplace());
}

void MaterialReader::add_pair(const JsonValue& object) {
  object.expect_keys({"materials", "friction", "restitution", "rolling_friction"});
  const JsonValue names = object.at("materials");
  MaterialPair pair{.material = unknown};
  for (const JsonValue& name : names.pair("two names from \"materials\"")) {
    pair.ids[name.position()] = name.is(JsonKind::Null) ? 0 : use(name).id;
  }
  std::ranges::sort(pair.ids);
  if (pair.ids[1] == 0) names.fail("only one of the two may be null");
  const auto [earlier, is_new] = pair_positions_.try_emplace(pair.ids, pairs_.size());
  if (!is_new) names.fail("the pair is already set by material_pairs[" + number_text(earlier->second) + "]");
  read_coefficients(object, pair.material);
  pairs_.push_back(pair);
}

Material MaterialReader::use(const JsonValue& name) {
  if (!name.is(JsonKind::String)) name.fail_expecting("a name from \"materials\"");
  Material material = unknown;
  material.id = id_of(name.string(), name);
  return material;
}

std::uint32_t MaterialReader::id_of(std::string_view name, const JsonValue& where) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  entries_.push_back({.name = std::string(name), .first_use = where.place()});
  return ids_[std::string(name)] = static_cast<std::uint32_t>(entries_.size() - 1);
}

void MaterialReader::check_names_are_defined() const {
  const auto missing = std::ranges::find_if(entries_, [](const Entry& entry) { return !entry.material; });
  if (missing != entries_.end()) throw Error(missing->first_use + ": " + complaint_about(missing->name));
}

std::string MaterialReader::complaint_about(std::string_view name) const {
  std::vector<std::string_view> defined;
  for (const auto& [known, id] : ids_) {
    if (entries_[id].material) defined.push_back(known);
  }
  return "\"materials\" has no " + in_quotes(name) + suggestion(name, defined);
}

Material MaterialReader::named(std::string_view name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end()) throw Error(complaint_about(name));
  Material material = entries_[found->second].material.value_or(Material{});
  material.id = found->second;
  return material;
}

void MaterialReader::complete(Material& material) const {
  supply_unknown(material, entries_[material.id].material.value_or(Material{}));
}

void MaterialReader::apply_to(Scene& scene) const {
  check_names_are_defined();
  for (const Entry& entry : entries_) scene.names.materials.push_back(entry.name);
  for (BodyDefinition& body : scene.bodies) complete(body.material);
  const auto complete_all = [&](std::vector<Material>& materials) {
    for (Material& material : materials) complete(material);
  };
  for (SceneShape& shape : scene.shapes) {
    if (auto* mesh = std::get_if<Mesh>(&shape)) complete_all(mesh->materials);
    if (auto* field = std::get_if<HeightField>(&shape)) complete_all(field->materials);
  }
  for (MaterialPair pair : pairs_) {
    const auto side = [&](std::size_t i) { return entries_[pair.ids[i]].material.value_or(Material{}); };
    supply_unknown(pair.material, mixed(side(0), side(1)));
    scene.material_pairs.push_back(pair);
  }
}

}  // namespace scree::tools
