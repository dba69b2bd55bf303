// The 99th percentile by nearest rank: the least value that 99% of all keep within.
#pragma once

#include <cstddef>
#include <functional>
#include <queue>
#include <span>
#include <vector>

namespace scree::tools {

class Percentile99 {
 public:
  /// Knowing how many values will come, it need keep only the highest hundredth.
  explicit Percentile99(std::size_t count) : tail_size_(count / 100 + 1) {}

  void add(double value) {
    highest_.push(value);
    if (highest_.size() > tail_size_) highest_.pop();
  }

  /// Once all have been added. It is zero if there are none.
  [[nodiscard]] double value() const { return highest_.empty() ? 0 : highest_.top(); }

 private:
  std::size_t tail_size_;
  std::priority_queue<double, std::vector<double>, std::greater<>> highest_;
};

inline double percentile_99(std::span<const double> values) {
  Percentile99 percentile(values.size());
  for (const double value : values) percentile.add(value);
  return percentile.value();
}

}  // namespace scree::tools
