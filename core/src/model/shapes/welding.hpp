// Makes a connected surface of triangles that may share no vertices.
#pragma once

#include "scree/shapes.hpp"

namespace scree {

/// Of a mesh's largest coordinate: a few roundings of a float.
constexpr double weld_share = 1e-6;

/// The same surface with one index for vertices that differ only by rounding, or that face each other across a fine
/// crack. Triangles keep their numbers, and one that has no area or repeats others is collapsed to a point.
Mesh welded(Mesh mesh);

}  // namespace scree
