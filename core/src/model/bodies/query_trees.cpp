#include "model/bodies/query_trees.hpp"

#include <algorithm>
#include <atomic>
#include <span>

#include "model/bodies/resting_bounds.hpp"

namespace scree {

QueryTrees::Trees QueryTrees::trees() const {
  RecentChanges& changes = bodies_.changes;
  if (const std::atomic_ref count(changes.count); count.load(std::memory_order_acquire) != 0) {
    const std::scoped_lock lock(mutex_);
    if (const std::size_t pending = count.load(std::memory_order_relaxed); pending > changes.slots.size()) {
      update_all(0);
    } else if (pending != 0) {
      in_tree_.grow_to(bodies_.slots.size(), false);
      for (const Slot slot : std::span(changes.slots).first(pending)) {
        leave(slot);
        if (is_awake(slot)) enter(slot, 0);
      }
      awake_.tidy();
      resting_.tidy();
    }
    count.store(0, std::memory_order_release);
  }
  return {resting_.statics(), resting_.sleepers(), awake_};
}

QueryTrees::Trees QueryTrees::trees_since(float seconds) {
  bodies_.changes.note_all();
  update_all(seconds);
  return {resting_.statics(), resting_.sleepers(), awake_};
}

void QueryTrees::forget() {
  awake_.clear();
  in_tree_.clear();
  transitions_ = bodies_.transitions - 1;
  bodies_.changes.note_all();
}

Bounds QueryTrees::box_of(Slot slot, float seconds) const {
  const BodyIndex index = bodies_.slots[slot].index;
  const Pose& pose = bodies_.poses[index];
  // Queries work in doubles, so the box must cover what turning it in floats has lost.
  const float padding = pose.bounding_radius * 2e-6F;
  const Bounds turned = resting_bounds(pose, shapes_.records()[pose.shape], padding);
  // A rounded body is far from the corners of its own box, and its bounding sphere may be the tighter.
  const Vec3 origin = vector_cast<float>(pose.origin);
  const Vec3 half = Vec3{1, 1, 1} * (pose.bounding_radius + padding) + rounding_allowance(origin);
  Bounds now = turned;
  for (const std::size_t axis : axes) {
    component(now.low, axis) = std::max(along(turned.low, axis), along(origin - half, axis));
    component(now.high, axis) = std::min(along(turned.high, axis), along(origin + half, axis));
  }
  if (seconds == 0) return now;
  const Vec3 back = bodies_.velocities[index].linear * (-seconds / 2);
  return {now.low + back - abs(back), now.high + back + abs(back)};
}

void QueryTrees::enter(Slot slot, float seconds) const {
  awake_.insert(slot, box_of(slot, seconds));
  in_tree_[slot] = true;
}

void QueryTrees::leave(Slot slot) const {
  if (in_tree_[slot]) awake_.erase(slot);
  in_tree_[slot] = false;
}

void QueryTrees::update_all(float seconds) const {
  resting_.tidy();
  in_tree_.grow_to(bodies_.slots.size(), false);
  const auto enter_missing = [&] {
    for (BodyIndex index = 0; index < bodies_.awake_count; ++index) {
      if (!in_tree_[bodies_.poses[index].slot]) enter(bodies_.poses[index].slot, seconds);
    }
    awake_.tidy();
  };
  const auto refit = [&] { return awake_.refit([&](Slot slot) { return box_of(slot, seconds); }); };

  if (transitions_ != bodies_.transitions) {
    const bool was_empty = awake_.empty();
    for (Slot slot = 0; slot < in_tree_.size(); ++slot) {
      if (in_tree_[slot] && !is_awake(slot)) leave(slot);
    }
    enter_missing();
    transitions_ = bodies_.transitions;
    if (was_empty) packed_size_ = refit();
    if (was_empty) return;
  }
  // Bodies that have drifted apart leave the leaves overlapping.
  constexpr double most_swelling = 1.5;
  if (refit() <= most_swelling * packed_size_) return;
  --transitions_;  // in case memory runs out
  awake_.clear();
  in_tree_.assign(in_tree_.size(), false);
  enter_missing();
  packed_size_ = refit();
  ++transitions_;
}

}  // namespace scree
