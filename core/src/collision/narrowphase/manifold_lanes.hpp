// What goes into the collision kernels and what comes out: pure geometry, eight pairs of parts at a time.
#pragma once

#include <array>
#include <cstddef>

#include "base/math/wide.hpp"
#include "dynamics/contacts/contact.hpp"
#include "model/shapes/part.hpp"

namespace scree::SCREE_ISA {

/// Eight pairs with the same two kinds. Everything is in the frame of part A. Unused lanes repeat a used one.
struct PartPairs {
  PerLane<const Part*> a;
  PerLane<const Part*> b;
  std::size_t count = 0;  ///< of used lanes
  WideVec3 offset;        ///< B's origin
  WideQuat rotation;      ///< B's orientation
  WideVec3 displacement;  ///< how far B's origin will move relative to A in this step
  Lanes margin;           ///< the gap that still counts as contact, with room for B's turning
  WideVec3 hint;          ///< the last normal found for this pair, or zero
  Mask at_seam;           ///< whether a part may be one of several flush ones: static, kinematic or in a compound
  Lanes slop;             ///< a length too small to matter
};

constexpr std::size_t max_points = 4;
constexpr std::array<ContactKind, max_points + 1> kind_by_point_count{ContactKind::Apart, ContactKind::OnePoint,
                                                                      ContactKind::TwoPoints, ContactKind::FourPoints,
                                                                      ContactKind::FourPoints};

/// Where two parts touch or are about to, in A's axes.
struct ManifoldLanes {
  WideVec3 normal;  ///< unit, from A to B
  /// On B's core, relative to B's origin. B's surface is its radius further along -normal.
  std::array<WideVec3, max_points> point;
  /// Between the surfaces along the normal, negative in overlap. Any of the four may be `no_point`.
  std::array<Lanes, max_points> separation;
  /// A lower bound on the distance between the surfaces, even when there is no point.
  Lanes gap;

  [[nodiscard]] Lanes least_separation() const {
    return min(min(separation[0], separation[1]), min(separation[2], separation[3]));
  }

  /// Replaces some lanes with those of another.
  void take(const Mask& lanes, const ManifoldLanes& other) {
    normal = select(lanes, other.normal, normal);
    gap = select(lanes, other.gap, gap);
    for (std::size_t i = 0; i < max_points; ++i) {
      point[i] = select(lanes, other.point[i], point[i]);
      separation[i] = select(lanes, other.separation[i], separation[i]);
    }
  }
};

}  // namespace scree::SCREE_ISA
