// Whole numbers: rows of bytes that compute as one, and the ways from float lanes to integers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/lanes.hpp"

namespace scree::SCREE_ISA {

/// One register of unsigned bytes.
using Bytes = xsimd::batch<std::uint8_t, native::Arch>;

/// a - b, or zero where b is the greater.
inline Bytes excess(const Bytes& a, const Bytes& b) { return xsimd::ssub(a, b); }

namespace native {

using IntegerBools = xsimd::batch_bool<std::int32_t, Arch>;

// zero_bits(bytes) has bit i set where byte i is zero. store_bytes rounds values in [0, 256) down.
#if defined(__AVX2__)

inline std::uint32_t true_bits(IntegerBools mask) { return bits(_mm256_castsi256_ps(mask)); }

inline std::uint64_t zero_bits(Bytes bytes) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256())));
}

inline void store_bytes(const Lanes& values, std::uint8_t* bytes) {
  const __m256i whole = _mm256_cvttps_epi32(values.registers[0]);
  const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(bytes), _mm_packus_epi16(shorts, shorts));
}

#elif defined(SCREE_NEON)

inline std::uint32_t true_bits(IntegerBools mask) { return bits(static_cast<uint32x4_t>(mask)); }

inline std::uint64_t zero_bits(Bytes bytes) {
  const uint8x16_t weighted = vandq_u8(vceqzq_u8(bytes), vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
  return vaddv_u8(vget_low_u8(weighted)) | std::uint64_t{vaddv_u8(vget_high_u8(weighted))} << 8;
}

inline void store_bytes(const Lanes& values, std::uint8_t* bytes) {
  const auto shorts = [&](std::size_t i) { return vmovn_u32(vcvtq_u32_f32(values.registers[i])); };
  vst1_u8(bytes, vmovn_u16(vcombine_u16(shorts(0), shorts(1))));
}

#else

inline std::uint32_t true_bits(IntegerBools mask) { return bits(_mm_castsi128_ps(mask)); }

inline std::uint64_t zero_bits(Bytes bytes) {
  return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
}

inline void store_bytes(const Lanes& values, std::uint8_t* bytes) {
  const __m128i shorts = _mm_packs_epi32(_mm_cvttps_epi32(values.registers[0]), _mm_cvttps_epi32(values.registers[1]));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(bytes), _mm_packus_epi16(shorts, shorts));
}

#endif

}  // namespace native

/// Bit i is set where byte i of `Count`, 32 or 64, is zero. make(offset) gives the register of bytes that starts at
/// that offset.
template <std::size_t Count, class Make>
std::uint64_t zero_bytes(const Make& make) {
  std::uint64_t result = 0;
  for (std::size_t offset = 0; offset < Count; offset += Bytes::size) {
    result |= native::zero_bits(make(offset)) << offset;
  }
  return result;
}

/// Writes eight values in [0, 256), rounded down.
inline void store_bytes(const Lanes& values, std::uint8_t* bytes) { native::store_bytes(values, bytes); }

/// Bit i is set where values[i] < limit, for 16 values. All are below 2^31, or else their bits mean nothing.
inline std::uint32_t sixteen_below(const std::uint32_t* values, std::uint32_t limit) {
  using Integers = xsimd::batch<std::int32_t, native::Arch>;
  const Integers bound(static_cast<std::int32_t>(limit));
  std::uint32_t result = 0;
  for (std::size_t i = 0; i < 16; i += native::width) {
    result |= native::true_bits(Integers::load_unaligned(reinterpret_cast<const std::int32_t*>(values) + i) < bound)
              << i;
  }
  return result;
}

/// Rounds values below 2^31 in size towards zero.
inline Lanes truncate(const Lanes& values) {
  return from_registers<Lanes>([&](std::size_t i) { return xsimd::to_float(xsimd::to_int(values.registers[i])); });
}

/// The same, as integers.
inline PerLane<std::int32_t> integers(const Lanes& values) {
  PerLane<std::int32_t> result;
  for (std::size_t i = 0; i < register_count; ++i) {
    xsimd::to_int(values.registers[i]).store_unaligned(result.data() + i * native::width);
  }
  return result;
}

}  // namespace scree::SCREE_ISA
