// A scene's periodic box: its keys in a file, and the images of bodies that a fill must keep clear of.
#pragma once

#include <functional>

#include "input/json_value.hpp"
#include "scene/convex_part.hpp"
#include "scree/periodic.hpp"

namespace scree::tools {

/// Throws `Error` for whatever a world would refuse.
PeriodicBox read_periodic_box(const JsonValue& json);

/// Throws `Error` for a region that would overlap its own image.
void check_fits_period(const Region& region, const PeriodicBox& box);

/// Visits the images of a part that may reach into a region, which fits the period.
void for_each_image_in(const Region& region, const PeriodicBox& box, const ConvexPart& part,
                       const std::function<void(const ConvexPart&)>& visit);

}  // namespace scree::tools
