#pragma once

#include <thread>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace scree {

/// Paces a loop that waits for another thread. It spins at first, because most waits are shorter than a system call,
/// and then yields, because the other thread may need this core.
class Backoff {
 public:
  /// `weight` is about how many plain spins the caller's own check is worth.
  void pause(int weight = 1) {
    if (spins_ >= spin_limit) {
      std::this_thread::yield();
      return;
    }
    spins_ += weight;
#if defined(__SSE2__) || defined(_M_X64)
    _mm_pause();
#elif defined(__aarch64__) && defined(__GNUC__)
    __asm__ __volatile__("isb");
#endif
  }

 private:
  static constexpr int spin_limit = 512;
  int spins_ = 0;
};

}  // namespace scree
