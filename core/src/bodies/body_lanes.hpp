// Loads the records of eight bodies into lanes.
#pragma once

#include <algorithm>
#include <cstddef>

#include "bodies/bodies.hpp"
#include "math/wide.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {

/// Up to eight neighbouring rows. Lanes past the end repeat the last row, so they compute and store the same values.
struct RowRange {
  Row first = 0;
  Row last = 0;

  RowRange(std::size_t begin, std::size_t end)
      : first(static_cast<Row>(begin)), last(static_cast<Row>(std::min(begin + lane_count, end) - 1)) {}
  Row operator[](std::size_t lane) const { return std::min(first + static_cast<Row>(lane), last); }
  [[nodiscard]] std::size_t size() const { return last - first + 1; }
};

/// Four floats from each body's record, starting at `field`.
template <class Record, class Field, class Rows>
Quad gather(const Buffer<Record>& records, Field Record::*field, const Rows& rows) {
  return gather([&, first = records.data()](std::size_t lane) { return &(first[rows[lane]].*field); });
}

template <class Record, class Field, class Rows>
void scatter(Buffer<Record>& records, Field Record::*field, const Rows& rows, const Quad& quad) {
  scatter([&, first = records.data()](std::size_t lane) { return &(first[rows[lane]].*field); }, quad);
}

/// For a pass over the rows in order. The hardware's own prefetching stops at every page.
inline void prefetch_motion(const Bodies& bodies, std::size_t row) {
  const std::size_t later = std::min(row + 6 * lane_count, bodies.size());
  prefetch(bodies.poses.data() + later, lane_count * sizeof(Pose));
  prefetch(bodies.velocities.data() + later, lane_count * sizeof(Velocity));
}

/// From the origin of each body in `from` to that of the body in `to`.
template <class Rows>
WideVec3 gather_offsets(const Bodies& bodies, const Rows& from, const Rows& to) {
  const Pose* poses = bodies.poses.data();
  return xyz(gather_differences([&](std::size_t lane) { return &poses[from[lane]].origin; },
                                [&](std::size_t lane) { return &poses[to[lane]].origin; }));
}

template <class Rows>
Lanes gather_reach(const Bodies& bodies, const Rows& rows) {
  return Lanes::generate([&](std::size_t lane) { return bodies.poses[rows[lane]].reach; });
}

/// The traits that any of the bodies has.
template <class Rows>
Traits joint_traits(const Bodies& bodies, const Rows& rows) {
  Traits joint;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    joint.flags |= bodies.traits[rows[lane]].flags;
    joint.locks |= bodies.traits[rows[lane]].locks;
  }
  return joint;
}

template <class Test>
Mask lanes_where(const Test& test) {
  return Lanes::generate([&](std::size_t lane) { return test(lane) ? 1.0F : 0.0F; }) > 0.0F;
}

template <class Rows>
Mask lanes_with(const Bodies& bodies, const Rows& rows, unsigned any_of) {
  return lanes_where([&](std::size_t lane) { return bodies.traits[rows[lane]].has(any_of); });
}

}  // namespace scree::SCREE_ISA
