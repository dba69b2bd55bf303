#include "scene/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "scene/surfaces.hpp"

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
  // A dynamic mesh that is too small to hold a cell in a hollow is taken whole, since there may be very many.
  const bool is_small = high[0] - low[0] < 2 && high[1] - low[1] < 2 && high[2] - low[2] < 2;
  std::holds_alternative<Mesh>(*part.shape) && !(part.is_solid && is_small) ? block_by_mesh(part)
                                                                            : block_within(part, first, last);
}

/// A solid also takes the cells that lie between its crossings of their column, unless some column shows it to be open.
void Lattice::block_by_mesh(const ConvexPart& mesh) {
  std::map<std::array<std::size_t, 2>, std::vector<double>> crossings;
  SceneShape corners = Hull{};
  for_each_triangle(*mesh.shape, [&](const Triangle& triangle) {
    std::get<Hull>(corners).points.assign(triangle.begin(), triangle.end());
    block({&corners, mesh.position, mesh.orientation});
    if (!mesh.is_solid) return;
    // In cells, with the columns at whole numbers. They are a little off centre, where no edge is likely to be.
    const auto in_cells = [&](const Vec3& corner) {
      return quotient(mesh.position + rotate(mesh.orientation, vector_cast<double>(corner)) - origin_, cell_size_) -
             Position{0.5137, 0.5, 0.4719};
    };
    const Position a = in_cells(triangle[0]);
    const Position b = in_cells(triangle[1]);
    const Position c = in_cells(triangle[2]);
    const Index first = index_above(lowest(lowest(a, b), c));
    const Index end = index_above(highest(highest(a, b), c));
    for (std::size_t x = first[0]; x < end[0]; ++x) {
      for (std::size_t z = first[2]; z < end[2]; ++z) {
        const Position foot{static_cast<double>(x), 0, static_cast<double>(z)};
        const Position weights{cross(b - foot, c - foot).y, cross(c - foot, a - foot).y, cross(a - foot, b - foot).y};
        if (weights.x * weights.y > 0 && weights.y * weights.z > 0)
          crossings[{x, z}].push_back(dot(weights, {a.y, b.y, c.y}) / (weights.x + weights.y + weights.z));
      }
    }
  });
  if (std::ranges::any_of(crossings, [](const auto& column) { return column.second.size() % 2 == 1; })) return;
  for (auto& [column, heights] : crossings) {
    std::ranges::sort(heights);
    for (std::size_t i = 0; i < heights.size(); i += 2) {
      for (std::size_t y = index_above({0, heights[i], 0})[1]; y < index_above({0, heights[i + 1], 0})[1]; ++y)
        take(cell_at({column[0], y, column[1]}));
    }
  }
}

Lattice::Index Lattice::index_above(const Position& cells) const {
  Index index{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    index[axis] =
        static_cast<std::size_t>(std::clamp(std::ceil(by_axis(cells)[axis]), 0.0, static_cast<double>(counts_[axis])));
  return index;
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
