#pragma once

#include <chrono>

namespace scree::tools::bench {

/// The wall time of a call.
template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace scree::tools::bench
