// Numbers as little-endian bytes, on any machine.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>

namespace scree::tools {

template <class Number>
void append_bytes(std::string& bytes, Number value) {
  auto own = std::bit_cast<std::array<char, sizeof(Number)>>(value);
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(own);
  bytes.append(own.data(), own.size());
}

/// From the start of `bytes`, which must be long enough.
template <class Number>
Number from_bytes(std::string_view bytes) {
  std::array<char, sizeof(Number)> own{};
  bytes.copy(own.data(), own.size());
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

}  // namespace scree::tools
