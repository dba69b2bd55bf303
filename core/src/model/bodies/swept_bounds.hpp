#pragma once

#include "base/math/bounds.hpp"
#include "model/bodies/bodies.hpp"
#include "model/settings/step_parameters.hpp"
#include "model/shapes/shape_table.hpp"
#include "parallel/team.hpp"

namespace scree::SCREE_ISA {

/// Gives each awake body from `first` on a box that holds it all through the step, widened by half its margin.
void find_swept_bounds(const Bodies& bodies, const ShapeTable& shapes, const StepParameters& step, BodyIndex first,
                       Buffer<Bounds>& boxes, Team& team);

}  // namespace scree::SCREE_ISA
