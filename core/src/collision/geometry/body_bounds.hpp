#pragma once

#include "model/shapes/shape.hpp"
#include "scree/body.hpp"

namespace scree::geometry {

/// It is tight around convex parts. For a mesh it holds the mesh's own box, turned with it.
WorldBox bounds_of(const Shape& shape, const TargetPose& pose);

}  // namespace scree::geometry
