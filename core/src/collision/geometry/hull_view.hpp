// A hull or a box as one kind of thing, and the searches that run over its vertices, faces and edges eight at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/math/wide.hpp"
#include "model/shapes/hull_geometry.hpp"
#include "model/shapes/part.hpp"

namespace scree::SCREE_ISA::hulls {

static_assert(block_size == lane_count);

constexpr float lowest_float = std::numeric_limits<float>::lowest();

/// Below this squared sine two edges count as parallel: rounding would turn their cross product further than that.
constexpr float parallel_sine_squared = 1e-7F;

/// A face whose normal is within this cosine (5°) of an edge contact's may touch soon, and adds its points.
constexpr float nearly_flat = 0.996F;

inline Lanes load(const FloatBlock& block) { return Lanes::load(block.data()); }
inline WideVec3 load(const VectorBlock& block) { return {load(block.x), load(block.y), load(block.z)}; }

/// A bit for each lane of a block that is not padding, when `remaining` elements start at that block.
constexpr std::uint32_t used_lanes(std::size_t remaining) { return first_lanes(std::min(remaining, lane_count)); }

struct Maximum {
  float value;
  std::size_t index;
};

/// The largest of `count` numbers, of which values(block) gives eight.
template <class Values>
Maximum find_maximum(std::size_t count, const Values& values) {
  Lanes best = values(0);
  Lanes best_start = 0.0F;
  Lanes start = 0.0F;
  for (std::size_t block = 1; block < blocks_for(count); ++block) {
    const Lanes value = values(block);
    start += static_cast<float>(lane_count);
    best_start = select(value > best, start, best_start);
    best = max(value, best);
  }
  const PerLane<float> v = best.values();
  const float top = std::max(std::max(std::max(v[0], v[1]), std::max(v[2], v[3])),
                             std::max(std::max(v[4], v[5]), std::max(v[6], v[7])));
  const auto lane = static_cast<std::size_t>(std::countr_zero(bits(best >= top))) % lane_count;
  return {top, std::min(static_cast<std::size_t>(static_cast<int>(best_start[lane])) + lane, count - 1)};
}

/// The blocks that differ between boxes.
struct BoxBlocks {
  VectorBlock vertices;
  FloatBlock face_offsets;
  std::array<VectorBlock, 2> edge_tails;
  std::array<FloatBlock, 2> edge_lengths;
};

struct HullView {
  const HullGeometry& geometry;  ///< for a box, only its topology and directions apply
  const VectorBlock* vertices;
  const FloatBlock* face_offsets;
  const VectorBlock* edge_tails;
  const FloatBlock* edge_lengths;

  [[nodiscard]] std::size_t vertex_count() const { return geometry.vertex_edges.size(); }
  [[nodiscard]] std::size_t face_count() const { return geometry.face_vertices.size(); }
  [[nodiscard]] std::size_t edge_count() const { return geometry.edges.size(); }

  [[nodiscard]] Vec3 vertex(std::size_t i) const { return element(vertices, i); }
  [[nodiscard]] Vec3 normal(std::size_t face) const { return element(geometry.face_normals.data(), face); }
  [[nodiscard]] float offset(std::size_t face) const { return element(face_offsets, face); }
  [[nodiscard]] Vec3 tail(std::size_t edge) const { return element(edge_tails, edge); }
  [[nodiscard]] Vec3 direction(std::size_t edge) const { return element(geometry.edge_directions.data(), edge); }
  [[nodiscard]] float length(std::size_t edge) const { return element(edge_lengths, edge); }

  [[nodiscard]] WideVec3 normals(std::size_t block) const { return load(geometry.face_normals[block]); }

  /// How far a point is above the planes of a block of faces.
  [[nodiscard]] Lanes heights(std::size_t block, const WideVec3& point) const {
    return dot(normals(block), point) - load(face_offsets[block]);
  }

  /// Whether the point is at most `height` above the plane of every face.
  [[nodiscard]] bool is_within(const Vec3& point, float height) const {
    const WideVec3 wide = broadcast(point);
    Lanes highest = heights(0, wide);
    for (std::size_t block = 1; block < blocks_for(face_count()); ++block) highest = max(highest, heights(block, wide));
    return all(highest <= height);
  }

  /// The vertex furthest along a direction.
  [[nodiscard]] Maximum support(const Vec3& towards) const {
    const WideVec3 wide = broadcast(towards);
    return find_maximum(vertex_count(), [&](std::size_t block) { return dot(load(vertices[block]), wide); });
  }

  /// Of the edges at a vertex, the one most nearly at right angles to `up`.
  [[nodiscard]] std::size_t flattest_edge(std::size_t corner, const Vec3& up) const {
    Maximum best{lowest_float, 0};
    for (const std::size_t edge : geometry.vertex_edges[corner]) {
      const float flatness = -std::abs(dot(direction(edge), up));
      if (flatness > best.value) best = {flatness, edge};
    }
    return best.index;
  }

  /// Whether the hull ends at this edge in a direction at right angles to it: one that lies between its two normals.
  [[nodiscard]] bool is_extreme(std::size_t edge, const Vec3& up) const {
    const Vec3 rightwards = cross(direction(edge), up);
    return dot(element(geometry.left_normals.data(), edge), rightwards) < 0 &&
           dot(element(geometry.right_normals.data(), edge), rightwards) > 0;
  }

  /// Of an edge's two faces, the one that looks more nearly along `up`, with the cosine between them.
  [[nodiscard]] Maximum flatter_face(std::size_t edge, const Vec3& up) const {
    const HullEdge& sides = geometry.edges[edge];
    const float left = dot(normal(sides.left), up);
    const float right = dot(normal(sides.right), up);
    return {std::max(left, right), left >= right ? sides.left : sides.right};
  }
};

inline HullView view_of_hull(const Part& part) {
  const HullGeometry& hull = *part.hull;
  return {hull, hull.vertices.data(), hull.face_offsets.data(), hull.edge_tails.data(), hull.edge_lengths.data()};
}

/// Stretches the shared cube into `blocks`, which must outlive the view.
inline HullView view_of_box(const Part& part, const HullGeometry& cube, BoxBlocks& blocks) {
  const WideVec3 half = broadcast(part.half_extents);
  const auto stretch = [&](const VectorBlock& from, VectorBlock& to) {
    const WideVec3 stretched = scale(load(from), half);
    stretched.x.store(to.x.data());
    stretched.y.store(to.y.data());
    stretched.z.store(to.z.data());
  };
  stretch(cube.vertices[0], blocks.vertices);
  dot(abs(load(cube.face_normals[0])), half).store(blocks.face_offsets.data());
  for (std::size_t block = 0; block < blocks.edge_tails.size(); ++block) {
    stretch(cube.edge_tails[block], blocks.edge_tails[block]);
    dot(abs(load(cube.edge_directions[block])), half + half).store(blocks.edge_lengths[block].data());
  }
  return {cube, &blocks.vertices, &blocks.face_offsets, blocks.edge_tails.data(), blocks.edge_lengths.data()};
}

/// A segment that runs from `start` for `length` along the unit vector `direction`.
template <class T>
struct Segment {
  Vector3<T> start;
  Vector3<T> direction;
  T length;

  [[nodiscard]] Vector3<T> at(const T& distance) const { return start + direction * distance; }
};

inline Segment<float> edge_of(const HullView& hull, std::size_t edge) {
  return {hull.tail(edge), hull.direction(edge), hull.length(edge)};
}

inline Segment<Lanes> edges_of(const HullView& hull, std::size_t block) {
  return {load(hull.edge_tails[block]), load(hull.geometry.edge_directions[block]), load(hull.edge_lengths[block])};
}

/// Distances along two segments, and the vector from the first's point to the second's.
template <class T>
struct ClosestPoints {
  T first;
  T second;
  Vector3<T> between;
};

template <class T>
ClosestPoints<T> closest_points(const Segment<T>& first, const Segment<T>& second) {
  using std::max;
  using std::min;
  const auto within = [](const T& value, const T& length) -> T { return min(max(value, T(0)), length); };
  const Vector3<T> apart = second.start - first.start;
  const T cosine = dot(first.direction, second.direction);
  const T ahead = dot(first.direction, apart);
  // Seen along the first segment, which keeps the precision that 1 - cosine² would lose for nearly parallel ones.
  const Vector3<T> drift = second.direction - first.direction * cosine;
  const T crossing = dot(drift, first.direction * ahead - apart) / max(length_squared(drift), T(1e-14F));
  const T on_first = within(ahead + cosine * within(crossing, second.length), first.length);
  const T on_second = within(cosine * on_first - dot(second.direction, apart), second.length);
  return {on_first, on_second, apart + second.direction * on_second - first.direction * on_first};
}

}  // namespace scree::SCREE_ISA::hulls
