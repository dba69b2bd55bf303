// Checks a periodic box, and what is put in it, or throws Error("field: cause").
#pragma once

#include "model/bodies/periodic_space.hpp"
#include "model/shapes/shape_table.hpp"
#include "scree/body.hpp"

namespace scree::check {

void periodic(const PeriodicBox& box);

/// A body never meets its own images, so one that can tumble must be too small to. A plane must be the same in every
/// copy of the box.
void fits(const PeriodicSpace& space, const Solid& shape, Motion motion, const AxisLocks& locks,
          const Quat& orientation);

}  // namespace scree::check
