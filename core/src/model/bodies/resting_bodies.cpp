#include "model/bodies/resting_bodies.hpp"

#include <algorithm>
#include <utility>

#include "model/bodies/resting_bounds.hpp"
#include "model/settings/tolerances.hpp"

namespace scree {

Bounds RestingBodies::bounds_of(BodyIndex index) const {
  const Pose& pose = bodies_.poses[index];
  const float size = Tolerances{.length_scale = length_scale_}.size(pose.bounding_radius, pose.bounding_radius);
  return resting_bounds(pose, shapes_.records()[pose.shape], Tolerances::standing_margin(size) / 2);
}

void RestingBodies::tidy() {
  statics_.tidy();
  sleepers_.tidy();
}

void RestingBodies::reserve_statics(std::size_t more, std::size_t new_slots) {
  if (more != 0) statics_.reserve(more, static_cast<Slot>(bodies_.slots.size() + new_slots));
}

void RestingBodies::reserve_sleepers(std::size_t more) {
  sleepers_.reserve(more, static_cast<Slot>(bodies_.slots.size()));
  found_.reserve(sleeper_count_ + more);
}

void RestingBodies::put_to_sleep(Slot slot) {
  const BodyIndex index = bodies_.make_resting(bodies_.slots[slot].index);
  bodies_.velocities[index] = {.inverse_mass = bodies_.velocities[index].inverse_mass};
  sleepers_.insert(slot, bounds_of(index));
  ++sleeper_count_;
}

BodyIndex RestingBodies::wake(Slot slot) {
  for (Slot next = slot; next != none && bodies_.is_asleep(bodies_.slots[next].index);) {
    sleepers_.erase(next);
    --sleeper_count_;
    bodies_.make_awake(bodies_.slots[next].index);
    next = std::exchange(bodies_.slots[next].next, none);
  }
  const BodyIndex index = bodies_.slots[slot].index;
  bodies_.velocities[index].rest_time = 0;
  return index;
}

void RestingBodies::wake_within(const Bounds& box) {
  if (sleeper_count_ == 0) return;
  found_.clear();
  sleepers_.for_each_overlap(box, [&](Slot sleeper) { found_.push_back(sleeper); });
  // The order of waking decides the body indices, so it must not follow the shape of the tree.
  std::sort(found_.begin(), found_.end());
  for (const Slot sleeper : found_) wake(sleeper);
}

BodyIndex RestingBodies::wake_neighbours(Slot slot) {
  if (sleeper_count_ != 0) wake_within(bounds_of(bodies_.slots[slot].index));
  return bodies_.slots[slot].index;
}

void RestingBodies::wake_near(Slot slot, const Bounds& box) {
  const Pose& pose = bodies_.poses[bodies_.slots[slot].index];
  const ShapeRecord region{.core_centre = (box.low + box.high) / 2, .core_half_extents = (box.high - box.low) / 2};
  // Each sleeper's box has a margin of its own. This one is for rounding.
  wake_within(resting_bounds(pose, region, pose.bounding_radius * 1e-6F));
}

void RestingBodies::wake_all() {
  for (Slot slot = 0; slot < bodies_.slots.size(); ++slot) {
    if (bodies_.slots[slot].index != none) wake(slot);
  }
}

void RestingBodies::wake_all_before(std::uint32_t step_number) {
  if (std::exchange(all_woken_before_, step_number) != step_number || sleeper_count_ != 0) wake_all();
}

}  // namespace scree
