#include "model/bodies/surface_overrides.hpp"

#include <algorithm>

#include "model/bodies/mixing.hpp"

namespace scree {
namespace {

std::uint64_t unordered_key(std::uint32_t a, std::uint32_t b) {
  return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

}  // namespace

void SurfaceOverrides::define(const Material& material) {
  materials_.reserve(materials_.size() + 1);
  Material* const place = std::ranges::lower_bound(materials_, material.id, {}, &Material::id);
  if (place != materials_.end() && place->id == material.id) {
    *place = material;
  } else {
    materials_.push_back(material);
    std::rotate(place, materials_.end() - 1, materials_.end());
  }
}

std::optional<Material> SurfaceOverrides::find(std::uint32_t id) const {
  const Material* const place = std::ranges::lower_bound(materials_, id, {}, &Material::id);
  return place != materials_.end() && place->id == id ? std::optional(*place) : std::nullopt;
}

void SurfaceOverrides::set_pair(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material) {
  const std::uint64_t ids = unordered_key(a, b);
  pairs_.reserve(pairs_.size() + 1);
  Pair* const place = std::ranges::lower_bound(pairs_, ids, {}, &Pair::ids);
  if (place != pairs_.end() && place->ids == ids) {
    std::shift_left(place, pairs_.end(), 1);
    pairs_.pop_back();
  }
  if (!material) return;
  pairs_.push_back({ids, *material});
  std::rotate(place, pairs_.end() - 1, pairs_.end());
}

Material SurfaceOverrides::mix(const Material& a, const Material& b) const {
  const std::uint64_t ids = unordered_key(a.id, b.id);
  const Pair* const place = std::ranges::lower_bound(pairs_, ids, {}, &Pair::ids);
  if (place != pairs_.end() && place->ids == ids) return place->material;
  const auto [friction, restitution, rolling_friction] = usual_mix<float>(
      {a.friction, a.restitution, a.rolling_friction}, {b.friction, b.restitution, b.rolling_friction});
  return {friction, restitution, rolling_friction};
}

}  // namespace scree
