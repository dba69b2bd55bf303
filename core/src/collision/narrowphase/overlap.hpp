#pragma once

#include <tuple>

#include "model/bodies/body_records.hpp"

namespace scree {

struct Overlap {
  float depth = 0;  ///< m
  Slot low = none;
  Slot high = none;

  /// Ties go to the lower slots, so that the order of comparing does not matter.
  [[nodiscard]] bool is_deeper_than(const Overlap& other) const {
    return depth > 0 && std::tuple(-depth, low, high) < std::tuple(-other.depth, other.low, other.high);
  }
};

}  // namespace scree
