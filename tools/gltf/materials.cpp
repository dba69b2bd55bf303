#include "gltf/materials.hpp"

#include <algorithm>
#include <cmath>

#include "gltf/format.hpp"
#include "output/text.hpp"

namespace scree::tools::gltf {

Materials::Materials(const JsonValue& root, SceneBuilder& builder)
    : builder_(builder), list_(root, {"extensions", physics_extension, "physicsMaterials"}) {}

Materials::Combine Materials::read_combine(const std::optional<JsonValue>& value) {
  if (!value) return Combine::Usual;
  const std::initializer_list<std::string_view> names{"average", "minimum", "maximum", "multiply"};
  return static_cast<Combine>(std::ranges::find(names, value->choice(names)) - names.begin());
}

float Materials::combined(Combine combine, float a, float b, float usual) {
  const std::array results{a / 2 + b / 2, std::min(a, b), std::max(a, b), a * b, usual};
  return results[static_cast<std::size_t>(combine)];
}

Materials::Kind Materials::read(const Node& node, const JsonValue& material) {
  builder_.warn_of_other_keys(
      node, material, {"staticFriction", "dynamicFriction", "restitution", "frictionCombine", "restitutionCombine"});
  const auto coefficient = [&](std::string_view key, float otherwise) {
    const auto value = material.find(key);
    return value ? value->between(0, 1e6F) : otherwise;
  };
  const Kind usual;
  const float friction = coefficient("dynamicFriction", usual.friction);
  if (coefficient("staticFriction", friction) != friction)
    builder_.warn(node, "its dynamicFriction holds at rest too, in place of its staticFriction");
  const float restitution = coefficient("restitution", usual.restitution);
  if (restitution > 1) builder_.warn(node, "a restitution above 1 acts as 1");
  return {friction, std::min(restitution, 1.0F), read_combine(material.find("frictionCombine")),
          read_combine(material.find("restitutionCombine"))};
}

Material Materials::of(const Node& node, const JsonValue& collider) {
  const auto reference = collider.find("physicsMaterial");
  if (!reference) return {};
  const JsonValue material = list_.at(*reference);
  const Kind kind = read(node, material);
  const auto [entry, is_new] = ids_.try_emplace(kind, static_cast<std::uint32_t>(kinds_.size()));
  if (is_new) {
    kinds_.push_back(kind);
    std::vector<std::string>& names = builder_.scene().names.materials;
    const auto name = material.find("name");
    names.resize(kinds_.size());
    names.back() = name ? std::string(name->string()) : "physicsMaterials[" + number_text(material.position()) + "]";
  }
  return {.friction = kind.friction, .restitution = kind.restitution, .id = entry->second};
}

void Materials::add_pairs() {
  const auto has_rule = [](const Kind& kind) {
    return kind.friction_combine != Combine::Usual || kind.restitution_combine != Combine::Usual;
  };
  if (std::ranges::none_of(kinds_, has_rule)) return;
  if (ids_.size() > most_kinds) {
    list_.items().front().parent().fail("at most " + count_text(most_kinds) +
                                        " may differ, if any says how to combine; these are " +
                                        count_text(ids_.size()));
  }
  for (std::uint32_t i = 0; i < kinds_.size(); ++i) {
    for (std::uint32_t j = i; j < kinds_.size(); ++j) {
      const Kind& a = kinds_[i];
      const Kind& b = kinds_[j];
      if (!has_rule(a) && !has_rule(b)) continue;
      const float friction = combined(std::min(a.friction_combine, b.friction_combine), a.friction, b.friction,
                                      std::sqrt(a.friction * b.friction));
      const float restitution = combined(std::min(a.restitution_combine, b.restitution_combine), a.restitution,
                                         b.restitution, std::max(a.restitution, b.restitution));
      builder_.scene().material_pairs.push_back({{i, j}, {friction, restitution}});
    }
  }
}

}  // namespace scree::tools::gltf
