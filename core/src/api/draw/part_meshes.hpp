#pragma once

#include "model/shapes/part.hpp"
#include "scree/draw.hpp"

namespace scree {

/// The surface of a part, in the part's own frame. `segments` is a multiple of 4.
TriangleMesh mesh_of(const Part& part, std::uint32_t segments, float plane_extent);

}  // namespace scree
