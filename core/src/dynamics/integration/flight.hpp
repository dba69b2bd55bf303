#pragma once

#include "scree/math.hpp"

namespace scree {

/// What a step does to one body that flies through a force field. The fields mean what they do in `Motions`.
struct Flight {
  alignas(16) Vec3 velocity;
  alignas(16) Vec3 spin;
  alignas(16) Vec3 shift;
  alignas(16) Vec3 turn;
};

}  // namespace scree
