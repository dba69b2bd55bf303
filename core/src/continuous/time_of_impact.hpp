#pragma once

#include "continuous/path.hpp"
#include "geometry/separation.hpp"
#include "settings/step_parameters.hpp"
#include "shapes/shape_table.hpp"

namespace scree {

/// The earliest impact found so far on one mover's path.
struct Meeting {
  double time = 0;
  Row other = none;
  Vec3 normal;  ///< from the other body to the mover
  Position point;
  bool is_deep = false;  ///< whether they overlapped already, and this is where the mover's middle would cross
};

/// Replaces `earliest` if the mover runs into the other body before then. Grazing does not count.
void find_meeting(const Bodies& bodies, const ShapeTable& shapes, const Tolerances& tolerances, const Mover& mover,
                  const Path& other, Meeting& earliest);

}  // namespace scree
