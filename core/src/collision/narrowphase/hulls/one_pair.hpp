// One lane of `PartPairs` and of `ManifoldLanes`, and the loop over the lanes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "collision/narrowphase/manifold_lanes.hpp"

namespace scree::SCREE_ISA::hulls {

/// Where the other part is, and how it moves, in one part's frame.
struct Placement {
  Basis<float> axes;
  Vec3 origin;
  Vec3 displacement;

  [[nodiscard]] Vec3 place(const Vec3& point) const { return origin + rotate(axes, point); }

  /// The same pair as the other part sees it.
  [[nodiscard]] Placement reversed() const {
    return {{{axes.x.x, axes.y.x, axes.z.x}, {axes.x.y, axes.y.y, axes.z.y}, {axes.x.z, axes.y.z, axes.z.z}},
            -unrotate(axes, origin),
            -unrotate(axes, displacement)};
  }

  /// How much of a gap along the normal the step will close.
  [[nodiscard]] float closing(const Vec3& normal) const { return std::max(0.0F, -dot(displacement, normal)); }
};

struct Pair {
  const Part& a;
  const Part& b;
  Placement placement;  ///< of B
  Vec3 hint;
  float margin;
  float slop;
  bool at_seam;
  std::size_t lane;

  /// The largest separation along the normal that still gives a point.
  [[nodiscard]] float max_separation(const Vec3& normal) const { return margin + placement.closing(normal); }
  /// Points nearer to each other than this are one.
  [[nodiscard]] float spacing() const { return 2 * slop; }
  /// Separations that differ by less than this are equal, and a point this far outside a face is on it.
  [[nodiscard]] float tie() const { return slop / 32; }
};

/// The fields mean what they do in `ManifoldLanes`.
struct ManifoldPoints {
  Vec3 normal;
  float gap = 0;
  std::size_t count = 0;
  std::array<Vec3, max_points> point;
  std::array<float, max_points> separation{};

  void add(const Vec3& where, float distance) {
    point[count] = where;
    separation[count++] = distance;
  }

  /// Makes separations that were found with B moved by `shift` hold for B where it is.
  void refer_back(const Vec3& shift) {
    for (std::size_t i = 0; i < count; ++i) separation[i] -= dot(shift, normal);
  }
};

/// Lane i is bit i.
inline Mask mask_of(std::uint32_t lanes) {
  return Lanes::generate([&](std::size_t lane) { return static_cast<float>(lanes >> lane & 1U); }) > 0.0F;
}

/// Calls collide(pair, manifold) for each lane whose bit is set, with an empty manifold. The others get no points.
template <class Collide>
ManifoldLanes collide_each(const PartPairs& pairs, std::uint32_t lanes, const Collide& collide) {
  const WideBasis axes = basis_of(pairs.rotation);
  const std::uint32_t seams = bits(pairs.at_seam);
  using Columns = std::array<PerLane<float>, 4>;
  std::array<Columns, 1 + max_points> results;
  const auto fill = [](Columns& columns, const Quad& quad) {
    for (std::size_t i = 0; i < quad.size(); ++i) quad[i].store(columns[i].data());
  };
  const auto write = [](Columns& columns, std::size_t lane, const Vec3& v, float fourth) {
    columns[0][lane] = v.x;
    columns[1][lane] = v.y;
    columns[2][lane] = v.z;
    columns[3][lane] = fourth;
  };
  fill(results[0], {0.0F, 1.0F, 0.0F, 0.0F});
  for (std::size_t i = 0; i < max_points; ++i) fill(results[1 + i], {0.0F, 0.0F, 0.0F, no_point});

  ManifoldPoints manifold;
  for_each_lane(lanes, [&](std::size_t lane) {
    const Placement placement{{lane_of(axes.x, lane), lane_of(axes.y, lane), lane_of(axes.z, lane)},
                              lane_of(pairs.offset, lane),
                              lane_of(pairs.displacement, lane)};
    manifold.count = 0;
    collide(Pair{*pairs.a[lane], *pairs.b[lane], placement, lane_of(pairs.hint, lane), pairs.margin[lane],
                 pairs.slop[lane], (seams >> lane & 1) != 0, lane},
            manifold);
    write(results[0], lane, manifold.normal, manifold.gap);
    for (std::size_t i = 0; i < manifold.count; ++i)
      write(results[1 + i], lane, manifold.point[i], manifold.separation[i]);
  });

  const auto read = [](const Columns& columns, WideVec3& v, Lanes& fourth) {
    v = {Lanes::load(columns[0].data()), Lanes::load(columns[1].data()), Lanes::load(columns[2].data())};
    fourth = Lanes::load(columns[3].data());
  };
  ManifoldLanes manifolds;
  read(results[0], manifolds.normal, manifolds.gap);
  for (std::size_t i = 0; i < max_points; ++i) read(results[1 + i], manifolds.point[i], manifolds.separation[i]);
  return manifolds;
}

/// The same for all used lanes.
template <class Collide>
ManifoldLanes collide_each(const PartPairs& pairs, const Collide& collide) {
  return collide_each(pairs, first_lanes(pairs.count), collide);
}

}  // namespace scree::SCREE_ISA::hulls
