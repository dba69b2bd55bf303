#pragma once

#include <cstddef>
#include <cstdint>

namespace scree {

/// The i-th of any number of indices spread over [0, size). Steps of the golden ratio fall in with no period that a
/// scene may have.
constexpr std::size_t sample_index(std::size_t i, std::size_t size) {
  constexpr std::uint32_t golden_fraction = 0x9E3779B9;
  return static_cast<std::size_t>(std::uint64_t{static_cast<std::uint32_t>(i * golden_fraction)} * size >> 32);
}

}  // namespace scree
