#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace scree {

/// A sparse symmetric matrix that is factored in place as L D Lᵀ. Its pattern must already hold all that fills in.
struct SparseLdl {
  std::span<const std::uint32_t> starts;   ///< of each row's entries, and their end
  std::span<const std::uint32_t> columns;  ///< right of the diagonal, in rising order
  std::span<double> entries;
  std::span<double> diagonal;  ///< once factored, the inverse of each pivot

  /// invert(row, pivot) gives the inverse of the pivot, to which it may first add. Zero leaves the row out.
  template <class Invert>
  void factor(const Invert& invert) const {
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
      const double inverse = diagonal[row] = invert(row, diagonal[row]);
      if (inverse == 0) continue;
      const std::uint32_t end = starts[row + 1];
      for (std::uint32_t entry = starts[row]; entry < end; ++entry) {
        if (entries[entry] == 0) continue;
        const double ratio = entries[entry] * inverse;
        diagonal[columns[entry]] -= ratio * entries[entry];
        std::uint32_t target = starts[columns[entry]];
        for (std::uint32_t other = entry + 1; other < end; ++other, ++target) {
          while (columns[target] != columns[other]) ++target;
          entries[target] -= ratio * entries[other];
        }
        entries[entry] = ratio;
      }
    }
  }

  /// Replaces b with x = A⁻¹ b, and returns x · b.
  [[nodiscard]] double solve(std::span<double> values) const {
    double product = 0;
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
      if (diagonal[row] == 0) continue;
      const double value = values[row];
      product += value * value * diagonal[row];
      for (std::uint32_t entry = starts[row]; entry < starts[row + 1]; ++entry)
        values[columns[entry]] -= entries[entry] * value;
    }
    for (std::size_t row = diagonal.size(); row-- > 0;) {
      double value = 0;
      if (diagonal[row] != 0) {
        value = values[row] * diagonal[row];
        for (std::uint32_t entry = starts[row + 1]; entry-- > starts[row];)
          value -= entries[entry] * values[columns[entry]];
      }
      values[row] = value;
    }
    return product;
  }
};

}  // namespace scree
