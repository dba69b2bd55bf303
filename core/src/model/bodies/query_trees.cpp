#include "model/bodies/query_trees.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>
#include <utility>

#include "model/bodies/resting_bounds.hpp"
#include "parallel/collect.hpp"

namespace scree {

bool QueryTrees::is_current() const {
  return std::atomic_ref(bodies_.changes.count).load(std::memory_order_acquire) == 0;
}

QueryTrees::Trees QueryTrees::trees() const {
  if (!is_current()) {
    const bool has_team = !team_taken_.test_and_set();
    const auto give_back = [](std::atomic_flag* taken) { taken->clear(); };
    const std::unique_ptr<std::atomic_flag, decltype(give_back)> taken(has_team ? &team_taken_ : nullptr, give_back);
    // The lock is released before the run waits for the host's threads, which may themselves be waiting to query.
    has_team ? team_.run([&] { update(&team_); }) : update(nullptr);
  }
  return {resting_.statics(), resting_.sleepers(), awake_};
}

void QueryTrees::update(Team* team) const {
  if (is_current()) return;
  const std::scoped_lock lock(mutex_);
  RecentChanges& changes = bodies_.changes;
  const std::atomic_ref count(changes.count);
  if (const std::size_t pending = count.load(std::memory_order_relaxed); pending > changes.slots.size()) {
    update_all(0, team);
  } else if (pending != 0) {
    update_each(std::span(changes.slots).first(pending), team);
  }
  count.store(0, std::memory_order_release);
}

QueryTrees::Trees QueryTrees::trees_since(float seconds) {
  bodies_.changes.note_all();
  update_all(seconds, &team_);
  return {resting_.statics(), resting_.sleepers(), awake_};
}

std::unique_lock<std::mutex> QueryTrees::hold() const {
  std::unique_lock lock(mutex_);
  resting_.tidy(nullptr);
  return lock;
}

// The tree of awake bodies is kept, since after a rollback most are near where they were.
void QueryTrees::forget() {
  transitions_.reset();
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

void QueryTrees::update_each(std::span<const Slot> slots, Team* team) const {
  in_tree_.grow_to(bodies_.slots.size(), false);
  for (const Slot slot : slots) {
    if (std::exchange(in_tree_[slot], false)) awake_.erase(slot);
    if (!is_awake(slot)) continue;
    awake_.insert(slot, box_of(slot, 0));
    in_tree_[slot] = true;
  }
  awake_.tidy(team);
  resting_.tidy(team);
}

std::size_t QueryTrees::enter_missing(float seconds, Team* team) const {
  missing_.clear();
  collect(team, "find new movers", bodies_.awake_count, missing_, [&](std::size_t index, const auto& emit) {
    if (!in_tree_[bodies_.poses[index].slot]) emit(bodies_.poses[index].slot);
  });
  if (!missing_.empty()) awake_.reserve(missing_.size(), static_cast<Slot>(bodies_.slots.size()));
  const auto enter = [&](std::size_t i) {
    in_tree_[missing_[i]] = true;
    return BoundsTree::Item{box_of(missing_[i], seconds), missing_[i]};
  };
  awake_.insert_all(missing_.size(), enter, team);
  awake_.tidy(team);
  transitions_ = bodies_.transitions;
  return missing_.size();
}

void QueryTrees::update_all(float seconds, Team* team) const {
  resting_.tidy(team);
  in_tree_.grow_to(bodies_.slots.size(), false);
  const auto follow = [&](Slot slot, Bounds& box) {
    if (!is_awake(slot)) return in_tree_[slot] = false;
    box = box_of(slot, seconds);
    return true;
  };
  // Bodies that have drifted apart leave the leaves overlapping.
  constexpr double most_swelling = 1.5;
  if (awake_.refit(follow, team) > most_swelling * packed_size_) {
    transitions_.reset();
    awake_.clear();
    in_tree_.assign(in_tree_.size(), false);
  }
  if (transitions_ == bodies_.transitions) return;
  const std::size_t entered = enter_missing(seconds, team);
  if (entered == awake_.size()) packed_size_ = awake_.refit([](Slot, Bounds&) { return true; }, team);
}

}  // namespace scree
