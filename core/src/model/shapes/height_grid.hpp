#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/math/bounds.hpp"
#include "parallel/buffer.hpp"
#include "scree/shapes.hpp"

namespace scree {

/// The samples from a first column and row to a last, both included.
struct SampleRange {
  std::uint32_t first_x = 0;
  std::uint32_t first_z = 0;
  std::uint32_t last_x = 0;
  std::uint32_t last_z = 0;
};

/// A height field's samples, and a tree over its triangles that stores only ranges of height.
///
/// A leaf, at level 0, is the eight triangles of 2 x 2 cells. Above it, a node has 4 x 2 children at an odd level and
/// 2 x 4 at an even one. Each node of level 3 has its samples in a block. A grid never changes: an edit makes another,
/// which shares the blocks that are the same.
class HeightGrid {
 public:
  /// A node's level, and its column and row among the nodes of that level.
  struct Place {
    std::uint32_t level = 0;
    std::uint32_t x = 0;
    std::uint32_t z = 0;
  };

  /// The heights that a node's children span, row by row. A child with no samples has its low above its high.
  struct Ranges {
    std::array<float, 8> low;
    std::array<float, 8> high;
  };

  /// A node spans two to these powers of cells.
  static constexpr std::uint32_t shift_x(std::uint32_t level) { return 1 + (3 * level + 1) / 2; }
  static constexpr std::uint32_t shift_z(std::uint32_t level) { return 1 + 3 * level / 2; }

  /// The field must have been checked.
  HeightGrid(const HeightField& field, Memory* memory);
  /// A copy, with the patch's heights in the `changed` range.
  HeightGrid(const HeightGrid& old, const HeightPatch& patch, const SampleRange& changed, Memory* memory);

  [[nodiscard]] std::uint32_t cells_x() const { return layout_.cells_x; }
  [[nodiscard]] std::uint32_t cells_z() const { return layout_.cells_z; }
  [[nodiscard]] float spacing_x() const { return layout_.spacing_x; }
  [[nodiscard]] float spacing_z() const { return layout_.spacing_z; }
  [[nodiscard]] SampleRange all_samples() const { return {0, 0, cells_x(), cells_z()}; }
  [[nodiscard]] float x_of(std::uint32_t column) const {
    return static_cast<float>((column - cells_x() / 2.0) * spacing_x());
  }
  [[nodiscard]] float z_of(std::uint32_t row) const {
    return static_cast<float>((row - cells_z() / 2.0) * spacing_z());
  }

  /// The height at a cell's low corner. The others of its node of level 1 lie beside it, in rows that are `stride`
  /// apart, and are NaN beyond the field's edge. Four floats can be loaded from any of them.
  [[nodiscard]] const float* heights_at(std::uint32_t x, std::uint32_t z) const {
    return &blocks_[block_of(x, z)]->heights[z % block_depth * stride() + x % block_width];
  }
  [[nodiscard]] std::size_t stride() const { return layout_.stride; }
  /// Those of a triangle in a hole are all one point.
  [[nodiscard]] std::array<Vec3, 3> corners(std::uint32_t triangle) const;
  [[nodiscard]] std::uint8_t material_index(std::uint32_t triangle) const {
    if (layout_.material_bits == 0) return 0;
    const std::size_t bit = std::size_t{triangle} * layout_.material_bits;
    return static_cast<std::uint8_t>((*materials_)[bit / 8] >> bit % 8 & ((1U << layout_.material_bits) - 1));
  }

  [[nodiscard]] std::uint32_t root_level() const { return layout_.root_level; }
  /// For a node of level 2 or above.
  [[nodiscard]] const Ranges& ranges(const Place& node) const;
  /// A number for a node, which fits in 32 bits for any field of the allowed size.
  [[nodiscard]] std::uint32_t index_of(const Place& node) const {
    return node.level << place_bits | node.z << layout_.column_bits | node.x;
  }
  [[nodiscard]] Place place_of(std::uint32_t index) const {
    return {index >> place_bits, index & ((1U << layout_.column_bits) - 1),
            index % (1U << place_bits) >> layout_.column_bits};
  }

  /// Around the whole field. One that is all holes is taken to be level with its origin.
  [[nodiscard]] Bounds bounds() const;
  /// Around the triangles that touch some samples. Its low is above its high if there are none.
  [[nodiscard]] Bounds bounds_around(const SampleRange& samples) const;
  /// The least range that holds every sample which a patch would change.
  [[nodiscard]] std::optional<SampleRange> changes(const HeightPatch& patch) const;
  /// Row by row.
  [[nodiscard]] std::vector<float> heights(const SampleRange& samples) const;
  /// As in `HeightField`.
  [[nodiscard]] std::vector<std::uint8_t> triangle_materials() const;

 private:
  static constexpr std::uint32_t block_level = 3;
  static constexpr std::uint32_t block_width = 64;
  static constexpr std::uint32_t block_depth = 32;
  static constexpr std::uint32_t place_bits = 27;
  static constexpr std::size_t most_levels = 20;

  /// Neighbouring blocks both hold the samples on their border.
  struct Block {
    std::pmr::vector<float> heights;
    std::array<Ranges, 9> ranges;  ///< of its nodes of level 2, and then its own
  };

  /// What no edit changes.
  struct Layout {
    std::uint32_t cells_x = 0;
    std::uint32_t cells_z = 0;
    float spacing_x = 0;
    float spacing_z = 0;
    std::uint32_t stride = 0;
    std::uint32_t block_rows = 0;
    std::uint32_t root_level = 1;
    std::uint32_t column_bits = 0;
    std::uint32_t material_bits = 0;
    std::array<std::uint32_t, most_levels> first_upper{};  ///< where each level starts in `upper_`
  };

  struct Range {
    float low;
    float high;
  };

  [[nodiscard]] std::uint32_t nodes_along_x(std::uint32_t level) const {
    return ((cells_x() - 1) >> shift_x(level)) + 1;
  }
  [[nodiscard]] std::size_t block_of(std::uint32_t x, std::uint32_t z) const {
    return std::size_t{z / block_depth} * nodes_along_x(block_level) + x / block_width;
  }
  [[nodiscard]] float height(std::uint32_t x, std::uint32_t z) const;
  [[nodiscard]] SampleRange cells_around(const SampleRange& samples) const;
  [[nodiscard]] Range range_of(const Place& node) const;
  void pack_materials(const HeightField& field, Memory* memory);
  void write(const SampleRange& samples, const float* first, std::size_t row_length, Memory* memory);
  void refit(const SampleRange& cells);

  Layout layout_;
  std::pmr::vector<std::shared_ptr<const Block>> blocks_;
  std::pmr::vector<Ranges> upper_;                                   ///< of the nodes above the blocks
  std::shared_ptr<const std::pmr::vector<std::uint8_t>> materials_;  ///< `material_bits` for each triangle
};

inline const HeightGrid::Ranges& HeightGrid::ranges(const Place& node) const {
  if (node.level > block_level)
    return upper_[layout_.first_upper[node.level] + node.z * nodes_along_x(node.level) + node.x];
  const Block& block = *blocks_[block_of(node.x << shift_x(node.level), node.z << shift_z(node.level))];
  return block.ranges[node.level == block_level ? 8 : node.z % 2 * 4 + node.x % 4];
}

inline std::array<Vec3, 3> HeightGrid::corners(std::uint32_t triangle) const {
  const std::uint32_t x = triangle / 2 % cells_x();
  const std::uint32_t z = triangle / 2 / cells_x();
  const std::uint32_t far = triangle % 2;
  const float* const heights = heights_at(x, z);
  const auto corner = [&](std::uint32_t right, std::uint32_t down) {
    return Vec3{x_of(x + right), heights[down * stride() + right], z_of(z + down)};
  };
  const std::array found{corner(far, 0), corner(0, 1), corner(1, far)};
  return std::isnan(found[0].y + found[1].y + found[2].y) ? std::array<Vec3, 3>{} : found;
}

}  // namespace scree
