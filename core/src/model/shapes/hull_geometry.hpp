// A convex hull as the narrow phase reads it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "parallel/buffer.hpp"
#include "scree/math.hpp"

namespace scree {

/// A hull with more corners is simplified to this many. Euler's formula then limits its faces and edges.
constexpr std::size_t max_hull_vertices = 512;
constexpr std::size_t max_hull_faces = 2 * max_hull_vertices - 4;
constexpr std::size_t max_hull_edges = 3 * max_hull_vertices - 6;

/// Numbers are kept eight to a block, and the last one is repeated to fill the last block.
constexpr std::size_t block_size = 8;
constexpr std::size_t blocks_for(std::size_t count) { return (count + block_size - 1) / block_size; }

struct alignas(block_size * sizeof(float)) FloatBlock : std::array<float, block_size> {};
using VectorBlock = Vector3<FloatBlock>;

inline float element(const FloatBlock* blocks, std::size_t i) { return blocks[i / block_size][i % block_size]; }
inline Vec3 element(const VectorBlock* blocks, std::size_t i) {
  const VectorBlock& block = blocks[i / block_size];
  return {block.x[i % block_size], block.y[i % block_size], block.z[i % block_size]};
}

/// Seen from outside, with the edge running away from the viewer, face `left` is on its left.
struct HullEdge {
  std::uint16_t tail = 0;
  std::uint16_t head = 0;
  std::uint16_t left = 0;
  std::uint16_t right = 0;
};

/// Short lists of indices, stored end to end.
struct IndexLists {
  explicit IndexLists(Memory* memory) : starts(1, 0, memory), items(memory) {}

  std::pmr::vector<std::uint16_t> starts;
  std::pmr::vector<std::uint16_t> items;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  std::span<const std::uint16_t> operator[](std::size_t list) const {
    return {items.data() + starts[list], items.data() + starts[list + 1]};
  }
};

struct HullGeometry {
  explicit HullGeometry(Memory* memory)
      : face_vertices(memory),
        vertex_edges(memory),
        edges(memory),
        face_normals(memory),
        edge_directions(memory),
        left_normals(memory),
        right_normals(memory),
        vertices(memory),
        face_offsets(memory),
        edge_tails(memory),
        edge_lengths(memory) {}

  // These do not change when a box is scaled along its axes, so all boxes share the cube's.
  IndexLists face_vertices;  ///< anticlockwise, seen from outside
  IndexLists vertex_edges;
  std::pmr::vector<HullEdge> edges;
  std::pmr::vector<VectorBlock> face_normals;
  std::pmr::vector<VectorBlock> edge_directions;  ///< unit, from tail to head
  std::pmr::vector<VectorBlock> left_normals;
  std::pmr::vector<VectorBlock> right_normals;

  std::pmr::vector<VectorBlock> vertices;
  std::pmr::vector<FloatBlock> face_offsets;  ///< the hull lies where normal · x <= offset
  std::pmr::vector<VectorBlock> edge_tails;
  std::pmr::vector<FloatBlock> edge_lengths;
};

/// The cube with corners at ±1.
const HullGeometry& cube_geometry();

}  // namespace scree
