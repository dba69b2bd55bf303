// Sine and cosine from additions and multiplications alone, since no two maths libraries round them alike.
#pragma once

#include <numbers>

#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

struct SineCosine {
  Lanes sine;
  Lanes cosine;
};

/// Accurate to 3e-7 within half a turn of zero; beyond that the error grows with the angle's own rounding.
inline SineCosine sine_cosine(const Lanes& angle) {
  constexpr float pi = std::numbers::pi_v<float>;
  const Lanes half_turns = round(angle * (1 / pi));
  const Lanes x = clamp(angle - half_turns * pi, -pi / 2, pi / 2);
  const Lanes odd = abs(half_turns - 2.0F * round(half_turns * 0.5F));
  const Lanes sign = 1.0F - 2.0F * odd;

  // The Taylor series, to the last term that a float can see at a quarter turn.
  const Lanes s = x * x;
  const Lanes sine =
      x + x * s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880 - s * (1.0F / 39916800.0F)))));
  const Lanes cosine_tail = 1.0F / 40320 + s * (-1.0F / 3628800 + s * (1.0F / 479001600.0F));
  const Lanes cosine = 1.0F + s * (-0.5F + s * (1.0F / 24 + s * (-1.0F / 720 + s * cosine_tail)));
  return {sign * sine, sign * cosine};
}

}  // namespace scree::SCREE_ISA
