#include "model/bodies/keyed_materials.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/bodies/body_records.hpp"

namespace scree {

const Material* KeyedMaterials::find(std::uint64_t key) const {
  const std::uint32_t index = items_.empty() ? none : places_[place_of(key)];
  return index == none ? nullptr : &items_[index].material;
}

void KeyedMaterials::set(std::uint64_t key, const Material& material) {
  if (const std::size_t wanted = std::bit_ceil(2 * (items_.size() + 1)); wanted > places_.size()) {
    places_.resize(wanted);
    std::ranges::fill(places_, none);
    for (std::uint32_t index = 0; index < items_.size(); ++index) places_[place_of(items_[index].key)] = index;
  }
  std::uint32_t& index = places_[place_of(key)];
  if (index == none) {
    items_.extend(1);
    index = static_cast<std::uint32_t>(items_.size() - 1);
  }
  items_[index] = {key, material};
}

void KeyedMaterials::erase(std::uint64_t key) noexcept {
  if (find(key) == nullptr) return;
  const std::size_t wrap = places_.size() - 1;
  std::size_t gap = place_of(key);
  const std::uint32_t index = places_[gap];
  places_[place_of(items_.back().key)] = index;
  items_[index] = items_.back();
  items_.pop_back();
  // A later item moves into the gap if a search for it would otherwise stop there.
  for (std::size_t place = (gap + 1) & wrap; places_[place] != none; place = (place + 1) & wrap) {
    if (((place - home_of(items_[places_[place]].key)) & wrap) < ((place - gap) & wrap)) continue;
    places_[gap] = places_[place];
    gap = place;
  }
  places_[gap] = none;
}

std::vector<KeyedMaterials::Item> KeyedMaterials::sorted() const {
  std::vector<Item> items(items_.begin(), items_.end());
  std::ranges::sort(items, {}, &Item::key);
  return items;
}

std::size_t KeyedMaterials::home_of(std::uint64_t key) const {
  constexpr std::uint64_t golden_fraction = 0x9E3779B97F4A7C15;
  const std::uint64_t mixed = key * golden_fraction;
  return static_cast<std::size_t>((mixed ^ (mixed >> 32U)) * golden_fraction >>
                                  (64 - std::countr_zero(places_.size())));
}

std::size_t KeyedMaterials::place_of(std::uint64_t key) const {
  std::size_t place = home_of(key);
  while (places_[place] != none && items_[places_[place]].key != key) place = (place + 1) & (places_.size() - 1);
  return place;
}

}  // namespace scree
