#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "scree/shapes.hpp"

namespace scree::tools {

/// The time that a concave polygon takes grows with the square of its corners.
inline constexpr std::size_t most_polygon_corners = 10'000;

/// Covers a polygon of n corners, which index the mesh's vertices, with n - 2 triangles. It may be concave and a little
/// warped. Of one that crosses itself, the cover is only rough.
void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners);

}  // namespace scree::tools
