// The shapes that a row of a table describes by itself, with a name and the half sides of the box around them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "scene/scene.hpp"

namespace scree::tools {

inline std::string_view table_name_of(const ShapeOutline& outline) {
  constexpr auto names = std::to_array<std::string_view>(
      {"sphere", "ellipsoid", "box", "cylinder", "cone", "capsule", "plane", "hull", "custom", "mesh", "compound"});
  const bool is_displaced = outline.kind <= ShapeKind::Capsule && outline.centre != Vec3{};
  return names[static_cast<std::size_t>(is_displaced ? ShapeKind::Compound : outline.kind)];
}

/// Nothing for a shape that needs more to describe it.
inline std::optional<SceneShape> table_shape(std::string_view name, const Vec3& half) {
  if (name == "ellipsoid") return Ellipsoid{half};
  if (name == "box") return Box{half};
  if (name == "cylinder") return Cylinder{half.x, half.y};
  if (name == "cone") return Cone{half.x, half.y};
  if (name == "capsule") return Capsule{half.x, half.y - half.x};
  return std::nullopt;
}

}  // namespace scree::tools
