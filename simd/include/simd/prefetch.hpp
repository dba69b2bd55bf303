#pragma once

#include <cstddef>
#include <cstdint>

#if defined(_MSC_VER) && defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace scree {

/// Starts loading some bytes into cache. It changes no result, and the address need not be valid.
inline void prefetch(const void* address, std::size_t bytes = 1) {
  for (std::size_t offset = 0; offset < bytes; offset += 64) {
    // As an integer, since nothing may be added to a null pointer.
    [[maybe_unused]] const auto* line =
        reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(address) + offset);  // NOLINT(*-no-int-to-ptr)
#if defined(__GNUC__)
    __builtin_prefetch(line);
    // GCC takes a function that only prefetches to have no effect, and drops the calls to it.
    __asm__ volatile("");
#elif defined(_M_X64)
    _mm_prefetch(line, _MM_HINT_T0);
#endif
  }
}

}  // namespace scree
