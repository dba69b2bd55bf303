#include "step/reports/sensor_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "collision/broadphase/tree_walk.hpp"
#include "model/bodies/images.hpp"
#include "model/bodies/pair_size.hpp"

namespace scree {
namespace {

constexpr std::size_t bodies_a_run = Trails::bodies_a_run;

/// A probe for `walk_in_order`. Unlike a `Beam`, its box may be infinite.
struct BoxProbe {
  Bounds box;

  [[nodiscard]] baseline::Lanes distances(const BoxBlock& boxes) const {
    using baseline::Lanes;
    Lanes distance = 0.0F;
    for (const std::size_t axis : axes) {
      const baseline::Mask meets = (Lanes::load(boxes.low[axis].data()) <= along(box.high, axis)) &
                                   (Lanes::load(boxes.high[axis].data()) >= along(box.low, axis));
      distance = select(meets, distance, std::numeric_limits<float>::quiet_NaN());
    }
    return distance;
  }
};

Bounds bounds_of_way(const SensorPairs::Inputs& in, BodyIndex index) {
  const Pose& pose = in.bodies.poses[index];
  const float radius = pose.bounding_radius;
  const float margin = Tolerances::standing_margin(in.tolerances.size(radius, radius));
  Vec3 half = Vec3{1, 1, 1} * (radius + margin);
  // Scenery is often far from filling its bounding sphere. A plane fills it.
  if (in.bodies.traits[index].has(Traits::Fixed) && std::isfinite(radius)) {
    const ShapeRecord& shape = in.shapes.records()[pose.shape];
    const float turn = in.bodies.is_awake(index) ? std::min(in.trails.turn_of(index), 1.0F) : 0;
    const Basis<float> basis = basis_of(pose.orientation);
    half = abs(rotate(basis, shape.core_centre - pose.centre)) + rotate_extents(basis, shape.core_half_extents) +
           Vec3{1, 1, 1} * (shape.rounding + margin + radius * (turn + 1e-6F));
  }
  const Bounds way = in.trails.bounds_of_centre(in.bodies, index);
  return {way.low - half, way.high + half};
}

/// It gives up and says yes once it has seen so many other bodies that each of a run had better ask for itself.
bool may_reach_sensor(const Bodies& bodies, const BoundsTree& tree, const Bounds& box) {
  double limit = 0;
  std::size_t seen = 0;
  baseline::walk_in_order(tree, BoxProbe{box}, limit, [&](Slot slot) {
    ++seen;
    if (seen > 2 * bodies_a_run || bodies.traits[bodies.slots[slot].index].has(Traits::Senses)) limit = -1;
  });
  return limit < 0;
}

}  // namespace

void SensorPairs::index_awake_sensors(const Inputs& in, Team& team) {
  const Bodies& bodies = in.bodies;
  awake_sensors_.clear();
  collect(&team, "list sensors", bodies.awake_count, awake_sensors_, [&](std::size_t i, const auto& emit) {
    const auto index = static_cast<BodyIndex>(i);
    if (bodies.traits[index].has(Traits::Senses)) emit(index);
  });
  tree_.clear();
  const auto can_visit = [](const Traits& traits) { return !traits.has(Traits::Sensor); };
  if (in.edited.empty() && std::ranges::none_of(std::span(bodies.traits).first(bodies.awake_count), can_visit)) return;
  for (std::uint32_t i = 0; i < awake_sensors_.size(); ++i) tree_.insert(i, bounds_of_way(in, awake_sensors_[i]));
  tree_.tidy();
}

std::span<const std::uint64_t> SensorPairs::find(const Inputs& in, Team& team) {
  const Bodies& bodies = in.bodies;
  index_awake_sensors(in, team);
  const bool has_resting_sensors = bodies.sensors.size() > awake_sensors_.size();
  const PairKeys packing(bodies);
  const auto index_at = [&](std::size_t i) {
    return i < bodies.awake_count ? static_cast<BodyIndex>(i) : bodies.slots[in.edited[i - bodies.awake_count]].index;
  };

  const auto search_run = [&](std::size_t first, std::size_t count, const auto& emit) {
    const auto consider = [&](BodyIndex sensor, BodyIndex visitor) {
      if (sensor != visitor && bodies.traits[sensor].has(Traits::Senses) &&
          !bodies.traits[visitor].has(Traits::Sensor | Traits::Static) && bodies.may_meet(sensor, visitor))
        emit(packing.key(bodies.poses[sensor].slot, bodies.poses[visitor].slot));
    };
    const std::optional<Bounds> all =
        bodies.space.is_on() ? std::nullopt : in.trails.bounds_of_run(bodies, first, count);
    const auto is_near = [&](const BoundsTree& tree) {
      return has_resting_sensors && (!all || may_reach_sensor(bodies, tree, *all));
    };
    const bool near_statics = is_near(in.resting.statics());
    const bool near_sleepers = is_near(in.resting.sleepers());
    double limit = all ? 0 : -1;
    baseline::walk_in_order(tree_, BoxProbe{all.value_or(Bounds{})}, limit, [&](std::uint32_t) { limit = -1; });
    const bool near_any = near_statics || near_sleepers || limit < 0;

    for (std::size_t i = 0; i < count; ++i) {
      const BodyIndex index = index_at(first + i);
      if (!near_any && (!bodies.traits[index].has(Traits::Senses) || in.resting.sleepers().empty())) continue;
      const Bounds way = bounds_of_way(in, index);
      const auto walk = [&](const BoundsTree& tree, const auto& visit) {
        for_each_image_of_tree(bodies.space, tree, way, [&](const Image& /*image*/, const Bounds& moved) {
          baseline::walk_in_order(tree, BoxProbe{moved}, 0, visit);
        });
      };
      if (bodies.traits[index].has(Traits::Senses) && !std::ranges::binary_search(in.still, bodies.poses[index].slot))
        walk(in.resting.sleepers(), [&](Slot slot) { consider(index, bodies.slots[slot].index); });
      if (bodies.traits[index].has(Traits::Sensor | Traits::Static)) continue;
      const auto visit_resting = [&](Slot slot) { consider(bodies.slots[slot].index, index); };
      if (near_statics) walk(in.resting.statics(), visit_resting);
      if (near_sleepers) walk(in.resting.sleepers(), visit_resting);
      walk(tree_, [&](std::uint32_t place) { consider(awake_sensors_[place], index); });
    }
  };
  const std::size_t total = bodies.awake_count + in.edited.size();
  const auto search = [&](std::size_t begin, std::size_t end, const auto& emit) {
    for (std::size_t first = begin * bodies_a_run; first < end * bodies_a_run; first += bodies_a_run)
      search_run(first, std::min(bodies_a_run, total - first), emit);
  };
  Buffer<std::uint64_t>& keys = sort_space_.keys;
  keys.clear();
  collect_blocks(&team, "find visitors", Blocks((total + bodies_a_run - 1) / bodies_a_run, 16), keys, search);
  packing.sort(sort_space_, team);
  keys.resize(static_cast<std::size_t>(std::unique(keys.begin(), keys.end()) - keys.begin()));
  return keys;
}

}  // namespace scree
