// For records that are tested once and so are not worth transposing: x, y and z side by side in one short register.
#pragma once

#include "simd/native.hpp"

namespace scree::SCREE_ISA {

/// Whether a[i] <= b[i] and c[i] <= d[i] for each i below 3, with no branch. A fourth float must be readable at each.
inline bool triples_in_order(const float* a, const float* b, const float* c, const float* d) {
#if defined(SCREE_NEON)
  const auto load = [](const float* values) { return native::Floats::load_unaligned(values); };
  const std::uint32_t ordered = native::bits((load(a) <= load(b)) & (load(c) <= load(d)));
#else
  const int ordered = _mm_movemask_ps(
      _mm_and_ps(_mm_cmple_ps(_mm_loadu_ps(a), _mm_loadu_ps(b)), _mm_cmple_ps(_mm_loadu_ps(c), _mm_loadu_ps(d))));
#endif
  return (~ordered & 7) == 0;
}

}  // namespace scree::SCREE_ISA
