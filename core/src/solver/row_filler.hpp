#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/prefetch.hpp"
#include "solver/row_runs.hpp"
#include "solver/rows/sides.hpp"

namespace scree::SCREE_ISA {

/// How many rows the contacts of one colour need. Those that found no colour may share bodies, so each gets a row.
inline std::uint32_t rows_for(std::size_t contacts, std::size_t colour) {
  return static_cast<std::uint32_t>(colour == overflow_colour ? contacts : (contacts + lane_count - 1) / lane_count);
}

/// Deals the contacts of one colour into the lanes of a run's rows, each of which begins with its `Links`.
class RowFiller {
 public:
  RowFiller() = default;
  RowFiller(const RowRun& run, std::uint32_t first_row, std::size_t colour)
      : row_(run.rows + first_row * row_size(run.kind)),
        row_size_(static_cast<std::uint32_t>(row_size(run.kind))),
        lane_(0),
        alone_(colour == overflow_colour) {}

  void add(const Link& link) {
    prefetch(row_ + row_size_, sizeof(Links));
    links().a.set(lane_, link.a);
    links().b.set(lane_, link.b);
    links().contacts[lane_] = link.contact;
    lane_ = static_cast<std::uint16_t>((lane_ + 1) % lane_count);
    row_ += lane_ == 0 ? row_size_ : 0;
    if (alone_) finish();
  }

  /// Fills the rest of a row with copies of its first lane.
  void finish() {
    if (lane_ == 0) return;
    for (Links& row = links(); lane_ < lane_count; ++lane_) {
      row.a.set(lane_, row.a[0]);
      row.b.set(lane_, row.b[0]);
      row.contacts[lane_] = row.contacts[0];
    }
    lane_ = 0;
    row_ += row_size_;
  }

 private:
  [[nodiscard]] Links& links() const { return *reinterpret_cast<Links*>(row_); }

  std::byte* row_;
  std::uint32_t row_size_;
  std::uint16_t lane_;
  bool alone_;
};

}  // namespace scree::SCREE_ISA
