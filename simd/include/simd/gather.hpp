// Moves records in and out of lanes with plain loads and transposes, which beat the gather instructions.
#pragma once

#include <array>
#include <cstddef>

#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

/// Four neighbouring floats from each of eight records.
using Quad = std::array<Lanes, 4>;

namespace detail {

template <class LoadRow>
SCREE_INLINE Quad transposed(const LoadRow& load_row) {
  Quad quad;
  for_each_register([&](std::size_t i) {
    const std::size_t lane = i * native::width;
    const native::Square square =
        native::transpose({load_row(lane), load_row(lane + 1), load_row(lane + 2), load_row(lane + 3)});
    quad[0].registers[i] = square[0];
    quad[1].registers[i] = square[1];
    quad[2].registers[i] = square[2];
    quad[3].registers[i] = square[3];
  });
  return quad;
}

SCREE_INLINE native::Square rows_of(const Quad& quad, std::size_t i) {
  return native::transpose({quad[0].registers[i], quad[1].registers[i], quad[2].registers[i], quad[3].registers[i]});
}

}  // namespace detail

/// Reads the four floats that start at address(lane), which need not be aligned.
template <class Address>
Quad gather(const Address& address) {
  const auto floats = [&](std::size_t lane) { return reinterpret_cast<const float*>(address(lane)); };
  return detail::transposed([&](std::size_t lane) { return native::load_quads(floats, lane); });
}

/// Writes four floats at address(lane). Lanes may share an address if they hold the same values.
template <class Address>
SCREE_INLINE void scatter(const Address& address, const Quad& quad) {
  const auto floats = [&](std::size_t lane) { return reinterpret_cast<float*>(address(lane)); };
  for_each_register([&](std::size_t i) {
    const native::Square square = detail::rows_of(quad, i);
    native::store_quads(floats, i * native::width, square[0]);
    native::store_quads(floats, i * native::width + 1, square[1]);
    native::store_quads(floats, i * native::width + 2, square[2]);
    native::store_quads(floats, i * native::width + 3, square[3]);
  });
}

/// Writes eight floats at address(lane).
template <class Address>
SCREE_INLINE void scatter_pair(const Address& address, const Quad& first, const Quad& second) {
  const auto floats = [&](std::size_t lane) { return reinterpret_cast<float*>(address(lane)); };
  for_each_register([&](std::size_t i) {
    const native::Square low = detail::rows_of(first, i);
    const native::Square high = detail::rows_of(second, i);
    native::store_pairs(floats, i * native::width, low[0], high[0]);
    native::store_pairs(floats, i * native::width + 1, low[1], high[1]);
    native::store_pairs(floats, i * native::width + 2, low[2], high[2]);
    native::store_pairs(floats, i * native::width + 3, low[3], high[3]);
  });
}

/// The four floats at to(lane), less those at from(lane). It needs one transpose, where two gathers need two.
template <class From, class To>
Quad gather_changes(const From& from, const To& to) {
  const auto start = [&](std::size_t lane) { return reinterpret_cast<const float*>(from(lane)); };
  const auto end = [&](std::size_t lane) { return reinterpret_cast<const float*>(to(lane)); };
  return detail::transposed(
      [&](std::size_t lane) { return native::load_quads(end, lane) - native::load_quads(start, lane); });
}

/// Subtracts the three doubles at from(lane) from those at to(lane), and only then rounds to float.
/// Eight more bytes must be readable after each triple. The fourth result is zero.
template <class From, class To>
Quad gather_differences(const From& from, const To& to) {
  const auto start = [&](std::size_t lane) { return reinterpret_cast<const double*>(from(lane)); };
  const auto end = [&](std::size_t lane) { return reinterpret_cast<const double*>(to(lane)); };
  return detail::transposed([&](std::size_t lane) { return native::load_differences(start, end, lane); });
}

}  // namespace scree::SCREE_ISA
