#pragma once

#include <cstddef>

#if defined(_MSC_VER) && defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace scree {

/// Starts loading some bytes into cache. It changes no result, and the address need not be valid.
inline void prefetch([[maybe_unused]] const void* address, std::size_t bytes = 1) {
  for (std::size_t offset = 0; offset < bytes; offset += 64) {
#if defined(__GNUC__)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
    // GCC takes a function that only prefetches to have no effect, and drops the calls to it.
    __asm__ volatile("");
#elif defined(_M_X64)
    _mm_prefetch(static_cast<const char*>(address) + offset, _MM_HINT_T0);
#endif
  }
}

}  // namespace scree
