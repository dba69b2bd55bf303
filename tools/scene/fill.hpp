// Scatters bodies through a region, clear of each other and of the bodies that are already in the scene.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "scene/convex_part.hpp"
#include "scene/scene.hpp"

namespace scree::tools {

struct Fill {
  std::uint64_t count = 0;
  Region region;  ///< holds the bodies whole
  std::uint64_t seed = 0;
  float gap = 0;     ///< m: the least distance between two of its bodies; half of it is kept to anything else
  std::string name;  ///< if given, the bodies are name[0], name[1], ...
  std::vector<BodyKind> mix;
};

/// Throws as `add_fill` would if the region is too small even with nothing else in it. It takes next to no memory.
void check_fill_may_fit(const Scene& scene, const Fill& fill, std::span<const ShapeProperties> properties);

/// Appends the fill's bodies. `properties` is `shape_properties_of(scene)`. If they do not fit, it adds none and
/// throws an `Error` that says how many would.
void add_fill(Scene& scene, const Fill& fill, std::span<const ShapeProperties> properties);

}  // namespace scree::tools
