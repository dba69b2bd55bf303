// The functions of `Lanes` for one double, so that the geometry of joints is written once for both.
// They are templates so that a float still converts to lanes, and never to a double.
#pragma once

#include <cmath>
#include <concepts>

#include "base/math/wide.hpp"

namespace scree::SCREE_ISA {

template <class T>
T select(std::same_as<bool> auto condition, const T& yes, const T& no) {
  return condition ? yes : no;
}

template <std::same_as<double> T>
T min(T a, T b) {
  return a < b ? a : b;
}

template <std::same_as<double> T>
T max(T a, T b) {
  return a > b ? a : b;
}

template <std::same_as<double> T>
T abs(T a) {
  return std::abs(a);
}

template <std::same_as<double> T>
T times_sign(T value, T sign) {
  return std::signbit(sign) ? -value : value;
}

template <std::same_as<double> T>
T round(T value) {
  constexpr double shift = 0x1.8p52;
  return (value + shift) - shift;
}

}  // namespace scree::SCREE_ISA
