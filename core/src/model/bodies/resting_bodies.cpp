#include "model/bodies/resting_bodies.hpp"

#include <algorithm>
#include <new>
#include <numeric>
#include <utility>

#include "model/bodies/images.hpp"
#include "model/bodies/resting_bounds.hpp"
#include "model/settings/tolerances.hpp"
#include "parallel/collect.hpp"

namespace scree {
namespace {

/// An executor that fails to start says so as the run ends, by when the calling thread has done all the work alone.
/// Work that can itself fail must affect only speed.
void run_regardless(Team& team, FunctionRef<void()> work) noexcept try {
  team.run(work);
} catch (...) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace

Bounds RestingBodies::bounds_of(BodyIndex index) const {
  const Pose& pose = bodies_.poses[index];
  const float size = Tolerances{.length_scale = length_scale_}.size(pose.bounding_radius, pose.bounding_radius);
  return resting_bounds(pose, shapes_.records()[pose.shape], Tolerances::standing_margin(size) / 2);
}

void RestingBodies::tidy(Team* team) {
  statics_.tidy(team);
  sleepers_.tidy(team);
}

void RestingBodies::reserve_statics(std::size_t more, std::size_t new_slots) {
  if (more != 0) statics_.reserve(more, static_cast<Slot>(bodies_.slots.size() + new_slots));
}

void RestingBodies::reserve_sleepers(std::size_t more) {
  sleepers_.reserve(more, static_cast<Slot>(bodies_.slots.size()));
  found_.reserve(sleepers_.size() + more);
}

void RestingBodies::stop(BodyIndex index) {
  bodies_.velocities.edit(index) = {.inverse_mass = bodies_.velocities[index].inverse_mass};
}

void RestingBodies::put_to_sleep(Slot slot) {
  const BodyIndex index = bodies_.make_resting(bodies_.slots[slot].index);
  stop(index);
  sleepers_.insert(slot, bounds_of(index));
}

// From the highest index down, each sleeper gives its place to the last awake body. That is played through on indices
// alone, which leaves swaps that are independent of each other.
void RestingBodies::put_to_sleep(std::span<const BodyIndex> indices) {
  const auto first = static_cast<BodyIndex>(bodies_.awake_count - indices.size());
  const auto holes = static_cast<std::size_t>(std::ranges::lower_bound(indices, first) - indices.begin());
  if (holes != 0) {
    found_.resize(indices.size());
    std::iota(found_.begin(), found_.end(), first);
    for (std::size_t i = indices.size(); i-- > holes;) found_[indices[i] - first] = found_[i];
    for_each_index(team_, "move sleepers", holes, [&](std::size_t i) { bodies_.swap_bodies(indices[i], found_[i]); });
    found_.clear();
  }
  bodies_.set_awake_count(first);
  const auto stop_one = [&](std::size_t i) {
    const BodyIndex index = first + static_cast<BodyIndex>(i);
    stop(index);
    return BoundsTree::Item{bounds_of(index), bodies_.poses[index].slot};
  };
  sleepers_.insert_all(indices.size(), stop_one, team_);
}

BodyIndex RestingBodies::wake(Slot slot) {
  if (bodies_.is_asleep(bodies_.slots[slot].index)) wake_each({&slot, 1});
  const BodyIndex index = bodies_.slots[slot].index;
  if (bodies_.is_active(index)) bodies_.velocities.edit(index).rest_time = 0;
  return index;
}

// The order of waking decides the body indices, so which way is taken must follow from the state alone.
void RestingBodies::wake_each(std::span<Slot> slots) {
  // Waking together takes a few passes over all the resting bodies.
  std::size_t budget = std::max<std::size_t>(2048, (bodies_.size() - bodies_.awake_count) / 64);
  if (slots.size() > 4 * budget) return wake_together(slots);
  std::ranges::sort(slots);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (!bodies_.is_asleep(bodies_.slots[slots[i]].index)) continue;
    const std::size_t size = island_size(slots[i], budget);
    if (size > budget) return wake_together(slots.subspan(i));
    budget -= size;
    wake_island(slots[i]);
  }
}

std::size_t RestingBodies::island_size(Slot slot, std::size_t most) const {
  std::size_t size = 1;
  for (Slot next = bodies_.slots[slot].next; next != slot && size <= most; next = bodies_.slots[next].next) ++size;
  return size;
}

void RestingBodies::wake_island(Slot slot) {
  for (; bodies_.slots[slot].next != none; slot = std::exchange(bodies_.slots.edit(slot).next, none)) {
    sleepers_.erase(slot);
    bodies_.make_awake(bodies_.slots[slot].index);
  }
}

void RestingBodies::wake_together(std::span<const Slot> slots) noexcept {
  run_regardless(*team_, [&] {
    open_rings(slots);
    wake_opened();
  });
}

// Only one thread can walk a ring, but all can join its links into a set.
void RestingBodies::open_rings(std::span<const Slot> slots) {
  const BodyIndex first = bodies_.awake_count;
  const BodyIndex count = bodies_.first_shapeless() - first;
  try {
    islands_.reset(*team_, count + 1);
  } catch (const std::bad_alloc&) {
    for (Slot slot : slots) {
      while (bodies_.slots[slot].next != none) slot = std::exchange(bodies_.slots.edit(slot).next, none);
    }
    return;
  }
  // The islands that wake join member 0.
  const auto member = [&](Slot slot) { return bodies_.slots[slot].index - first + 1; };
  const auto for_each_sleeper = [&](std::string_view name, const auto& visit) {
    for_each_index(team_, name, count, [&](std::size_t i) {
      if (bodies_.is_asleep(first + static_cast<BodyIndex>(i))) visit(bodies_.poses[first + i].slot);
    });
  };
  for_each_index(team_, "mark disturbed", slots.size(), [&](std::size_t i) {
    if (!bodies_.is_awake(bodies_.slots[slots[i]].index)) islands_.unite(0, member(slots[i]));
  });
  for_each_sleeper("join rings", [&](Slot slot) { islands_.unite(member(slot), member(bodies_.slots[slot].next)); });
  for_each_sleeper("open rings", [&](Slot slot) {
    if (islands_.find(member(slot)) == 0) bodies_.slots.edit(slot).next = none;
  });
}

// The bodies that already lie just after the awake ones stay there, and the others fill the gaps between them.
void RestingBodies::wake_opened() {
  const BodyIndex first = bodies_.awake_count;
  found_.clear();
  collect(team_, "list woken", bodies_.first_shapeless() - first, found_, [&](std::size_t i, const auto& emit) {
    const BodyIndex index = first + static_cast<BodyIndex>(i);
    if (bodies_.is_asleep(index) && bodies_.slots[bodies_.poses[index].slot].next == none) emit(index);
  });
  const auto end = static_cast<BodyIndex>(first + found_.size());
  const std::span<const BodyIndex> staying(found_.begin(), std::ranges::lower_bound(found_, end));
  for_each_index(team_, "move woken", found_.size() - staying.size(), [&](std::size_t gap) {
    const auto is_before_gap = [&](const BodyIndex& index) {
      return index - first - static_cast<std::size_t>(&index - staying.data()) <= gap;
    };
    const auto passed =
        static_cast<std::size_t>(std::ranges::partition_point(staying, is_before_gap) - staying.begin());
    bodies_.swap_bodies(static_cast<BodyIndex>(first + gap + passed), found_[staying.size() + gap]);
  });
  bodies_.set_awake_count(end);
  if (found_.size() == sleepers_.size()) {
    sleepers_.clear();
  } else {
    sleepers_.refit([&](Slot slot, Bounds&) { return bodies_.slots[slot].next != none; }, team_);
  }
  found_.clear();
}

void RestingBodies::wake_within(const Bounds& box, BodyTest test) {
  // Each of many edits would otherwise scan all that have just fallen asleep.
  constexpr std::size_t few = 64;
  if (sleepers_.loose().size() > few) run_regardless(*team_, [&] { sleepers_.tidy(team_); });
  // There is room for each sleeper only once.
  for_each_image_of_tree(bodies_.space, sleepers_, box, [&](const Image& /*image*/, const Bounds& moved) {
    std::ranges::sort(found_);
    const std::span<const Slot> known(found_);
    sleepers_.for_each_overlap(moved, [&](Slot sleeper) {
      if (!std::ranges::binary_search(known, sleeper) && test(bodies_.slots[sleeper].index)) found_.push_back(sleeper);
    });
  });
  wake_each(found_);
  found_.clear();
}

BodyIndex RestingBodies::wake_neighbours(Slot slot, BodyTest test) {
  if (!sleepers_.empty()) wake_within(bounds_of(bodies_.slots[slot].index), test);
  return bodies_.slots[slot].index;
}

void RestingBodies::wake_near(Slot slot, const Bounds& box, BodyTest test) {
  const BodyIndex index = bodies_.slots[slot].index;
  const Pose& pose = bodies_.poses[index];
  const ShapeRecord region{.core_centre = (box.low + box.high) / 2, .core_half_extents = (box.high - box.low) / 2};
  // Each sleeper's box has a margin of its own. This one is for rounding.
  wake_within(resting_bounds(pose, region, pose.bounding_radius * 1e-6F),
              [&](BodyIndex sleeper) { return bodies_.may_collide(index, sleeper) && test(sleeper); });
}

void RestingBodies::wake_where(BodyTest test) {
  run_regardless(*team_, [&] {
    const BodyIndex first = bodies_.awake_count;
    for_each_index(team_, "reset sleep timers", first, [&](std::size_t index) {
      if (test(static_cast<BodyIndex>(index))) bodies_.velocities.edit(index).rest_time = 0;
    });
    if (sleepers_.empty()) return;
    collect(team_, "find sleepers", bodies_.first_shapeless() - first, found_, [&](std::size_t i, const auto& emit) {
      const BodyIndex index = first + static_cast<BodyIndex>(i);
      if (bodies_.is_asleep(index) && test(index)) emit(bodies_.poses[index].slot);
    });
    wake_each(found_);
    found_.clear();
  });
}

void RestingBodies::wake_all() {
  wake_where([](BodyIndex) { return true; });
}

}  // namespace scree
