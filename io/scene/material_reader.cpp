#include "scene/material_reader.hpp"

#include <algorithm>
#include <cmath>

#include "output/text.hpp"
#include "scene/field_reader.hpp"

namespace scree::tools {
namespace {

/// Calls visit(coefficient...) for each field of some materials but the id.
constexpr void for_each_coefficient(const auto& visit, auto&... materials) {
  const auto unless_id = [&](const schema::Field& field, auto&... values) {
    if (field.name != "material") visit(values...);
  };
  schema::for_each_field(unless_id, materials...);
}

/// No file can give a negative coefficient.
constexpr Material unknown = [] {
  Material material;
  for_each_coefficient([](auto& coefficient) { coefficient = -1; }, material);
  return material;
}();

void supply_unknown(Material& material, const Material& from) {
  for_each_coefficient(
      [](auto& coefficient, const auto& supplied) { coefficient = coefficient == -1.0F ? supplied : coefficient; },
      material, from);
}

Material mixed(const Material& a, const Material& b) {
  return {.friction = static_cast<float>(std::sqrt(double{a.friction} * b.friction)),
          .restitution = std::max(a.restitution, b.restitution),
          .rolling_friction = std::max(a.rolling_friction, b.rolling_friction),
          .surface_energy = static_cast<float>(std::sqrt(double{a.surface_energy} * b.surface_energy))};
}

}  // namespace

void MaterialReader::define(const JsonValue& member) {
  member.expect_keys(keys_of<Material>({}, {"material"}));
  std::optional<Material>& material = entries_[id_of(member.key(), member)].material;
  if (material) member.fail("the name is defined twice");
  read_fields(member, material.emplace());
}

void MaterialReader::add_pair(const JsonValue& object) {
  object.expect_keys(keys_of<Material>({"materials"}, {"material"}));
  const JsonValue names = object.at("materials");
  MaterialPair pair{.material = unknown};
  for (const JsonValue& name : names.pair("two names from \"materials\"")) {
    pair.ids[name.position()] = name.is(JsonKind::Null) ? 0 : use(name).id;
  }
  std::ranges::sort(pair.ids);
  if (pair.ids[1] == 0) names.fail("only one of the two may be null");
  const auto [earlier, is_new] = pair_positions_.try_emplace(pair.ids, pairs_.size());
  if (!is_new) names.fail("the pair is already set by material_pairs[" + number_text(earlier->second) + "]");
  read_fields(object, pair.material);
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
    auto* const compound = std::get_if<Compound>(&shape);
    for (Compound::Child& child : compound != nullptr ? compound->children : std::span<Compound::Child>()) {
      if (child.material) complete(*child.material);
    }
  }
  for (MaterialPair pair : pairs_) {
    const auto side = [&](std::size_t i) { return entries_[pair.ids[i]].material.value_or(Material{}); };
    supply_unknown(pair.material, mixed(side(0), side(1)));
    scene.material_pairs.push_back(pair);
  }
}

}  // namespace scree::tools
