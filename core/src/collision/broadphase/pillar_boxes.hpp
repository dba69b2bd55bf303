// Within a pillar a box is quantised to seven bytes, so that one instruction tests 32 of them. Rounding can add pairs,
// which the exact test drops later, but cannot lose any.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "collision/broadphase/pillar_grid.hpp"
#include "simd/bytes.hpp"

namespace scree::SCREE_ISA {

/// Low x, y and z, then high, in 256ths of the pillar; then a bit for each axis on which the box starts in an earlier
/// pillar. Two boxes may share several pillars. Only in the first do they have none of those bits in common, so only
/// that one reports the pair.
using ByteBox = std::array<std::uint8_t, 7>;
constexpr std::size_t high_row = 3;
constexpr std::size_t earlier_row = 6;
constexpr std::size_t row_count = 7;
constexpr std::uint32_t wide_window = 64;
constexpr std::uint32_t narrow_window = 32;

// These two give the same on floats as on lanes. A NaN, which is infinity times a scale of zero, becomes 0.
template <class T>
T within(const T& value, float limit) {
  if constexpr (std::is_same_v<T, float>) {
    return std::min(std::max(0.0F, value), limit);
  } else {
    return clamp(value, 0, limit);
  }
}

template <class T>
T in_256ths(const T& coordinate, float cell) {
  return within((coordinate - cell) * 256, 255);
}

/// A box in a grid's coordinates.
struct GridBox {
  PerAxis<float> low;
  PerAxis<float> high;
  Cell first;
  Cell last;
  bool outside = false;

  GridBox(const Bounds& box, const GridLayout& layout) {
    for (const std::size_t axis : axes) {
      const float from = layout.coordinate(along(box.low, axis), axis);
      const float to = layout.coordinate(along(box.high, axis), axis);
      outside = outside || to < 0 || from > layout.limit[axis];
      low[axis] = within(from, layout.limit[axis]);
      high[axis] = within(to, layout.limit[axis]);
      first[axis] = static_cast<std::uint32_t>(low[axis]);
      last[axis] = static_cast<std::uint32_t>(high[axis]);
    }
  }

  [[nodiscard]] bool reaches(const Cell& cell) const {
    return std::all_of(axes.begin(), axes.end(),
                       [&](std::size_t axis) { return first[axis] <= cell[axis] && cell[axis] <= last[axis]; });
  }

  [[nodiscard]] ByteBox in(const Cell& cell) const {
    ByteBox box{};
    for (const std::size_t axis : axes) {
      box[axis] = static_cast<std::uint8_t>(in_256ths(low[axis], static_cast<float>(cell[axis])));
      box[high_row + axis] = static_cast<std::uint8_t>(in_256ths(high[axis], static_cast<float>(cell[axis])));
      box[earlier_row] |= static_cast<std::uint8_t>((first[axis] < cell[axis] ? 1U : 0U) << axis);
    }
    return box;
  }
};

/// A pillar's entries are sorted into bins by their low end; a bin is 2^bin_shift 256ths long. Finer bins than this
/// would cost more to count than they save.
inline int bin_shift(std::uint32_t entries) { return std::clamp(11 - static_cast<int>(std::bit_width(entries)), 0, 8); }

/// A register of boxes.
using ByteBoxes = std::array<Bytes, row_count>;

/// Zero where two boxes overlap and this is the pillar to report the pair.
inline Bytes apartness(const ByteBoxes& a, const ByteBoxes& b) {
  Bytes apart = a[earlier_row] & b[earlier_row];
  for (const std::size_t axis : axes) {
    apart = apart | excess(b[axis], a[high_row + axis]) | excess(a[axis], b[high_row + axis]);
  }
  return apart;
}

/// A pillar's entries as a structure of arrays: one row for each byte of a ByteBox. 64 readable bytes follow them.
struct PillarBoxes {
  const std::uint8_t* bytes;
  std::size_t stride;
  const std::uint32_t* bodies;
  std::uint32_t size;

  [[nodiscard]] const std::uint8_t* row(std::size_t index) const { return bytes + index * stride; }

  [[nodiscard]] ByteBoxes load(std::size_t first) const {
    ByteBoxes boxes;
    for (std::size_t i = 0; i < row_count; ++i) boxes[i] = Bytes::load_unaligned(row(i) + first);
    return boxes;
  }

  /// Calls visit(mask, first) for each window of entries from `begin`, at least once and until `end` is passed. Bit i
  /// says that entry first + i overlaps the box whose bytes are byte_of(0) … byte_of(6), and that this is the pillar to
  /// report the pair.
  template <class ByteOf, class Visit>
  void scan(const ByteOf& byte_of, std::uint32_t begin, std::uint32_t end, const Visit& visit) const {
    ByteBoxes box;
    for (std::size_t i = 0; i < row_count; ++i) box[i] = Bytes(byte_of(i));
    do {
      std::uint64_t mask =
          zero_bytes<wide_window>([&](std::size_t offset) { return apartness(box, load(begin + offset)); });
      if (size - begin < wide_window) [[unlikely]] {
        mask &= (std::uint64_t{1} << (size - begin)) - 1;
      }
      visit(mask, begin);
      begin += wide_window;
    } while (begin < end);
  }

  /// The same for a box that is not an entry, over the entries that may overlap it along the sweep axis.
  template <class Visit>
  void search(const ByteBox& box, std::size_t sweep_axis, std::uint32_t longest, const Visit& visit) const {
    constexpr std::uint32_t step = narrow_window;
    const std::uint8_t* lows = row(sweep_axis);
    const std::uint32_t bin = 1U << bin_shift(size);
    std::uint32_t begin = 0;
    while (begin + step < size && lows[begin + step] + bin + longest <= box[sweep_axis]) begin += step;
    std::uint32_t end = begin + step;
    while (end < size && lows[end] < box[high_row + sweep_axis] + bin) end += step;
    scan([&](std::size_t index) { return box[index]; }, begin, std::min(end, size), visit);
  }
};

/// Calls visit(body) once for each box in the grid that overlaps `bounds`, and for some that nearly do.
template <class Visit>
void search_grid(const PillarGrid& grid, const Bounds& bounds, const Visit& visit) {
  const GridBox box(bounds, grid.layout);
  if (box.outside) return;
  const Pillar* pillar = grid.pillars.begin();
  const auto skip_to = [&](const Cell& cell) {
    const std::uint64_t address = address_of(cell);
    pillar = std::partition_point(pillar, grid.pillars.end(), [&](const Pillar& p) { return p.address < address; });
  };

  // Skipping from one occupied pillar in range to the next means that empty space costs nothing, however large the box.
  skip_to(box.first);
  while (pillar != grid.pillars.end() && pillar->address <= address_of(box.last)) {
    const Cell cell = cell_at(pillar->address);
    if (cell[1] < box.first[1]) {
      skip_to({cell[0], box.first[1], box.first[2]});
    } else if (cell[1] > box.last[1]) {
      skip_to({cell[0] + 1, box.first[1], box.first[2]});
    } else if (cell[2] < box.first[2]) {
      skip_to({cell[0], cell[1], box.first[2]});
    } else if (cell[2] > box.last[2]) {
      skip_to({cell[0], cell[1] + 1, box.first[2]});
    } else {
      const PillarBoxes entries{&grid.bytes[row_count * pillar->first_entry], pillar->size,
                                &grid.bodies[pillar->first_entry], pillar->size};
      entries.search(box.in(cell), grid.layout.sweep_axis, pillar->longest,
                     [&](std::uint64_t mask, std::uint32_t first) {
                       for (; mask != 0; mask &= mask - 1) visit(entries.bodies[first + std::countr_zero(mask)]);
                     });
      ++pillar;
    }
  }
}

}  // namespace scree::SCREE_ISA
