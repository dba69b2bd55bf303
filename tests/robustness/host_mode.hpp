#pragma once

#include <cfenv>
#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace scree {

/// While it lasts, this thread rounds upwards, flushes denormals, and traps wherever the CPU can.
class HostileFloatMode {
 public:
  HostileFloatMode() {
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_UPWARD);
#ifdef __x86_64__
    constexpr unsigned flush = 0x8040;
    _mm_setcsr((_mm_getcsr() | flush) & ~unsigned{_MM_MASK_MASK});
#endif
    chosen_ = control();
  }
  HostileFloatMode(const HostileFloatMode&) = delete;
  HostileFloatMode& operator=(const HostileFloatMode&) = delete;
  ~HostileFloatMode() {
    std::fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
    _mm_setcsr(_MM_MASK_MASK);  // which MinGW-w64's `fesetenv` leaves as it is
#endif
  }

  [[nodiscard]] bool is_as_chosen() const { return control() == chosen_; }

 private:
  static std::uint64_t control() {
    auto mode = static_cast<std::uint64_t>(std::fegetround());
#ifdef __x86_64__
    mode |= std::uint64_t{_mm_getcsr()} << 32U;
#endif
    return mode;
  }

  std::uint64_t chosen_ = 0;
};

}  // namespace scree
