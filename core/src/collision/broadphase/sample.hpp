#pragma once

#include <cstddef>
#include <cstdint>

namespace scree {

/// The i-th of any number of indices spread over [0, size). Stepping by the golden ratio avoids aliasing with any
/// regular pattern in the scene.
constexpr std::size_t sample_index(std::size_t i, std::size_t size) {
  constexpr std::uint32_t golden_fraction = 0x9E3779B9;
  return static_cast<std::size_t>(std::uint64_t{static_cast<std::uint32_t>(i * golden_fraction)} * size >> 32);
}

}  // namespace scree
