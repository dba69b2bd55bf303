#pragma once

#include "bodies/bodies.hpp"
#include "math/bounds.hpp"
#include "parallel/team.hpp"
#include "settings/step_parameters.hpp"
#include "shapes/shape_table.hpp"

namespace scree::SCREE_ISA {

/// Gives each awake body from `first` on a box that holds it all through the step, widened by half its margin.
void sweep_bounds(const Bodies& bodies, const ShapeTable& shapes, const StepParameters& step, Row first,
                  Buffer<Bounds>& boxes, Team& team);

}  // namespace scree::SCREE_ISA
