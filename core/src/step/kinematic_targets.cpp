#include "step/kinematic_targets.hpp"

#include <utility>

#include "model/bodies/images.hpp"
#include "model/joints/turns.hpp"
#include "step/waking.hpp"
#include "step/world_state.hpp"

namespace scree {
namespace {

std::uint32_t place_of_target(const Bodies& bodies, Slot slot) {
  return bodies.traits[bodies.slots[slot].index].has(Traits::Kinematic) ? bodies.slots[slot].next : none;
}

}  // namespace

void KinematicTargets::set(Bodies& bodies, Slot slot, const TargetPose& pose) {
  if (place_of_target(bodies, slot) == none) {
    bodies.slots.edit(slot).next = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({.slot = slot});
  }
  entries_[bodies.slots[slot].next].pose = pose;
}

std::optional<TargetPose> KinematicTargets::find(const Bodies& bodies, Slot slot) const {
  const std::uint32_t place = place_of_target(bodies, slot);
  return place != none ? std::optional(entries_[place].pose) : std::nullopt;
}

bool KinematicTargets::forget(Bodies& bodies, Slot slot) {
  const std::uint32_t place = place_of_target(bodies, slot);
  if (place == none) return false;
  entries_[place] = entries_.back();
  bodies.slots.edit(entries_[place].slot).next = place;
  bodies.slots.edit(slot).next = none;
  entries_.pop_back();
  return true;
}

void KinematicTargets::stop(Bodies& bodies, Slot slot) {
  if (!forget(bodies, slot)) return;
  Velocity& velocity = bodies.velocities.edit(bodies.slots[slot].index);
  velocity.linear = velocity.angular = {};
}

// A body turns about its centre of mass, so it is the centre that moves in a straight line.
TargetPursuit::TargetPursuit(WorldState& state, float dt) : state_(state), step_number_(state.step_number) {
  Bodies& bodies = state.bodies;
  for (KinematicTargets::Entry& target : state.targets.entries_) {
    const BodyIndex index = bodies.slots[target.slot].index;
    const Pose& pose = bodies.poses[index];
    const Quaternion<double> from = in_doubles(pose.orientation);
    const Quaternion<double> to = in_doubles(target.pose.orientation);
    const Position centre = vector_cast<double>(pose.centre);
    const Position place = bodies.space.nearest(target.pose.position - pose.origin).place(target.pose.position);
    const Position shift = (place - pose.origin) + (rotate(to, centre) - rotate(from, centre));
    const Position turn = bodies.traits[index].has(Traits::Particle) ? Position{} : turn_between(from, to);
    target.velocity_before = std::exchange(bodies.velocities.edit(index).linear, rate_of(shift, dt));
    target.spin_before = std::exchange(bodies.velocities.edit(index).angular, rate_of(turn, dt));
  }
}

TargetPursuit::~TargetPursuit() {
  Bodies& bodies = state_.bodies;
  for (std::size_t place = state_.targets.entries_.size(); place-- > 0;) {
    const KinematicTargets::Entry target = state_.targets.entries_[place];
    const BodyIndex index = bodies.slots[target.slot].index;
    if (state_.step_number == step_number_) {
      bodies.velocities.edit(index).linear = target.velocity_before;
      bodies.velocities.edit(index).angular = target.spin_before;
      continue;
    }
    bodies.poses.edit(index).origin = target.pose.position;
    bodies.poses.edit(index).orientation = target.pose.orientation;
    if (bodies.space.is_on()) {
      const Velocity velocity = bodies.velocities[index];  // The step has already wrapped this.
      wrap_into_box(bodies, state_.shapes, index);
      bodies.velocities.edit(index) = velocity;
    }
    bodies.changes.note(target.slot);
    if (bodies.is_parked(index)) state_.targets.forget(bodies, target.slot);
    if (bodies.velocities[index].angular == Vec3{}) continue;
    // Contacts cannot foresee all that a wide turn reaches, and once the body has stopped it looks for no sleepers.
    state_.resting.wake_neighbours(target.slot, [&](BodyIndex sleeper) {
      return may_touch(bodies, state_.shapes, state_.settings.length_scale, index, sleeper);
    });
  }
}

}  // namespace scree
