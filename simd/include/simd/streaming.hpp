// For kernels that stream long records through few registers.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "simd/native.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {

/// Makes the compiler load values again where they are next used. Otherwise it keeps them from an earlier use, and
/// copies them to the stack when it runs out of registers. It emits no instruction.
inline void forget_loads() { std::atomic_signal_fence(std::memory_order_seq_cst); }

/// Prefetches one of several equal parts of some bytes. All at once, they would fill the queue of misses and stall.
template <std::size_t Bytes, std::size_t Part, std::size_t Parts>
SCREE_INLINE void prefetch_part(const void* address) {
  constexpr std::size_t lines = (Bytes + 63) / 64;
  constexpr std::size_t first = lines * Part / Parts;
  [&]<std::size_t... Line>(std::index_sequence<Line...>) {
    (prefetch(static_cast<const char*>(address) + 64 * (first + Line)), ...);
  }
  (std::make_index_sequence<lines*(Part + 1) / Parts - first>());
}

}  // namespace scree::SCREE_ISA
