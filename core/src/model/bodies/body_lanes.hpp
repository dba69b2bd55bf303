// Loads the records of eight bodies into lanes.
#pragma once

#include <algorithm>
#include <cstddef>

#include "base/math/wide.hpp"
#include "model/bodies/bodies.hpp"
#include "simd/prefetch.hpp"

namespace scree::SCREE_ISA {

/// Up to eight consecutive bodies. Lanes past the end repeat the last one, so they compute and store the same values.
struct LaneRange {
  BodyIndex first = 0;
  BodyIndex last = 0;

  LaneRange(std::size_t begin, std::size_t end)
      : first(static_cast<BodyIndex>(begin)), last(static_cast<BodyIndex>(std::min(begin + lane_count, end) - 1)) {}
  BodyIndex operator[](std::size_t lane) const { return std::min(first + static_cast<BodyIndex>(lane), last); }
  [[nodiscard]] std::size_t size() const { return last - first + 1; }
};

/// Four floats from each body's record, starting at `field`.
template <class Records, class Record, class Field, class Indices>
Quad gather(const Records& records, Field Record::*field, const Indices& indices) {
  return gather([&, first = records.data()](std::size_t lane) { return &(first[indices[lane]].*field); });
}

template <class Record, class Field, class Indices>
void scatter(Buffer<Record>& records, Field Record::*field, const Indices& indices, const Quad& quad) {
  scatter([&, first = records.data()](std::size_t lane) { return &(first[indices[lane]].*field); }, quad);
}

template <class Record, class Field>
void scatter(Tracked<Record>& records, Field Record::*field, const LaneRange& indices, const Quad& quad) {
  Record* const first = records.edit(indices.first, indices.size()).data() - indices.first;
  scatter([&](std::size_t lane) { return &(first[indices[lane]].*field); }, quad);
}

/// For a pass over the bodies in order. The hardware's own prefetching stops at every page.
inline void prefetch_motion(const Bodies& bodies, std::size_t index) {
  const std::size_t later = std::min(index + 6 * lane_count, bodies.size());
  prefetch(bodies.poses.data() + later, lane_count * sizeof(Pose));
  prefetch(bodies.velocities.data() + later, lane_count * sizeof(Velocity));
}

/// From the origin of each body in `from` to that of the body in `to`.
template <class Indices>
WideVec3 gather_offsets(const Bodies& bodies, const Indices& from, const Indices& to) {
  const Pose* poses = bodies.poses.data();
  return xyz(gather_differences([&](std::size_t lane) { return &poses[from[lane]].origin; },
                                [&](std::size_t lane) { return &poses[to[lane]].origin; }));
}

template <class Indices>
Lanes gather_bounding_radius(const Bodies& bodies, const Indices& indices) {
  return Lanes::generate([&](std::size_t lane) { return bodies.poses[indices[lane]].bounding_radius; });
}

/// The traits that any of the bodies has.
template <class Indices>
Traits joint_traits(const Bodies& bodies, const Indices& indices) {
  Traits joint;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    joint.flags |= bodies.traits[indices[lane]].flags;
    joint.locks |= bodies.traits[indices[lane]].locks;
  }
  return joint;
}

template <class Test>
Mask lanes_where(const Test& test) {
  std::uint32_t lanes = 0;
  for (std::size_t lane = 0; lane < lane_count; ++lane) lanes |= static_cast<std::uint32_t>(test(lane) ? 1 : 0) << lane;
  return mask_from_bits(lanes);
}

template <class Indices>
Mask lanes_with(const Bodies& bodies, const Indices& indices, unsigned any_of) {
  return lanes_where([&](std::size_t lane) { return bodies.traits[indices[lane]].has(any_of); });
}

}  // namespace scree::SCREE_ISA
