#include "step/reports/sensor_log.hpp"

#include <new>

#include "model/bodies/pair_size.hpp"
#include "model/bodies/resting_bounds.hpp"
#include "step/reports/shape_overlap.hpp"

namespace scree {

void SensorLog::record(const Bodies& bodies, const ShapeTable& shapes, QueryTrees& query_trees,
                       const Tolerances& tolerances, Team& team) {
  visits_.clear_events();
  if (bodies.sensors.empty() && visits_.present.empty()) return;
  // Any edit to a sleeper, or to a static sensor near one, wakes it.
  if (still_since_ == bodies.transitions) return;
  try {
    find_candidates(bodies, shapes, query_trees, tolerances, team);
    find_visits(bodies, shapes, tolerances, team);
    visits_.reserve(0, collector_);
    visits_.settle(collector_, team);
    if (bodies.awake_count == 0) still_since_ = bodies.transitions;
  } catch (const std::bad_alloc&) {
    visits_.clear_events();
  }
}

void SensorLog::find_candidates(const Bodies& bodies, const ShapeTable& shapes, QueryTrees& query_trees,
                                const Tolerances& tolerances, Team& team) {
  constexpr std::size_t sensors_per_task = 32;
  const PairKeys packing(bodies);
  const QueryTrees::Trees trees = query_trees.trees();
  const auto search = [&](std::size_t begin, std::size_t end, const auto& emit) {
    for (const Slot sensor : std::span(bodies.sensors).subspan(begin, end - begin)) {
      const Pose& pose = bodies.poses[bodies.slots[sensor].index];
      const Bounds box = resting_bounds(pose, shapes.records()[pose.shape], pair_slop(tolerances, shapes, pose, pose));
      const auto consider = [&](Slot visitor) {
        if (bodies.traits[bodies.slots[visitor].index].has(Traits::Sensor)) return;
        if (bodies.filters.allow(sensor, visitor)) emit(packing.key(sensor, visitor));
      };
      trees.awake.for_each_overlap(box, consider);
      trees.sleepers.for_each_overlap(box, consider);
    }
  };
  collector_.collect("find visitors", bodies.sensors.size(), sort_space_.keys, team, search, sensors_per_task);
  packing.sort(sort_space_, team);
}

// The tests are shared out by candidate, since one sensor may hold most of the world.
void SensorLog::find_visits(const Bodies& bodies, const ShapeTable& shapes, const Tolerances& tolerances, Team& team) {
  constexpr std::size_t tests_per_task = 256;
  const PairKeys packing(bodies);
  const Buffer<std::uint64_t>& keys = sort_space_.keys;
  inside_.resize(keys.size());
  team.for_ranges("test visitors", keys.size(), tests_per_task, [&](std::size_t begin, std::size_t end, std::size_t) {
    const auto pose_of = [&](BodyId body) -> const Pose& { return bodies.poses[bodies.slots[body.index].index]; };
    for (std::size_t i = begin; i < end; ++i) {
      const auto visit = packing.pair<SensorEvent>(keys[i]);
      const float slop = pair_slop(tolerances, shapes, pose_of(visit.sensor), pose_of(visit.visitor));
      // A body enters by overlapping and leaves a slop further out, so that one on the edge does not flicker.
      const float distance = visits_.holds(visit) ? slop : 0;
      inside_[i] = shapes_within(shapes, pose_of(visit.sensor), pose_of(visit.visitor), distance, slop / 8);
    }
  });
  collector_.collect("list visitors", keys.size(), visits_.next, team,
                     [&](std::size_t begin, std::size_t end, const auto& emit) {
                       for (std::size_t i = begin; i < end; ++i) {
                         if (inside_[i]) emit(packing.pair<SensorEvent>(keys[i]));
                       }
                     });
}

}  // namespace scree
