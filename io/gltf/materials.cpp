#include "gltf/materials.hpp"

#include <algorithm>

#include "gltf/format.hpp"
#include "output/text.hpp"

namespace scree::tools::gltf {

Materials::Materials(const JsonValue& root, SceneBuilder& builder)
    : builder_(builder), list_(root, {"extensions", physics_extension, "physicsMaterials"}) {}

Materials::Combine Materials::read_combine(const std::optional<JsonValue>& value) {
  if (!value) return Combine::Unnamed;
  const std::initializer_list<std::string_view> names{"average", "minimum", "maximum", "multiply"};
  return static_cast<Combine>(std::ranges::find(names, value->choice(names)) - names.begin());
}

float Materials::combined(Combine combine, float a, float b) {
  // Blender leaves the mode out when it is the average.
  const std::array results{a / 2 + b / 2, std::min(a, b), std::max(a, b), a * b, a / 2 + b / 2};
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
    return kind.friction_combine != Combine::Unnamed || kind.restitution_combine != Combine::Unnamed;
  };
  if (ids_.size() > most_kinds) {
    const JsonValue list = list_.items().front().parent();
    if (std::ranges::any_of(kinds_, has_rule)) {
      list.fail("at most " + count_text(most_kinds) + " may differ, if any says how to combine; these are " +
                count_text(ids_.size()));
    }
    return builder_.warn(list.place(), "over " + count_text(most_kinds) +
                                           " differ, so pairs mix as in a scene file, and not by the average");
  }
  for (std::uint32_t i = 0; i < kinds_.size(); ++i) {
    for (std::uint32_t j = i; j < kinds_.size(); ++j) {
      const Kind& a = kinds_[i];
      const Kind& b = kinds_[j];
      if (i == j && !has_rule(a)) continue;
      const float friction = combined(std::min(a.friction_combine, b.friction_combine), a.friction, b.friction);
      const float restitution =
          combined(std::min(a.restitution_combine, b.restitution_combine), a.restitution, b.restitution);
      builder_.scene().material_pairs.push_back({{i, j}, {friction, restitution}});
    }
  }
}

}  // namespace scree::tools::gltf
