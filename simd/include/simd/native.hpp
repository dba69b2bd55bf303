// One hardware register, and the few operations that xsimd lacks in some version or rounds differently on some CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <xsimd/xsimd.hpp>

#ifndef SCREE_ISA
#error "Only kernel sources may use lanes: see scree_add_kernels"
#endif

// Each of these has all of a function's callees inlined, so that its lanes stay in registers. Most of the engine's
// compile time goes on this. A SCREE_INLINE function is always inlined itself. A SCREE_CALLED_KERNEL never is, so a
// large part that several kernels use is compiled once.
#if defined(__GNUC__) && !defined(SCREE_QUICK_KERNELS)
#define SCREE_KERNEL [[gnu::flatten]]
#define SCREE_CALLED_KERNEL [[gnu::noinline, gnu::flatten]]
#define SCREE_INLINE [[gnu::always_inline, gnu::flatten]] inline
#else
#define SCREE_KERNEL
#define SCREE_CALLED_KERNEL
#define SCREE_INLINE inline
#endif

namespace scree::SCREE_ISA::native {

#if defined(__AVX2__)
using Arch = xsimd::avx2;
#elif defined(__aarch64__) || defined(_M_ARM64)
#define SCREE_NEON
using Arch = xsimd::neon64;
#else
using Arch = xsimd::sse2;
#endif

using Floats = xsimd::batch<float, Arch>;
using Bools = xsimd::batch_bool<float, Arch>;
using Square = std::array<Floats, 4>;
constexpr std::size_t width = Floats::size;

// min(a, b) is a < b ? a : b, and max(a, b) is a > b ? a : b: both give b for a NaN and for zeros of either sign.
// load_quads(at, i) holds the four floats at(i) in its first 128 bits, at(i + 4) in the next, and so on.
// store_pairs(at, i, first, second) is store_quads of both, with the second's floats after the first's.
// transpose turns each 4 x 4 square within 128 bits.

#if defined(__AVX2__)

inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Floats divide(Floats a, Floats b) { return a / b; }
inline Floats sqrt(Floats a) { return xsimd::sqrt(a); }
inline std::uint32_t bits(Bools mask) { return static_cast<std::uint32_t>(_mm256_movemask_ps(mask)); }

template <class At>
Floats load_quads(const At& at, std::size_t lane) {
  return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(at(lane))), _mm_loadu_ps(at(lane + 4)), 1);
}

template <class At>
void store_quads(const At& at, std::size_t lane, Floats quads) {
  _mm_storeu_ps(at(lane), _mm256_castps256_ps128(quads));
  _mm_storeu_ps(at(lane + 4), _mm256_extractf128_ps(quads, 1));
}

template <class At>
void store_pairs(const At& at, std::size_t lane, Floats first, Floats second) {
  _mm256_storeu_ps(at(lane), _mm256_permute2f128_ps(first, second, 0x20));
  _mm256_storeu_ps(at(lane + 4), _mm256_permute2f128_ps(first, second, 0x31));
}

template <class From, class To>
Floats load_differences(const From& from, const To& to, std::size_t lane) {
  const auto quad = [&](std::size_t i) {
    const __m256d fourth_dropped = _mm256_castsi256_pd(_mm256_setr_epi64x(-1, -1, -1, 0));
    return _mm256_cvtpd_ps(_mm256_sub_pd(_mm256_and_pd(_mm256_loadu_pd(to(i)), fourth_dropped),
                                         _mm256_and_pd(_mm256_loadu_pd(from(i)), fourth_dropped)));
  };
  return _mm256_insertf128_ps(_mm256_castps128_ps256(quad(lane)), quad(lane + 4), 1);
}

inline Square transpose(const Square& rows) {
  const __m256 low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
  const __m256 low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
  const __m256 high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
  const __m256 high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
  return {_mm256_shuffle_ps(low01, low23, 0x44), _mm256_shuffle_ps(low01, low23, 0xEE),
          _mm256_shuffle_ps(high01, high23, 0x44), _mm256_shuffle_ps(high01, high23, 0xEE)};
}

#else

#if defined(SCREE_NEON)
inline Floats min(Floats a, Floats b) { return xsimd::select(a < b, a, b); }
inline Floats max(Floats a, Floats b) { return xsimd::select(a > b, a, b); }
// xsimd refines an estimate for these two, which is not always the correctly rounded result.
inline Floats divide(Floats a, Floats b) { return vdivq_f32(a, b); }
inline Floats sqrt(Floats a) { return vsqrtq_f32(a); }
inline std::uint32_t bits(Bools mask) {
  constexpr std::array<std::uint32_t, 4> weights{1, 2, 4, 8};
  return vaddvq_u32(vandq_u32(mask, vld1q_u32(weights.data())));
}
#else
inline Floats min(Floats a, Floats b) { return _mm_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm_max_ps(a, b); }
inline Floats divide(Floats a, Floats b) { return a / b; }
inline Floats sqrt(Floats a) { return xsimd::sqrt(a); }
inline std::uint32_t bits(Bools mask) { return static_cast<std::uint32_t>(_mm_movemask_ps(mask)); }
#endif

template <class At>
Floats load_quads(const At& at, std::size_t lane) {
  return Floats::load_unaligned(at(lane));
}

template <class At>
void store_quads(const At& at, std::size_t lane, Floats quads) {
  quads.store_unaligned(at(lane));
}

template <class At>
void store_pairs(const At& at, std::size_t lane, Floats first, Floats second) {
  float* const floats = at(lane);
  first.store_unaligned(floats);
  second.store_unaligned(floats + 4);
}

template <class From, class To>
Floats load_differences(const From& from, const To& to, std::size_t lane) {
  const auto difference = [&](std::size_t axis) { return static_cast<float>(to(lane)[axis] - from(lane)[axis]); };
  return {difference(0), difference(1), difference(2), 0.0F};
}

inline Square transpose(const Square& rows) {
  const Floats low02 = xsimd::zip_lo(rows[0], rows[2]);
  const Floats low13 = xsimd::zip_lo(rows[1], rows[3]);
  const Floats high02 = xsimd::zip_hi(rows[0], rows[2]);
  const Floats high13 = xsimd::zip_hi(rows[1], rows[3]);
  return {xsimd::zip_lo(low02, low13), xsimd::zip_hi(low02, low13), xsimd::zip_lo(high02, high13),
          xsimd::zip_hi(high02, high13)};
}

#endif

}  // namespace scree::SCREE_ISA::native
