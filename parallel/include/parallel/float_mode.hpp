// Results must not follow the host's floating-point mode. Ours rounds to nearest, keeps denormals and does not trap.
//
// Denormals are kept because flushing them cannot give the same bits everywhere: x86 decides that a result is tiny
// after rounding it, and ARM before.
#pragma once

#include <cfenv>
#include <cstdint>
#include <optional>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace scree {

/// Puts this thread in our mode, and on destruction restores the previous mode and exception flags.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    std::fegetenv(&found_);
    std::fesetenv(FE_DFL_ENV);
#if defined(__MINGW64__) && defined(__x86_64__)
    _mm_setcsr(_MM_MASK_MASK);
#endif
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;
  ~StandardFloatMode() {
    std::fesetenv(&found_);
#if defined(__MINGW64__) && defined(__x86_64__)
    _mm_setcsr(found_sse_);
#endif
  }

 private:
  std::fenv_t found_{};
#if defined(__MINGW64__) && defined(__x86_64__)
  unsigned found_sse_ = _mm_getcsr();  ///< MinGW-w64's `fesetenv` restores only the x87 unit
#endif
};

/// The first line of every public call that computes with floats or compares them. If the mode is already ours, as it
/// nearly always is, this reads one register and no more.
class FloatGuard {
 public:
  FloatGuard() {
    if (!is_standard()) [[unlikely]]
      change_.emplace();
  }

 private:
  static bool is_standard() {
#if defined(__x86_64__) || defined(_M_X64)
    constexpr unsigned exception_flags = 0x3F;
    return (_mm_getcsr() & ~exception_flags) == _MM_MASK_MASK;
#elif defined(__aarch64__)
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
#else
    return false;
#endif
  }

  std::optional<StandardFloatMode> change_;
};

}  // namespace scree
