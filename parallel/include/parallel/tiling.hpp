#pragma once

#include <algorithm>
#include <cstdint>

namespace scree {

/// Cuts the indices [0, size) into runs of 2^shift; the last may be shorter.
struct Tiling {
  std::uint32_t size = 0;
  std::uint32_t shift = 0;

  [[nodiscard]] std::uint32_t count() const { return size == 0 ? 0 : tile_of(size - 1) + 1; }
  [[nodiscard]] std::uint32_t tile_of(std::uint32_t index) const { return index >> shift; }
  [[nodiscard]] std::uint32_t begin(std::uint32_t tile) const { return tile << shift; }
  [[nodiscard]] std::uint32_t end(std::uint32_t tile) const { return std::min(size, (tile + 1) << shift); }

  friend bool operator==(const Tiling&, const Tiling&) = default;
};

}  // namespace scree
