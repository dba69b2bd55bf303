// Eight floats that compute as one. There are eight on every CPU, in one register or two, so that memory layouts,
// batch boundaries and every "does any lane…" branch are the same everywhere.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "simd/native.hpp"

namespace scree::SCREE_ISA {

constexpr std::size_t lane_count = 8;
constexpr std::size_t register_count = lane_count / native::width;

/// One value a lane, for the code that looks at lanes singly.
template <class T>
using PerLane = std::array<T, lane_count>;

/// Calls visit(i) for each register. A loop would keep every value in memory until late in the compiler's work, which
/// makes a large kernel many times slower to compile.
template <class Visit>
SCREE_INLINE void for_each_register(const Visit& visit) {
  visit(std::integral_constant<std::size_t, 0>{});
  if constexpr (register_count > 1) visit(std::integral_constant<std::size_t, register_count - 1>{});
}

/// Builds a wide value register by register.
template <class Wide, class Make>
SCREE_INLINE Wide from_registers(const Make& make) {
  Wide result;
  result.registers[0] = make(0);
  if constexpr (register_count > 1) result.registers[register_count - 1] = make(1);
  return result;
}

/// One truth value a lane.
struct Mask {
  native::Bools registers[register_count];

  friend Mask operator&(const Mask& a, const Mask& b) {
    return from_registers<Mask>([&](std::size_t i) { return a.registers[i] & b.registers[i]; });
  }
  friend Mask operator|(const Mask& a, const Mask& b) {
    return from_registers<Mask>([&](std::size_t i) { return a.registers[i] | b.registers[i]; });
  }
  friend Mask operator!(const Mask& a) {
    return from_registers<Mask>([&](std::size_t i) { return ~a.registers[i]; });
  }
};

/// Bit i is lane i.
inline std::uint32_t bits(const Mask& mask) {
  std::uint32_t result = 0;
  for_each_register([&](std::size_t i) { result |= native::bits(mask.registers[i]) << (i * native::width); });
  return result;
}
constexpr std::uint32_t first_lanes(std::size_t count) { return (1U << count) - 1; }
inline bool any(const Mask& mask) { return bits(mask) != 0; }
inline bool all(const Mask& mask) { return bits(mask) == first_lanes(lane_count); }

/// Calls visit(lane) for each set bit, lowest first.
template <class Visit>
void for_each_lane(std::uint32_t lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<std::size_t>(std::countr_zero(lanes)));
}

struct alignas(lane_count * sizeof(float)) Lanes {
  native::Floats registers[register_count];

  Lanes() = default;
  ~Lanes() = default;

  // Copies go by register. GCC makes a trivial copy through the stack, and leaves the stores even if nothing reads
  // them. A helper that is always inlined brings them back. A record may be copied before all its lanes are written.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  // NOLINTBEGIN(modernize-use-equals-default,cert-oop54-cpp,bugprone-unhandled-self-assignment)
  Lanes(const Lanes& other) { *this = other; }
  Lanes& operator=(const Lanes& other) {
    registers[0].data = other.registers[0].data;
    if constexpr (register_count > 1) registers[register_count - 1].data = other.registers[register_count - 1].data;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,cert-oop54-cpp,bugprone-unhandled-self-assignment)
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

  // Implicit, so that an equation can hold plain numbers.
  Lanes(float value) {
    for_each_register([&](std::size_t i) { registers[i] = native::Floats(value); });
  }

  static Lanes load(const float* values) {
    return from_registers<Lanes>(
        [&](std::size_t i) { return native::Floats::load_unaligned(values + i * native::width); });
  }

  /// Lane i is make(i). Slow beside `load` and `gather`.
  template <class Make>
  static Lanes generate(const Make& make) {
    PerLane<float> values;
    for (std::size_t lane = 0; lane < lane_count; ++lane) values[lane] = make(lane);
    return load(values.data());
  }

  void store(float* values) const {
    for_each_register([&](std::size_t i) { registers[i].store_unaligned(values + i * native::width); });
  }

  [[nodiscard]] PerLane<float> values() const {
    PerLane<float> result;
    store(result.data());
    return result;
  }

  float operator[](std::size_t lane) const { return values()[lane]; }

  void set(std::size_t lane, float value) {
    PerLane<float> changed = values();
    changed[lane] = value;
    *this = load(changed.data());
  }

  friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return from_registers<Lanes>([&](std::size_t i) { return a.registers[i] + b.registers[i]; });
  }
  friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return from_registers<Lanes>([&](std::size_t i) { return a.registers[i] - b.registers[i]; });
  }
  friend Lanes operator*(const Lanes& a, const Lanes& b) {
    return from_registers<Lanes>([&](std::size_t i) { return a.registers[i] * b.registers[i]; });
  }
  friend Lanes operator/(const Lanes& a, const Lanes& b) {
    return from_registers<Lanes>([&](std::size_t i) { return native::divide(a.registers[i], b.registers[i]); });
  }
  friend Lanes operator-(const Lanes& a) {
    return from_registers<Lanes>([&](std::size_t i) { return a.registers[i] ^ native::Floats(-0.0F); });
  }
  Lanes& operator+=(const Lanes& other) { return *this = *this + other; }
  Lanes& operator-=(const Lanes& other) { return *this = *this - other; }
  Lanes& operator*=(const Lanes& other) { return *this = *this * other; }

  friend Mask operator<(const Lanes& a, const Lanes& b) {
    return from_registers<Mask>([&](std::size_t i) { return a.registers[i] < b.registers[i]; });
  }
  friend Mask operator<=(const Lanes& a, const Lanes& b) {
    return from_registers<Mask>([&](std::size_t i) { return a.registers[i] <= b.registers[i]; });
  }
  friend Mask operator>(const Lanes& a, const Lanes& b) { return b < a; }
  friend Mask operator>=(const Lanes& a, const Lanes& b) { return b <= a; }
};

/// The inverse of `bits`. Each lane looks for its bit in the exponent of a float.
inline Mask mask_from_bits(std::uint32_t lanes) {
  static constexpr PerLane<float> one_bit{0x1p-126F, 0x1p-125F, 0x1p-123F, 0x1p-119F,
                                          0x1p-111F, 0x1p-95F,  0x1p-63F,  0x1p1F};
  const Lanes wanted = Lanes::load(one_bit.data());
  const native::Floats exponent(std::bit_cast<float>(lanes << 23U));
  return from_registers<Lanes>([&](std::size_t i) { return exponent & wanted.registers[i]; }) > 0.0F;
}

inline Mask equal(const Lanes& a, const Lanes& b) {
  return from_registers<Mask>([&](std::size_t i) { return a.registers[i] == b.registers[i]; });
}

inline Lanes select(const Mask& mask, const Lanes& yes, const Lanes& no) {
  return from_registers<Lanes>(
      [&](std::size_t i) { return xsimd::select(mask.registers[i], yes.registers[i], no.registers[i]); });
}

/// Gives b where the two are equal or either is NaN, on every CPU. So does `max`.
inline Lanes min(const Lanes& a, const Lanes& b) {
  return from_registers<Lanes>([&](std::size_t i) { return native::min(a.registers[i], b.registers[i]); });
}
inline Lanes max(const Lanes& a, const Lanes& b) {
  return from_registers<Lanes>([&](std::size_t i) { return native::max(a.registers[i], b.registers[i]); });
}
inline Lanes clamp(const Lanes& value, const Lanes& low, const Lanes& high) { return min(max(value, low), high); }

inline Lanes sqrt(const Lanes& a) {
  return from_registers<Lanes>([&](std::size_t i) { return native::sqrt(a.registers[i]); });
}
inline Lanes abs(const Lanes& a) {
  return from_registers<Lanes>([&](std::size_t i) { return xsimd::abs(a.registers[i]); });
}

/// `value`, negated where `sign` has its sign bit set.
inline Lanes times_sign(const Lanes& value, const Lanes& sign) {
  return from_registers<Lanes>(
      [&](std::size_t i) { return value.registers[i] ^ (sign.registers[i] & native::Floats(-0.0F)); });
}

/// The nearest whole number, for |value| below 2^22: the sum has no bits left for a fraction.
inline Lanes round(const Lanes& value) {
  const Lanes shift{12582912.0F};
  return (value + shift) - shift;
}

}  // namespace scree::SCREE_ISA
