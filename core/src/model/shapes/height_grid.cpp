#include "model/shapes/height_grid.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <utility>

namespace scree {
namespace {

constexpr float endless_height = std::numeric_limits<float>::infinity();

constexpr HeightGrid::Ranges no_ranges = [] {
  HeightGrid::Ranges ranges{};
  ranges.low.fill(endless_height);
  ranges.high.fill(-endless_height);
  return ranges;
}();

std::uint32_t next_multiple(std::uint32_t count, std::uint32_t unit) { return (count + unit - 1) / unit * unit; }

}  // namespace

HeightGrid::HeightGrid(const HeightField& field, Memory* memory)
    : layout_{field.columns - 1, field.rows - 1, field.spacing_x, field.spacing_z}, blocks_(memory), upper_(memory) {
  static_assert(block_width == 1U << shift_x(block_level) && block_depth == 1U << shift_z(block_level));
  const std::uint32_t padded_x = next_multiple(cells_x(), 1U << shift_x(1));
  layout_.stride = std::min(padded_x, block_width) + 1;
  layout_.block_rows = std::min(next_multiple(cells_z(), 1U << shift_z(1)), block_depth) + 1;
  layout_.column_bits = static_cast<std::uint32_t>(std::bit_width(padded_x / 2 - 1));
  const auto nodes_at = [&](std::uint32_t level) {
    return nodes_along_x(level) * (((cells_z() - 1) >> shift_z(level)) + 1);
  };
  while (nodes_at(layout_.root_level) > 1) ++layout_.root_level;
  std::uint32_t upper_count = 0;
  for (std::uint32_t level = block_level + 1; level <= root_level(); ++level)
    layout_.first_upper[level] = std::exchange(upper_count, upper_count + nodes_at(level));
  upper_.assign(upper_count, no_ranges);
  blocks_.resize(nodes_at(block_level));
  pack_materials(field, memory);
  write(all_samples(), field.heights.data(), field.columns, memory);
}

HeightGrid::HeightGrid(const HeightGrid& old, const HeightPatch& patch, const SampleRange& changed, Memory* memory)
    : layout_(old.layout_), blocks_(old.blocks_, memory), upper_(old.upper_, memory), materials_(old.materials_) {
  const std::size_t skipped_rows = changed.first_z - patch.first_row;
  write(changed, &patch.heights[skipped_rows * patch.columns + (changed.first_x - patch.first_column)], patch.columns,
        memory);
}

void HeightGrid::pack_materials(const HeightField& field, Memory* memory) {
  if (field.triangle_materials.empty() || field.materials.size() < 2) return;
  // A power of two, so that no index lies across two bytes.
  const std::uint32_t bits = std::bit_ceil(static_cast<std::uint32_t>(std::bit_width(field.materials.size() - 1)));
  std::pmr::vector<std::uint8_t> packed((field.triangle_materials.size() * bits + 7) / 8, memory);
  std::size_t bit = 0;
  for (const std::uint8_t index : field.triangle_materials) {
    packed[bit / 8] |= static_cast<std::uint8_t>(index << bit % 8);
    bit += bits;
  }
  materials_ = std::allocate_shared<decltype(packed)>(std::pmr::polymorphic_allocator<>(memory), std::move(packed));
  layout_.material_bits = bits;
}

/// The cells that have one of the samples as a corner.
SampleRange HeightGrid::cells_around(const SampleRange& samples) const {
  return {std::max(samples.first_x, 1U) - 1, std::max(samples.first_z, 1U) - 1, std::min(samples.last_x, cells_x() - 1),
          std::min(samples.last_z, cells_z() - 1)};
}

/// Gives this grid its own copy of each block that holds one of the samples, with their new heights.
void HeightGrid::write(const SampleRange& samples, const float* first, std::size_t row_length, Memory* memory) {
  const SampleRange cells = cells_around(samples);
  for (std::uint32_t top = cells.first_z / block_depth * block_depth; top <= cells.last_z; top += block_depth) {
    for (std::uint32_t left = cells.first_x / block_width * block_width; left <= cells.last_x; left += block_width) {
      std::shared_ptr<const Block>& shared = blocks_[block_of(left, top)];
      Block block{std::pmr::vector<float>(memory)};
      if (shared != nullptr) {
        block = *shared;
      } else {
        block.heights.assign(stride() * layout_.block_rows + 3, std::numeric_limits<float>::quiet_NaN());
        block.ranges.fill(no_ranges);
      }
      const std::uint32_t from = std::max(samples.first_x, left);
      const std::uint32_t count = std::min(samples.last_x, left + block_width) + 1 - from;
      for (std::uint32_t z = std::max(samples.first_z, top); z <= std::min(samples.last_z, top + block_depth); ++z) {
        std::copy_n(first + (z - samples.first_z) * row_length + (from - samples.first_x), count,
                    &block.heights[(z - top) * stride() + (from - left)]);
      }
      shared = std::allocate_shared<Block>(std::pmr::polymorphic_allocator<>(memory), std::move(block));
    }
  }
  refit(cells);
}

/// No other grid may share the cells' blocks.
void HeightGrid::refit(const SampleRange& cells) {
  for (std::uint32_t level = 1; level < root_level(); ++level) {
    const std::uint32_t across = 1U << (shift_x(level + 1) - shift_x(level));
    const std::uint32_t down = 8 / across;
    for (std::uint32_t z = cells.first_z >> shift_z(level); z <= cells.last_z >> shift_z(level); ++z) {
      for (std::uint32_t x = cells.first_x >> shift_x(level); x <= cells.last_x >> shift_x(level); ++x) {
        const Range range = range_of({level, x, z});
        auto& parent = const_cast<Ranges&>(ranges({level + 1, x / across, z / down}));
        const std::uint32_t slot = z % down * across + x % across;
        parent.low[slot] = range.low;
        parent.high[slot] = range.high;
      }
    }
  }
}

// std::min and std::max keep their first argument if the second is NaN.
HeightGrid::Range HeightGrid::range_of(const Place& node) const {
  if (node.level > 1) return {std::ranges::min(ranges(node).low), std::ranges::max(ranges(node).high)};
  Range range{endless_height, -endless_height};
  const float* const first = heights_at(node.x << shift_x(1), node.z << shift_z(1));
  for (std::size_t z = 0; z <= 1U << shift_z(1); ++z) {
    for (const float height : std::span(first + z * stride(), (1U << shift_x(1)) + 1))
      range = {std::min(range.low, height), std::max(range.high, height)};
  }
  return range;
}

float HeightGrid::height(std::uint32_t x, std::uint32_t z) const {
  const std::uint32_t cell_x = std::min(x, cells_x() - 1);
  const std::uint32_t cell_z = std::min(z, cells_z() - 1);
  return heights_at(cell_x, cell_z)[(z - cell_z) * stride() + (x - cell_x)];
}

Bounds HeightGrid::bounds() const {
  Range range = range_of({root_level(), 0, 0});
  if (range.low > range.high) range = {0, 0};
  return {{x_of(0), range.low, z_of(0)}, {x_of(cells_x()), range.high, z_of(cells_z())}};
}

Bounds HeightGrid::bounds_around(const SampleRange& samples) const {
  const SampleRange cells = cells_around(samples);
  Bounds box{{x_of(cells.first_x), endless_height, z_of(cells.first_z)},
             {x_of(cells.last_x + 1), -endless_height, z_of(cells.last_z + 1)}};
  for (std::uint32_t z = cells.first_z; z <= cells.last_z + 1; ++z) {
    for (std::uint32_t x = cells.first_x; x <= cells.last_x + 1; ++x) {
      const float y = height(x, z);
      box.low.y = std::min(box.low.y, y);
      box.high.y = std::max(box.high.y, y);
    }
  }
  return box;
}

std::optional<SampleRange> HeightGrid::changes(const HeightPatch& patch) const {
  std::optional<SampleRange> changed;
  const float* wanted = patch.heights.data();
  for (std::uint32_t z = patch.first_row; z < patch.first_row + patch.rows; ++z) {
    for (std::uint32_t x = patch.first_column; x < patch.first_column + patch.columns; ++x, ++wanted) {
      if (std::bit_cast<std::uint32_t>(*wanted) == std::bit_cast<std::uint32_t>(height(x, z))) continue;
      const SampleRange so_far = changed.value_or(SampleRange{x, z, x, z});
      changed = {std::min(so_far.first_x, x), so_far.first_z, std::max(so_far.last_x, x), z};
    }
  }
  return changed;
}

std::vector<float> HeightGrid::heights(const SampleRange& samples) const {
  std::vector<float> found;
  found.reserve(std::size_t{samples.last_x - samples.first_x + 1} * (samples.last_z - samples.first_z + 1));
  for (std::uint32_t z = samples.first_z; z <= samples.last_z; ++z) {
    for (std::uint32_t x = samples.first_x; x <= samples.last_x; ++x) found.push_back(height(x, z));
  }
  return found;
}

std::vector<std::uint8_t> HeightGrid::triangle_materials() const {
  std::vector<std::uint8_t> indices(materials_ != nullptr ? std::size_t{2} * cells_x() * cells_z() : 0);
  for (std::uint32_t triangle = 0; triangle < indices.size(); ++triangle) indices[triangle] = material_index(triangle);
  return indices;
}

}  // namespace scree
