#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "model/bodies/body_records.hpp"
#include "model/bodies/keyed_materials.hpp"
#include "parallel/tracked.hpp"

namespace scree {

/// Each body's `SurfaceOverride` by slot, the table of materials, and the pairs of materials that have their own
/// coefficients. It holds no memory until it is used.
class SurfaceOverrides {
 public:
  explicit SurfaceOverrides(Memory* memory) : overrides_(memory), materials_(memory), pairs_(memory) {}

  [[nodiscard]] const SurfaceOverride& of(Slot slot) const {
    static constexpr SurfaceOverride plain;
    return slot < overrides_.size() ? overrides_[slot] : plain;
  }
  /// After this, `set` cannot fail for slots below `slots`. For the default value it never does.
  void reserve(std::size_t slots) { overrides_.grow_to(slots, {}); }
  void set(Slot slot, const SurfaceOverride& surface_override) {
    if (slot < overrides_.size()) overrides_.edit(slot) = surface_override;
  }

  void define(const Material& material);
  [[nodiscard]] std::optional<Material> find(std::uint32_t id) const;
  /// By ascending id.
  [[nodiscard]] std::vector<Material> materials() const;

  void set_pair(std::uint32_t a, std::uint32_t b, const std::optional<Material>& material);
  [[nodiscard]] std::optional<Material> find_pair(std::uint32_t a, std::uint32_t b) const;
  /// Ascending. A key has the lower id in its high half.
  [[nodiscard]] std::vector<KeyedMaterials::Item> pairs() const { return pairs_.sorted(); }
  /// The coefficients of a contact between two materials, as if both surfaces were of the result.
  [[nodiscard]] Material mix(const Material& a, const Material& b) const;

  static constexpr auto state() {
    return std::tuple(&SurfaceOverrides::overrides_, &SurfaceOverrides::materials_, &SurfaceOverrides::pairs_);
  }

 private:
  Tracked<SurfaceOverride> overrides_;
  KeyedMaterials materials_;
  KeyedMaterials pairs_;
};

}  // namespace scree
