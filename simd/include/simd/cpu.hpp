#pragma once

namespace scree {

/// Whether this build has AVX2 kernels, and this CPU and system can run them.
bool can_run_avx2();

}  // namespace scree
