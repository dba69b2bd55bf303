// A body's state as whole numbers: the bits of its floats, or counts of a precision's steps.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "model/bodies/bodies.hpp"
#include "scree/network.hpp"

namespace scree {

struct CodedState {
  /// Each count stands for that many times 2 to the power of `exponent`. If they are all zero, so is the exponent.
  struct Scaled {
    std::array<std::int64_t, 3> counts{};
    std::int64_t exponent = 0;

    friend bool operator==(const Scaled&, const Scaled&) = default;
  };

  std::array<std::int64_t, 3> position{};
  /// When rounded, the largest component is made positive and left out, and the last number says which it is.
  std::array<std::int64_t, 4> orientation{};
  Scaled linear;
  Scaled angular;
  bool holds_momenta = false;  ///< or else velocities

  friend bool operator==(const CodedState&, const CodedState&) = default;
};

/// No count is larger, so that the difference of two cannot overflow.
constexpr std::int64_t largest_count = std::int64_t{1} << 61U;

Precision checked(const Precision& precision);
/// Nothing if the state is too large to count in steps so small.
std::optional<CodedState> encode(const Bodies& bodies, BodyIndex index, const std::optional<Precision>& precision);
/// The state that the numbers give this body. It has not been checked.
BodyState decode(const Bodies& bodies, BodyIndex index, const CodedState& coded,
                 const std::optional<Precision>& precision);

}  // namespace scree
