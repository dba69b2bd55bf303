#include "gltf/filters.hpp"

#include <algorithm>

#include "output/text.hpp"

namespace scree::tools::gltf {

Filters::Filters(const JsonValue& root, SceneBuilder& builder)
    : builder_(builder),
      list_(root, {"extensions", physics_extension, "collisionFilters"}),
      kinds_{{~Systems(), ~Systems()}, {}} {}

Filters::Systems Filters::systems_of(const JsonValue& filter, std::string_view key) {
  Systems systems;
  for (const JsonValue& name : items_of(filter, key)) {
    const std::size_t bit = system_bits_.try_emplace(name.string(), system_bits_.size()).first->second;
    if (bit == most_kinds) name.fail("a file may name at most " + count_text(most_kinds) + " systems");
    systems.set(bit);
  }
  return systems;
}

std::size_t Filters::kind_of(const Node& node, const JsonValue& reference) {
  const JsonValue filter = list_.at(reference);
  builder_.warn_of_other_keys(node, filter, {"collisionSystems", "collideWithSystems", "notCollideWithSystems"});
  const auto [known, is_new] = kind_of_filter_.try_emplace(filter.position());
  if (!is_new) return known->second;

  Kind kind{systems_of(filter, "collisionSystems"), ~systems_of(filter, "notCollideWithSystems")};
  if (kind.member.none()) kind.member.set();
  if (filter.find("collideWithSystems")) kind.accepted &= systems_of(filter, "collideWithSystems");
  const auto alike = [&](const Kind& other) { return other.member == kind.member && other.accepted == kind.accepted; };
  known->second = static_cast<std::size_t>(std::ranges::find_if(kinds_, alike) - kinds_.begin());
  if (known->second == kinds_.size()) kinds_.push_back(kind);
  if (known->second > nothing + most_kinds) filter.fail("at most " + count_text(most_kinds) + " filters may differ");
  return known->second;
}

/// Each kind has a bit, and the rarest share the last. Pairs that this would wrongly let collide are disabled.
void Filters::apply() {
  std::stable_sort(kinds_.begin() + 1, kinds_.end(),
                   [](const Kind& a, const Kind& b) { return a.bodies.size() > b.bodies.size(); });
  for (std::size_t i = 0; i < kinds_.size(); ++i) kinds_[i].bits.category = 1U << std::min<std::size_t>(i, 31);
  for (Kind& a : kinds_) {
    for (const Kind& b : kinds_) a.bits.mask |= a.meets(b) ? b.bits.category : 0;
  }
  kinds_[everything].bits = {};

  for (auto a = kinds_.begin(); a != kinds_.end(); ++a) {
    for (const std::size_t body : a->bodies) {
      CollisionFilter& filter = builder_.scene().bodies[body].filter;
      filter = {a->bits.category, a->bits.mask, filter.group};
    }
    for (auto b = a; b != kinds_.end(); ++b) {
      const bool passes = (a->bits.category & b->bits.mask) != 0 && (b->bits.category & a->bits.mask) != 0;
      if (passes && !a->meets(*b)) switch_off(*a, *b);
    }
  }
}

void Filters::switch_off(const Kind& a, const Kind& b) {
  for (const std::size_t first : a.bodies) {
    for (const std::size_t second : b.bodies) {
      if (&a != &b || first < second) builder_.disable_pair(first, second);
    }
  }
}

}  // namespace scree::tools::gltf
