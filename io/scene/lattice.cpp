#include "scene/lattice.hpp"

#include <algorithm>
#include <cmath>

namespace scree::tools {
namespace {

// Sizes are floats, so ten bodies of 0.1 m are a little longer than 1 m. They should still fit.
constexpr double tolerance = 1e-5;

std::array<double, 3> by_axis(const Position& v) { return {v.x, v.y, v.z}; }

Position quotient(const Position& a, const Position& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

std::array<double, 3> most_by_axis(const Region& region, const Position& least_cell) {
  std::array<double, 3> counts = by_axis(quotient(region.size(), least_cell - least_cell * tolerance));
  for (double& count : counts) count = std::floor(count);
  return counts;
}

}  // namespace

double Lattice::most_cells_in(const Region& region, const Position& least_cell) {
  const auto [x, y, z] = most_by_axis(region, least_cell);
  return x * y * z;
}

Lattice::Lattice(const Region& region, const Position& least_cell, std::size_t most_cells)
    : origin_(region.min), slack_(least_cell * tolerance) {
  std::array<double, 3> counts = most_by_axis(region, least_cell);
  if (*std::min_element(counts.begin(), counts.end()) == 0) return;
  while (counts[0] * counts[1] * counts[2] > static_cast<double>(most_cells)) {
    double& largest = *std::max_element(counts.begin(), counts.end());
    largest = std::floor(largest * 0.9);
    is_finest_ = false;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) counts_[axis] = static_cast<std::size_t>(counts[axis]);
  cell_size_ = quotient(region.size(), {counts[0], counts[1], counts[2]});
  free_count_ = counts_[0] * counts_[1] * counts_[2];
  blocked_.resize(free_count_);
}

Position Lattice::corner(const Index& index) const {
  const Position steps = vector_cast<double>(Vector3<std::size_t>{index[0], index[1], index[2]});
  return origin_ + Position{steps.x * cell_size_.x, steps.y * cell_size_.y, steps.z * cell_size_.z};
}

Position Lattice::centre(std::size_t cell) const {
  const std::size_t row = cell / counts_[0];
  return corner({cell % counts_[0], row / counts_[2], row % counts_[2]}) + cell_size_ * 0.5;
}

Region Lattice::inside_of(std::size_t cell) const {
  const Position half = cell_size_ * 0.5 - slack_;
  return {centre(cell) - half, centre(cell) + half};
}

bool Lattice::take(std::size_t cell) {
  if (blocked_[cell]) return false;
  blocked_[cell] = true;
  --free_count_;
  return true;
}

void Lattice::block(const ConvexPart& part) {
  if (free_count_ == 0) return;
  const Region bounds = bounds_of(part);
  const std::array<double, 3> low = by_axis(quotient(bounds.min + slack_ - origin_, cell_size_));
  const std::array<double, 3> high = by_axis(quotient(bounds.max - slack_ - origin_, cell_size_));
  Index first{};
  Index last{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto count = static_cast<double>(counts_[axis]);
    if (high[axis] <= 0 || low[axis] >= count) return;
    // A part that is thinner than the slack has these two the wrong way round.
    const auto [from, to] = std::minmax(low[axis], high[axis]);
    first[axis] = static_cast<std::size_t>(std::max(from, 0.0));
    last[axis] = static_cast<std::size_t>(std::min(to, count - 1));
  }
  block_within(part, first, last);
}

/// Halves the block of cells until the part misses it, so that the inside of a drum costs next to nothing.
void Lattice::block_within(const ConvexPart& part, const Index& first, const Index& last) {
  if (first == last && blocked_[cell_at(first)]) return;
  if (!may_overlap(part, {corner(first) + slack_, corner(last) + cell_size_ - slack_})) return;
  if (first == last) {
    take(cell_at(first));
    return;
  }
  std::size_t longest = 0;
  for (std::size_t axis = 1; axis < 3; ++axis) {
    if (last[axis] - first[axis] > last[longest] - first[longest]) longest = axis;
  }
  Index lower_last = last;
  Index upper_first = first;
  lower_last[longest] = (first[longest] + last[longest]) / 2;
  upper_first[longest] = lower_last[longest] + 1;
  block_within(part, first, lower_last);
  block_within(part, upper_first, last);
}

std::size_t Lattice::cell_at(const Index& index) const {
  return (index[1] * counts_[2] + index[2]) * counts_[0] + index[0];
}

}  // namespace scree::tools
