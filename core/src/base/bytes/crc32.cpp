#include "base/bytes/crc32.hpp"

#include <array>

#include "base/bytes/little_endian.hpp"

namespace scree {
namespace {

/// tables[n][b] is the remainder of the byte b followed by n zero bytes, so eight bytes can be taken at once.
constexpr auto tables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> made{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : made) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1U) ^ (remainder % 2 * 0xEDB88320U);
      table[byte] = remainder;
    }
  }
  return made;
}();

}  // namespace

std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t so_far) {
  std::uint32_t remainder = ~so_far;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    const std::uint64_t word = from_little_endian<std::uint64_t>(bytes.data()) ^ remainder;
    remainder = 0;
    for (std::size_t i = 0; i < 8; ++i) remainder ^= tables[7 - i][(word >> (8 * i)) % 256];
  }
  for (const std::byte byte : bytes)
    remainder = (remainder >> 8U) ^ tables[0][(remainder ^ static_cast<std::uint32_t>(byte)) % 256];
  return ~remainder;
}

}  // namespace scree
