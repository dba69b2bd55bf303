// The arithmetic of timing and scaling.
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace scree::tools::bench {

/// Stands for a figure that does not apply. It is "-" in a table, null in JSON and empty in CSV.
inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

template <class T>
std::vector<T> ascending_set(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

inline double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The range over the mean. One value has none.
inline double spread(std::span<const double> values) {
  if (values.size() < 2) return no_figure;
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return (*most - *least) / mean(values);
}

/// The serial fraction f with which Amdahl's law, T(p) = f + (1 - f) / p, gives this speed-up from `base_threads` to
/// `threads`. From one thread it is the Karp-Flatt metric.
inline double karp_flatt(double speed_up, int base_threads, int threads) {
  if (threads == base_threads) return no_figure;
  const double base_share = 1.0 / base_threads;
  const double share = 1.0 / threads;
  return (base_share - speed_up * share) / (speed_up * (1 - share) - (1 - base_share));
}

}  // namespace scree::tools::bench
