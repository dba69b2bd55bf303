// The triangles of a mesh or a height field, as kernels read them: through a tree, and eight at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "base/math/wide.hpp"
#include "collision/broadphase/tree_walk.hpp"
#include "model/shapes/mesh_geometry.hpp"

namespace scree::SCREE_ISA {

/// It is walked as a `BoundsTree` is, and its leaves hold triangles' numbers. A height field's nodes are made as they
/// are visited. They all have eight slots, any of which may be unused.
struct MeshTree {
  const MeshGeometry& mesh;

  [[nodiscard]] std::uint32_t root() const {
    return mesh.grid ? mesh.grid->index_of({mesh.grid->root_level(), 0, 0}) : mesh.tree.root();
  }
  [[nodiscard]] static std::span<const BoundsTree::Item> loose() { return {}; }
};

namespace grids {

/// Which column and row of its parent each slot is in.
struct Arrangement {
  PerLane<std::uint32_t> x;
  PerLane<std::uint32_t> z;
};

constexpr Arrangement triangles{{0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}};
constexpr Arrangement wide{{0, 1, 2, 3, 0, 1, 2, 3}, {0, 0, 0, 0, 1, 1, 1, 1}};
constexpr Arrangement deep{{0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 2, 2, 3, 3}};

/// Gives each slot its box. A child spans two to the powers `shift_x` and `shift_z` of cells, and the first starts at
/// the cell x, z.
template <const Arrangement& Slots>
SCREE_INLINE void fill_boxes(const HeightGrid& grid, std::uint32_t x, std::uint32_t z, std::uint32_t shift_x,
                             std::uint32_t shift_z, const Lanes& low, const Lanes& high, BoxBlock& boxes) {
  const Lanes unused = select(low <= high, 0.0F, std::numeric_limits<float>::quiet_NaN());
  const auto fill_axis = [&](std::size_t axis, const PerLane<std::uint32_t>& places, const auto& line_at) {
    Lanes from = line_at(0);
    Lanes to = line_at(1);
    for (std::uint32_t i = 1; i <= places.back(); ++i) {
      const Mask is_further = Lanes::generate([&](std::size_t slot) { return places[slot] >= i ? 1.0F : 0.0F; }) > 0.0F;
      from = select(is_further, to, from);
      to = select(is_further, line_at(i + 1), to);
    }
    (from + unused).store(boxes.low[axis].data());
    (to + unused).store(boxes.high[axis].data());
  };
  fill_axis(0, Slots.x, [&](std::uint32_t i) { return grid.x_of(std::min(x + (i << shift_x), grid.cells_x())); });
  fill_axis(2, Slots.z, [&](std::uint32_t i) { return grid.z_of(std::min(z + (i << shift_z), grid.cells_z())); });
  (low + unused).store(boxes.low[1].data());
  (high + unused).store(boxes.high[1].data());
}

inline void fill_leaf(const HeightGrid& grid, const HeightGrid::Place& place, BoundsTree::Node& node) {
  const std::uint32_t x = 2 * place.x;
  const std::uint32_t z = 2 * place.z;
  const float* const first = grid.heights_at(x, z);
  const auto row = [&](std::size_t down) {
    return gather(
        [&](std::size_t slot) { return first + (triangles.z[slot] + down) * grid.stride() + triangles.x[slot]; });
  };
  const Quad near = row(0);
  const Quad far = row(1);
  const Lanes apex = select(mask_from_bits(0b1010'1010), far[1], near[0]);
  const Lanes hole = (near[1] + far[0] + apex) * 0.0F;  // NaN if any corner is
  fill_boxes<triangles>(grid, x, z, 0, 0, min(min(near[1], far[0]), apex) + hole, max(max(near[1], far[0]), apex),
                        node.boxes);
  for (std::uint32_t slot = 0; slot < lane_count; ++slot)
    node.children[slot] = 2 * ((z + triangles.z[slot]) * grid.cells_x() + x + triangles.x[slot]) + slot % 2;
}

template <const Arrangement& Slots>
void fill_branch(const HeightGrid& grid, const HeightGrid::Place& place, BoundsTree::Node& node) {
  const std::uint32_t x = place.x << HeightGrid::shift_x(place.level);
  const std::uint32_t z = place.z << HeightGrid::shift_z(place.level);
  Lanes low = std::numeric_limits<float>::infinity();
  Lanes high = -low;
  if (place.level > 1) {
    const HeightGrid::Ranges& ranges = grid.ranges(place);
    low = Lanes::load(ranges.low.data());
    high = Lanes::load(ranges.high.data());
  } else {
    const float* const first = grid.heights_at(x, z);
    for (std::size_t down = 0; down < 3; ++down) {
      const Quad row = gather([&](std::size_t slot) {
        return first + (std::size_t{2} * Slots.z[slot] + down) * grid.stride() + std::size_t{2} * Slots.x[slot];
      });
      low = min(row[0], min(row[1], min(row[2], low)));
      high = max(row[0], max(row[1], max(row[2], high)));
    }
  }
  const std::uint32_t level = place.level - 1;
  fill_boxes<Slots>(grid, x, z, HeightGrid::shift_x(level), HeightGrid::shift_z(level), low, high, node.boxes);
  const std::uint32_t first_x = x >> HeightGrid::shift_x(level);
  const std::uint32_t first_z = z >> HeightGrid::shift_z(level);
  for (std::size_t slot = 0; slot < lane_count; ++slot)
    node.children[slot] = grid.index_of({level, first_x + Slots.x[slot], first_z + Slots.z[slot]});
}

SCREE_CALLED_KERNEL inline void fill_node(const HeightGrid& grid, std::uint32_t index, BoundsTree::Node& node) {
  const HeightGrid::Place place = grid.place_of(index);
  node.size = BoxBlock::width;
  node.is_leaf = place.level == 0;
  if (node.is_leaf) return fill_leaf(grid, place, node);
  place.level % 2 == 1 ? fill_branch<wide>(grid, place, node) : fill_branch<deep>(grid, place, node);
}

}  // namespace grids

inline const BoundsTree::Node& node_of(const HeightGrid& grid, std::uint32_t index, BoundsTree::Node& room) {
  grids::fill_node(grid, index, room);
  return room;
}
inline const BoundsTree::Node& node_of(const MeshTree& tree, std::uint32_t index, BoundsTree::Node& room) {
  return tree.mesh.grid ? node_of(*tree.mesh.grid, index, room) : tree.mesh.tree.node(index);
}

inline void prefetch_node(const HeightGrid& /*grid*/, std::uint32_t /*index*/) {}
inline void prefetch_node(const MeshTree& tree, std::uint32_t index) {
  if (!tree.mesh.grid) prefetch_node(tree.mesh.tree, index);
}

/// Appends nodes of one level, below which lie all the triangles that a box may touch.
inline void list_first_nodes(const BoundsTree& tree, const Bounds& /*box*/, Buffer<std::uint32_t>& nodes) {
  nodes.push_back(tree.root());
}

/// In a grid, those are the nodes over or under the box, from the lowest level at which they are few.
inline void list_first_nodes(const HeightGrid& grid, const Bounds& box, Buffer<std::uint32_t>& nodes) {
  // The allowance is for the rounding of the samples' places to floats.
  const auto cell_at = [](float place, float spacing, std::uint32_t cells, double side) {
    const double cell = double{place} / spacing + cells * (0.5 + side * 1e-7);
    return static_cast<std::uint32_t>(cell > 0 ? std::min(cell, cells - 1.0) : 0);
  };
  const std::uint32_t first_x = cell_at(box.low.x, grid.spacing_x(), grid.cells_x(), -1);
  const std::uint32_t last_x = cell_at(box.high.x, grid.spacing_x(), grid.cells_x(), 1);
  const std::uint32_t first_z = cell_at(box.low.z, grid.spacing_z(), grid.cells_z(), -1);
  const std::uint32_t last_z = cell_at(box.high.z, grid.spacing_z(), grid.cells_z(), 1);
  for (std::uint32_t level = 0;; ++level) {
    constexpr std::uint32_t few = 9;
    const std::uint32_t shift_x = HeightGrid::shift_x(level);
    const std::uint32_t shift_z = HeightGrid::shift_z(level);
    const std::uint32_t across = (last_x >> shift_x) - (first_x >> shift_x) + 1;
    const std::uint32_t down = (last_z >> shift_z) - (first_z >> shift_z) + 1;
    if (across * down > few && level < grid.root_level()) continue;
    for (std::uint32_t z = first_z >> shift_z; z <= last_z >> shift_z; ++z) {
      for (std::uint32_t x = first_x >> shift_x; x <= last_x >> shift_x; ++x)
        nodes.push_back(grid.index_of({level, x, z}));
    }
    return;
  }
}

/// For a mesh that stores its triangles. The other corners of each are mostly the first of its neighbours.
inline void prefetch_corners(const MeshGeometry& mesh, std::span<const std::uint32_t> triangles) {
  for (const std::uint32_t triangle : triangles) prefetch(&mesh.triangles[triangle]);
  for (const std::uint32_t triangle : triangles) prefetch(&mesh.vertices[mesh.triangles[triangle][0]]);
}

inline std::array<WideVec3, 3> gather_corners(const MeshGeometry& mesh, const PerLane<std::uint32_t>& triangles) {
  const auto from = [](const auto& address) {
    const auto corner = [&](std::size_t i) { return xyz(gather([&](std::size_t lane) { return address(lane, i); })); };
    return std::array{corner(0), corner(1), corner(2)};
  };
  if (!mesh.grid)
    return from([&](std::size_t lane, std::size_t i) { return &mesh.vertices[mesh.triangles[triangles[lane]][i]]; });
  std::array<std::array<Vec3, 3>, lane_count + 1> found;  // with room to load four floats from the last
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const bool repeats = lane > 0 && triangles[lane] == triangles[lane - 1];
    found[lane] = repeats ? found[lane - 1] : mesh.grid->corners(triangles[lane]);
  }
  return from([&](std::size_t lane, std::size_t i) { return &found[lane][i]; });
}

}  // namespace scree::SCREE_ISA
