#include "collision/broadphase/grid_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "collision/broadphase/sample.hpp"

namespace scree {
namespace {

constexpr std::size_t fewest_samples = 16;
constexpr std::size_t most_samples = 128;

// In multiples of the median box. A box then lies in (1 + 1/5)^2 (1 + 1/20) = 1.5 pillars, and in a pile it overlaps
// some 50 others along the sweep axis.
constexpr double pillar_width = 5;
constexpr double pillar_length = 20;

class Sample {
 public:
  Sample(std::span<const Bounds> boxes, Subset bodies) {
    const std::size_t wanted = std::clamp(bodies.size / 16, fewest_samples, most_samples);
    // Boxes that are not finite are skipped, so allow extra tries.
    for (std::size_t i = 0; i < 8 * wanted && size_ < wanted; ++i) {
      const Bounds& box = boxes[bodies[sample_index(i, bodies.size)]];
      if (has_finite_size(box)) boxes_[size_++] = &box;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// The value of `measure` that has `rank` others below it.
  template <class Measure>
  [[nodiscard]] double ranked(std::size_t rank, const Measure& measure) const {
    std::array<float, most_samples> values;
    for (std::size_t i = 0; i < size_; ++i) values[i] = measure(*boxes_[i]);
    std::nth_element(values.data(), values.data() + rank, values.data() + size_);
    return values[rank];
  }

 private:
  std::array<const Bounds*, most_samples> boxes_;
  std::size_t size_ = 0;
};

struct Interval {
  double low;
  double high;

  [[nodiscard]] double length() const { return high - low; }
};

// What the sample covers, less any far outliers.
Interval bulk_of(const Sample& sample, std::size_t axis) {
  const auto trimmed = [&](std::size_t dropped) {
    return Interval{sample.ranked(dropped, [&](const Bounds& box) { return along(box.low, axis); }),
                    -sample.ranked(dropped, [&](const Bounds& box) { return -along(box.high, axis); })};
  };
  const Interval all = trimmed(0);
  const Interval core = trimmed(sample.size() / 8);
  return {std::max(all.low, core.low - 4 * core.length()), std::min(all.high, core.high + 4 * core.length())};
}

float to_float(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -largest, largest));
}

}  // namespace

GridLayout choose_layout(std::span<const Bounds> boxes, Subset bodies, float stretch, int pillar_bits) {
  const Sample sample(boxes, bodies);
  if (sample.size() == 0) return {};
  const std::size_t median = sample.size() / 2;
  const double typical = sample.ranked(median, [](const Bounds& box) {
    return std::max({extent(box, 0), extent(box, 1), extent(box, 2)});
  });

  GridLayout layout{.smallest = to_float(typical / 16), .takes_all = false};
  PerAxis<Interval> bulk;
  PerAxis<double> size;
  for (const std::size_t axis : axes) {
    bulk[axis] = bulk_of(sample, axis);
    // The typical box must fit a pillar whichever way it points, and boxes that are points must not give a size of
    // zero.
    size[axis] = std::max({sample.ranked(median, [&](const Bounds& box) { return extent(box, axis); }), typical / 4,
                           bulk[axis].length() / (1 << cell_bits), double{std::numeric_limits<float>::min()}});
    const std::size_t best = layout.sweep_axis;
    if (bulk[axis].length() / size[axis] > bulk[best].length() / size[best]) layout.sweep_axis = axis;
  }

  for (double widening = stretch;; widening *= 2) {
    for (const std::size_t axis : axes) {
      const double pitch = widening * size[axis] * (axis == layout.sweep_axis ? pillar_length : pillar_width);
      // A margin for the bodies that the sample missed. A flat scene then lies within one layer of pillars.
      const double border = bulk[axis].length() / 8 + pitch / 4;
      layout.origin[axis] = to_float(bulk[axis].low - border);
      layout.scale[axis] = to_float(1 / pitch);
      layout.cells[axis] = static_cast<std::uint32_t>((bulk[axis].length() + 2 * border) / pitch) + 1;
      layout.limit[axis] = std::nextafter(static_cast<float>(layout.cells[axis]), 0.0F);
    }
    if (layout.pillar_count() >> pillar_bits == 0) return layout;
  }
}

}  // namespace scree
