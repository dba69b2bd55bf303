// Functions made of operations that IEEE 754 defines exactly. The C library's differ between platforms in the last bit.
#pragma once

#include <cmath>
#include <numbers>

namespace scree::tools::exact {

/// For |x| < 700.
inline double exp(double x) {
  const double twos = std::round(x / std::numbers::ln2);
  const double rest = x - twos * std::numbers::ln2;
  double sum = 1;
  for (int term = 16; term > 0; --term) sum = 1 + sum * rest / term;
  return std::ldexp(sum, static_cast<int>(twos));
}

/// For x > 0, by log m = 2 artanh((m − 1) / (m + 1)).
inline double log(double x) {
  int twos = 0;
  const double mantissa = std::frexp(x, &twos);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int term = 35; term > 0; term -= 2) sum = 1.0 / term + sum * ratio * ratio;
  return 2 * ratio * sum + twos * std::numbers::ln2;
}

inline double cbrt(double x) { return exp(log(x) / 3); }

}  // namespace scree::tools::exact
