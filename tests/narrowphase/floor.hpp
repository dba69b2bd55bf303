#pragma once

#include <numbers>

#include "scree/math.hpp"

namespace scree {

constexpr float pi = std::numbers::pi_v<float>;
constexpr Vec3 up{0, 1, 0};
constexpr float sunk = 2e-5F;  ///< how far a resting body is into a floor

}  // namespace scree
