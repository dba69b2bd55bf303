#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace scree {

/// The CRC-32 of zlib and PNG. Pass the result for some bytes as `so_far` to go on with those that follow.
std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

}  // namespace scree
