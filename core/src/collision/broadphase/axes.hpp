// Boxes by axis number, for code that treats the three axes alike.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "base/math/bounds.hpp"

namespace scree {

template <class T>
using PerAxis = std::array<T, 3>;

constexpr PerAxis<std::size_t> axes{0, 1, 2};

inline float along(const Vec3& v, std::size_t axis) {
  constexpr PerAxis<float Vec3::*> members{&Vec3::x, &Vec3::y, &Vec3::z};
  return v.*members[axis];
}

inline float extent(const Bounds& box, std::size_t axis) { return along(box.high, axis) - along(box.low, axis); }

/// False for a box that is infinite, has a NaN, or is too large to measure.
inline bool has_finite_size(const Bounds& box) {
  return std::isfinite(extent(box, 0) + extent(box, 1) + extent(box, 2));
}

}  // namespace scree
