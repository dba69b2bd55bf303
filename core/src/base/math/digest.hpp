#pragma once

#include <bit>
#include <cstdint>

#include "scree/math.hpp"

namespace scree {

/// A 64-bit hash. Each word goes through the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
class Digest {
 public:
  void add(std::uint64_t word) {
    std::uint64_t mixed = (value_ ^ word) + 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    value_ = mixed ^ (mixed >> 31U);
  }
  void add(double value) { add(std::bit_cast<std::uint64_t>(value)); }
  template <class T>
  void add(const Vector3<T>& v) {
    for (const double value : {v.x, v.y, v.z}) add(value);
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace scree
