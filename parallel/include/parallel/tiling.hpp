#pragma once

#include <algorithm>
#include <cstdint>

namespace scree {

/// Cuts the indices [0, size) into runs of one length; the last may be shorter.
class Tiling {
 public:
  static constexpr std::uint32_t longest = 1024;

  Tiling() = default;
  /// `tile_of` is exact for lengths from 64 to `longest` and indices below 2^30.
  Tiling(std::uint32_t indices, std::uint32_t length)
      : size(indices), length_(length), reciprocal_(((std::uint64_t{1} << fraction_bits) - 1) / length + 1) {}

  [[nodiscard]] std::uint32_t length() const { return length_; }
  [[nodiscard]] std::uint32_t count() const { return size == 0 ? 0 : tile_of(size - 1) + 1; }
  [[nodiscard]] std::uint32_t tile_of(std::uint32_t index) const {
    return static_cast<std::uint32_t>(index * reciprocal_ >> fraction_bits);
  }
  [[nodiscard]] std::uint32_t begin(std::uint32_t tile) const { return tile * length_; }
  [[nodiscard]] std::uint32_t end(std::uint32_t tile) const { return std::min(size, (tile + 1) * length_); }

  friend bool operator==(const Tiling&, const Tiling&) = default;

  std::uint32_t size = 0;

 private:
  static constexpr int fraction_bits = 40;

  std::uint32_t length_ = 0;
  std::uint64_t reciprocal_ = 0;
};

/// The tiles of this many bodies. Their number is a multiple of 8, or of 64 in a large world, so that the usual
/// numbers of cores get equal shares. More tiles would put more contacts on borders, where they cost more.
Tiling tiles_for(std::uint32_t bodies);

}  // namespace scree
