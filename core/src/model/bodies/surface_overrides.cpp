#include "model/bodies/surface_overrides.hpp"

#include <algorithm>

#include "model/bodies/mixing.hpp"

namespace scree {
namespace {

std::uint64_t unordered_key(std::uint32_t a, std::uint32_t b) {
  return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

}  // namespace

void SurfaceOverrides::define(const Material& material) { materials_.set(material.id, material); }

std::optional<Material> SurfaceOverrides::find(std::uint32_t id) const {
  const Material* const found = materials_.find(id);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::vector<Material> SurfaceOverrides::materials() const {
  std::vector<Material> materials;
  for (const KeyedMaterials::Item& item : materials_.sorted()) materials.push_back(item.material);
  return materials;
}

void SurfaceOverrides::set_pair(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material) {
  material ? pairs_.set(unordered_key(a, b), *material) : pairs_.erase(unordered_key(a, b));
}

std::optional<Material> SurfaceOverrides::find_pair(std::uint32_t a, std::uint32_t b) const {
  const Material* const found = pairs_.find(unordered_key(a, b));
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

Material SurfaceOverrides::mix(const Material& a, const Material& b) const {
  if (const Material* const found = pairs_.find(unordered_key(a.id, b.id))) return *found;
  const auto [friction, restitution, rolling_friction] = usual_mix<float>(
      {a.friction, a.restitution, a.rolling_friction}, {b.friction, b.restitution, b.rolling_friction});
  return {friction, restitution, rolling_friction};
}

}  // namespace scree
