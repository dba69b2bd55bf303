// Eight whole numbers that compute as one, for sorting records into lists with no branch for each.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

/// They compare as unsigned numbers.
struct Integers {
  using Register = xsimd::batch<std::uint32_t, native::Arch>;

  Register registers[register_count];

  Integers() = default;
  // Implicit, so that an expression can hold plain numbers, but not from a float, which stands for `Lanes`.
  Integers(std::same_as<std::uint32_t> auto value) {
    for_each_register([&](std::size_t i) { registers[i] = Register(value); });
  }

  static Integers load(const std::uint32_t* values) {
    return from_registers<Integers>(
        [&](std::size_t i) { return Register::load_unaligned(values + i * native::width); });
  }
  /// Lane i is first + i.
  static Integers counting_from(std::uint32_t first) {
    static constexpr PerLane<std::uint32_t> lanes{0, 1, 2, 3, 4, 5, 6, 7};
    return load(lanes.data()) + first;
  }

  void store(std::uint32_t* values) const {
    for_each_register([&](std::size_t i) { registers[i].store_unaligned(values + i * native::width); });
  }
  [[nodiscard]] PerLane<std::uint32_t> values() const {
    PerLane<std::uint32_t> result;
    store(result.data());
    return result;
  }

  // `gather` and `scatter` only move bits, so they serve for whole numbers too.
  static Integers from_bits(const Lanes& lanes) {
    return from_registers<Integers>([&](std::size_t i) { return std::bit_cast<Register>(lanes.registers[i]); });
  }
  [[nodiscard]] Lanes as_bits() const {
    return from_registers<Lanes>([&](std::size_t i) { return std::bit_cast<native::Floats>(registers[i]); });
  }

  friend Integers operator+(const Integers& a, const Integers& b) {
    return from_registers<Integers>([&](std::size_t i) { return a.registers[i] + b.registers[i]; });
  }
  friend Integers operator-(const Integers& a, const Integers& b) {
    return from_registers<Integers>([&](std::size_t i) { return a.registers[i] - b.registers[i]; });
  }
  friend Integers operator&(const Integers& a, const Integers& b) {
    return from_registers<Integers>([&](std::size_t i) { return a.registers[i] & b.registers[i]; });
  }
  friend Integers operator|(const Integers& a, const Integers& b) {
    return from_registers<Integers>([&](std::size_t i) { return a.registers[i] | b.registers[i]; });
  }
  friend Integers operator<<(const Integers& a, int shift) {
    return from_registers<Integers>([&](std::size_t i) { return a.registers[i] << shift; });
  }
  friend Integers operator>>(const Integers& a, int shift) {
    return from_registers<Integers>([&](std::size_t i) { return a.registers[i] >> shift; });
  }
  friend Mask operator<(const Integers& a, const Integers& b) {
    return from_registers<Mask>(
        [&](std::size_t i) { return std::bit_cast<native::Bools>(a.registers[i] < b.registers[i]); });
  }
  friend Mask equal(const Integers& a, const Integers& b) {
    return from_registers<Mask>(
        [&](std::size_t i) { return std::bit_cast<native::Bools>(a.registers[i] == b.registers[i]); });
  }
  friend Integers max(const Integers& a, const Integers& b) {
    return from_registers<Integers>([&](std::size_t i) { return xsimd::max(a.registers[i], b.registers[i]); });
  }
  friend Integers select(const Mask& mask, const Integers& yes, const Integers& no) {
    return from_bits(select(mask, yes.as_bits(), no.as_bits()));
  }
};

/// For each set of lanes, their numbers in order.
constexpr auto lanes_of_sets = [] {
  std::array<PerLane<std::uint8_t>, first_lanes(lane_count) + 1> table{};
  for (std::size_t set = 0; set < table.size(); ++set) {
    for (std::size_t left = set, place = 0; left != 0; left &= left - 1)
      table[set][place++] = static_cast<std::uint8_t>(std::countr_zero(left));
  }
  return table;
}();

/// Moves some lanes to the front, in order. What follows them is of no use.
inline Integers packed(const Integers& values, std::uint32_t lanes) {
#if defined(__AVX2__)
  const __m128i order = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(lanes_of_sets[lanes].data()));
  return from_registers<Integers>(
      [&](std::size_t) { return _mm256_permutevar8x32_epi32(values.registers[0], _mm256_cvtepu8_epi32(order)); });
#else
  const PerLane<std::uint32_t> all = values.values();
  PerLane<std::uint32_t> moved;
  for (std::size_t lane = 0; lane < lane_count; ++lane) moved[lane] = all[lanes_of_sets[lanes][lane]];
  return Integers::load(moved.data());
#endif
}

/// Writes some lanes at `end`, where there must be room for all eight, and returns the new end.
inline std::uint32_t* append_lanes(const Integers& values, std::uint32_t lanes, std::uint32_t* end) {
  packed(values, lanes).store(end);
  return end + std::popcount(lanes);
}

}  // namespace scree::SCREE_ISA
