#include "step/reports/part_log.hpp"

#include <algorithm>
#include <tuple>

#include "base/math/algebra.hpp"

namespace scree {
namespace {

/// How far apart two reports of one pair's contact are, as a share of the shorter arm or in radians.
float mismatch(const Impact& x, const Impact& y) {
  const float moved = std::max(length(x.arm_a - y.arm_a), length(x.arm_b - y.arm_b));
  return std::max(moved / std::min(length(x.arm_a), length(x.arm_b)), length(x.contact.normal - y.contact.normal));
}

/// The arms and the normal are averaged with the forces as weights, which preserves the sums of force and torque.
void merge(Impact& into, const Impact& point) {
  const float total = std::abs(into.contact.normal_force) + std::abs(point.contact.normal_force);
  const float share = total > 0 ? std::abs(point.contact.normal_force) / total : 0;
  into.arm_a += (point.arm_a - into.arm_a) * share;
  into.arm_b += (point.arm_b - into.arm_b) * share;
  into.contact.normal += (point.contact.normal - into.contact.normal) * share;
  into.contact.normal_force += point.contact.normal_force;
  into.contact.friction_force += point.contact.friction_force;
  into.contact.friction_torque += point.contact.friction_torque;
  into.speed = std::max(into.speed, point.speed);
}

}  // namespace

void PartLog::clear() {
  points_.clear();
  entries_.clear();
  earlier_ = 0;
}

PartLog::Entry* PartLog::find_earlier(const Impact& point, bool is_cast) {
  const BodyPairEvent pair{point.contact.a, point.contact.b};
  float least = 5e-4F;
  Entry* nearest = nullptr;
  const std::span<Entry> earlier = std::span(entries_).first(earlier_);
  constexpr std::ptrdiff_t most_for_cast = 16;
  const auto first = std::ranges::lower_bound(earlier, pair, {}, &Entry::pair);
  const auto end = std::ranges::upper_bound(earlier, pair, {}, &Entry::pair);
  for (auto at = is_cast ? end - std::min(end - first, most_for_cast) : first; at != end; ++at) {
    const float distance = mismatch(point, points_[at->point]);
    if (at->last_part == part_ || !(distance <= least)) continue;
    least = distance;
    nearest = &*at;
  }
  return nearest;
}

void PartLog::add(Impact point, float share, bool is_cast) {
  point.contact.normal_force *= share;
  point.contact.friction_force *= share;
  point.contact.friction_torque *= share;
  if (Entry* const entry = find_earlier(point, is_cast)) {
    merge(points_[entry->point], point);
    entry->last_part = part_;
    return;
  }
  entries_.push_back({{point.contact.a, point.contact.b}, static_cast<std::uint32_t>(points_.size()), part_});
  points_.push_back(point);
}

void PartLog::end_part() {
  ++part_;
  if (earlier_ == entries_.size()) return;
  const auto key = [](const Entry& entry) { return std::tuple(entry.pair, entry.point); };
  const std::span<Entry> latest = std::span(entries_).subspan(earlier_);
  std::ranges::sort(latest, {}, key);
  merged_.resize(entries_.size());
  std::ranges::merge(std::span(entries_).first(earlier_), latest, merged_.begin(), {}, key, key);
  std::swap(entries_, merged_);
  earlier_ = entries_.size();
}

}  // namespace scree
