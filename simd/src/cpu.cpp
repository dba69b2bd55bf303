#include "simd/cpu.hpp"

#include <xsimd/xsimd.hpp>

namespace scree {

bool can_run_avx2() {
#if !defined(SCREE_HAS_AVX2)
  return false;
#elif defined(__GNUC__)
  // Unlike xsimd 8, the compiler's test also asks whether the system saves the wide registers.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt");
#else
  return xsimd::available_architectures().avx2 != 0;
#endif
}

}  // namespace scree
