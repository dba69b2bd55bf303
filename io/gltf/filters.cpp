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

void Filters::assign(const Node& node, std::size_t body, const CollisionFilter& placeholder) {
  bodies_.resize(body + 1, {&node});
  std::vector<std::size_t>& own = bodies_[body].kinds;
  if (std::ranges::count(own, placeholder.category) != 0) return;
  own.push_back(placeholder.category);
  kinds_[own.back()].bodies.push_back(body);
  if (own.size() > 1) kinds_[own.front()].is_mixed = kinds_[own.back()].is_mixed = true;
}

/// Each kind has a bit, and the rarest share the last. Only whole bodies can be switched off, so mixed kinds go first.
void Filters::choose_bits() {
  std::vector<Kind*> order;
  for (Kind& kind : kinds_) order.push_back(&kind);
  std::stable_sort(order.begin() + 1, order.end(), [](const Kind* a, const Kind* b) {
    return std::pair(a->is_mixed, a->bodies.size()) > std::pair(b->is_mixed, b->bodies.size());
  });
  for (std::size_t i = 0; i < order.size(); ++i) order[i]->bits.category = 1U << std::min<std::size_t>(i, 31);
  for (Kind& a : kinds_) {
    for (const Kind& b : kinds_) a.bits.mask |= a.meets(b) ? b.bits.category : 0;
  }
  kinds_[everything].bits = {};
}

void Filters::apply() {
  choose_bits();
  const auto replace = [&](CollisionFilter& filter) {
    const CollisionFilter& bits = kinds_[filter.category].bits;
    filter = {bits.category, bits.mask, filter.group};
  };
  for (BodyDefinition& body : builder_.scene().bodies) replace(body.filter);
  for (SceneShape& shape : builder_.scene().shapes) {
    auto* const compound = std::get_if<Compound>(&shape);
    for (Compound::Child& child : compound != nullptr ? compound->children : std::span<Compound::Child>()) {
      if (child.filter) replace(*child.filter);
    }
  }
  for (auto a = kinds_.begin(); a != kinds_.end(); ++a) {
    for (auto b = a; b != kinds_.end(); ++b) {
      const bool passes = (a->bits.category & b->bits.mask) != 0 && (b->bits.category & a->bits.mask) != 0;
      if (passes && !a->meets(*b)) switch_off(*a, *b);
    }
  }
}

/// Disables the pairs that a shared bit would wrongly let collide.
void Filters::switch_off(const Kind& a, const Kind& b) {
  const auto any_meet = [&](const Body& first, const Body& second) {
    return std::ranges::any_of(first.kinds, [&](std::size_t i) {
      return std::ranges::any_of(second.kinds, [&](std::size_t j) { return kinds_[i].meets(kinds_[j]); });
    });
  };
  for (const std::size_t first : a.bodies) {
    for (const std::size_t second : b.bodies) {
      if (first == second || (&a == &b && first > second)) continue;
      if (any_meet(bodies_[first], bodies_[second])) {
        builder_.warn(*bodies_[first].node, "so many filters differ that it meets some colliders that it should not");
      } else {
        builder_.disable_pair(first, second);
      }
    }
  }
}

}  // namespace scree::tools::gltf
