// Takes bodies that have been reset out of the logs, so that their pairs begin again as those of new bodies do.
// The last step's events stay, since a host may reset bodies while it reads them.
#include <algorithm>

#include "step/reports/reporter.hpp"

namespace scree {
namespace {

bool lists_either(std::span<const Slot> slots, BodyId a, BodyId b) {
  return std::ranges::binary_search(slots, a.index) || std::ranges::binary_search(slots, b.index);
}

/// It edits the array only if it must, so that a snapshot need not copy it.
template <class T, class Test>
void erase_tracked(Tracked<T>& values, const Test& test) {
  if (std::ranges::any_of(values, test)) values.edit_all().erase_if(test);
}

}  // namespace

void Reporter::forget(std::span<const Slot> slots) {
  if (contacts_) contacts_->forget(slots);
  sensors_.forget(slots);
}

void ContactLog::forget(std::span<const Slot> slots) {
  const auto is_listed = [&](const auto& pair) { return lists_either(slots, pair.a, pair.b); };
  pairs_.present.erase_if(is_listed);
  erase_tracked(dormant_pairs_, is_listed);
  children_.forget(slots);

  auto kept = static_cast<std::size_t>(std::ranges::find_if(points_, is_listed) - points_.begin());
  if (kept == points_.size()) return;
  const std::size_t dormant_end = dormant_points_;
  for (std::size_t i = kept; i < points_.size(); ++i) {
    if (is_listed(points_[i])) {
      dormant_points_ -= i < dormant_end ? 1 : 0;
      continue;
    }
    points_.edit(kept) = points_[i];
    arms_.edit(kept++) = arms_[i];
  }
  points_.resize(kept);
  arms_.resize(kept);
  dormant_loads_.forget();
  awake_loads_.forget();
}

void ChildLog::forget(std::span<const Slot> slots) {
  erase_tracked(origins_, [&](const Origin& origin) { return lists_either(slots, origin.pair.a, origin.pair.b); });
}

void SensorLog::forget(std::span<const Slot> slots) {
  const auto is_listed = [&](const Visit& visit) {
    return lists_either(slots, visit.bodies.sensor, visit.bodies.visitor);
  };
  visits_.present.erase_if(is_listed);
  erase_tracked(dormant_, is_listed);
}

}  // namespace scree
