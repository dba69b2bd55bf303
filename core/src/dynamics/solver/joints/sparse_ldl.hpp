#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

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
        subtract(entry + 1, end, ratio, columns[entry]);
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

  /// Replaces the factor with the same entries of A⁻¹, in about the time that it took to make (Takahashi's recurrence).
  /// `work` has room for a row.
  void invert(std::span<double> work) const {
    for (std::size_t row = diagonal.size(); row-- > 0;) {
      const std::span<double> factors = entries.subspan(starts[row], starts[row + 1] - starts[row]);
      const std::span<const std::uint32_t> later = columns.subspan(starts[row], factors.size());
      if (diagonal[row] == 0) std::ranges::fill(factors, 0);
      for (std::size_t i = 0; i < later.size(); ++i) work[i] = -factors[i] * diagonal[later[i]];
      for (std::size_t i = 0; i < later.size(); ++i) {
        std::uint32_t entry = starts[later[i]];
        for (std::size_t j = i + 1; j < later.size(); ++j, ++entry) {
          while (columns[entry] != later[j]) ++entry;
          work[i] -= factors[j] * entries[entry];
          work[j] -= factors[i] * entries[entry];
        }
      }
      for (std::size_t i = 0; i < later.size(); ++i) diagonal[row] -= std::exchange(factors[i], work[i]) * work[i];
    }
  }

 private:
  /// Takes a multiple of some entries from a later row, which has all their columns. Mostly it has no others.
  void subtract(std::uint32_t first, std::uint32_t end, double multiple, std::uint32_t row) const {
    const double* __restrict source = entries.data() + first;
    double* __restrict target = entries.data() + starts[row];
    const std::size_t count = end - first;
    if (count == 0 || columns[starts[row] + count - 1] == columns[end - 1]) {
      for (std::size_t i = 0; i < count; ++i) target[i] -= multiple * source[i];
      return;
    }
    for (std::size_t i = 0, place = 0; i < count; ++i, ++place) {
      while (columns[starts[row] + place] != columns[first + i]) ++place;
      target[place] -= multiple * source[i];
    }
  }
};

}  // namespace scree
