#pragma once

#include <span>

#include "model/bodies/resting_bodies.hpp"
#include "step/reports/pair_sets.hpp"
#include "step/reports/trails.hpp"

namespace scree {

/// Finds the sensors and bodies that may have met in a step, of which at least one is awake or has been edited.
/// Visitors look for sensors, and a sensor looks only for sleepers. So sensors never search among themselves, and one
/// that rests costs nothing until a body comes near.
class SensorPairs {
 public:
  struct Inputs {
    const Bodies& bodies;
    const ShapeTable& shapes;
    const RestingBodies& resting;
    const Trails& trails;
    const Tolerances& tolerances;
    std::span<const Slot> edited;  ///< resting bodies
    std::span<const Slot> still;   ///< kinematic sensors that have neither moved nor been edited, ascending
  };

  explicit SensorPairs(Memory* memory) : awake_sensors_(memory), tree_(memory), sort_space_(memory) {}

  void reserve(std::size_t pairs) { sort_space_.keys.reserve(pairs); }
  /// Returns them as `PairKeys`, ascending, each with the sensor first.
  std::span<const std::uint64_t> find(const Inputs& in, Team& team);

 private:
  void index_awake_sensors(const Inputs& in, Team& team);

  Buffer<BodyIndex> awake_sensors_;
  BoundsTree tree_;  ///< of their ways, by place in that list
  SortSpace sort_space_;
};

}  // namespace scree
