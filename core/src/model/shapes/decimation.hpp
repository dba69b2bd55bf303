#pragma once

#include "scree/shapes.hpp"

namespace scree {

/// Removes the vertices of a welded mesh that its shape can do without. Each stays within `tolerance` of what is left,
/// and no side grows beyond `longest_side`. Triangles keep their numbers and winding, or are collapsed to a point.
void decimate(Mesh& mesh, double tolerance, double longest_side);

}  // namespace scree
