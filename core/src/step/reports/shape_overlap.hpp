#pragma once

#include "model/bodies/body_records.hpp"
#include "model/shapes/shape_table.hpp"

namespace scree {

/// Whether two bodies' shapes, of any kinds, are less than `distance` apart, give or take the tolerance.
bool shapes_within(const ShapeTable& shapes, const Pose& a, const Pose& b, double distance, double tolerance);

}  // namespace scree
