// The 99th percentile by nearest rank: the least value that 99% of all keep within.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <vector>

namespace scree::tools {

/// Of any number of values that are not negative, in bounded memory. The result is one of them, and at most 0.1% high.
class Percentile99 {
 public:
  void add(double value) {
    constexpr int dropped_bits = 42;  // which leaves a double's exponent and ten bits of its fraction
    Bin& bin = bins_[std::bit_cast<std::uint64_t>(value) >> dropped_bits];
    bin = {bin.count + 1, std::max(bin.highest, value)};
    ++count_;
  }

  /// It is zero if there are none.
  [[nodiscard]] double value() const {
    std::uint64_t seen = 0;
    for (auto bin = bins_.rbegin(); bin != bins_.rend(); ++bin) {
      seen += bin->second.count;
      if (seen > count_ / 100) return bin->second.highest;
    }
    return 0;
  }

 private:
  struct Bin {
    std::uint64_t count = 0;
    double highest = 0;
  };

  std::map<std::uint64_t, Bin> bins_;
  std::uint64_t count_ = 0;
};

/// Exact.
inline double percentile_99(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto rank = values.end() - 1 - std::ssize(values) / 100;
  std::ranges::nth_element(values, rank);
  return *rank;
}

}  // namespace scree::tools
