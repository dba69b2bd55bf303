// The separating-axis test for two hulls, by branch and bound.
//
// The other hull is no further above a face than any one of its vertices is. So each of its vertices that turns up, a
// "witness", bounds the separation of all faces at once, and only the face with the highest bound is worth measuring.
// A few witnesses settle the faces, and they also rule out all but a few edges.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "collision/geometry/hull_view.hpp"
#include "collision/narrowphase/hulls/one_pair.hpp"

namespace scree::SCREE_ISA::hulls {

struct FaceAxis {
  float separation = lowest_float;
  std::size_t face = 0;
  std::size_t vertex = 0;  ///< the other hull's lowest
};

/// Whether a face's axis is the best of all, edges and the other hull's faces included. Apart, it is if the other's
/// lowest vertex is straight above the face. In overlap, it is if a ball around the vertex, as large as the depth, fits
/// in the hull.
inline bool is_best_face(const HullView& hull, std::size_t face, const Vec3& vertex, float separation, float tie) {
  return hull.is_within(vertex - hull.normal(face) * std::max(separation, 0.0F), std::min(separation, 0.0F) + tie);
}

/// Blocks of edges, each with a bit for the lanes that count.
struct EdgeSet {
  struct Entry {
    std::uint16_t block;
    std::uint16_t lanes;
  };
  std::array<Entry, blocks_for(max_hull_edges)> entries;
  std::size_t count = 0;
};

/// The search among one hull's faces, in that hull's frame.
class FaceSearch {
 public:
  FaceSearch(const HullView& own, const HullView& other, const Placement& placement)
      : own_(own), other_(other), placement_(placement) {}

  /// The face with the largest separation if that is above `to_beat`, or the first that stays `margin` clear through
  /// the step. `vertex` is the first witness.
  FaceAxis run(std::size_t vertex, float to_beat, float margin) {
    FaceAxis best;
    for (;;) {
      const Maximum bound = add_witness(vertex);
      if (!(bound.value > std::max(best.separation, to_beat))) return best;
      const FaceAxis axis = measure(bound.index);
      if (axis.separation > margin + placement_.closing(own_.normal(axis.face))) return axis;
      if (axis.separation > best.separation) best = axis;
      if (!(axis.separation < bound.value)) return best;
      vertex = axis.vertex;
    }
  }

  /// After `run`: whether a face more than 45° from `normal` keeps a separation above -slop through the step.
  [[nodiscard]] bool only_grazes(const Vec3& normal, float slop) const {
    constexpr float cosine_of_45 = 0.70710678F;
    bool grazes = false;
    for (std::size_t first = 0; first < own_.face_count() && !grazes; first += lane_count) {
      const WideVec3 normals = own_.normals(first / lane_count);
      const Lanes needed = max(-dot(normals, broadcast(placement_.displacement)), 0.0F) - slop;
      const Mask hopeful = (bounds_[first / lane_count] > needed) & (dot(normals, broadcast(normal)) < cosine_of_45);
      for_each_lane(bits(hopeful) & used_lanes(own_.face_count() - first),
                    [&](std::size_t lane) { grazes = grazes || measure(first + lane).separation > needed[lane]; });
    }
    return grazes;
  }

  /// After `run`: the edges that may give a separation above `floor`, which must not be much above zero. An edge's axes
  /// are blends of its two normals, so a witness that is below `floor` for both faces is below it for all of them.
  void find_hopeful_edges(float floor, EdgeSet& set) const {
    for (std::size_t first = 0; first < own_.edge_count(); first += lane_count) {
      const std::size_t block = first / lane_count;
      const WideVec3 tail = load(own_.edge_tails[block]);
      const WideVec3 left = load(own_.geometry.left_normals[block]);
      const WideVec3 right = load(own_.geometry.right_normals[block]);
      Lanes bound = -lowest_float;
      for (std::size_t i = 0; i < std::min(witness_count_, witnesses_.size()); ++i) {
        const WideVec3 arm = broadcast(witnesses_[i]) - tail;
        bound = min(bound, max(dot(left, arm), dot(right, arm)));
      }
      const std::uint32_t lanes = bits(bound > floor) & used_lanes(own_.edge_count() - first);
      set.entries[set.count] = {static_cast<std::uint16_t>(block), static_cast<std::uint16_t>(lanes)};
      set.count += lanes != 0 ? 1 : 0;
    }
  }

  /// It rounds as `add_witness` does, so that a face's own vertex brings its bound down to its separation exactly.
  [[nodiscard]] FaceAxis measure(std::size_t face) const {
    const Vec3 normal = own_.normal(face);
    const std::size_t vertex = other_.support(-unrotate(placement_.axes, normal)).index;
    return {dot(normal, placement_.place(other_.vertex(vertex))) - own_.offset(face), face, vertex};
  }

  [[nodiscard]] bool is_unbeatable(const FaceAxis& axis, float tie) const {
    return is_best_face(own_, axis.face, placement_.place(other_.vertex(axis.vertex)), axis.separation, tie);
  }

 private:
  /// Gives the highest bound that is left.
  Maximum add_witness(std::size_t vertex) {
    const Vec3 witness = placement_.place(other_.vertex(vertex));
    const bool is_first = witness_count_ == 0;
    witnesses_[witness_count_++ % witnesses_.size()] = witness;
    const WideVec3 wide = broadcast(witness);
    return find_maximum(own_.face_count(), [&](std::size_t block) {
      const Lanes height = own_.heights(block, wide);
      return bounds_[block] = is_first ? height : min(height, bounds_[block]);
    });
  }

  const HullView& own_;
  const HullView& other_;
  const Placement& placement_;
  std::array<Lanes, blocks_for(max_hull_faces)> bounds_;
  std::array<Vec3, 4> witnesses_;  ///< the latest ones
  std::size_t witness_count_ = 0;
};

struct EdgeAxis {
  float separation = lowest_float;
  Vec3 normal;
  std::size_t edge_a = 0;
  std::size_t edge_b = 0;
};

/// The best axis across an edge of each set. Two edges make a face of the Minkowski difference only if their arcs cross
/// on the Gauss map (Gregorius, "The Separating Axis Test between Convex Polyhedra", 2013).
inline EdgeAxis best_edge_axis(const HullView& a, const EdgeSet& edges_a, const HullView& b, const EdgeSet& edges_b,
                               const Placement& placement) {
  EdgeAxis best;
  const auto try_edge_of_b = [&](std::size_t edge_b) {
    const Vec3 along_b = rotate(placement.axes, b.direction(edge_b));
    const WideVec3 wide_along_b = broadcast(along_b);
    const WideVec3 left_b = broadcast(rotate(placement.axes, element(b.geometry.left_normals.data(), edge_b)));
    const WideVec3 right_b = broadcast(rotate(placement.axes, element(b.geometry.right_normals.data(), edge_b)));
    for (std::size_t i = 0; i < edges_a.count; ++i) {
      const std::size_t block = edges_a.entries[i].block;
      const WideVec3 along_a = load(a.geometry.edge_directions[block]);
      // The arcs cross where these four have one sign.
      const Lanes side = dot(load(a.geometry.left_normals[block]), wide_along_b);
      const Lanes least = min(min(times_sign(-dot(load(a.geometry.right_normals[block]), wide_along_b), side),
                                  times_sign(dot(left_b, along_a), side)),
                              times_sign(-dot(right_b, along_a), side));
      for_each_lane(bits(least > 0.0F) & edges_a.entries[i].lanes, [&](std::size_t lane) {
        const std::size_t edge_a = block * lane_count + lane;
        const Vec3 across = cross(a.direction(edge_a), along_b);
        const float sine_squared = length_squared(across);
        if (sine_squared < parallel_sine_squared) return;
        const Vec3 normal = across * std::copysign(1 / std::sqrt(sine_squared), side[lane]);
        const float separation = dot(normal, placement.place(b.tail(edge_b)) - a.tail(edge_a));
        if (separation > best.separation) best = {separation, normal, edge_a, edge_b};
      });
    }
  };
  for (std::size_t i = 0; i < edges_b.count; ++i) {
    for_each_lane(edges_b.entries[i].lanes,
                  [&](std::size_t lane) { try_edge_of_b(edges_b.entries[i].block * lane_count + lane); });
  }
  return best;
}

}  // namespace scree::SCREE_ISA::hulls
