#include "step/trajectories.hpp"

#include <algorithm>

#include "base/math/checks.hpp"
#include "model/bodies/images.hpp"
#include "model/joints/turns.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

void put_on_path(Bodies& bodies, const ShapeTable& shapes, BodyIndex index, const BodyState& state) {
  bodies.poses.edit(index).origin = state.position;
  bodies.poses.edit(index).orientation = state.orientation;
  bodies.velocities.edit(index).linear = state.velocity;
  bodies.velocities.edit(index).angular = bodies.traits[index].has(Traits::Particle) ? Vec3{} : state.angular_velocity;
  if (bodies.space.is_on()) wrap_into_box(bodies, shapes, index);
}

Bounds widened_by(const Bounds& box, double reach) {
  return widened(box, static_cast<float>(std::min(reach, check::largest)));
}

void check_pace(const TrajectoryPath& path, float dt, int max_refinement) {
  constexpr double least_parts_a_cycle = 8;
  const double cycles = path.angular_rate() / whole_turn;
  const double longest_dt = std::ldexp(1 / (least_parts_a_cycle * cycles), 2 * max_refinement);
  if (dt <= longest_dt) return;
  check::fail("dt",
              "is too long for a trajectory of " + check::text_of(static_cast<float>(cycles)) +
                  " cycles a second; give at most " + check::text_of(static_cast<float>(longest_dt)) +
                  " s, or raise max_refinement",
              ErrorCode::Unsuitable);
}

}  // namespace

const Trajectories::Entry* Trajectories::entry_of(Slot slot) const {
  const Entry* const found = std::ranges::lower_bound(entries_, slot, {}, &Entry::slot);
  return found != entries_.end() && found->slot == slot ? found : nullptr;
}

const Progress* Trajectories::find(Slot slot) const {
  const Entry* const entry = entry_of(slot);
  return entry != nullptr ? &entry->progress : nullptr;
}

void Trajectories::reserve(std::size_t keyframes) {
  entries_.reserve(entries_.size() + 1);
  keyframes_.reserve(keyframes_.size() + keyframes);
}

void Trajectories::set(Slot slot, const Progress& progress, std::span<const Keyframe> keyframes) {
  forget(slot);
  entries_.push_back({progress, keyframes_.size(), keyframes.size(), slot});
  keyframes_.append(keyframes);
  Entry* const last = &entries_.back();
  std::rotate(std::ranges::lower_bound(entries_.begin(), last, slot, {}, &Entry::slot), last, entries_.end());
}

void Trajectories::forget(Slot slot) {
  const Entry* const entry = entry_of(slot);
  if (entry == nullptr) return;
  const std::size_t first = entry->first_keyframe;
  const std::size_t count = entry->keyframe_count;
  entries_.erase_if([&](const Entry& other) { return other.slot == slot; });
  if (count == 0) return;
  std::copy(keyframes_.begin() + first + count, keyframes_.end(), keyframes_.begin() + first);
  keyframes_.resize(keyframes_.size() - count);
  for (Entry& other : entries_) other.first_keyframe -= other.first_keyframe > first ? count : 0;
}

template <class Visit>
void Trajectories::for_each_awake(const Bodies& bodies, const Visit& visit) const {
  for (const Entry& entry : entries_) {
    const BodyIndex index = bodies.slots[entry.slot].index;
    if (bodies.is_awake(index))
      visit(entry, index, TrajectoryPath(entry.progress, keyframes_in(entry), bodies.poses[index].centre));
  }
}

void Trajectories::check_can_follow(const Bodies& bodies, float dt, int max_refinement) const {
  for_each_awake(bodies,
                 [&](const Entry&, BodyIndex, const TrajectoryPath& path) { check_pace(path, dt, max_refinement); });
}

void Trajectories::steer(Bodies& bodies, const ShapeTable& shapes, const StepParameters& step) const {
  for_each_awake(bodies, [&](const Entry& entry, BodyIndex index, const TrajectoryPath& path) {
    put_on_path(bodies, shapes, index, path.state_through(entry.progress.time + step.start, step.dt));
  });
}

void Trajectories::list_shaken(const Bodies& bodies, const JointStore& joints, const StepParameters& step,
                               std::span<Bounds> boxes, ShakenList& shaken) const {
  for_each_awake(bodies, [&](const Entry& entry, BodyIndex driven, const TrajectoryPath& path) {
    const std::optional<double> reach =
        path.straying(entry.progress.time + step.start, step.dt, bodies.poses[driven].bounding_radius);
    if (!reach && !bodies.traits[driven].has(Traits::Shaking)) return;
    boxes[driven] = widened_by(boxes[driven], reach.value_or(0));
    shaken.add_near(
        driven, [](BodyIndex) { return true; },
        [&](BodyIndex near) { return reach || sweeps_past(bodies, driven, near, step.dt); });
    if (!reach) return;
    joints.graph().for_each(entry.slot, [&](BodyGraph::Edge, Slot other) {
      if (other != none) shaken.add(bodies.slots[other].index);
    });
  });
}

TrajectoryStep::TrajectoryStep(WorldState& state, float dt) : state_(state), dt_(dt), step_number_(state.step_number) {
  using Entry = Trajectories::Entry;
  Bodies& bodies = state.bodies;
  const Trajectories& all = state.trajectories;
  all.check_can_follow(bodies, dt, state.settings.max_refinement);
  all.steer(bodies, state.shapes, {.dt = dt});
  all.for_each_awake(bodies, [&](const Entry& entry, BodyIndex index, const TrajectoryPath& path) {
    const std::optional<double> reach = path.straying(entry.progress.time, dt, bodies.poses[index].bounding_radius);
    bodies.traits.edit(index).set(Traits::Shaking, reach.has_value());
    const ShapeRecord& shape = state.shapes.records()[bodies.poses[index].shape];
    const Bounds core{shape.core_centre - shape.core_half_extents, shape.core_centre + shape.core_half_extents};
    if (!bodies.is_parked(index) && state.joints.holds(entry.slot)) state.joints.disturb_all_of(entry.slot);
    if (reach) state.resting.wake_near(entry.slot, widened_by(core, *reach + shape.rounding));
  });
}

TrajectoryStep::~TrajectoryStep() {
  Bodies& bodies = state_.bodies;
  Trajectories& all = state_.trajectories;
  for (Trajectories::Entry& entry : all.entries_) {
    const bool has_moved = state_.step_number != step_number_ && bodies.is_awake(bodies.slots[entry.slot].index);
    if (has_moved) entry.progress.time += dt_;
  }
  all.for_each_awake(bodies, [&](const Trajectories::Entry& entry, BodyIndex index, const TrajectoryPath& path) {
    put_on_path(bodies, state_.shapes, index, path.state_at(entry.progress.time));
    bodies.traits.edit(index).set(Traits::Shaking, false);
    bodies.changes.note(entry.slot);
  });
}

}  // namespace scree
