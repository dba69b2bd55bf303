#include "parallel/tiling.hpp"

namespace scree {

Tiling tiles_for(std::uint32_t bodies) {
  const auto divided = [](std::uint32_t whole, std::uint32_t part) { return (whole + part - 1) / part; };
  constexpr std::uint32_t whole_batch = 8;
  if (bodies <= 4096) return {bodies, 256};
  const std::uint32_t tiles = bodies <= 6144     ? 24
                              : bodies <= 16'384 ? 32
                              : bodies <= 32'768 ? 48
                                                 : 64 * divided(bodies, 64 * Tiling::longest);
  return {bodies, whole_batch * divided(bodies, whole_batch * tiles)};
}

}  // namespace scree
