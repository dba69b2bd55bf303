// What a compound's children have beyond their geometry.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/shapes/shape.hpp"

namespace scree {

struct SolidChild;

/// As in `Compound::Child`.
struct ChildProperties {
  std::optional<Material> material;
  std::optional<CollisionFilter> filter;
  bool sensor = false;

  friend bool operator==(const ChildProperties&, const ChildProperties&) = default;
};

/// For each part of a compound, its child and the properties that hold for it through all the nesting.
struct ChildTable {
  struct Entry {
    ChildProperties properties;
    std::uint32_t child = 0;
  };

  explicit ChildTable(Memory* memory) : parts(memory) {}

  std::pmr::vector<Entry> parts;
  bool has_materials = false;
  bool has_filters = false;
  bool has_sensors = false;
  bool has_solids = false;  ///< whether any part is not a sensor

  /// Whether a part is a sensor beside solid ones, which alone give the shape its mass and thickness.
  [[nodiscard]] bool is_immaterial(std::size_t part) const { return has_solids && parts[part].properties.sensor; }
};

/// Null if each child is one part and has no properties. Throws Error("field: cause") for a bad material.
std::shared_ptr<const ChildTable> make_child_table(std::span<const SolidChild> children, Memory* memory);

/// Gives a compound the volume, centroid and inertia of those parts that are not sensors.
void leave_sensors_out_of_mass(Shape& compound, std::span<const SolidChild> children, Memory* memory);

}  // namespace scree
